package tools

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
	"github.com/alidade-gis/alidade/internal/carto/mapexport"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

// shown names a map, or a dataset to look at in its default style.
type shown struct {
	Map     string `json:"map,omitempty"`
	Dataset string `json:"dataset,omitempty" jsonschema:"In place of map, for a quick look."`
}

// open gives a draft without a revision for a dataset.
func (in shown) open(s *mapsource.Session) (*mapstore.Revision, error) {
	if (in.Map == "") == (in.Dataset == "") {
		return nil, fault.New(fault.InvalidArgument, "Give a map or a dataset, and not both.").
			WithHint("describe_map lists the maps, and list_data the datasets.")
	}
	if in.Map != "" {
		return mapedit.OpenForCaller(s, in.Map)
	}
	m, err := mapedit.Preview(s, in.Dataset)
	return &mapstore.Revision{Map: m}, err
}

type showMapIn struct {
	shown
	View  *mapdoc.View `json:"view,omitempty" jsonschema:"Look here, without changing the map."`
	Sheet int          `json:"sheet,omitempty" jsonschema:"Of a series."`
}

type showMapOut struct {
	Map        string    `json:"map,omitempty"`
	Revision   int64     `json:"revision,omitempty"`
	Picture    string    `json:"picture" jsonschema:"The PNG's path in the project, for an hour. Over MCP it also comes as an image."`
	Box        []float64 `json:"bbox"`
	Zoom       float64   `json:"zoom"`
	Projection string    `json:"projection"`
	Scale      float64   `json:"scale,omitempty" jsonschema:"The denominator of a fixed or round scale."`
	Sheets     int       `json:"sheets,omitempty"`
	Notes      note.List `json:"notes,omitempty"`
}

// pictureDots is about the most that models look at before they shrink a picture.
const pictureDots = 1300

var showMap = onMaps(Tool{
	Name:      "show_map",
	Title:     "Show a map",
	OfferedTo: Agents,
	Effect:    Reads,
	Fetches:   true,
	ShowsApp:  true,
	Description: "See a map as it will be exported. Look at the picture, " +
		"and read the notes on what is missing from it.",
}, func(w *Work, s *mapsource.Session, in showMapIn) (*showMapOut, error) {
	d, err := in.open(s)
	if err != nil {
		return nil, err
	}
	view := cmp.Or(in.View, &d.View)
	if err := d.CheckView(view); err != nil {
		return nil, err
	}
	if in.Sheet != 0 && (in.View != nil || d.Series.Layer == "") {
		return nil, fault.New(
			fault.InvalidArgument,
			"sheet is for a series, and has its own view.",
		).WithHint(
			"Leave it out.",
		)
	}
	if in.View != nil {
		// A look at some place is neither a sheet of the series nor held to the scale.
		d.Series, d.Scale = mapdoc.Series{}, 0
	}
	picture, err := mapview.Draw(s, d.Map, *view, render.Output{Pixels: pictureDots, Sheet: in.Sheet})
	if err != nil {
		return nil, err
	}
	noteMisfit(s, picture)
	out := &showMapOut{Zoom: math.Round(picture.Zoom*10) / 10, Projection: reply.Clip(picture.Projection, 200)}
	out.Scale, out.Sheets = picture.Denominator, picture.Sheets
	for _, degrees := range picture.Bounds.Slice() {
		out.Box = append(out.Box, math.Round(degrees*1e5)/1e5)
	}
	if d.Revision != nil {
		review, err := mapedit.Assess(s, d)
		if err != nil {
			return nil, err
		}
		out.Map, out.Revision = d.Name, d.Number
		mapedit.NoteReview(s, review)
	}
	out.Notes = reply.FitNotes(s.Notes)
	out.Picture, err = mapview.KeepPicture(s.Catalog.Project, picture.Page, w.Request.Holder)
	return out, err
})

func noteMisfit(s *mapsource.Session, picture *render.Picture) {
	if picture.Misfit != nil {
		s.Notes.Add(note.NotDrawn, "%s %s", fault.From(picture.Misfit).Message, fault.From(picture.Misfit).Hint)
	}
}

