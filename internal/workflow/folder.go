package workflow

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/yamljson"
)

// The files of a workflow's folder. Each step's code is in steps/, under its name.
const (
	MainFile         = "workflow.yaml"
	FingerprintsFile = "fingerprints.yaml"
	methodFile       = "README.md"
	diagramFile      = "diagram.svg"

	maxFileBytes = 2 << 20
)

var codeEndings = map[Kind]string{SQL: ".sql", Script: ".star", Map: ".map.yaml", Document: ".md"}

func codeFile(s *Step, kind Kind) string { return "steps/" + s.Name + codeEndings[kind] }

// Fingerprints is what a run read and made, for another run to be compared with.
type Fingerprints struct {
	Libraries  map[string]string            `json:"libraries"`
	Parameters map[string]any               `json:"parameters,omitempty"`
	Inputs     map[string]InputFingerprint  `json:"inputs,omitempty"`
	Results    map[string]ResultFingerprint `json:"results"`
}

// InputFingerprint is an input as it was read. A live table has no fingerprint.
type InputFingerprint struct {
	Dataset     string `json:"dataset"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// ResultFingerprint sums up an output. Its digest does not depend on the order of rows or vertices.
type ResultFingerprint struct {
	Rows   *int64 `json:"rows,omitempty"`
	Digest string `json:"digest"`
	// Residual is a checksum of the digits that the digest leaves off its Floats floating-point numbers.
	Residual *float64 `json:"residual"`
	Floats   int64    `json:"floats,omitempty"`
}

// StepSummary is what a step did, in words for the method page.
type StepSummary struct {
	// Found has what each check reported.
	Found, Makes, Notes []string
}

// Files gives the folder of a workflow. The fingerprints and the summaries, which are by step, are nil if it has not
// run.
func (g *Graph) Files(
	fingerprints *Fingerprints, summaries map[string]*StepSummary,
) (files map[string][]byte, err error) {
	files = map[string][]byte{methodFile: []byte(g.method(fingerprints, summaries)), diagramFile: []byte(g.diagram())}
	main := *g.Workflow
	main.Steps = nil
	for _, n := range g.Nodes {
		step := *n.Step
		if kind := n.Kind(); kind == Map {
			files[codeFile(n.Step, kind)], err = yamljson.Marshal(n.Map)
		} else if kind != Operation {
			files[codeFile(n.Step, kind)] = []byte(strings.TrimRight(n.Code(), "\n") + "\n")
		}
		if err != nil {
			return nil, err
		}
		step.SQL = ""
		step.Script = ""
		step.Document = ""
		step.Map = nil
		main.Steps = append(main.Steps, &step)
	}
	if files[MainFile], err = yamljson.Marshal(main); err == nil && fingerprints != nil {
		files[FingerprintsFile], err = yamljson.Marshal(fingerprints)
	}
	return files, err
}

func readFile(folder fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(folder, name); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, errors.New("it is not a plain file"))
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxFileBytes {
		return nil, errors.New("it is larger than 2 MB")
	}
	text, err := charset.DecodeUTF8(content)
	// Git on Windows changes the line breaks.
	return []byte(strings.ReplaceAll(text, "\r\n", "\n")), err
}

func unreadable(label, file string, err error) error {
	return fault.New(fault.Unreadable, "%s/%s cannot be read: %.300s.",
		label, file, strings.TrimPrefix(err.Error(), "yaml: ")).
		WithHint("Correct the file, or export the workflow again.")
}

// ReadFolder reads what Files wrote, or a person did. label names the folder in errors.
func ReadFolder(folder fs.FS, label string) (*Workflow, error) {
	w := &Workflow{}
	text, err := readFile(folder, MainFile)
	if err = cmp.Or(err, yamljson.Unmarshal(text, w)); err != nil {
		return nil, unreadable(label, MainFile, err)
	}
	if info, err := fs.Stat(folder, MainFile); err == nil {
		w.SetUp = info.ModTime()
	}
	for _, s := range w.Steps {
		if s == nil || s.Kind() != "" || !plainName.MatchString(s.Name) {
			continue
		}
		for kind := range codeEndings {
			text, err := readFile(folder, codeFile(s, kind))
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if to := map[Kind]*string{SQL: &s.SQL, Script: &s.Script, Document: &s.Document}[kind]; to != nil {
				*to = strings.TrimRight(string(text), "\n")
			} else if err == nil {
				err = yamljson.Unmarshal(text, &s.Map)
			}
			if err != nil {
				return nil, unreadable(label, codeFile(s, kind), err)
			}
		}
	}
	return w, nil
}

// ReadFingerprints reads a folder's fingerprints, or gives nil if it has none.
func ReadFingerprints(folder fs.FS, label string) (*Fingerprints, error) {
	fingerprints := &Fingerprints{}
	text, err := readFile(folder, FingerprintsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err = cmp.Or(err, yamljson.Unmarshal(text, fingerprints)); err != nil {
		return nil, unreadable(label, FingerprintsFile, err)
	}
	return fingerprints, nil
}

// Raw gives values as a caller would send them.
func Raw(values map[string]any) map[string]json.RawMessage {
	raw := map[string]json.RawMessage{}
	for name, value := range values {
		raw[name], _ = json.Marshal(value)
	}
	return raw
}
