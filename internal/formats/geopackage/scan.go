package geopackage

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// scanner reads a layer straight from the file's pages. GDAL makes an object of each feature and each geometry, on one
// core, which takes many times as long. So GDAL gives only the schema, as long as every value is just what its column
// declares.
type scanner struct {
	*btree
	schema layer.Schema
	notes  note.List
	// columns are the table's, in the order of its records.
	columns []tableColumn
	// starts has the number of each leaf's first row, and then the number of rows.
	starts []int64
}

// tableColumn is a column as SQLite has it.
type tableColumn struct {
	kind valueKind
	// sink is the column's position among a cursor's sinks.
	sink int
	// least and most bound an integer.
	least, most int64
	// hasDefault says that a record which is older than the column does not stand for NULL there.
	hasDefault bool
}

// Scan opens a layer or a table to be read in place. It looks at every value first.
func Scan(s *driver.Source) (layer.Scanner, error) {
	g, err := inspect(s)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(g)
	// LocalTimes spares GDAL's own pass over the times.
	r, err := g.openLayer(s, ogr.ReadRules{KeepFID: true, LocalTimes: true})
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(r)
	sc := &scanner{schema: r.Schema(), notes: s.Notes}
	root, err := sc.describe(g, r.Layer.Name)
	if err != nil {
		return nil, layer.ErrIrregular
	}
	file, size, err := driver.OpenSized(g.path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	if sc.btree, err = openBtree(file, size, root); err == nil {
		err = sc.vet(s.Options.Stop)
	}
	if err != nil {
		driver.CloseQuietly(file)
		return nil, err
	}
	return sc, nil
}

// describe pairs the table's columns with the schema's, and gives the table's root page.
func (sc *scanner) describe(g *geoPackage, table string) (root uint32, err error) {
	err = g.QueryRow(`SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE nocase`, table).
		Scan(&root)
	var geometry string
	if err == nil && sc.schema.HasGeometry {
		err = g.QueryRow(`SELECT column_name FROM gpkg_geometry_columns WHERE table_name = ? COLLATE nocase`, table).
			Scan(&geometry)
	}
	if err != nil {
		return 0, err
	}
	var name string
	var isRowid, isPlain, hasDefault bool
	err = g.each(`SELECT name, pk = 1, dflt_value IS NOT NULL, hidden = 0 AND (pk = 0 OR pk = 1
		AND upper(type) = 'INTEGER')
		FROM pragma_table_xinfo(`+quote(table, "'")+`)`, func() error {
		at := slices.IndexFunc(sc.schema.Fields, func(f layer.Field) bool { return f.Name == name })
		column := tableColumn{kind: geometryKind, sink: len(sc.schema.Fields)}
		switch {
		case !isPlain || at < 0 && !strings.EqualFold(name, geometry):
			return layer.ErrIrregular
		case at >= 0:
			column = columnOf(sc.schema.Fields[at], isRowid)
			column.sink = at
		}
		column.hasDefault = hasDefault
		sc.columns = append(sc.columns, column)
		return nil
	}, &name, &isRowid, &hasDefault, &isPlain)
	if err == nil && len(sc.columns) != sc.schema.Width() {
		err = layer.ErrIrregular
	}
	return root, err
}

// vet reads every row, on all cores, to count them and to see that a cursor can read them as GDAL would.
func (sc *scanner) vet(stop <-chan struct{}) error {
	const leavesInPart = 256
	sc.starts = make([]int64, len(sc.leaves)+1)
	// rowids has the first and the last of each leaf.
	rowids := make([]int64, 2*len(sc.leaves))
	cursors, err := driver.InParts(len(sc.leaves), leavesInPart, stop, sc.newCursor,
		func(c *cursor, from, to int) error {
			for position := from; position < to; position++ {
				page, err := c.leaf(position, to)
				if err == nil {
					err = c.vetLeaf(page, rowids[2*position:][:2])
				}
				if err != nil {
					return err
				}
				sc.starts[position+1] = int64(cellCount(page))
			}
			return nil
		})
	if err != nil {
		return err
	}
	for position := range sc.leaves {
		// A damaged tree could lead to a leaf twice.
		if position > 0 && (rowids[2*position] <= rowids[2*position-1] || sc.starts[position+1] == 0) {
			return layer.ErrIrregular
		}
		sc.starts[position+1] += sc.starts[position]
	}
	return sc.decideZones(cursors)
}

func (c *cursor) vetLeaf(page []byte, rowids []int64) error {
	for i := range cellCount(page) {
		rowid, record, err := c.cell(page, i)
		if err != nil {
			return err
		}
		if i == 0 {
			rowids[0] = rowid
		} else if rowid <= rowids[1] {
			return layer.ErrIrregular
		}
		rowids[1] = rowid
		if !c.readRecord(0, rowid, record, nil) {
			return layer.ErrIrregular
		}
	}
	return nil
}

// decideZones gives a field whose times have zones its type. One that has both kinds needs a note from the reader.
func (sc *scanner) decideZones(cursors []*cursor) error {
	for i := range sc.schema.Fields {
		zoned := slices.ContainsFunc(cursors, func(c *cursor) bool { return c.zoned[i] })
		if zoned && slices.ContainsFunc(cursors, func(c *cursor) bool { return c.local[i] }) {
			return layer.ErrIrregular
		}
		if zoned {
			sc.schema.Fields[i].Type = layer.TimestampTZ
		}
	}
	return nil
}

func (sc *scanner) Schema() layer.Schema    { return sc.schema }
func (sc *scanner) Rows() int64             { return sc.starts[len(sc.leaves)] }
func (sc *scanner) Notes() note.List        { return sc.notes }
func (sc *scanner) NewCursor() layer.Cursor { return sc.newCursor() }
func (sc *scanner) Close() error            { return sc.file.Close() }

type cursor struct {
	leafReader
	scanner *scanner
	// wanted are the columns up to the last that has a sink.
	wanted []tableColumn
	// zoned and local say which kinds of time each field has shown.
	zoned, local []bool
}

func (sc *scanner) newCursor() *cursor {
	fields := len(sc.schema.Fields)
	return &cursor{leafReader{btree: sc.btree}, sc, sc.columns, make([]bool, fields), make([]bool, fields)}
}

func (c *cursor) Read(first int64, rows int, sinks []layer.Sink) error {
	c.wanted = c.scanner.columns
	for len(c.wanted) > 0 && sinks[c.wanted[len(c.wanted)-1].sink] == nil {
		c.wanted = c.wanted[:len(c.wanted)-1]
	}
	if len(c.wanted) == 0 {
		return nil
	}
	starts := c.scanner.starts
	after, _ := slices.BinarySearch(starts, first+1)
	end, _ := slices.BinarySearch(starts, first+int64(rows))
	for position := after - 1; position < end; position++ {
		page, err := c.leaf(position, end)
		if err != nil {
			return err
		}
		offset, cells := int(starts[position]-first), cellCount(page)
		if int64(cells) != starts[position+1]-starts[position] {
			return layer.ErrIrregular
		}
		for i := max(0, -offset); i < min(cells, rows-offset); i++ {
			rowid, record, err := c.cell(page, i)
			if err != nil {
				return err
			}
			if !c.readRecord(offset+i, rowid, record, sinks) {
				return layer.ErrIrregular
			}
		}
	}
	return nil
}

// readRecord gives a row's values to the sinks, or without any vets them. It reports whether all were regular.
func (c *cursor) readRecord(row int, rowid int64, record []byte, sinks []layer.Sink) bool {
	headerSize, types := varint(record)
	if types == nil || headerSize > int64(len(record)) || headerSize < int64(len(record)-len(types)) {
		return false
	}
	body := record[headerSize:]
	types = types[:len(types)-len(body)]
	for i := range c.wanted {
		column := &c.wanted[i]
		var code int64
		switch {
		case len(types) > 0:
			code, types = varint(types)
		case column.hasDefault:
			return false
		}
		serial := serialType(code)
		if types == nil || serial < 0 || serial.size() > int64(len(body)) {
			return false
		}
		value := body[:serial.size()]
		body = body[len(value):]
		switch {
		case sinks == nil:
			if !c.readValue(column, serial, value, rowid, discard{}, row) || !isWellFormed(column.kind, serial, value) {
				return false
			}
		case sinks[column.sink] != nil:
			if !c.readValue(column, serial, value, rowid, sinks[column.sink], row) {
				return false
			}
		}
	}
	return sinks != nil || len(body) == 0
}

// discard is a layer.Sink that keeps nothing.
type discard struct{}

func (discard) Set(int, any)          {}
func (discard) SetInt(int, int64)     {}
func (discard) SetFloat(int, float64) {}
func (discard) SetBytes(int, []byte)  {}
