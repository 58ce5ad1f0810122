package workbench

import (
	"cmp"
	"net/http"
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapexport"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/toolbox"
)

// Choices is what the workbench's forms are made from.
type Choices struct {
	Project       string      `json:"project"`
	Ramps         []ramp      `json:"ramps"`
	Operations    []Operation `json:"operations"`
	Basemaps      []string    `json:"basemaps"`
	Papers        []string    `json:"papers"`
	Presets       []string    `json:"presets"`
	Markers       []string    `json:"markers"`
	Hatches       []string    `json:"hatches"`
	Dashes        []string    `json:"dashes"`
	MapFormats    []string    `json:"mapFormats"`
	RasterFormats []string    `json:"rasterFormats"`
	DataFormats   []string    `json:"dataFormats"`
	// FormatNames has the names of the raster and data formats.
	FormatNames []formatName `json:"formatNames"`
}

type formatName struct {
	Extension string `json:"extension"`
	English   string `json:"english"`
	Chinese   string `json:"chinese"`
}

type ramp struct {
	Name   string   `json:"name"`
	Suits  string   `json:"suits"`
	Colors []string `json:"colors"`
}

// Operation describes an operation's form.
type Operation struct {
	Name    string  `json:"name"`
	Group   string  `json:"group"`
	Summary string  `json:"summary"`
	Chinese string  `json:"chinese"`
	Example string  `json:"example"`
	Params  []Param `json:"params"`
}

// Param describes one field of an operation's form.
type Param struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Optional bool     `json:"optional"`
	Default  string   `json:"default"`
	OneOf    []string `json:"oneOf,omitempty"`
	Meaning  string   `json:"meaning"`
	// Of names the dataset parameter whose fields this one may name.
	Of string `json:"of"`
}

func (b *Workbench) choices(w http.ResponseWriter, _ *http.Request) error {
	choices := Choices{
		Project:       filepath.Base(b.project.Roots.Project),
		Ramps:         ramps(),
		Operations:    operations(),
		Presets:       mapdoc.PresetNames(),
		Markers:       append(marks.Shapes(), marks.Icons()...),
		Hatches:       marks.Hatches(),
		Dashes:        mapdoc.DashNames(),
		MapFormats:    mapexport.Extensions(),
		RasterFormats: formats.WritableRasters(),
		DataFormats:   formats.Writable(),
	}
	for _, f := range formats.Exportable() {
		name := formatName{Extension: f.Extensions[0], English: f.Name, Chinese: cmp.Or(f.Chinese, f.Name)}
		choices.FormatNames = append(choices.FormatNames, name)
	}
	for _, basemap := range mapdoc.Basemaps() {
		choices.Basemaps = append(choices.Basemaps, basemap.Name)
	}
	for _, paper := range mapdoc.Papers() {
		choices.Papers = append(choices.Papers, paper.Name)
	}
	return send(w, choices)
}

func ramps() []ramp {
	const swatches = 9
	var all []ramp
	for _, suits := range []string{"sequential", "diverging", "categories"} {
		for _, name := range mapdoc.RampNames()[suits] {
			// The name is one of mapdoc's own.
			parsed, _ := mapdoc.ParseRamp(name)
			shown := ramp{Name: name, Suits: suits}
			for i := range swatches {
				shown.Colors = append(shown.Colors, parsed.Pick(i, swatches))
			}
			all = append(all, shown)
		}
	}
	return all
}

func operations() []Operation {
	// Without WhiteboxTools its group is empty.
	further, _ := toolbox.Whitebox()
	var all []Operation
	for _, group := range append(toolbox.Groups(), &ops.Group{Title: "WhiteboxTools", Operations: further}) {
		for _, o := range group.Operations {
			form := Operation{
				Name:    o.Name,
				Group:   group.Title,
				Summary: o.Summary,
				Chinese: o.Chinese,
				Example: o.Example,
			}
			for _, p := range o.Params() {
				form.Params = append(form.Params, Param{
					Name:     p.Name,
					Type:     p.Type,
					Optional: p.Optional,
					Default:  p.Default,
					OneOf:    p.OneOf,
					Meaning:  p.Meaning,
					Of:       p.Of(),
				})
			}
			all = append(all, form)
		}
	}
	return all
}
