// Package symbology works out the parts of a layer's style that depend on its data: classes, counts and stretches.
package symbology

import (
	"cmp"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/remote"
)

// MaxNaturalClasses bounds the work of finding natural breaks.
const MaxNaturalClasses = 20

// Update fills in what a layer's style takes from its data. With reclass it makes the classes anew, and otherwise only
// counts them.
func Update(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, reclass bool) error {
	style := &l.Style
	if reclass && style.Scheme != mapdoc.Rules {
		style.Classes = nil
	}
	switch {
	case l.Kind == mapdoc.Raster:
		return UpdateRaster(s, m, l, reclass)
	case l.Kind != mapdoc.Vector:
		return updateTiles(m, l, reclass)
	}
	if l.IsLive() {
		if err := s.RefreshLive(l, nil); err != nil {
			return err
		}
	}
	t, err := s.Table(l)
	if err != nil {
		return err
	}
	// An edit may have given it a filter since it was opened.
	s.Notes = slices.DeleteFunc(s.Notes, func(n note.Note) bool {
		return n.Code == note.Sampled && n.Subject == l.Name
	})
	s.Notes.Merge(t.Notes...)
	if l.IsSampled() {
		s.Notes.AddAbout(l.Name, note.Sampled,
			"%s is a large live table. Its classes come from a sample and have no counts, "+
				"and it is drawn only in a view that holds at most %d of its rows.", l.Name, remote.LargeRows)
	}
	summarise(l.Data, t)
	if t.Rows == 0 {
		s.Notes.Add(note.Empty, "%s has no features to draw.", l.Name)
	}
	if err := checkGeometry(l); err != nil {
		return err
	}
	if by := style.SizeBy; by != nil {
		if by.Largest = slices.Max(append(t.Numbers(by.Column), 0)); by.Largest == 0 {
			return fault.New(fault.InvalidArgument, "%s has no value above 0 to size symbols by.", by.Column).
				WithHint("Colour by it instead, with column.")
		}
		by.Smallest = slices.Min(slices.DeleteFunc(t.Numbers(by.Column), func(v float64) bool { return v <= 0 }))
	}
	if style.Diagram != nil {
		if err := updateDiagram(s, l, t); err != nil {
			return err
		}
	}
	if style.Scheme == mapdoc.HeatMap {
		extent := t.Footprint().Extent()
		style.Radius = cmp.Or(style.Radius,
			mapdoc.RoundDown(max(20, (extent.MaxY-extent.MinY)*mapsource.MetresInDegree/16)))
		style.Peak = heatPeak(t, style.Column, style.Radius, l.Data.Latitude)
	}
	if !style.IsClassed() {
		return nil
	}
	style.Sampled = l.IsSampled()
	if reclass {
		err = classify(s, m, l, t)
	}
	err = cmp.Or(err,
		style.Tally(func(add func(*glstyle.Feature, int64)) { t.EachRow(func(f *glstyle.Feature) { add(f, 1) }) }))
	if err == nil && l.IsSampled() && style.Scheme == mapdoc.Categories {
		// The legend must explain the values that the sample missed.
		style.Classes, _, err = style.Classifier()
	}
	return err
}

func checkGeometry(l *mapdoc.Layer) error {
	switch style := &l.Style; {
	case len(l.Dimensions()) == 0:
	case style.Scheme == mapdoc.HeatMap && (l.Has(1) || l.Has(2)):
		return fault.New(fault.InvalidArgument, "A heat map needs points, and %s has lines or polygons.", l.Name).
			WithHint("Save ST_PointOnSurface(geom) with run_sql, and map that.")
	case style.HeightColumn != "" && !l.Has(2):
		return fault.New(fault.InvalidArgument, "Only polygons can be extruded, and %s has none.", l.Name).
			WithHint("Use size_column.")
	case style.Diagram == nil:
	case !l.Has(2) && (style.Diagram.Kind == mapdoc.Dots || !l.Has(0)):
		return fault.New(fault.InvalidArgument, "%s has no features that can hold that diagram.", l.Name).
			WithHint("Dots need polygons. Pies and bars also stand on points.")
	case style.SizeBy != nil || style.HeightColumn != "" || style.Scheme == mapdoc.HeatMap:
		return fault.New(fault.InvalidArgument, "A layer with diagrams cannot also be sized, extruded or a heat map.").
			WithHint("Add its dataset again as a second layer.")
	}
	return nil
}

func classify(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, t *mapsource.Table) error {
	style := &l.Style
	if style.Scheme.IsGraduated() {
		return graduate(s, m, l, mapdoc.NewNumbers(t.Numbers(style.Column)))
	}
	if style.Scheme == mapdoc.Bivariate {
		return style.Cross(
			mapdoc.NewNumbers(t.Numbers(style.Column)),
			mapdoc.NewNumbers(t.Numbers(style.Second.Column)),
			m,
		)
	}
	if style.Scheme != mapdoc.Categories {
		return nil
	}
	d, err := s.Dataset(l)
	if err != nil {
		return err
	}
	column, err := mapsource.FindColumn(d, &style.Column, false)
	if err != nil {
		return err
	}
	counts := map[string]int64{}
	t.EachRow(func(f *glstyle.Feature) {
		if value := f.Get(style.Column); value != nil {
			counts[glstyle.Text(value)]++
		}
	})
	return categorise(m, l, counts, mapsource.DomainOf(column))
}

