package mapedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"image"
	"image/png"
	"maps"
	"slices"

	"golang.org/x/image/draw"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/symbology"
	"github.com/alidade-gis/alidade/internal/catalog/chartdata"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// EditSheet changes the members that are given, and with none clears them all. It reads the files and tables they name.
func EditSheet(s *mapsource.Session, m *mapdoc.Map, given map[string]any) (err error) {
	merged := map[string]any{}
	if len(given) > 0 {
		text, _ := json.Marshal(m.Sheet)
		_ = json.Unmarshal(text, &merged)
		maps.Copy(merged, given)
	}
	if m.Sheet, err = decodeOptions[mapdoc.Sheet]("sheet", merged); err != nil {
		return err
	}
	if m.Sheet.Mask, err = layerFor(s, m, m.Sheet.Mask); err != nil {
		return err
	}
	return readContents(s, m, func(member string) bool {
		_, isGiven := given[member]
		return isGiven || len(given) == 0
	})
}

// layerFor gives the ID of the layer that has a name or shows that dataset. If none does, it adds a hidden one.
func layerFor(s *mapsource.Session, m *mapdoc.Map, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	l, noLayer := m.Layer(name)
	if noLayer == nil {
		return l.ID, nil
	}
	if _, err := s.Catalog.Find(name); fault.Is(err, fault.NotFound) {
		return "", fault.New(fault.NotFound, "There is no layer or dataset %.200s.", name).
			WithHint("%s %s", fault.From(noLayer).Hint, fault.From(err).Hint)
	}
	for _, l := range m.Layers {
		isWhole := l.Style.Filter == "" && l.Style.Where == nil && l.Style.FilterOf == nil
		if l.Data != nil && isWhole && isSame(s, name, l.Data.Source) {
			return l.ID, nil
		}
	}
	l, err := AddLayer(s, m, NewLayer{Dataset: name})
	if err != nil {
		return "", err
	}
	l.Hidden = true
	return l.ID, nil
}

// SetInsets lets a locator name a dataset for its layer.
func SetInsets(s *mapsource.Session, m *mapdoc.Map, insets []mapdoc.Inset) (err error) {
	m.Insets = slices.Clone(insets)
	for i := range m.Insets {
		if m.Insets[i].Layer, err = layerFor(s, m, m.Insets[i].Layer); err != nil {
			return err
		}
	}
	return nil
}

// SeriesEdit asks for a sheet for each feature.
type SeriesEdit struct {
	Dataset string `json:"dataset,omitempty" jsonschema:"Or a layer."`
	Name    string `json:"name,omitempty" jsonschema:"The field for {name} in the title."`
}

// SetSeries makes a map a series, or with an empty edit one sheet again.
func SetSeries(s *mapsource.Session, m *mapdoc.Map, e SeriesEdit) (err error) {
	m.Series = mapdoc.Series{Name: e.Name}
	if m.Series.Layer, err = layerFor(s, m, e.Dataset); err != nil || e == (SeriesEdit{}) {
		return err
	}
	l, err := m.Layer(m.Series.Layer)
	if err != nil || l.Kind != mapdoc.Vector {
		return fault.New(fault.InvalidArgument, "A series needs a dataset of features.").
			WithHint("Give dataset, such as the townships, and name, the field that has their names.")
	}
	d, err := s.Dataset(l)
	if err != nil {
		return err
	}
	if m.Series.Name == "" {
		m.Series.Name = symbology.NameColumn(l, d)
		return nil
	}
	_, err = mapsource.FindColumn(d, &m.Series.Name, false)
	return err
}

// maxChartValues bounds a chart that a revision holds.
const maxChartValues = 20_000

// readContents reads what the chosen members of the sheet name.
func readContents(s *mapsource.Session, m *mapdoc.Map, isChosen func(member string) bool) (err error) {
	c := &m.Contents
	if isChosen("logo") {
		if err := readLogo(s, c, m.Sheet.Logo); err != nil {
			return err
		}
	}
	if !isChosen("winds") && !isChosen("charts") {
		return nil
	}
	c.Winds, c.Charts, c.Sources = nil, nil, nil
	load := func(dataset string) (*query.Dataset, error) {
		l := &mapdoc.Layer{}
		ref, err := s.Catalog.Find(dataset)
		if err == nil {
			err = pinSource(s, l, dataset)
		}
		if err != nil {
			return nil, err
		}
		c.Sources = append(c.Sources, *l.Data)
		return s.Catalog.Load(ref)
	}
	if m.Sheet.Winds != "" {
		d, err := load(m.Sheet.Winds)
		if err == nil {
			c.Winds, err = readWinds(s, d)
		}
		if err != nil {
			return err
		}
	}
	for _, wanted := range m.Sheet.Charts {
		d, err := load(wanted.Dataset)
		if err != nil {
			return err
		}
		made, err := chartdata.Read(s.Catalog, d, wanted.Request, &s.Notes)
		if err != nil {
			return err
		}
		if len(made.Series) > 0 && len(made.Series)*len(made.Series[0].Values) > maxChartValues {
			return fault.New(fault.Limit, "A chart on a sheet has at most %d values.", maxChartValues).
				WithHint("Group or sample the rows with run_sql first.")
		}
		c.Charts = append(c.Charts, made)
	}
	return nil
}

// logoPixels is 300 to the inch across the place that a logo has.
const logoPixels = 360

func readLogo(s *mapsource.Session, c *mapdoc.Contents, path string) (err error) {
	c.Logo, c.LogoParts = nil, nil
	if path == "" {
		return nil
	}
	if mapdoc.IsOwnMarker(path) {
		c.LogoParts, err = readDrawing(s, path)
		return err
	}
	file, err := readFile(s, path, ".png", ".jpg", ".jpeg", ".svg")
	if err != nil {
		return err
	}
	whole, err := mapsource.DecodePicture(file)
	if err != nil {
		return fault.Within("The logo", err)
	}
	size := whole.Bounds().Size()
	longer := max(size.X, size.Y, logoPixels)
	small := image.NewNRGBA(image.Rect(0, 0, cmp.Or(size.X*logoPixels/longer, 1), cmp.Or(size.Y*logoPixels/longer, 1)))
	draw.CatmullRom.Scale(small, small.Rect, whole, whole.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	err = png.Encode(&encoded, small)
	c.Logo = encoded.Bytes()
	return err
}
