package driver

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// TextLosses counts what GeoJSON and KML have no way to say.
type TextLosses struct {
	measured int
	// NotFinite holds the positions of fields.
	NotFinite []int
}

// Parse gives a row's geometry without M.
func (l *TextLosses) Parse(wkb []byte, file string) (geom.Geometry, error) {
	g, err := geom.ParseWKB(wkb)
	if err != nil {
		return g, err
	}
	if g.Layout.HasM() {
		l.measured++
		g = g.WithLayout(g.Layout & geom.XYZ)
	}
	for path := range g.Paths() {
		for _, ordinate := range path.Coords {
			if !IsFinite(ordinate) {
				return g, fault.New(fault.InvalidArgument,
					"%s cannot hold a coordinate that is not a finite number.", file).
					WithHint("Leave those rows out with run_sql, or export to GeoPackage.")
			}
		}
	}
	return g, nil
}

// ReportMeasures notes the M values that Parse dropped.
func (l *TextLosses) ReportMeasures(target *Target) {
	if l.measured > 0 {
		target.Notes.Add(note.Lossy, "%s has no M values, so those of %s were dropped.",
			target.FileName, note.Count(l.measured, "geometry"))
	}
}

// Report notes the losses, with those that every text format has.
func (l *TextLosses) Report(target *Target) {
	l.ReportMeasures(target)
	target.NoteFields("holds NULL for NaN and infinity in", func(i int, _ layer.Field) bool {
		return slices.Contains(l.NotFinite, i)
	})
	target.NoteFields("holds as text, with times in ISO 8601 and bytes in hexadecimal, the fields",
		func(_ int, f layer.Field) bool {
			return f.Type == layer.Time || f.Type == layer.Timestamp || f.Type == layer.TimestampTZ ||
				f.Type == layer.Blob
		})
	target.noteNoDomains()
}