func graduate(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, numbers mapdoc.Numbers) error {
	style := &l.Style
	choosePalette(m, l)
	if style.Scheme == mapdoc.NaturalBreaks && style.Count > MaxNaturalClasses {
		return fault.New(fault.InvalidArgument, "Natural breaks give at most %d classes.", MaxNaturalClasses).
			WithHint("A reader can tell about 7 shades apart.")
	}
	err := style.Graduate(numbers)
	if len(style.Classes) < style.Count && style.Scheme != mapdoc.Manual {
		s.Notes.Add(note.Shortened, "%s has too few different values for %d classes, so it has %d.",
			l.Name, style.Count, len(style.Classes))
	}
	return err
}

func categorise(m *mapdoc.Map, l *mapdoc.Layer, counts map[string]int64, domain []mapdoc.Category) error {
	style := &l.Style
	choosePalette(m, l)
	if err := style.Categorise(counts, domain, m.IsChinese()); err != nil {
		return err
	}
	given := style.Preset != "" && len(style.Classes) > 0 ||
		slices.ContainsFunc(style.Categories, func(c mapdoc.Category) bool { return counts[c.Value] > 0 })
	if (style.Preset != "" || style.Categories != nil) && !given && len(counts) > 0 {
		for value := range counts {
			return fault.New(fault.InvalidArgument,
				"No value of %s is among those of the preset or the categories. It has, for example, %.60q.",
				cmp.Or(style.Column, l.Name), value).
				WithHint("describe_data with fields shows the values.")
		}
	}
	return nil
}

// updateTiles can only use the classes that were given, since it has no rows to look at.
func updateTiles(m *mapdoc.Map, l *mapdoc.Layer, reclass bool) error {
	switch style := &l.Style; {
	case !reclass || style.Scheme == mapdoc.Rules || style.Column == "" && style.Scheme == "" && style.SizeBy == nil:
		return nil
	case style.Scheme == mapdoc.Manual && style.SizeBy == nil:
		return style.Graduate(mapdoc.Numbers{})
	case style.Categories != nil && style.SizeBy == nil:
		counts := map[string]int64{}
		for _, c := range style.Categories {
			counts[c.Value] = 1
		}
		return style.Categorise(counts, nil, m.IsChinese())
	}
	return fault.New(fault.InvalidArgument, "%s is read as tiles, so its values are not all known.", l.Name).
		WithHint("Give column with breaks or with categories.")
}

// summarise finds what the default symbols depend on.
func summarise(data *mapdoc.Data, t *mapsource.Table) {
	var widths []float64
	var has [3]bool
	bounds := geom.EmptyBox()
	for i := range t.Features {
		if f := &t.Features[i]; !f.Bounds.IsEmpty() {
			bounds = bounds.Union(f.Bounds)
			has[f.Geometry.Dimension()] = true
			if f.Geometry.Dimension() == 2 {
				widths = append(widths, f.Bounds.MaxY-f.Bounds.MinY)
			}
		}
	}
	data.Rows = t.Rows
	data.Dimensions = nil
	data.Latitude = 0
	data.Grain = 0
	for dimension, found := range has {
		if found {
			data.Dimensions = append(data.Dimensions, dimension)
			data.Latitude = max(-80, min(80, (bounds.MinY+bounds.MaxY)/2))
		}
	}
	slices.Sort(widths)
	if widths != nil {
		data.Grain = widths[len(widths)/2] * mapsource.MetresInDegree
	}
}

// heatPeak is the greatest sum of weighted kernels, found on a grid that is fine beside the radius.
func heatPeak(t *mapsource.Table, column string, radius, latitude float64) (peak float64) {
	const reach = 5
	cell := radius / reach / mapsource.MetresInDegree
	sums := map[[2]int]float64{}
	for i := range t.Features {
		weight, ok := t.Features[i].Get(column).(float64)
		if !ok && column == "" {
			weight = 1
		}
		for point := range t.Features[i].Geometry.Paths() {
			sums[[2]int{
				int(math.Floor(point.Coords[0] * math.Cos(latitude*math.Pi/180) / cell)),
				int(math.Floor(point.Coords[1] / cell)),
			}] += max(0, weight)
		}
	}
	for at := range sums {
		total := 0.0
		for dx := -reach; dx <= reach; dx++ {
			for dy := -reach; dy <= reach; dy++ {
				if sum := sums[[2]int{at[0] + dx, at[1] + dy}]; sum > 0 {
					total += sum * mapdoc.Kernel(math.Hypot(float64(dx), float64(dy))/reach)
				}
			}
		}
		peak = max(peak, total)
	}
	return peak
}
