package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/tools/reply"
	"github.com/alidade-gis/alidade/internal/workflow"
	"github.com/alidade-gis/alidade/internal/workflow/runner"
)

type runWorkflowIn struct {
	Workflow   string            `json:"workflow,omitempty" jsonschema:"A name, or an exported folder."`
	Inputs     map[string]string `json:"inputs,omitempty" jsonschema:"Input's name: another dataset."`
	Parameters json.RawMessage   `json:"parameters,omitempty"`
	Step       string            `json:"step,omitempty" jsonschema:"Stop after this one."`
	Force      bool              `json:"force,omitempty" jsonschema:"Recompute everything."`
	Verify     bool              `json:"verify,omitempty" jsonschema:"Publish only if the results equal a folder's recorded ones."`
	Clean      bool              `json:"clean,omitempty" jsonschema:"Run nothing: free the data of drafts and failed runs."`
	Script     string            `json:"script,omitempty" jsonschema:"In place of workflow, when no one tool fits: Starlark (Python without import, try or f-strings). It calls the data, operation and map tools as functions. sql(query, name=value) gives all rows as dicts and binds $name; save(name, query or rows) saves; params and inputs are dicts. Set result to return a value."`
	Reason     string            `json:"reason,omitempty"`
}

type runWorkflowOut struct {
	Workflow  string          `json:"workflow,omitempty"`
	Run       int64           `json:"run,omitempty"`
	Steps     []stepRun       `json:"steps,omitempty"`
	Delivered []string        `json:"delivered,omitempty"`
	Verified  *runner.Verdict `json:"verified,omitempty"`
	Cleaned   *history.Freed  `json:"cleaned,omitempty"`
	Notes     note.List       `json:"notes,omitempty"`
}

type stepRun struct {
	Step    string            `json:"step"`
	State   runner.State      `json:"state" jsonschema:"ran, or reused from an earlier run on the same data."`
	Seconds float64           `json:"seconds"`
	Outputs []runner.Output   `json:"outputs,omitempty"`
	Checks  []history.Checked `json:"checks,omitempty"`
	Result  any               `json:"result,omitempty" jsonschema:"An operation's figures, or a script's variable result."`
	Log     []string          `json:"log,omitempty" jsonschema:"What a script printed."`
}

var runWorkflow = inRunner(Tool{
	Name:      "run_workflow",
	Title:     "Run a workflow or a script",
	OfferedTo: Agents,
	Effect:    Removes,
	Fetches:   true,
	Description: "Run a workflow, or a script. Only steps whose inputs changed are recomputed, " +
		"so a failed run resumes. Everything is published together if all checks pass, and one undo takes it back.",
}, func(w *Work, r *runner.Runner, in runWorkflowIn) (*runWorkflowOut, error) {
	request := runner.Request{Inputs: in.Inputs, UpTo: in.Step, Force: in.Force || in.Verify, Reason: in.Reason}
	if in.Parameters != nil && json.Unmarshal(in.Parameters, &request.Parameters) != nil {
		return nil, fault.New(fault.InvalidArgument, "parameters must be a JSON object.").
			WithHint(`For example {"setback": 500}.`)
	}
	if (in.Workflow == "") == (in.Script == "") || in.Script != "" && (in.Verify || in.Clean || in.Step != "") ||
		in.Verify && in.Step != "" {
		return nil, fault.New(fault.InvalidArgument,
			"Give a workflow or a script. step, verify and clean are for a workflow, one at a time.").
			WithHint("describe_workflow lists the workflows.")
	}
	if in.Script != "" {
		outcome, err := r.RunScript(in.Script, request)
		if err != nil {
			return nil, err
		}
		return w.reportRun("", outcome), nil
	}
	o, err := r.Open(in.Workflow)
	if err != nil {
		return nil, err
	} else if in.Clean {
		freed, err := r.Catalog.History.ClearUnpublished(o.Name)
		return &runWorkflowOut{Workflow: o.Name, Cleaned: &freed}, err
	} else if in.Verify {
		if o, request.Expected, err = verified(r, o); err != nil {
			return nil, err
		}
	}
	outcome, err := r.Run(o.Workflow, request)
	if err != nil {
		return nil, err
	}
	return w.reportRun(o.Name, outcome), nil
})

// verified gives the folder that has a workflow's recorded results, and those.
func verified(r *runner.Runner, o *runner.Opened) (_ *runner.Opened, proof *workflow.Fingerprints, err error) {
	if o.Saved != nil {
		if exported, err := r.Open(runner.Folder + "/" + o.Name); err == nil {
			o = exported
		}
	}
	if o.Files != nil {
		proof, err = workflow.ReadFingerprints(o.Files, o.From)
	}
	if proof == nil {
		err = cmp.Or[error](err,
			fault.New(fault.InvalidArgument, "%s has no recorded results to compare with.", o.Name).
				WithHint("Run it, export it with export_workflow, and verify that folder."))
	}
	return o, proof, err
}

func (w *Work) reportRun(name string, outcome *runner.Outcome) *runWorkflowOut {
	out := &runWorkflowOut{
		Workflow:  name,
		Run:       outcome.Run,
		Delivered: outcome.Delivered,
		Verified:  outcome.Verdict,
		Notes:     reply.FitNotes(w.notesOfRun(name, outcome)),
	}
	for _, record := range outcome.Records {
		out.Steps = append(out.Steps, stepRun{
			record.Step, record.State, record.Seconds, record.Outputs, verdicts(record.Checks), orNil(record.Result),
			record.Log,
		})
	}
	for i := range out.Steps {
		if step := &out.Steps[i]; reply.Size(out) > reply.MaxResultBytes-200 && reply.Size(step.Result) > 2000 {
			step.Result = nil
			out.Notes.Add(note.Shortened, "The result of %s does not fit in a reply. Keep rows with save().", step.Step)
		}
		reply.Shrink(out, &out.Steps[i].Log, &out.Notes, "printed lines")
		reply.Shrink(out, &out.Steps[i].Outputs, &out.Notes, "outputs")
	}
	reply.Shrink(out, &out.Delivered, &out.Notes, "files")
	reply.Shrink(out, &out.Steps, &out.Notes, "steps")
	return out
}

// notesOfRun gives each warning with the first step that had it, and the method of all the steps in one note. A script
// that is in no workflow has no name, and its notes are those of any call.
func (w *Work) notesOfRun(name string, outcome *runner.Outcome) note.List {
	notes := slices.Clone(outcome.Notes)
	var told note.List
	for _, record := range outcome.Records {
		known := len(told)
		told.Merge(record.Notes...)
		for _, n := range told[known:] {
			if name != "" && !n.IsMethod() {
				n.Step = record.Step
				n.Message = fmt.Sprintf("Step %s: %s", record.Step, n.Message)
			}
			notes.Merge(n)
		}
	}
	if name == "" {
		return notes
	}
	// A corrected query has the URLs of its step, whose keys are for the project's owner.
	if w.Request.Holder != "" {
		notes = withoutKeys(notes)
	}
	return notes.Brief()
}

// verdicts are checks without their SQL.
func verdicts(checks []history.Checked) []history.Checked {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].SQL, checks[i].Name = "", reply.Clip(checks[i].Name, 200)
	}
	return checks
}

// orNil gives a value that may be of any JSON type, and that is left out when there is none.
func orNil(value json.RawMessage) any {
	if value == nil {
		return nil
	}
	return value
}
