package runner

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/export"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/workflow"
)

// State is where a step stands, in a run or against the data as it is now.
type State string

// The states.
const (
	Running State = "running"
	Ran     State = "ran"
	Reused  State = "reused"
	Failed  State = "failed"

	NotRun      State = "not_run"
	Current     State = "current"
	Stale       State = "stale"
	Unpublished State = "unpublished"
	Interrupted State = "interrupted"
)

// Record is what a step did in a run. It is stored as JSON, so its members must stay readable.
type Record struct {
	Step  string `json:"step"`
	State State  `json:"state"`
	// Run is the one in which it was computed.
	Run     int64             `json:"computed_in_run"`
	Seconds float64           `json:"seconds"`
	Reads   []Read            `json:"reads,omitempty"`
	Outputs []Output          `json:"outputs,omitempty"`
	Files   []string          `json:"files,omitempty"`
	Checks  []history.Checked `json:"checks,omitempty"`
	Notes   note.List         `json:"notes,omitempty"`
	Log     []string          `json:"log,omitempty"`
	Result  json.RawMessage   `json:"result,omitempty"`
	Failure *fault.Error      `json:"failure,omitempty"`
	// Volatile says why it is computed in every run, if it is.
	Volatile string         `json:"unsteady,omitempty"`
	Key      string         `json:"key,omitempty"`
	Moves    []history.Move `json:"moves,omitempty"`
}

// Read is a dataset as a step read it.
type Read struct {
	// Name is what the step asked for.
	Name        string `json:"name"`
	Dataset     string `json:"dataset"`
	File        string `json:"file,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Output is a version of a dataset, or a revision of a map.
type Output struct {
	Name    string `json:"name"`
	Dataset string `json:"dataset,omitempty"`
	Rows    *int64 `json:"rows,omitempty"`
	Map     string `json:"map,omitempty"`
}

func (r *Record) output(name string) *Output {
	if at := slices.IndexFunc(r.Outputs, func(o Output) bool { return strings.EqualFold(o.Name, name) }); at >= 0 {
		return &r.Outputs[at]
	}
	return nil
}

// keyVersion is raised when results that an earlier build recorded must not be reused.
const keyVersion = 2

// key identifies all that a step's result depends on, but for the content of what it reads.
func (r *run) key(n *workflow.Node, scope scope) string {
	code := *n.Step
	code.Description, code.Reason, code.Inputs = "", "", nil
	deliverTo := r.deliverTo
	if n.Kind() == workflow.SQL || n.Kind() == workflow.Operation {
		code.Deliver, code.Format, deliverTo = false, "", ""
	}
	given := map[string]bool{}
	for name, dataset := range scope.aliases {
		if _, declared := n.Sources[name]; declared {
			given[name] = dataset != ""
		}
	}
	text, _ := json.Marshal([]any{keyVersion, strings.ToLower(r.graph.Name), code, scope.values, scope.maps, given,
		deliverTo, r.catalog.Area().Scope(), catalog.Libraries()})
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// reusable finds an earlier result of the same code on the same data. The call must have the step's scope.
func reusable(c *catalog.Call, key string) (*Record, error) {
	earlier, err := history.Results[Record](c.History, key)
	for _, record := range earlier {
		if record.Volatile == "" && changedInput(c, &record) == "" && outputsExist(c, &record) {
			return &record, nil
		}
	}
	return nil, err
}

// changedInput names something that a step read and that is different now, or gives "".
func changedInput(c *catalog.Call, record *Record) string {
	for _, read := range record.Reads {
		ref, err := c.Find(read.Name)
		// A file that was read whole, as a document is, can only be compared by its path.
		if (read.Name == read.File || fault.Is(err, fault.Unreadable)) && read.File == read.Dataset &&
			!c.Changed(history.Input{File: read.File, Fingerprint: read.Fingerprint}) {
			continue
		}
		var now history.Input
		if err == nil && ref.Table == nil {
			now, err = c.Input(ref)
		}
		if err != nil || ref.Table == nil &&
			(now.Fingerprint != read.Fingerprint || withoutVersion(now.Dataset) != withoutVersion(read.Dataset)) {
			return read.Dataset
		}
	}
	return ""
}

func withoutVersion(label string) string {
	if at := strings.LastIndex(label, "@"); at > 0 && strings.Trim(label[at+1:], "0123456789") == "" {
		return label[:at]
	}
	return label
}

// outputsExist reports whether all that a step made is still there.
func outputsExist(c *catalog.Call, record *Record) bool {
	for _, output := range record.Outputs {
		if output.Dataset == "" {
			continue
		}
		ref, err := c.Find(output.Dataset)
		if err != nil || ref.Version == nil || ref.Version.Stage == history.Cleared {
			return false
		} else if _, err := os.Stat(ref.Version.File); err != nil {
			return false
		}
	}
	return !slices.ContainsFunc(record.Files, func(path string) bool {
		step := export.RecordedStep(c, path)
		return step == nil || step.Origin.Run != record.Run
	})
}

// Summary tells of a step that has succeeded.
func (r *Record) Summary() *workflow.StepSummary {
	a := &workflow.StepSummary{}
	for _, check := range r.Checks {
		a.Found = append(a.Found, check.Found)
	}
	for _, output := range r.Outputs {
		a.Makes = append(a.Makes, withoutVersion(output.Dataset+output.Map))
		if output.Rows != nil {
			a.Makes[len(a.Makes)-1] += " (" + note.Count(*output.Rows, "row") + ")"
		}
	}
	a.Makes = append(a.Makes, r.Files...)
	for _, n := range r.Notes.Brief() {
		a.Notes = append(a.Notes, n.Message)
	}
	return a
}
