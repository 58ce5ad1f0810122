package ogr

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// geometryChange is a way in which a geometry read back differs. Its text follows a count of them.
type geometryChange string

const (
	unchanged    geometryChange = ""
	leftOut      geometryChange = "had no geometry, which this GDAL cannot write in this format, and were left out"
	emptiedToNil geometryChange = "had an empty geometry and now have none"
	gainedZM     geometryChange = "had no Z or no M and now have zeros, since a layer has one kind of vertex"
	lostZM       geometryChange = "lost their Z or M values"
	rounded      geometryChange = "have coordinates that the format rounded, by about 0.1 mm at most"
	reshaped     geometryChange = "have a geometry that reads back differently, as an invalid or degenerate one may"
)

// valueChanges counts a field's values that read back differently.
type valueChanges struct {
	count   int
	example string
}

// verify reads the file back and compares it with the rows. What each GDAL release keeps of each format is
// then a matter of observation, and a write that failed without a word is found.
func (w *layerExport) verify() error {
	opts := layer.ReadOptions{Encoding: w.Encoding()}
	if w.isContainer() {
		opts.Layer = w.plan.Name
	}
	back, err := w.Formats.Open(w.Path, opts)
	if err != nil {
		return notReadBack(err)
	}
	defer driver.CloseQuietly(back)
	positions, err := w.verifySchema(back.Schema())
	if err != nil {
		return err
	}
	values, geometries := make([]valueChanges, len(positions)), map[geometryChange]int{}
	err = w.Each(func(row layer.Row) error {
		if w.plan.SkipBlank && isBlank(row.WKB) {
			geometries[leftOut]++
			return nil
		}
		got, err := back.Next()
		if err != nil {
			return notReadBack(err)
		}
		for i, at := range positions {
			values[i].compare(row.Values[i], got.Values[at], w.Schema.Fields[i].Type)
		}
		geometries[compareGeometry(row.WKB, got.WKB)]++
		return nil
	})
	if err != nil {
		return err
	}
	if _, err := back.Next(); !errors.Is(err, io.EOF) {
		return errors.New("it reads back with more rows than were written")
	}
	w.noteChanges(values, geometries)
	return nil
}

func notReadBack(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("it reads back with fewer rows than were written")
	}
	return errors.New("it does not read back: " + err.Error())
}

// verifySchema notes what the fields lost, and returns each one's position in the file.
func (w *layerExport) verifySchema(back layer.Schema) ([]int, error) {
	positions := make([]int, len(w.names))
	var retyped []string
	for i, field := range w.Schema.Fields {
		positions[i] = slices.IndexFunc(back.Fields, func(f layer.Field) bool { return f.Name == w.names[i] })
		if positions[i] < 0 {
			return nil, fmt.Errorf("it reads back without the field %s", field.Name)
		}
		// A column of NULLs does not show whether its times would have a zone.
		got := back.Fields[positions[i]].Type
		if got != field.Type && (gdalTypes[got] != gdalTypes[field.Type] || w.profile.Fields[i].Bytes > 0) {
			retyped = append(retyped, fmt.Sprintf("%s (%s as %s)", field.Name, field.Type, got))
		}
	}
	if len(retyped) > 0 {
		w.Notes.Add(note.Lossy, "%s stores some fields as another type: %s.", w.FileName, fault.List(retyped, 20))
	}
	w.NoteFields("cannot hold the aliases of", func(i int, f layer.Field) bool {
		return f.Alias != "" && f.Alias != w.names[i] && f.Alias != back.Fields[positions[i]].Alias
	})
	w.NoteFields("holds the codes but not the coded domains of", func(i int, f layer.Field) bool {
		return f.Domain != nil && !sameCodes(f.Domain, back.Fields[positions[i]].Domain)
	})
	if w.Schema.HasGeometry && w.Schema.CRS != "" && back.CRS == "" {
		w.Notes.Add(note.Lossy, "%s could not store the dataset's CRS.", w.FileName)
	}
	return positions, nil
}

func sameCodes(a, b *layer.Domain) bool {
	return a != nil && b != nil && len(a.Codes) == len(b.Codes) &&
		(slices.Equal(a.Codes, b.Codes) ||
			!slices.ContainsFunc(a.Codes, func(c layer.CodedValue) bool { return !slices.Contains(b.Codes, c) }))
}

