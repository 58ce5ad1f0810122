package tools

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

// mapName starts the arguments of every edit, and mapEdit ends them.
type mapName struct {
	Map string `json:"map"`
}

type mapEdit struct {
	Revision int64  `json:"revision,omitempty" jsonschema:"Fail unless this is the current one."`
	Reason   string `json:"reason,omitempty"`
}

type edited struct {
	Map      string `json:"map"`
	Revision int64  `json:"revision"`
	// Layers is the names, bottom first.
	Layers []string      `json:"layers,omitempty"`
	Layer  *layerSummary `json:"layer,omitempty"`
	Legend []legendEntry `json:"legend,omitempty"`
	// Template is the source under which create_map finds the one that was saved.
	Template string    `json:"template,omitempty"`
	Notes    note.List `json:"notes,omitempty"`
}

// edit runs a change, which gives its summary and the layer that the reply should describe, if any.
func edit(
	s *mapsource.Session, name mapName, e mapEdit, change func(*mapdoc.Map) (string, *mapdoc.Layer, error),
) (*edited, error) {
	var subject *mapdoc.Layer
	d, err := mapedit.Edit(s, mapedit.Target{Map: name.Map, Revision: e.Revision, Reason: e.Reason},
		func(m *mapdoc.Map) (summary string, err error) {
			summary, subject, err = change(m)
			return summary, err
		})
	if err != nil {
		return nil, err
	}
	return describeEdit(s, d, subject), nil
}

func describeEdit(s *mapsource.Session, d *mapstore.Revision, subject *mapdoc.Layer) *edited {
	out := &edited{Map: d.Name, Revision: d.Number, Notes: reply.FitNotes(s.Notes)}
	if subject != nil {
		out.Layer, out.Legend = new(summariseLayer(subject)), legendOf(d.Map, subject)
	} else {
		for _, l := range d.Layers {
			out.Layers = append(out.Layers, reply.Clip(l.Name, 30))
		}
	}
	reply.Shrink(out, &out.Legend, &out.Notes, "legend entries")
	return out
}

type createMapIn struct {
	Map       string            `json:"map" jsonschema:"Its name."`
	Title     string            `json:"title,omitempty" jsonschema:"A Chinese title makes the legend Chinese."`
	Purpose   string            `json:"purpose,omitempty" jsonschema:"What it should show, for the reviewer."`
	Basemap   string            `json:"basemap,omitempty" jsonschema:"land (offline, the default), none, or one from list_catalog."`
	Source    string            `json:"source,omitempty" jsonschema:"A GeoLibre project file, a map to copy, or template:NAME, such as planning, report, journal or poster."`
	Datasets  map[string]string `json:"datasets,omitempty" jsonschema:"Other data for the source's layers: {layer: dataset}. add_layer adds layers."`
	Overwrite bool              `json:"overwrite,omitempty"`
	Reason    string            `json:"reason,omitempty"`
}

var createMap = onMaps(Tool{
	Name:        "create_map",
	Title:       "Create a map",
	OfferedTo:   Agents | Scripts,
	Effect:      Adds,
	Fetches:     true,
	Description: "Start a map. Each edit makes a revision, which undo takes back.",
}, func(_ *Work, s *mapsource.Session, in createMapIn) (*edited, error) {
	filled, err := mapedit.ApplyTemplate(s, in.Source, in.Datasets)
	if err != nil {
		return nil, err
	} else if filled != nil {
		in.Source = ""
	}
	d, err := mapedit.Create(s, mapedit.Target{Map: in.Map, Reason: in.Reason}, in.Source, in.Overwrite,
		func(m *mapdoc.Map) {
			mapedit.SetIfGiven(m, filled)
			m.Title, m.Purpose, m.Basemap = cmp.Or(in.Title, m.Title), cmp.Or(in.Purpose, m.Purpose),
				cmp.Or(in.Basemap, m.Basemap)
		})
	if err != nil {
		return nil, err
	}
	return describeEdit(s, d, nil), nil
})

// layerEdit is what both a new layer and an old one can be given.
type layerEdit struct {
	Title   *string  `json:"title,omitempty" jsonschema:"Its legend heading, with units."`
	Credit  *string  `json:"credit,omitempty" jsonschema:"Who made the data."`
	License *string  `json:"license,omitempty"`
	Visible *bool    `json:"visible,omitempty"`
	Opacity *float64 `json:"opacity,omitempty"`
	Index   *int     `json:"index,omitempty" jsonschema:"0 is the bottom."`
}

