package shapefile

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/dbf"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// The types of shape that have only x and y, as the ESRI Shapefile Technical Description numbers them.
const (
	nullShape       = 0
	pointShape      = 1
	lineShape       = 3
	polygonShape    = 5
	multiPointShape = 8
)

const (
	recordHeaderSize = 8
	vertexSize       = 16
	// runBytes is how much is read at once where shapes follow each other in the file.
	runBytes = 256 << 10
	// maxHeldBytes bounds the shapes that a scanner keeps in memory.
	maxHeldBytes = 256 << 20
)

// scanner reads a shapefile in place. The vertices of a shape are laid out as WKB has them, so most shapes need only a
// new header. GDAL reads the others, such as polygons of several rings, and those are held in memory.
type scanner struct {
	file   *os.File
	size   int64
	table  *dbf.Reader
	schema layer.Schema
	notes  note.List
	// shapeType is the file's, and index is the .shx without its header.
	shapeType uint32
	index     []byte
	// held has the WKB of the rows in heldRows, which are in order.
	held     [][]byte
	heldRows []int64
}

// Scan opens a shapefile to be read in place. It looks at every record first.
func Scan(s *driver.Source) (layer.Scanner, error) {
	header, _, err := driver.ReadHead(s.Path, shpHeaderSize)
	if err != nil || len(header) < shpHeaderSize {
		return nil, layer.ErrIrregular
	}
	sc := &scanner{shapeType: binary.LittleEndian.Uint32(header[32:])}
	if !slices.Contains([]uint32{pointShape, lineShape, polygonShape, multiPointShape}, sc.shapeType) {
		return nil, layer.ErrIrregular
	}
	opened, err := Open(s)
	if err != nil {
		return nil, err
	}
	r, hasTable := opened.(reader)
	if !hasTable {
		driver.CloseQuietly(opened)
		return nil, layer.ErrIrregular
	}
	defer driver.CloseQuietly(r.shapes)
	sc.table, sc.schema, sc.notes = r.table, r.schema, s.Notes
	if sc.index, err = os.ReadFile(r.index); err == nil {
		sc.file, sc.size, err = driver.OpenSized(s.Path)
	}
	if err == nil {
		err = sc.vet(r.shapes, s.Options.Stop)
	}
	if err != nil {
		driver.CloseQuietly(sc)
		return nil, err
	}
	return sc, nil
}

// vet reads every record, on all cores, and then has GDAL read the shapes that a cursor cannot.
func (sc *scanner) vet(shapes *ogr.Reader, stop <-chan struct{}) error {
	if int64(len(sc.index)) != shpHeaderSize+sc.Rows()*shxEntrySize {
		return layer.ErrIrregular
	}
	sc.index = sc.index[shpHeaderSize:]
	const rowsInPart = 4096
	cursors, err := driver.InParts(int(sc.Rows()), rowsInPart, stop, sc.newCursor, (*cursor).vet)
	if err != nil {
		return err
	}
	var rows []int64
	var size int64
	for _, c := range cursors {
		rows, size = append(rows, c.others...), size+c.otherBytes
	}
	if size > maxHeldBytes {
		return layer.ErrIrregular
	}
	slices.Sort(rows)
	for _, row := range rows {
		select {
		case <-stop:
			return context.Canceled
		default:
		}
		feature, err := shapes.Layer.Feature(row)
		if err != nil || feature.WKB == nil || len(shapes.Dataset.TakeWarnings()) > 0 {
			return layer.ErrIrregular
		}
		sc.held = append(sc.held, feature.WKB)
	}
	sc.heldRows = rows
	return nil
}

func (sc *scanner) Schema() layer.Schema    { return sc.schema }
func (sc *scanner) Rows() int64             { return sc.table.Count }
func (sc *scanner) Notes() note.List        { return sc.notes }
func (sc *scanner) Loose() [][]byte         { return sc.held }
func (sc *scanner) NewCursor() layer.Cursor { return sc.newCursor() }
func (sc *scanner) Close() error            { return errors.Join(sc.file.Close(), sc.table.Close()) }

// span gives where a row's record starts and ends in the .shp. The index counts in words of two bytes.
func (sc *scanner) span(row int64) (start, end int64) {
	entry := sc.index[row*shxEntrySize:]
	start = 2 * int64(binary.BigEndian.Uint32(entry))
	return start, start + recordHeaderSize + 2*int64(binary.BigEndian.Uint32(entry[4:]))
}

type cursor struct {
	*scanner
	fields *dbf.Cursor
	// run holds the .shp from runStart on.
	run      []byte
	runStart int64
	wkb      []byte
	// others are the rows that vet has left to GDAL, and otherBytes is their size.
	others     []int64
	otherBytes int64
}

func (sc *scanner) newCursor() *cursor { return &cursor{scanner: sc, fields: sc.table.NewCursor()} }

