package tools

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
	"github.com/alidade-gis/alidade/internal/carto/mapexport"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

type layerSummary struct {
	Name    string        `json:"name"`
	ID      string        `json:"id"`
	Kind    mapdoc.Kind   `json:"kind"`
	Visible bool          `json:"visible"`
	Opacity float64       `json:"opacity"`
	Dataset string        `json:"dataset,omitempty"`
	Pinned  string        `json:"pinned,omitempty" jsonschema:"The name under which other tools read just the data that it shows."`
	Live    bool          `json:"live,omitempty" jsonschema:"It follows a table in a database, until the map is approved."`
	URL     string        `json:"url,omitempty"`
	Rows    *int64        `json:"rows,omitempty"`
	Column  string        `json:"column,omitempty"`
	Scheme  mapdoc.Scheme `json:"scheme,omitempty"`
	Filter  string        `json:"filter,omitempty"`
	Credit  string        `json:"credit,omitempty"`
}

func summariseLayer(l *mapdoc.Layer) layerSummary {
	out := layerSummary{
		Name:    l.Name,
		ID:      reply.Clip(l.ID, 100),
		Kind:    l.Kind,
		Visible: !l.Hidden,
		Opacity: l.Opacity,
		URL:     reply.Clip(redact.URL(l.URL), 200),
		Column:  reply.Clip(l.Style.Column, 100),
		Scheme:  l.Style.Scheme,
		Filter:  reply.Clip(l.Style.Filter, 200),
		Credit:  reply.Clip(l.Credit, 100),
	}
	if l.Style.Where != nil {
		out.Filter = reply.Clip(string(job.Encode(l.Style.Where)), 200)
	}
	if l.Style.FilterOf != nil {
		out.Filter = "(its author's, which applies and is not shown)"
	}
	if l.Data != nil {
		out.Pinned = l.Data.Version
		if l.URL == "" {
			out.Dataset = reply.Clip(redact.URL(l.Data.Source), 200)
		}
		out.Live = l.Data.Live
		if l.Data.Live {
			out.Pinned = ""
		}
		if l.Kind == mapdoc.Vector && !l.Data.Sampled {
			out.Rows = &l.Data.Rows
		}
	}
	return out
}

type legendEntry struct {
	Label string `json:"label"`
	Color string `json:"color"`
	Count *int64 `json:"count,omitempty" jsonschema:"Rows, or a raster's cells."`
}

// legendOf gives a colour bar as its ticks.
func legendOf(m *mapdoc.Map, l *mapdoc.Layer) (entries []legendEntry) {
	for _, key := range m.LayerKeys(l) {
		for _, entry := range key.Entries {
			entries = append(entries, legendEntry{reply.Clip(entry.Label, 100), entry.Color, entry.Count})
		}
		if key.Bar != nil {
			for _, tick := range key.Bar.Ticks {
				entries = append(entries, legendEntry{Label: tick.Label, Color: mapdoc.Hex(key.Bar.Ramp().At(tick.At))})
			}
		}
	}
	return entries
}

type describeMapIn struct {
	Map   string `json:"map,omitempty" jsonschema:"name@3 is a revision."`
	Layer string `json:"layer,omitempty" jsonschema:"Gives this layer's style and legend."`
}

type mapSummary struct {
	Map      string `json:"map"`
	Title    string `json:"title,omitempty"`
	Revision int64  `json:"revision"`
	Approved bool   `json:"approved"`
}

type pastEdit struct {
	Revision int64  `json:"revision"`
	Edit     string `json:"edit"`
	Caller   string `json:"caller"`
	Time     string `json:"time"`
}

type describeMapOut struct {
	Maps     []mapSummary        `json:"maps,omitzero"`
	Map      string              `json:"map,omitempty"`
	Revision int64               `json:"revision,omitempty"`
	Title    string              `json:"title,omitempty"`
	Purpose  string              `json:"purpose,omitempty"`
	Basemap  string              `json:"basemap,omitempty"`
	Layers   []layerSummary      `json:"layers,omitzero" jsonschema:"Bottom first."`
	Style    json.RawMessage     `json:"style,omitempty"`
	Legend   []legendEntry       `json:"legend,omitempty"`
	Settings json.RawMessage     `json:"settings,omitempty" jsonschema:"The rest of what update_map sets."`
	Review   *mapedit.Review     `json:"review,omitempty"`
	History  []pastEdit          `json:"history,omitempty"`
	Exports  []history.MapExport `json:"exports,omitempty"`
	Notes    note.List           `json:"notes,omitempty"`
}