func (e layerEdit) apply(m *mapdoc.Map, l *mapdoc.Layer) error {
	mapedit.SetIfGiven(&l.Title, e.Title)
	mapedit.SetIfGiven(&l.Credit, e.Credit)
	mapedit.SetIfGiven(&l.License, e.License)
	mapedit.SetIfGiven(&l.Opacity, e.Opacity)
	if e.Visible != nil {
		l.Hidden = !*e.Visible
	}
	if e.Index == nil {
		return nil
	}
	others := slices.DeleteFunc(m.Layers, func(other *mapdoc.Layer) bool { return other == l })
	m.Layers = slices.Insert(others, max(0, min(*e.Index, len(others))), l)
	return notNegative("index", *e.Index)
}

type addLayerIn struct {
	mapName
	Dataset string `json:"dataset,omitempty"`
	URL     string `json:"url,omitempty" jsonschema:"In place of dataset."`
	Name    string `json:"name,omitempty" jsonschema:"What the legend calls it."`
	layerEdit
	Type      mapdoc.Kind `json:"type,omitempty" jsonschema:"Of the url, if it is not plain: file, cog, xyz, wms, wmts, vector-tiles, pmtiles, image; for GeoLibre only, 3d-tiles, lidar, czml."`
	Sublayers []string    `json:"sublayers,omitempty" jsonschema:"Of a WMS, WMTS or vector tiles."`
	Box       []float64   `json:"bbox,omitempty" jsonschema:"West, south, east, north: an image's place, or the part of a url to read."`
	Where     string      `json:"where,omitempty" jsonschema:"SQL: the part of a url to read."`
	Altitude  float64     `json:"altitude,omitempty" jsonschema:"Lifts 3d-tiles, in metres."`
	mapEdit
}

var addLayer = onMaps(Tool{
	Name:      "add_layer",
	Title:     "Add a layer",
	OfferedTo: Agents | Scripts,
	Effect:    Adds,
	Fetches:   true,
	Description: "Put a vector or raster dataset, or a public URL or feature service, on top of a map, with a default style. " +
		"The map keeps the data as it is now.",
}, func(_ *Work, s *mapsource.Session, in addLayerIn) (*edited, error) {
	return edit(s, in.mapName, in.mapEdit, func(m *mapdoc.Map) (string, *mapdoc.Layer, error) {
		l, err := mapedit.AddLayer(s, m, mapedit.NewLayer{
			Dataset:   in.Dataset,
			URL:       in.URL,
			Kind:      in.Type,
			Name:      in.Name,
			Sublayers: in.Sublayers,
			Box:       in.Box,
			Where:     in.Where,
			Altitude:  in.Altitude,
		})
		if err != nil {
			return "", nil, err
		}
		return "adding the layer " + l.Name, l, in.apply(m, l)
	})
})

type styleLayerIn struct {
	mapName
	Layer string `json:"layer" jsonschema:"Its name or id."`
	mapedit.StyleEdit
	Title *string `json:"title,omitempty" jsonschema:"Its legend heading, with units."`
	mapEdit
}

var styleLayer = onMaps(Tool{
	Name:        "style_layer",
	Title:       "Style a layer",
	OfferedTo:   Agents | Scripts,
	Effect:      Adds,
	Fetches:     true,
	Description: `Change how a layer looks. What you leave out stays, and "" clears. column alone picks good classes from all the rows. The reply has the legend with counts.`,
}, func(_ *Work, s *mapsource.Session, in styleLayerIn) (*edited, error) {
	return edit(s, in.mapName, in.mapEdit, func(m *mapdoc.Map) (string, *mapdoc.Layer, error) {
		l, err := m.Layer(in.Layer)
		if err != nil {
			return "", nil, err
		}
		mapedit.SetIfGiven(&l.Title, in.Title)
		return "styling the layer " + l.Name, l, mapedit.Restyle(s, m, l, in.StyleEdit)
	})
})

