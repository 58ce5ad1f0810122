// Package las reads LiDAR point clouds in LAS, and in LAZ through LASzip, as points with Z.
package las

import (
	"bufio"
	"io"
	"math"
	"os"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/converter"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// layouts has the length of each format of point, and where its time and its colour lie, or 0.
var layouts = []struct{ bytes, timeAt, colourAt int }{
	{20, 0, 0}, {28, 20, 0}, {26, 0, 20}, {34, 20, 28}, {57, 20, 0}, {63, 20, 28},
	{30, 22, 0}, {36, 22, 30}, {38, 22, 30}, {59, 22, 0}, {67, 22, 30},
}

// firstWideFormat is where returns get four bits, and the class a byte of its own.
const firstWideFormat = 6

// classNames are those of the ASPRS. The numbers that are left out changed their meaning between versions.
var classNames = []string{
	0: "never classified", 1: "unclassified", 2: "ground", 3: "low vegetation", 4: "medium vegetation",
	5: "high vegetation", 6: "building", 7: "low point (noise)", 9: "water", 10: "rail", 11: "road surface",
	13: "wire guard", 14: "wire conductor", 15: "transmission tower", 16: "wire connector", 17: "bridge deck",
	18: "high noise",
}

type reader struct {
	*header
	source         *driver.Source
	file           *os.File
	content        *bufio.Reader
	schema         layer.Schema
	record         []byte
	values         []any
	done, withheld int64
}

func openFile(s *driver.Source, path string) (*reader, int64, error) {
	file, size, err := driver.OpenSized(path)
	if err != nil {
		return nil, 0, s.ReadError(err)
	}
	h, err := readHeader(file, size)
	if err != nil {
		driver.CloseQuietly(file)
		return nil, 0, s.ReadError(err)
	}
	return &reader{header: h, source: s, file: file}, size, nil
}

// List says so if a file is compressed and LASzip is missing.
func List(s *driver.Source) ([]layer.Entry, error) {
	r, _, err := openFile(s, s.Path)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(r)
	if r.isCompressed {
		err = converter.LAZ.Check(s)
	}
	return []layer.Entry{{Kind: layer.Vector}}, err
}

// Open reads the points.
func Open(s *driver.Source) (layer.Reader, error) {
	r, size, err := openFile(s, s.Path)
	if err != nil {
		return nil, err
	}
	declared, system := r.points, r.crs()
	if r.isCompressed {
		driver.CloseQuietly(r)
		if r, size, err = expand(s); err != nil {
			return nil, err
		}
	}
	if held := max(0, size-r.pointsAt) / int64(r.recordBytes); min(held, r.points) < declared {
		driver.CloseQuietly(r)
		return nil, s.Damaged("it declares %d points but holds %d", declared, min(held, r.points))
	}
	r.content = bufio.NewReaderSize(io.NewSectionReader(r.file, r.pointsAt, size), 1<<16)
	r.record = make([]byte, r.recordBytes)
	r.schema = layer.Schema{Fields: fieldsOf(r.format), HasGeometry: true, CRS: system, Typed: true}
	return r, nil
}

func expand(s *driver.Source) (*reader, int64, error) {
	job, err := converter.NewJob(s, "points.laz")
	if err != nil {
		return nil, 0, err
	}
	if _, _, err := job.Run(converter.LAZ, "-i", "points.laz", "-o", "points.las"); err != nil {
		return nil, 0, err
	}
	return openFile(s, job.Path("points.las"))
}

func fieldsOf(format int) (fields []layer.Field) {
	classes := &layer.Domain{Name: "ASPRS"}
	for code, name := range classNames {
		if name != "" {
			classes.Codes = append(classes.Codes, layer.CodedValue{Code: strconv.Itoa(code), Label: name})
		}
	}
	fields = []layer.Field{{Name: "z", Type: layer.Float}, {Name: "classification", Type: layer.Int, Domain: classes}}
	for _, name := range []string{"intensity", "return_number", "number_of_returns", "point_source_id"} {
		fields = append(fields, layer.Field{Name: name, Type: layer.Int})
	}
	if layouts[format].timeAt > 0 {
		fields = append(fields, layer.Field{Name: "gps_time", Type: layer.Float})
	}
	if layouts[format].colourAt > 0 {
		for _, name := range []string{"red", "green", "blue"} {
			fields = append(fields, layer.Field{Name: name, Type: layer.Int})
		}
	}
	return fields
}

// coordinate divides where it can, so that 1234 hundredths are exactly 12.34.
func (r *reader) coordinate(axis int) float64 {
	stored := float64(int32(little.Uint32(r.record[4*axis:])))
	if steps := math.Round(1 / r.scale[axis]); math.Abs(steps*r.scale[axis]-1) < 1e-12 {
		return (stored + r.offset[axis]*steps) / steps
	}
	return stored*r.scale[axis] + r.offset[axis]
}

// Next implements layer.Reader. It leaves out withheld points, which the specification counts as deleted.
func (r *reader) Next() (layer.Row, error) {
	for ; r.done < r.points; r.withheld++ {
		if _, err := io.ReadFull(r.content, r.record); err != nil {
			return layer.Row{}, r.source.ReadError(err)
		}
		r.done++
		if row, isWithheld := r.decode(); !isWithheld {
			return row, nil
		}
	}
	return layer.Row{}, io.EOF
}

func (r *reader) decode() (row layer.Row, isWithheld bool) {
	word := func(at int) int64 { return int64(little.Uint16(r.record[at:])) }
	returns, flags := int64(r.record[14]), int64(r.record[15])
	number, count, class, source, isWithheld := returns&7, returns>>3&7, flags&0x1f, word(18), flags&0x80 != 0
	if r.format >= firstWideFormat {
		number, count, class, source, isWithheld = returns&15, returns>>4, int64(r.record[16]), word(20), flags&4 != 0
	}
	point := geom.Geometry{
		Kind: geom.Point, Layout: geom.XYZ, Coords: []float64{r.coordinate(0), r.coordinate(1), r.coordinate(2)},
	}
	r.values = append(r.values[:0], point.Coords[2], class, word(12), number, count, source)
	if at := layouts[r.format].timeAt; at > 0 {
		r.values = append(r.values, math.Float64frombits(little.Uint64(r.record[at:])))
	}
	if at := layouts[r.format].colourAt; at > 0 {
		r.values = append(r.values, word(at), word(at+2), word(at+4))
	}
	return layer.Row{Values: r.values, WKB: point.WKB()}, isWithheld
}

// Schema implements layer.Reader.
func (r *reader) Schema() layer.Schema { return r.schema }

// Progress implements layer.Reader.
func (r *reader) Progress() float64 { return driver.Fraction(r.done, r.points) }

// Notes implements layer.Reader.
func (r *reader) Notes() (notes note.List) {
	if r.withheld > 0 {
		notes.Add(note.ValuesUnread, "%s marks %s as withheld, which were left out.",
			r.source.Name, note.Count(r.withheld, "point"))
	}
	if r.recordBytes > layouts[r.format].bytes {
		notes.Add(note.ValuesUnread, "The points of %s have extra values of the maker's own, which were not read.",
			r.source.Name)
	}
	return notes
}

// Close implements layer.Reader.
func (r *reader) Close() error { return r.file.Close() }