var describeMap = onMaps(Tool{
	Name:        "describe_map",
	Title:       "Describe a map",
	OfferedTo:   Agents,
	Effect:      Reads,
	Description: "A map's layers, settings, review items, approval, history and exports. Without map, lists the maps.",
}, func(_ *Work, s *mapsource.Session, in describeMapIn) (*describeMapOut, error) {
	if in.Map == "" && in.Layer != "" {
		return nil, fault.New(fault.InvalidArgument, "layer needs map.").
			WithHint("Name the map that has the layer.")
	}
	if in.Map == "" {
		return listMaps(s)
	}
	d, err := mapedit.OpenForCaller(s, in.Map)
	if err != nil {
		return nil, err
	}
	out := &describeMapOut{
		Map:      d.Name,
		Revision: d.Number,
		Title:    d.Title,
		Purpose:  reply.Clip(d.Purpose, 800),
		Basemap:  reply.Clip(redact.URL(d.Basemap), 200),
		Layers:   []layerSummary{},
		Notes:    reply.FitNotes(s.Notes),
	}
	if in.Layer != "" {
		return out, out.addLayer(d.Map, in.Layer)
	}
	for _, l := range d.Layers {
		out.Layers = append(out.Layers, summariseLayer(l))
	}
	settings := *d.Map
	settings.Title, settings.Purpose, settings.Basemap, settings.Layers, settings.ReviewItems, settings.Origin = "",
		"", "", nil, nil, 0
	settings.Contents = mapdoc.Contents{}
	out.Settings = out.fit(settings, "settings")
	if out.Review, err = mapedit.AssessWithLabels(s, d); err != nil {
		return nil, err
	}
	return out, out.addHistory(s)
})

// fit leaves out a part that would crowd out the rest.
func (out *describeMapOut) fit(part any, what string) json.RawMessage {
	if text := job.Encode(part); len(text) < reply.MaxResultBytes/2 {
		return text
	}
	out.Notes.Add(note.Shortened, "The %s did not fit in a reply.", what)
	return nil
}

func (out *describeMapOut) addLayer(m *mapdoc.Map, name string) error {
	l, err := m.Layer(name)
	if err != nil {
		return err
	}
	style := l.Style
	style.Classes, style.OwnMarkers = nil, nil
	out.Layers, out.Style, out.Legend = []layerSummary{summariseLayer(l)}, out.fit(style, "style"), legendOf(m, l)
	reply.Shrink(out, &out.Legend, &out.Notes, "legend entries")
	return nil
}

func (out *describeMapOut) addHistory(s *mapsource.Session) error {
	const shown = 5
	revisions, err := mapstore.History(s.Catalog.History, out.Map, shown)
	if err != nil {
		return err
	}
	for _, r := range revisions {
		out.History = append(out.History, pastEdit{r.Number, reply.Clip(r.Summary, 60), r.Caller, r.Time})
	}
	for i := range out.Review.Items {
		out.Review.Items[i].Text = reply.Clip(out.Review.Items[i].Text, 1000)
	}
	out.Exports, err = s.Catalog.History.MapExports(out.Map, shown)
	if s.Catalog.Area() != nil {
		isOthers := func(e history.MapExport) bool { return s.Catalog.History.ExportedFiles(e.Path) == nil }
		out.Exports = slices.DeleteFunc(out.Exports, isOthers)
	}
	reply.Shrink(out, &out.Review.Items, &out.Notes, "review items")
	reply.Shrink(out, &out.Layers, &out.Notes, "layers")
	return err
}

func listMaps(s *mapsource.Session) (*describeMapOut, error) {
	all, err := s.Catalog.History.Maps()
	out := &describeMapOut{Maps: []mapSummary{}}
	for _, r := range all {
		summary := mapSummary{Map: r.Name, Revision: r.Number, Approved: r.ApprovedBy != ""}
		_ = json.Unmarshal(r.Document, &summary.Title)
		out.Maps = append(out.Maps, summary)
	}
	reply.Shrink(out, &out.Maps, &out.Notes, "maps")
	return out, err
}

type choice struct {
	Name  string `json:"name"`
	About string `json:"about"`
}

type listCatalogOut struct {
	Basemaps    []choice            `json:"basemaps"`
	Ramps       map[string][]string `json:"ramps"`
	Presets     []string            `json:"legend_presets"`
	Papers      []string            `json:"paper_sizes"`
	Projections []string            `json:"projections"`
	Exports     []string            `json:"exports"`
	Markers     []string            `json:"markers"`
	Hatches     []string            `json:"hatches"`
	Dashes      []string            `json:"dashes"`
	MoreStyle   map[string]string   `json:"style_layer_more" jsonschema:"The members of style_layer's more."`
	Sheet       map[string]string   `json:"update_map_sheet" jsonschema:"The members of update_map's sheet."`
}

var listCatalog = inServer(Tool{
	Name:        "list_catalog",
	Title:       "List map choices",
	OfferedTo:   Agents,
	Effect:      Reads,
	Description: "Basemaps, ramps, presets, markers, papers, and the members of style_layer's more and update_map's sheet.",
}, func(context.Context, *ServerCall, struct{}) (*listCatalogOut, error) {
	out := &listCatalogOut{
		Ramps:       mapdoc.RampNames(),
		Presets:     mapedit.PresetNames(),
		Markers:     append(marks.Shapes(), marks.Icons()...),
		Hatches:     marks.Hatches(),
		Dashes:      mapdoc.DashNames(),
		MoreStyle:   mapedit.DescribeOptions[mapedit.MoreStyle](),
		Sheet:       mapedit.DescribeOptions[mapdoc.Sheet](),
		Projections: mapdoc.Projections(),
		Exports:     mapexport.Extensions(),
	}
	for _, b := range mapdoc.Basemaps() {
		out.Basemaps = append(out.Basemaps, choice{b.Name, b.About})
	}
	for _, p := range mapdoc.Papers() {
		out.Papers = append(out.Papers, p.Name)
	}
	return out, nil
})
