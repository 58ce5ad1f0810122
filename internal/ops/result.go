package ops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/save"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// Call is what a caller asks of an operation.
type Call struct {
	Params map[string]json.RawMessage
	// SaveAs may be empty, for a name made from the input and the operation.
	SaveAs    string
	Overwrite bool
	// Step says who asked and why.
	Step history.Step
}

// Size is how much a dataset holds. Area and length are left out where there is none, or no CRS to measure in.
type Size struct {
	Dataset string   `json:"dataset"`
	Rows    int64    `json:"rows"`
	Area    *float64 `json:"area_m2,omitempty"`
	Length  *float64 `json:"length_m,omitempty"`
}

// Result is what an operation did.
type Result struct {
	// Saved is nil when the answer is in Values alone, and Output also for a raster.
	Saved   *save.Result
	Output  *Size
	Inputs  []Size
	Values  map[string]any
	Notes   note.List
	Picture *paint.Page
}

// Output is what an operation makes: a *Dataset or a *RasterOutput.
type Output interface {
	// store saves it as a version. A raster has no size.
	store(r *Run, name string) (*save.Result, *Size, error)
}

// Run checks the parameters, does the work in temporary files, and saves the result in one step at the end.
func (o *Operation) Run(c *catalog.Call, call Call) (*Result, error) {
	// An index or a finding must not outlive a run that failed between two statements.
	defer c.Engine.Reset()
	r := &Run{
		Operation:    o,
		Catalog:      c,
		Call:         call,
		Values:       map[string]any{},
		ExtraOutputs: map[string]Output{},
		given:        map[string]*Dataset{},
		tables:       map[string]*Dataset{},
		origins:      map[string]layer.Field{},
	}
	result, err := r.execute()
	if err != nil {
		return nil, fault.From(err)
	}
	return result, nil
}

func (r *Run) execute() (*Result, error) {
	// An operation may choose a name for its result, but only the caller can let it overwrite further ones.
	asked := r.Call
	if asked.SaveAs != "" {
		if err := r.Catalog.History.CheckSave(asked.SaveAs, asked.Overwrite); err != nil {
			return nil, err
		}
	}
	params, err := r.bind(asked.Params)
	if err != nil {
		return nil, err
	}
	output, err := r.Operation.run(r, params)
	if err != nil {
		return nil, err
	}
	result := &Result{Values: r.Values, Inputs: r.measureInputs(), Picture: r.Picture}
	if output == nil {
		if asked.SaveAs != "" {
			r.Note(note.Empty, "%s makes no dataset, so nothing was saved as %s.", r.Operation.Name, asked.SaveAs)
		}
		result.Notes = r.Notes
		return result, nil
	}

	name := r.OutputName()
	endings := slices.Sorted(maps.Keys(r.ExtraOutputs))
	for _, ending := range endings {
		if err := r.Catalog.History.CheckSave(name+"_"+ending, asked.Overwrite); err != nil {
			return nil, err
		}
	}
	result.Saved, result.Output, err = output.store(r, name)
	if err != nil {
		return nil, err
	}
	result.Notes = result.Saved.Notes
	for _, ending := range endings {
		saved, _, err := r.ExtraOutputs[ending].store(r, name+"_"+ending)
		if err != nil {
			return nil, err
		}
		r.Values[ending] = saved.Version.Name
	}
	return result, nil
}

func (d *Dataset) store(r *Run, name string) (*save.Result, *Size, error) {
	size := r.measure(d)
	r.review(d)
	saved, err := save.File(r.Catalog, d.File, d.Meta, r.Refs(), name, r.Call.Overwrite, r.Step())
	if err != nil {
		return nil, nil, err
	}
	size.Dataset = saved.Version.String()
	return saved, &size, nil
}

// Step is the run's entry in the history, with the notes so far.
func (r *Run) Step() history.Step {
	step := r.Call.Step
	step.Notes = r.Notes
	return step
}

// measureInputs adds no notes: the method is named for the result, and for an input only where the operation
// measured it.
func (r *Run) measureInputs() []Size {
	before := slices.Clone(r.Notes)
	var sizes []Size
	for _, input := range r.Inputs {
		sizes = append(sizes, r.measure(input))
	}
	r.Notes = before
	return sizes
}