func (c *cursor) vet(from, to int) error {
	for row := int64(from); row < int64(to); row++ {
		shape, err := c.shape(row, int64(to))
		if err != nil {
			return err
		}
		if _, ok := c.toWKB(shape); !ok {
			c.others, c.otherBytes = append(c.others, row), c.otherBytes+int64(len(shape))
		}
	}
	return c.fields.Read(int64(from), to-from, nil)
}

func (c *cursor) Read(first int64, rows int, sinks []layer.Sink) error {
	fields, geometry := sinks[:len(sinks)-1], sinks[len(sinks)-1]
	if slices.ContainsFunc(fields, func(sink layer.Sink) bool { return sink != nil }) {
		if err := c.fields.Read(first, rows, fields); err != nil {
			return err
		}
	}
	nextHeld, _ := slices.BinarySearch(c.heldRows, first)
	for i := 0; i < rows && geometry != nil; i++ {
		row := first + int64(i)
		if nextHeld < len(c.heldRows) && c.heldRows[nextHeld] == row {
			geometry.SetBytes(i, c.held[nextHeld])
			nextHeld++
			continue
		}
		shape, err := c.shape(row, first+int64(rows))
		if err != nil {
			return err
		}
		switch wkb, ok := c.toWKB(shape); {
		case !ok:
			return layer.ErrIrregular
		case wkb == nil:
			geometry.Set(i, nil)
		default:
			geometry.SetBytes(i, wkb)
		}
	}
	return nil
}

// shape gives the content of a row's record. The rows up to last will be wanted next.
func (c *cursor) shape(row, last int64) ([]byte, error) {
	start, end := c.span(row)
	if start < c.runStart || end > c.runStart+int64(len(c.run)) {
		runEnd := end
		for next := row + 1; next < last && runEnd-start < runBytes; next++ {
			nextStart, nextEnd := c.span(next)
			if nextStart != runEnd {
				break
			}
			runEnd = nextEnd
		}
		if start < shpHeaderSize || runEnd > c.size {
			return nil, layer.ErrIrregular
		}
		c.run, c.runStart = slices.Grow(c.run[:0], int(runEnd-start))[:runEnd-start], start
		if _, err := c.file.ReadAt(c.run, start); err != nil {
			c.run = nil
			return nil, layer.ErrIrregular
		}
	}
	record := c.run[start-c.runStart : end-c.runStart]
	if 2*int(binary.BigEndian.Uint32(record[4:])) != len(record)-recordHeaderSize {
		return nil, layer.ErrIrregular
	}
	return record[recordHeaderSize:], nil
}

// toWKB converts a shape as GDAL would, or reports that it cannot. It gives nil for the null shape.
func (c *cursor) toWKB(shape []byte) (wkb []byte, ok bool) {
	// After its type, any shape but a point has a box, and then its counts.
	const countsAt = 4 + 32
	number := func(at int) int {
		if at+4 > len(shape) {
			return -1
		}
		return int(binary.LittleEndian.Uint32(shape[at:]))
	}
	c.wkb = c.wkb[:0]
	switch shapeType := number(0); {
	case shapeType == nullShape:
		return nil, true
	case shapeType != int(c.shapeType):
		return nil, false
	case shapeType == pointShape:
		c.add(geom.Point, shape[4:])
		return c.wkb, len(shape) == 4+vertexSize
	case shapeType == multiPointShape:
		points := number(countsAt)
		if points < 1 || len(shape) != countsAt+4+points*vertexSize {
			return nil, false
		}
		c.add(geom.MultiPoint, nil, points)
		for vertex := range slices.Chunk(shape[countsAt+4:], vertexSize) {
			c.add(geom.Point, vertex)
		}
		return c.wkb, true
	}
	parts, points, startsAt := number(countsAt), number(countsAt+4), countsAt+8
	if parts < 1 || points < 1 || number(startsAt) != 0 || len(shape) != startsAt+4*parts+points*vertexSize {
		return nil, false
	}
	vertices := shape[startsAt+4*parts:]
	if c.shapeType == polygonShape {
		c.add(geom.Polygon, vertices, 1, points)
		return c.wkb, parts == 1
	}
	if parts > 1 {
		c.add(geom.MultiLineString, nil, parts)
	}
	for part := range parts {
		from, to := number(startsAt+4*part), points
		if part+1 < parts {
			to = number(startsAt + 4*(part+1))
		}
		if from >= to || to > points {
			return nil, false
		}
		c.add(geom.LineString, vertices[from*vertexSize:to*vertexSize], to-from)
	}
	return c.wkb, true
}

// add appends the header of a geometry, its counts and its vertices.
func (c *cursor) add(kind geom.Kind, vertices []byte, counts ...int) {
	const littleEndian = 1
	c.wkb = binary.LittleEndian.AppendUint32(append(c.wkb, littleEndian), uint32(kind))
	for _, count := range counts {
		c.wkb = binary.LittleEndian.AppendUint32(c.wkb, uint32(count))
	}
	c.wkb = append(c.wkb, vertices...)
}