type updateLayerIn struct {
	mapName
	Layer string  `json:"layer"`
	Name  *string `json:"name,omitempty"`
	layerEdit
	Refresh bool   `json:"refresh,omitempty" jsonschema:"Read its dataset again."`
	Dataset string `json:"dataset,omitempty" jsonschema:"Show this instead, in the same style."`
	Remove  bool   `json:"remove,omitempty"`
	mapEdit
}

var updateLayer = onMaps(Tool{
	Name:        "update_layer",
	Title:       "Change a layer",
	OfferedTo:   Agents | Scripts,
	Effect:      Removes,
	Fetches:     true,
	Description: "Rename, credit, hide, move, refresh or remove a layer.",
}, func(_ *Work, s *mapsource.Session, in updateLayerIn) (*edited, error) {
	return edit(s, in.mapName, in.mapEdit, func(m *mapdoc.Map) (string, *mapdoc.Layer, error) {
		l, err := m.Layer(in.Layer)
		if err != nil {
			return "", nil, err
		}
		if in.Remove && (in.Name != nil || in.layerEdit != layerEdit{} || in.Refresh || in.Dataset != "") {
			return "", nil, fault.New(fault.InvalidArgument, "A layer that is removed cannot also be changed.").
				WithHint("Give remove alone, or leave it out.")
		}
		if in.Remove {
			m.Remove(l)
			return "removing the layer " + l.Name, nil, nil
		}
		mapedit.SetIfGiven(&l.Name, in.Name)
		if in.Name != nil {
			err = mapedit.CheckName(m, l)
		}
		if err = cmp.Or(err, in.apply(m, l)); err != nil || !in.Refresh && in.Dataset == "" {
			return "changing the layer " + l.Name, nil, err
		}
		return "refreshing the layer " + l.Name, l, mapedit.Repin(s, m, l, in.Dataset)
	})
})

type updateMapIn struct {
	mapName
	Title       *string             `json:"title,omitempty"`
	Subtitle    *string             `json:"subtitle,omitempty"`
	Purpose     *string             `json:"purpose,omitempty"`
	Credit      *string             `json:"credit,omitempty"`
	Basemap     *string             `json:"basemap,omitempty"`
	View        *mapdoc.View        `json:"view,omitempty" jsonschema:"Fit a layer, or bbox [west, south, east, north], or center [lon, lat] with zoom. {} fits all data."`
	Projection  *string             `json:"projection,omitempty" jsonschema:"auto, equal-earth, albers, azimuthal, mercator or a CRS."`
	Page        *mapdoc.Page        `json:"page,omitempty"`
	Legend      *mapdoc.Legend      `json:"legend,omitempty" jsonschema:"It is automatic. items, color_bars and preset add to it."`
	Scale       *float64            `json:"scale,omitempty" jsonschema:"The denominator. 0 fits the view."`
	Grid        *mapdoc.Grid        `json:"grid,omitempty"`
	Insets      *[]mapdoc.Inset     `json:"insets,omitempty"`
	Series      *mapedit.SeriesEdit `json:"series,omitempty" jsonschema:"A sheet for each feature, in one PDF."`
	Sheet       map[string]any      `json:"sheet,omitempty" jsonschema:"Template, round scale, frame, mask, texts, charts, logo, wind rose, signature: see list_catalog. Members left out stay."`
	ScaleBar    *bool               `json:"scale_bar,omitempty"`
	NorthArrow  *bool               `json:"north_arrow,omitempty"`
	Globe       *bool               `json:"globe,omitempty"`
	Swipe       *mapdoc.Swipe       `json:"swipe,omitempty" jsonschema:"Layers for each side of a divider."`
	Panes       *[]mapdoc.Pane      `json:"panes,omitempty" jsonschema:"Small maps with one view. A layer in no pane is in all. Give theirs the same breaks."`
	Story       *[]mapdoc.Stop      `json:"story,omitempty" jsonschema:"Chapters, for HTML. layers lists those shown."`
	Bookmarks   *[]mapdoc.Stop      `json:"bookmarks,omitempty"`
	ReviewItems *[]string           `json:"review_items,omitempty" jsonschema:"What a person should check."`
	Renderer    *string             `json:"renderer,omitempty" jsonschema:"For GeoLibre: maplibre or cesium."`
	Template    string              `json:"save_template,omitempty" jsonschema:"Keep its design under this name, for create_map."`
	mapEdit
}