// measure totals a dataset, and keeps only the notes that name the method.
func (r *Run) measure(d *Dataset) Size {
	size := Size{Dataset: d.Name, Rows: d.Rows}
	if d.CRS() == nil {
		return size
	}
	kept := slices.Clone(r.Notes)
	// A dataset that cannot be measured, for stray coordinates, is no reason to fail.
	var err error
	if d.Has(Polygons) {
		size.Area, err = r.total(d, "ST_Area(geom)")
	}
	if d.Has(Lines) && err == nil {
		size.Length, _ = r.total(d, "ST_Length(ST_CollectionExtract(geom, 2))")
	}
	for _, n := range r.Notes {
		if n.Code == note.Measure {
			kept.Merge(n)
		}
	}
	r.Notes = kept
	return size
}

// total gives nil for a sum that is not finite.
func (r *Run) total(d *Dataset, measure string) (*float64, error) {
	sum, err := r.Number("SELECT fsum(%s) FROM %s", measure, d)
	if err != nil || math.IsNaN(sum) || math.IsInf(sum, 1) {
		return nil, err
	}
	return &sum, nil
}

// review adds the notes that any result may need.
func (r *Run) review(output *Dataset) {
	r.Notes.Merge(output.Notes...)
	// The index compares two grids in lon/lat, which is no news beside the move into the result's CRS.
	system := output.CRS()
	if system != nil && !system.IsLonLat() && slices.ContainsFunc(r.Notes, isTransformTo(system)) {
		isDetour := isTransformTo(system.LonLat)
		r.Notes = slices.DeleteFunc(r.Notes, func(n note.Note) bool { return isDetour(n) && !n.Approximate })
	}
	if output.Rows == 0 {
		if r.WhyEmpty == "" {
			r.WhyEmpty = r.describeGap()
		}
		why := cmp.Or(r.WhyEmpty, "Check the inputs and the parameters with describe_data.")
		r.Note(note.Empty, "The result has no rows. %s", why)
	}
	input := r.given["input"]
	if input == nil || output.Geometry() == nil || output.Rows == 0 {
		return
	}
	if input.HasZ() && !output.HasZ() {
		r.Note(note.Lossy, "Heights (Z) of %s are not in the result.", input.Name)
	}
	if input.hasM() && !output.hasM() {
		r.Note(note.Lossy, "Measures (M) of %s are not in the result.", input.Name)
	}
}

func isTransformTo(system *crs.CRS) func(note.Note) bool {
	return func(n note.Note) bool { return n.Code == note.CRSTransformed && n.Subject == system.String() }
}

// describeGap explains an empty result by two inputs that lie in different places, or gives "".
func (r *Run) describeGap() string {
	if len(r.Inputs) != 2 || r.Inputs[0].Geometry() == nil || r.Inputs[1].Geometry() == nil {
		return ""
	}
	a, b := r.Inputs[0], r.Inputs[1]
	metres, err := r.Number(
		"SELECT ST_Distance((SELECT ST_Extent(geom) FROM %s), (SELECT ST_Extent(geom) FROM %s))",
		a, b)
	if err == nil && metres > 1000 {
		return fmt.Sprintf(
			"%s and %s lie %.0f km apart. If they should meet, check each one's CRS with describe_data.",
			a.Name, b.Name, metres/1000)
	}
	return ""
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// NameFromFile makes a part of a dataset's name from the name of a file.
func NameFromFile(file string) string {
	return notInName.ReplaceAllString(strings.TrimSuffix(file, path.Ext(file)), "_")
}

// OutputName is the name that was asked for, or else one made from the input and the operation that nothing else has.
func (r *Run) OutputName() string {
	if r.Call.SaveAs != "" {
		return r.Call.SaveAs
	}
	base := r.Operation.Name
	if r.NameStem != "" {
		file, _, _ := strings.Cut(path.Base(r.NameStem), "@")
		base = strings.Trim(fmt.Sprintf("%.60s_%s", NameFromFile(file), base), "_")
	}
	name := base
	for n := 2; r.isTaken(name); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}

func (r *Run) isTaken(name string) bool {
	return fault.Is(r.Catalog.History.CheckSave(name, false), fault.Exists) || r.Catalog.Shadowed(name) != ""
}