type exportMapIn struct {
	Map       string `json:"map"`
	Path      string `json:"path"`
	Layer     string `json:"layer,omitempty" jsonschema:"For .qml."`
	Overwrite bool   `json:"overwrite,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

type exportMapOut struct {
	Path       string                  `json:"path"`
	Map        string                  `json:"map"`
	Revision   int64                   `json:"revision"`
	ApprovedBy string                  `json:"approved_by,omitempty"`
	Layers     []mapexport.LayerFields `json:"layers,omitempty" jsonschema:"The fields whose values are in a page or a project."`
	Notes      note.List               `json:"notes,omitempty"`
}

// fitFields cuts the longest lists until the reply fits, and says how many fields each of those layers has.
func (out *exportMapOut) fitFields() {
	all := slices.Clone(out.Layers)
	for most := 256; reply.Size(out) > reply.MaxResultBytes-1000 && most > 0; most /= 2 {
		for i, layer := range all {
			if len(layer.Fields) > most {
				rest := fmt.Sprintf("… and %d more", len(layer.Fields)-most)
				out.Layers[i].Fields = append(slices.Clone(layer.Fields[:most]), rest)
			}
		}
	}
	reply.Shrink(out, &out.Layers, &out.Notes, "layers")
}

var exportMap = onMaps(Tool{
	Name:      "export_map",
	Title:     "Export a map",
	OfferedTo: Agents | Scripts,
	Effect:    Removes,
	Verb:      "drawn",
	Fetches:   true,
	Description: "Write a map to .pdf or .png (both georeferenced) or .svg, to .html (interactive, one file, offline), " +
		"or to .geolibre.json; or a layer's style to .qml. update_map's page sets a paper such as A4.",
}, func(w *Work, s *mapsource.Session, in exportMapIn) (*exportMapOut, error) {
	d, err := mapedit.OpenForCaller(s, in.Map)
	if err != nil {
		return nil, err
	}
	file, err := mapexport.Write(
		s,
		d,
		mapexport.Request{Path: in.Path, Overwrite: in.Overwrite, Layer: in.Layer},
		w.step(in.Reason),
	)
	if err != nil {
		return nil, err
	}
	out := &exportMapOut{file.Path, d.Name, d.Number, d.ApprovedBy, slices.Clone(file.Fields), reply.FitNotes(s.Notes)}
	out.fitFields()
	return out, nil
})

// screen is the map in the MCP App.
type screen struct {
	shown
	// Layers are IDs. Nil is those shown at first.
	Layers *[]string `json:"layers,omitempty" jsonschema:"The IDs of the layers that are switched on."`
}

func (in screen) layers(m *mapdoc.Map) []*mapdoc.Layer {
	if in.Layers == nil {
		return m.Sides()[0]
	}
	return slices.DeleteFunc(slices.Clone(m.Layers), func(l *mapdoc.Layer) bool {
		return !slices.Contains(*in.Layers, l.ID)
	})
}

type mapViewIn struct {
	screen
	View    *mapdoc.View `json:"view,omitempty"`
	Width   float64      `json:"width"`
	Height  float64      `json:"height"`
	Scale   float64      `json:"scale,omitempty" jsonschema:"Dots in a pixel."`
	Origins []string     `json:"origins,omitempty" jsonschema:"The servers that the viewer has agreed to."`
}

type appLayer struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Visible bool   `json:"visible"`
}

type mapViewOut struct {
	Picture string       `json:"picture"`
	View    mapdoc.View  `json:"view"`
	Title   string       `json:"title"`
	Credits string       `json:"credits"`
	Chinese bool         `json:"chinese"`
	Layers  []appLayer   `json:"layers"`
	Keys    []mapdoc.Key `json:"keys,omitempty"`
	Origins []string     `json:"origins,omitempty" jsonschema:"The servers that have not been asked, because the viewer has not agreed."`
	Notes   note.List    `json:"notes,omitempty"`
}

var mapView = onMaps(Tool{
	Name:        "map_view",
	Title:       "Draw the app's view",
	OfferedTo:   MapApp,
	Effect:      Reads,
	Fetches:     true,
	Description: "Draw what the interactive map is looking at.",
}, func(w *Work, s *mapsource.Session, in mapViewIn) (*mapViewOut, error) {
	wanted := s.AskFirst(in.Origins)
	d, err := in.open(s)
	if err != nil {
		return nil, err
	}
	view, scale, layers := cmp.Or(in.View, &d.View), cmp.Or(in.Scale, 1), in.layers(d.Map)
	if err := cmp.Or(d.CheckView(view), mapdoc.CheckRange("width", in.Width, 50, 2600),
		mapdoc.CheckRange("height", in.Height, 50, 2600), mapdoc.CheckRange("scale", scale, 1, 2)); err != nil {
		return nil, err
	}
	picture, aimed, err := mapview.DrawScreen(s, d.Map, layers, *view, in.Width, in.Height, scale)
	if err != nil {
		return nil, err
	}
	out := &mapViewOut{
		View:    aimed,
		Title:   d.Title,
		Credits: reply.Clip(d.Credits(layers), 600),
		Chinese: d.IsChinese(),
		Layers:  []appLayer{},
		Keys:    d.Keys(layers),
		Origins: wanted(),
	}
	for _, l := range d.Layers {
		out.Layers = append(out.Layers, appLayer{l.ID, reply.Clip(l.Name, 30), slices.Contains(layers, l)})
	}
	out.Notes = reply.FitNotes(slices.DeleteFunc(s.Notes, func(n note.Note) bool { return n.Code != note.NotDrawn }))
	out.Picture, err = mapview.KeepPicture(s.Catalog.Project, picture.Page, w.Request.Holder)
	reply.Shrink(out, &out.Keys, &out.Notes, "parts of the legend")
	return out, err
})

type mapIdentifyIn struct {
	screen
	View mapdoc.View `json:"view" jsonschema:"The click as center, and the zoom."`
}

type mapIdentifyOut struct {
	Found []mapview.Found `json:"found,omitempty"`
	Notes note.List       `json:"notes,omitempty"`
}

var mapIdentify = onMaps(Tool{
	Name:        "map_identify",
	Title:       "Identify in the app",
	OfferedTo:   MapApp | Views,
	Effect:      Reads,
	Description: "The features under a click in the interactive map.",
}, func(_ *Work, s *mapsource.Session, in mapIdentifyIn) (*mapIdentifyOut, error) {
	d, err := in.open(s)
	if err == nil {
		err = cmp.Or(d.CheckView(&in.View),
			mapdoc.CheckRange("The length of center", float64(len(in.View.Center)), 2, 2))
	}
	if err != nil {
		return nil, err
	}
	out := &mapIdentifyOut{}
	out.Found, err = mapview.Identify(s, d.Map, in.layers(d.Map), in.View.Center[0], in.View.Center[1], *in.View.Zoom)
	for i, found := range out.Found {
		for j, field := range found.Fields {
			found.Fields[j][1] = (&reply.Cells{MaxLength: 300}).Cell(field[1])
		}
		reply.Shrink(&out.Found[i], &out.Found[i].Fields, &out.Notes, "fields")
	}
	reply.Shrink(out, &out.Found, &out.Notes, "layers")
	return out, err
})