// checkEffect refuses the parts of a setting that the rest of it leaves unused.
func (in updateMapIn) checkEffect() error {
	if swipe := in.Swipe; swipe != nil && !swipe.IsOn() && (swipe.Position != 0 || swipe.Horizontal) {
		return fault.New(fault.InvalidArgument, "The swipe has no layers, so it would have no effect.").
			WithHint("Give left or right too, since swipe replaces the whole of it. {} clears it.")
	}
	if in.Bookmarks != nil &&
		slices.ContainsFunc(*in.Bookmarks, func(stop mapdoc.Stop) bool { return stop.Text != "" }) {
		return fault.New(fault.InvalidArgument, "A bookmark shows no text.").
			WithHint("Leave text out, or make it a chapter of story.")
	}
	return nil
}

// editLayout changes what only a printed sheet has, and lays that out to see whether it can be.
func (in updateMapIn) editLayout(s *mapsource.Session, m *mapdoc.Map) (err error) {
	mapedit.SetIfGiven(&m.Scale, in.Scale)
	mapedit.SetIfGiven(&m.Grid, in.Grid)
	m.ZoomToScale()
	if in.Insets != nil {
		err = mapedit.SetInsets(s, m, *in.Insets)
	}
	if err == nil && in.Series != nil {
		err = mapedit.SetSeries(s, m, *in.Series)
	}
	if err == nil && in.Sheet != nil {
		err = mapedit.EditSheet(s, m, in.Sheet)
	}
	isNewSeries := in.Series != nil && m.Series.Layer != ""
	isRescaled := m.Scale > 0 && (in.Scale != nil || in.Page != nil || in.View != nil)
	if err = cmp.Or(err, m.Check()); err != nil || !isNewSeries && !isRescaled || len(m.Layers) == 0 {
		return err
	}
	picture, err := mapview.Rehearse(s, m)
	if err == nil {
		noteMisfit(s, picture)
	} else if isNewSeries {
		return err
	}
	return nil
}

var updateMap = onMaps(Tool{
	Name:      "update_map",
	Title:     "Change a map",
	OfferedTo: Agents | Scripts,
	Effect:    Adds,
	Description: "Change a map's text, view, page or extras. Each argument replaces that whole part; " +
		"{} or [] clears it.",
}, func(_ *Work, s *mapsource.Session, in updateMapIn) (*edited, error) {
	if err := in.checkEffect(); err != nil {
		return nil, err
	}
	var design *mapdoc.Map
	out, err := edit(s, in.mapName, in.mapEdit, func(m *mapdoc.Map) (_ string, _ *mapdoc.Layer, err error) {
		for to, given := range map[*string]*string{
			&m.Title:      in.Title,
			&m.Subtitle:   in.Subtitle,
			&m.Purpose:    in.Purpose,
			&m.Credit:     in.Credit,
			&m.Basemap:    in.Basemap,
			&m.Projection: in.Projection,
			&m.Renderer:   in.Renderer,
		} {
			mapedit.SetIfGiven(to, given)
		}
		mapedit.SetIfGiven(&m.View, in.View)
		mapedit.SetIfGiven(&m.Page, in.Page)
		mapedit.SetIfGiven(&m.Legend, in.Legend)
		mapedit.SetIfGiven(&m.Globe, in.Globe)
		mapedit.SetIfGiven(&m.Swipe, in.Swipe)
		mapedit.SetIfGiven(&m.Panes, in.Panes)
		mapedit.SetIfGiven(&m.Story, in.Story)
		mapedit.SetIfGiven(&m.Bookmarks, in.Bookmarks)
		mapedit.SetIfGiven(&m.ReviewItems, in.ReviewItems)
		m.ScaleBar, m.NorthArrow = cmp.Or(in.ScaleBar, m.ScaleBar), cmp.Or(in.NorthArrow, m.NorthArrow)
		if err = in.editLayout(s, m); err == nil && in.Template != "" {
			design, err = mapedit.Design(m)
			err = cmp.Or(s.Catalog.History.CheckTemplateName(in.Template), err)
		}
		return "changing the map's settings", nil, err
	})
	if err != nil || design == nil {
		return out, err
	}
	out.Template = history.TemplatePrefix + in.Template
	return out, mapedit.KeepTemplate(s, in.Template, out.Map, design, in.Reason)
})