func (w *layerExport) noteChanges(values []valueChanges, geometries map[geometryChange]int) {
	var changed []string
	for i, v := range values {
		if v.count > 0 {
			changed = append(changed, fmt.Sprintf("%d of %s (%s)", v.count, w.Schema.Fields[i].Name, v.example))
		}
	}
	if len(changed) > 0 {
		w.Notes.Add(note.Lossy, "%s cannot hold some values exactly: %s.", w.FileName, fault.List(changed, 10))
	}
	for _, change := range []geometryChange{leftOut, emptiedToNil, gainedZM, lostZM, rounded, reshaped} {
		if count := geometries[change]; count > 0 {
			w.Notes.Add(note.Lossy, "In %s, rows (%d of %d) %s.", w.FileName, count, w.profile.Rows, change)
		}
	}
}

func (c *valueChanges) compare(want, got any, t layer.Type) {
	if sameValue(want, got, t) {
		return
	}
	c.count++
	if c.count == 1 {
		c.example = showValue(want, t) + " became " + showValue(got, t)
	}
}

func showValue(value any, t layer.Type) string {
	if value == nil {
		return "NULL"
	}
	text := driver.TextOf(value, t)
	if len(text) > 40 {
		return fmt.Sprintf("%.20q… of %d bytes", text, len(text))
	}
	return fmt.Sprintf("%q", text)
}

// sameValue allows for a change of type that keeps the value.
func sameValue(want, got any, t layer.Type) bool {
	if text, ok := got.(string); ok && want != nil {
		return text == driver.TextOf(want, t)
	}
	switch v := want.(type) {
	case bool:
		return got == v || got == driver.BoolAsInt(v)
	case int64:
		number, isFloat := got.(float64)
		return got == v || isFloat && int64(number) == v
	case float64:
		number, isFloat := got.(float64)
		return isFloat && (number == v || math.IsNaN(number) && math.IsNaN(v))
	case time.Time:
		moment, isTime := got.(time.Time)
		return isTime && moment.Equal(v)
	case []byte:
		blob, isBlob := got.([]byte)
		return isBlob && bytes.Equal(blob, v)
	}
	return want == got
}

func isBlank(wkb []byte) bool {
	if _, _, isPoint := geom.PointFromWKB(wkb); isPoint {
		return false
	}
	g, err := geom.ParseWKB(wkb)
	return err != nil || g.IsEmpty()
}

// compareGeometry allows for promotion to a multi type, and for rings turned round.
func compareGeometry(wantWKB, gotWKB []byte) geometryChange {
	switch {
	case bytes.Equal(wantWKB, gotWKB):
		return unchanged
	case wantWKB != nil && isBlank(wantWKB) && gotWKB == nil:
		return emptiedToNil
	case isBlank(wantWKB) && isBlank(gotWKB):
		return unchanged
	case isBlank(wantWKB) || isBlank(gotWKB):
		return reshaped
	}
	want, _ := geom.ParseWKB(wantWKB)
	got, _ := geom.ParseWKB(gotWKB)
	const grid = 1e-4
	wantBox, gotBox := want.Bounds(), got.Bounds()
	outline := want.SumEdges(geom.PlanarLength)
	switch {
	case want.Layout&^got.Layout != 0:
		return lostZM
	case !wantBox.Expand(grid, grid).Covers(gotBox) || !gotBox.Expand(grid, grid).Covers(wantBox) ||
		want.NumPoints() != got.NumPoints() ||
		math.Abs(want.Area()-got.Area()) > min(grid*outline, 0.01*outline*outline):
		return reshaped
	case want.Layout != got.Layout:
		return gainedZM
	case ordinateSum(want) != ordinateSum(got):
		return rounded
	}
	return unchanged
}

// ordinateSum is a checksum that does not depend on the order of the vertices.
func ordinateSum(g geom.Geometry) (sum uint64) {
	for path := range g.Paths() {
		for _, ordinate := range path.Coords {
			sum += math.Float64bits(ordinate + 0)
		}
	}
	return sum
}
