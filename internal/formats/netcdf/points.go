package netcdf

import (
	"cmp"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// maxPoints bounds a variable that is read as points, since it is held in memory.
const maxPoints = 50_000_000

// places are the longitudes and latitudes of a variable that is on no even grid.
type places struct{ lon, lat *gdal.Array }

func (f *file) findPlaces(array *gdal.Array) *places {
	var p places
	for _, other := range slices.Backward(f.nearby(array)) {
		if len(other.Dimensions) > 0 && positionsIn(other, array) == nil {
			continue
		}
		if kind := kindOf(other); kind == longitude {
			p.lon = other
		} else if kind == latitude {
			p.lat = other
		}
	}
	if p.lon == nil || p.lat == nil {
		return nil
	}
	return &p
}

// spread is an axis or an array of places, laid over the dimensions of a variable.
type spread struct {
	*axis
	// strides has one for each of the variable's dimensions, which is 0 for those that this does not have.
	strides []int
}

func (s spread) indexAt(position []int) (index int) {
	for i, at := range position {
		index += at * s.strides[i]
	}
	return index
}

// points reads a variable as a row for each value that is not missing.
type points struct {
	*file
	variable variable
	schema   layer.Schema
	values   []float64
	lon, lat spread
	columns  []spread
	next     int
	row      []any
}

func newPoints(f *file, v variable) (_ layer.Reader, err error) {
	if _, err := f.source.SelectLayer(entriesOf([]variable{v})); err != nil {
		return nil, err
	}
	total := 1.0
	for _, dimension := range v.Dimensions {
		total *= float64(dimension.Size)
	}
	if total > maxPoints {
		return nil, fault.New(fault.Limit, "%s in %s has %.0f values, and at most %d are read as points.",
			v.name, f.source.Name, total, maxPoints).
			WithHint("Cut out a part with `ncks`, or put it on a regular grid with `cdo remapbil`.")
	}
	p := &points{file: f, variable: v, schema: layer.Schema{HasGeometry: true, CRS: driver.WGS84}}
	if p.values, err = f.readAll(v.Array); err != nil {
		return nil, err
	}
	if p.lon, err = p.spreadOf(v.places.lon); err != nil {
		return nil, err
	}
	if p.lat, err = p.spreadOf(v.places.lat); err != nil {
		return nil, err
	}
	f.notePacking(v, f.packingOf(v.Array))
	f.source.Notes.Add(note.LayoutGuessed, "%s in %s is not on a regular grid, so each of its values is a point in "+
		"WGS 84. interpolate makes a raster of them.", v.name, f.source.Name)
	return p, p.describeFields()
}

func (p *points) spreadOf(array *gdal.Array) (s spread, err error) {
	var sizes []int
	for _, dimension := range array.Dimensions {
		sizes = append(sizes, dimension.Size)
	}
	s.strides = make([]int, len(p.variable.Dimensions))
	for i, at := range positionsIn(array, p.variable.Array) {
		s.strides[at] = stridesOf(sizes)[i]
	}
	s.axis, err = p.readAxis(path.Base(array.Path), slices.Max(append(sizes, 1)), array)
	return s, err
}

// describeFields gives a field for each dimension and each other coordinate, such as a station's name, and one for the
// values.
func (p *points) describeFields() error {
	v := p.variable
	for i, dimension := range v.Dimensions {
		a, err := p.axisOf(dimension)
		if err != nil {
			return err
		}
		column := spread{a, make([]int, len(v.Dimensions))}
		column.strides[i] = 1
		p.columns = append(p.columns, column)
	}
	named := strings.Fields(v.Attributes["coordinates"].Text)
	for _, array := range p.All {
		name := path.Base(array.Path)
		isKnown := slices.ContainsFunc(p.columns, func(c spread) bool { return c.name == name })
		isWanted := slices.Contains(named, name) || array.Attributes["cf_role"].Text != ""
		if isKnown || !isWanted || kindOf(array) != otherAxis || len(positionsIn(array, v.Array)) != 1 {
			continue
		}
		column, err := p.spreadOf(array)
		if err != nil {
			return err
		}
		p.columns = append(p.columns, column)
	}
	for _, column := range p.columns {
		p.schema.Fields = append(p.schema.Fields, layer.Field{Name: column.name, Type: column.fieldType()})
	}
	alias := titleOf(v)
	if unit := unitOf(v.Array); unit != "" {
		alias += " (" + unit + ")"
	}
	p.schema.Fields = append(p.schema.Fields, layer.Field{Name: path.Base(v.name), Type: layer.Float, Alias: alias})
	p.row = make([]any, len(p.schema.Fields))
	return nil
}

func (a *axis) fieldType() layer.Type {
	switch {
	case a.clock != nil && a.clock.months == 0 && modelMonths[a.clock.calendar] == nil:
		return layer.Timestamp
	case a.clock != nil, a.texts != nil:
		return layer.Text // a model's calendar may have a 30 February
	case a.values != nil:
		return layer.Float
	}
	return layer.Int
}

func (a *axis) fieldValue(i int) any {
	switch a.fieldType() {
	case layer.Timestamp:
		text := a.label(i)
		moment, err := time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], text)
		if err != nil || text == "" {
			return nil
		}
		return moment
	case layer.Text:
		return a.label(i)
	case layer.Float:
		return a.values[i]
	}
	return int64(i + 1)
}

// Next implements layer.Reader.
func (p *points) Next() (layer.Row, error) {
	for p.next < len(p.values) && math.IsNaN(p.values[p.next]) {
		p.next++
	}
	if p.next == len(p.values) {
		return layer.Row{}, io.EOF
	}
	position, rest := make([]int, len(p.variable.Dimensions)), p.next
	for i, dimension := range slices.Backward(p.variable.Dimensions) {
		position[i], rest = rest%dimension.Size, rest/dimension.Size
	}
	for i, column := range p.columns {
		p.row[i] = column.fieldValue(column.indexAt(position))
	}
	value := p.values[p.next]
	if p.variable.Type == "Float32" {
		value = driver.ShortestDecimal(value)
	}
	p.row[len(p.columns)] = value
	p.next++
	row := layer.Row{Values: p.row}
	lon, lat := p.lon.values[p.lon.indexAt(position)], p.lat.values[p.lat.indexAt(position)]
	if math.Abs(lon) <= 720 && math.Abs(lat) <= 90 {
		row.WKB = geom.NewPoint(math.Remainder(lon, 360), lat).WKB()
	}
	return row, nil
}

// Schema implements layer.Reader.
func (p *points) Schema() layer.Schema { return p.schema }

// Progress implements layer.Reader.
func (p *points) Progress() float64 { return float64(p.next) / float64(cmp.Or(len(p.values), 1)) }

// Notes implements layer.Reader.
func (p *points) Notes() note.List { return nil }
