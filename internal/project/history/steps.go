package history

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project"
)

// NoRows is the Rows of a step that made a raster.
const NoRows = -1

// Step is how one version or export was made.
type Step struct {
	ID        int64
	Output    string
	Rows      int64
	Tool      string
	SQL       string
	Params    json.RawMessage
	Reason    string
	Caller    string
	Time      string
	Libraries map[string]string
	Notes     note.List
	Inputs    []Input
	// Scope is the area within which it was made, if any.
	Scope string
	// Names go from each name by which it asked for an input to that input's Dataset.
	Names  map[string]string
	Origin Origin
}

// Origin is the run in which a step was made, if any.
type Origin struct {
	Workflow string `json:"workflow,omitempty"`
	// Key is the workflow's name as the history keys it.
	Key  string `json:"key,omitempty"`
	Step string `json:"step,omitempty"`
	Run  int64  `json:"run,omitempty"`
	// Values are what each $name stood for.
	Values Values    `json:"values,omitempty"`
	Checks []Checked `json:"checks,omitempty"`
}

// Values are nil, or each a bool, an int64, a float64 or a string.
type Values map[string]any

// UnmarshalJSON keeps the digits of an integer that a float64 would round.
func (v *Values) UnmarshalJSON(text []byte) error {
	var raw map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(text, &raw), json.Unmarshal(text, (*map[string]any)(v))); err != nil {
		return err
	}
	for name, member := range raw {
		if whole, err := strconv.ParseInt(string(member), 10, 64); err == nil && max(whole, -whole) > 1<<53 {
			(*v)[name] = whole
		}
	}
	return nil
}

// Checked is the result of an assertion.
type Checked struct {
	Name   string `json:"name"`
	SQL    string `json:"sql,omitempty"`
	Passed bool   `json:"passed"`
	// Found is what the query gave beside its verdict.
	Found string `json:"found,omitempty"`
}

// labelled gives a held step the origin that Label has set.
func (h *History) labelled(s Step) Step {
	if h.held != nil {
		values := s.Origin.Values
		s.Origin = h.held.origin
		s.Origin.Key = nameKey(s.Origin.Workflow)
		s.Origin.Values = values
	}
	return s
}

// Input is a dataset as a step read it.
type Input struct {
	// Dataset is a path, with its layer, or name@version.
	Dataset string
	// File is the path of the file that holds it, and empty for a saved version.
	File        string
	Fingerprint string
	// Producer is the step that made it, and 0 for an original.
	Producer int64
	// State is that of a live table as a whole, if its database could tell.
	State string
}

// FromOSM starts the Dataset of an input that was downloaded from OpenStreetMap. The server follows it.
const FromOSM = "OpenStreetMap at "

// storedOrigin is the JSON in which a step's Origin is kept, with the States of its inputs by Dataset.
type storedOrigin struct {
	*Origin
	States map[string]string `json:"states,omitempty"`
}

func (h *History) recordStep(tx *sql.Tx, s Step) (int64, error) {
	origin := storedOrigin{&s.Origin, map[string]string{}}
	for _, input := range s.Inputs {
		if input.State != "" {
			origin.States[input.Dataset] = input.State
		}
	}
	id, err := project.Insert(tx,
		"INSERT INTO steps (output, rows, tool, sql, params, reason, caller, time, libraries, "+
			"notes, scope, names, origin) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		s.Output, s.Rows, s.Tool, s.SQL, project.JSON{s.Params}, s.Reason, s.Caller, project.Now(),
		project.JSON{s.Libraries}, project.JSON{s.Notes},
		h.scope, project.JSON{s.Names}, project.JSON{origin})
	for _, input := range s.Inputs {
		if err == nil {
			_, err = tx.Exec("INSERT INTO inputs VALUES (?, ?, ?, ?, ?)", id, input.Dataset, input.File,
				input.Fingerprint, input.Producer)
		}
	}
	return id, err
}

// Step reads a step with its inputs.
func (h *History) Step(id int64) (*Step, error) {
	var origin storedOrigin
	s, err := project.First(h.project.DB, func(s *Step) []any {
		origin.Origin = &s.Origin
		return []any{
			&s.ID, &s.Output, &s.Rows, &s.Tool, &s.SQL, project.JSON{&s.Params}, &s.Reason, &s.Caller, &s.Time,
			project.JSON{&s.Libraries}, project.JSON{&s.Notes}, &s.Scope, project.JSON{&s.Names}, project.JSON{&origin},
		}
	}, "SELECT id, output, rows, tool, sql, params, reason, caller, time, libraries, notes, scope, names, origin "+
		"FROM steps WHERE id = ?", id)
	if s == nil {
		return nil, cmp.Or(err, sql.ErrNoRows)
	}
	s.Inputs, err = project.Collect(h.project.DB, func(i *Input) []any {
		return []any{&i.Dataset, &i.File, &i.Fingerprint, &i.Producer}
	},
		"SELECT dataset, file, fingerprint, producer FROM inputs WHERE step = ? ORDER BY rowid", id)
	for i, input := range s.Inputs {
		s.Inputs[i].State = origin.States[input.Dataset]
	}
	return s, err
}

// Readers lists the steps that read a dataset, or anything that the step producer made. Either may be left out.
func (h *History) Readers(dataset string, producer int64) ([]int64, error) {
	return project.Collect(h.project.DB, func(id *int64) []any { return []any{id} },
		"SELECT DISTINCT step FROM inputs WHERE dataset = ? OR producer = ? AND producer > 0 ORDER BY step",
		dataset, producer)
}

// CurrentSteps gives the steps whose output is a dataset's current version, or a layer of a current export.
func (h *History) CurrentSteps() (map[int64]bool, error) {
	ids, err := project.Collect(h.project.DB, func(id *int64) []any { return []any{id} }, `
		SELECT step FROM heads JOIN versions ON heads.kind = ? AND versions.id = current UNION
		SELECT value FROM heads JOIN exports ON heads.kind = ? AND exports.id = current, json_each(layers)`,
		datasetKind, exportKind)
	current := map[int64]bool{}
	for _, id := range ids {
		current[id] = true
	}
	return current, err
}
