package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/duck"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/query"
	"github.com/alidade-gis/alidade/internal/query/spatial"
	"github.com/alidade-gis/alidade/internal/workflow"
)

// Prove sums up what the steps of a run read and made. Maps and documents are left out, since they carry dates.
func (r *Runner) Prove(g *workflow.Graph, values map[string]any, replaced map[string]string, records []*Record) (*workflow.Proof, error) {
	proof := &workflow.Proof{Libraries: catalog.Libraries(), Parameters: maps.Clone(values), Inputs: map[string]workflow.ProofInput{}, Results: map[string]workflow.ProofResult{}}
	maps.DeleteFunc(proof.Parameters, func(name string, _ any) bool { return g.Parameters[name] == nil })
	for _, in := range g.Inputs() {
		read := workflow.ProofInput{Dataset: cmp.Or(replaced[in.Name], in.Dataset)}
		if ref, err := r.Find(read.Dataset); err == nil {
			input, err := r.Input(ref)
			if read.Fingerprint = input.Fingerprint; err != nil {
				return nil, err
			}
		}
		proof.Inputs[in.Name] = read
	}
	for _, record := range records {
		for _, output := range record.Outputs {
			if output.Dataset == "" {
				continue
			}
			r.Report("Fingerprinting " + output.Dataset)
			digest, err := r.digest(output.Dataset)
			if err != nil {
				return nil, err
			}
			proof.Results[record.Step+"."+output.Name] = workflow.ProofResult{Rows: output.Rows, Digest: digest}
		}
		if record.Result != nil {
			proof.Results[record.Step] = workflow.ProofResult{Digest: fmt.Sprintf("%x", sha256.Sum256(roundNumbers(versionNumber.ReplaceAll(record.Result, nil))))[:32]}
		}
	}
	return proof, nil
}

// Another project numbers its versions differently.
var versionNumber = regexp.MustCompile(`@\d+`)

// digits are those of a number that count. Sums differ beyond them with the order in which threads finish.
const digits = 9

func rounded(number float64) string { return strconv.FormatFloat(number+0, 'e', digits-1, 64) }

var decimal = regexp.MustCompile(`-?\d+\.\d+(e[-+]?\d+)?`)

func roundNumbers(text []byte) []byte {
	return decimal.ReplaceAllFunc(text, func(found []byte) []byte {
		number, _ := strconv.ParseFloat(string(found), 64)
		return []byte(rounded(number))
	})
}

// digest adds up the hashes of the rows, so that their order does not count.
func (r *Runner) digest(dataset string) (string, error) {
	ref, err := r.Find(dataset)
	if err != nil {
		return "", err
	} else if ref.Kind == layer.Raster {
		return ref.Version.Fingerprint, nil
	}
	d, err := r.Load(ref)
	if err != nil {
		return "", err
	}
	statement, err := r.Engine.Prepare("FROM source", query.Only(d))
	if err != nil {
		return "", err
	}
	defer statement.Close()
	var sum [2]uint64
	add := func(text []byte) {
		hash := sha256.Sum256(text)
		sum[0], sum[1] = sum[0]+binary.BigEndian.Uint64(hash[:]), sum[1]+binary.BigEndian.Uint64(hash[8:])
	}
	add(fmt.Append(nil, statement.Names()))
	err = statement.Each(func(chunk duck.Chunk) error {
		for row := range chunk.Rows {
			add(appendValue(nil, chunk.Values(statement.Columns, row)))
		}
		return nil
	})
	return fmt.Sprintf("%016x%016x", sum[0], sum[1]), err
}

func appendValue(text []byte, value any) []byte {
	switch value := value.(type) {
	case float64:
		return append(append(text, rounded(value)...), 0)
	case []any:
		for _, item := range value {
			text = appendValue(text, item)
		}
		return append(text, 1)
	case duck.Record:
		for _, entry := range value {
			text = appendValue(append(text, entry.Key...), entry.Value)
		}
		return text
	case duck.GeometryValue:
		v, err := spatial.Decode(value)
		if err != nil {
			return append(text, value...)
		}
		// A union's rings start wherever the order of its rows had them, so the vertices count as a set.
		var vertices []string
		for path := range v.Geometry.Paths() {
			for i := range path.Len() {
				vertices = append(vertices, fmt.Sprintf("%.10g", path.Vertex(i)))
			}
		}
		slices.Sort(vertices)
		return fmt.Appendf(text, "%d %.6g %s", v.Geometry.Dimension(), v.Geometry.SumEdges(geom.PlanarLength), slices.Compact(vertices))
	}
	return fmt.Appendf(text, "%T %v\x00", value, value)
}

// Verdict says how a run compares with a proof.
type Verdict struct {
	Match bool `json:"match"`
	// Compared counts the results.
	Compared    int      `json:"compared"`
	Differences []string `json:"differences,omitempty"`
	// Circumstances are differences in what went in, which may explain those.
	Circumstances []string `json:"circumstances,omitempty"`
}

// Compare sets a run's proof against the one that was recorded.
func Compare(then, now *workflow.Proof) *Verdict {
	v := &Verdict{Compared: len(then.Results)}
	for _, name := range slices.Sorted(maps.Keys(then.Results)) {
		switch was, is := then.Results[name], now.Results[name]; {
		case is.Digest == "":
			v.Differences = append(v.Differences, name+" was not made.")
		case was.Rows != nil && is.Rows != nil && *was.Rows != *is.Rows:
			v.Differences = append(v.Differences, fmt.Sprintf("%s has %d rows, and had %d.", name, *is.Rows, *was.Rows))
		case was.Digest != is.Digest:
			v.Differences = append(v.Differences, name+" has other values.")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now.Results)) {
		if _, known := then.Results[name]; !known {
			v.Differences = append(v.Differences, name+" has no recorded result.")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(then.Inputs)) {
		if then.Inputs[name].Fingerprint != now.Inputs[name].Fingerprint {
			v.Circumstances = append(v.Circumstances, "The input "+name+" is not byte for byte the same.")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(then.Parameters)) {
		if was, is := workflow.Raw(then.Parameters)[name], workflow.Raw(now.Parameters)[name]; string(was) != string(is) {
			v.Circumstances = append(v.Circumstances, fmt.Sprintf("The parameter %s is %s, and was %s.", name, is, was))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(then.Libraries)) {
		if was, is := then.Libraries[name], now.Libraries[name]; was != is {
			v.Circumstances = append(v.Circumstances, fmt.Sprintf("%s is %s, and was %s.", name, is, was))
		}
	}
	v.Match = len(v.Differences) == 0 && v.Compared > 0
	return v
}
