package symbology

import (
	"cmp"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// usualDots is about the most that a dot density layer gets unasked, and maxDots its limit.
const usualDots, maxDots = 5000, 200_000

// updateDiagram finds the scale of a layer's pies, bars or dots.
func updateDiagram(s *mapsource.Session, l *mapdoc.Layer, t *mapsource.Table) error {
	d := l.Style.Diagram
	total, incomplete := 0.0, 0
	d.Largest = 0
	t.EachRow(func(f *glstyle.Feature) {
		sum, isWhole := 0.0, true
		for _, column := range d.Columns {
			amount, isNumber := f.Get(column).(float64)
			isWhole = isWhole && isNumber && amount >= 0
			sum += max(0, amount)
			d.Largest = max(d.Largest, amount)
		}
		if d.Kind != marks.Bars {
			d.Largest = max(d.Largest, sum)
		}
		if !isWhole {
			incomplete++
		}
		total += sum
	})
	if total == 0 {
		return fault.New(fault.InvalidArgument, "The diagram's columns have no value above 0 in %s.", l.Name).
			WithHint("Give columns of amounts, such as people or hectares.")
	}
	if incomplete > 0 {
		s.Notes.Add(note.NotDrawn, "In %s of %s a value is missing or negative, and the diagram takes it as 0.",
			note.Count(incomplete, "row"), l.Name)
	}
	if d.Kind != mapdoc.Dots {
		return nil
	}
	d.IsAutomatic = d.IsAutomatic || d.PerDot == 0
	if d.IsAutomatic {
		d.PerDot = mapdoc.RoundDown(2 * total / usualDots)
		// A dot is no part of a person.
		if mapdoc.NewNumbers(append(t.Numbers(d.Columns[0]), 0)).AreWhole() {
			d.PerDot = max(1, d.PerDot)
		}
	}
	if total/d.PerDot > maxDots {
		return fault.New(fault.Limit, "%s would have %.0f dots, and the limit is %d.", l.Name, total/d.PerDot, maxDots).
			WithHint("Leave per_dot out, or give %g or more.", mapdoc.RoundDown(3*total/maxDots))
	}
	return nil
}

// nameDiagram gives each column its caption, and a colour if it has none.
func nameDiagram(d *mapdoc.Diagram, caption func(column *string) string) {
	palette, _ := mapdoc.ParseRamp("distinct")
	d.Captions = nil
	for i := range d.Columns {
		d.Captions = append(d.Captions, caption(&d.Columns[i]))
		if i < len(d.Labels) {
			d.Captions[i] = cmp.Or(d.Labels[i], d.Captions[i])
		}
		if i >= len(d.Colors) {
			d.Colors = append(d.Colors, palette.Pick(i, len(d.Columns)))
		}
	}
}
