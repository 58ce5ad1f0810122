package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/index"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// A sorted copy has a large dataset's rows along a Hilbert curve, with a box for each and points as plain numbers.
// A query on one place then skips most row groups, and a join meets each polygon's points together.
// It is made between calls, once a query has missed it, and can be deleted at any time.

const (
	// sortedSuffix ends the name of a copy, which starts with that of its dataset's file.
	// It is part of the cache's layout on disk.
	sortedSuffix = ".arranged"
	// sortedFormat changes with what a copy holds.
	sortedFormat = 1

	pointFunction = functions.Prefix + "point"
	placeFunction = functions.Prefix + "place"
)

// deservesSortedCopy reports whether a dataset is large, and its extent is one in which boxes can be compared.
func (e *Engine) deservesSortedCopy(d *Dataset) bool {
	g := d.Geometry()
	if e.config.Cache == "" || g.Vertices < e.config.SortFrom || d.Rows < e.config.SortFrom/20 || g.CRS == "" ||
		g.Extent == nil {
		return false
	}
	frame, err := g.frame()
	return err == nil && (!frame.CRS.IsLonLat() || geodesy.Fits(g.Bounds()))
}

// sortedFile is "" for a dataset that gets no copy.
func (e *Engine) sortedFile(d *Dataset) string {
	if !e.deservesSortedCopy(d) {
		return ""
	}
	g := d.Geometry()
	state := spatial.Hash(fmt.Append(nil, sortedFormat, d.state(), g.CRS, d.columnKey()))
	return filepath.Join(e.config.Cache, fmt.Sprintf("%s.%x%s", filepath.Base(d.File), state, sortedSuffix))
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// sortedView names a view of a dataset's copy. If there is none it gives "", and asks for one.
func (e *Engine) sortedView(d *Dataset) string {
	if d.original != nil {
		d.original.missedSorted = true
		return ""
	}
	file := e.sortedFile(d)
	if file == "" {
		return ""
	}
	if !isFile(file) {
		if _, asked := e.wanted[file]; !asked {
			e.wanted[file] = new(*d)
		}
		return ""
	}
	key := viewKey{file: file, columns: d.columnKey(), numbered: d.Numbered, rowID: d.rowID}
	if name, ok := e.views[key]; ok {
		return name
	}
	items := []string{"number AS " + plan.RowNumber}
	for i, column := range d.Columns {
		item := column.typed(fmt.Sprint("c", i), fmt.Sprint("zone", i))
		if g := column.Geometry; g != nil {
			number, err := e.addColumn(g)
			if err != nil {
				return ""
			}
			item = fmt.Sprintf("%s(%s, %d)", loadFunction, item, number)
			if g.arePoints() {
				item = fmt.Sprintf("%s(x%d, y%[2]d, %d)", pointFunction, i, number)
			}
		}
		items = append(items, item+" AS "+duckdb.Name(column.Name))
		for side := 0; side < 4 && column.Name == GeomColumn; side++ {
			stored := fmt.Sprint("side", side)
			if column.Geometry.arePoints() {
				stored = fmt.Sprint("xy"[side%2:][:1], i)
			}
			items = append(items, stored+" AS "+plan.BoxColumns[side])
		}
	}
	if d.Numbered {
		items = append(items, "number AS "+RowColumn)
	}
	if d.rowID {
		items = append(items, "number AS "+bind.RowID)
	}
	name := e.newName("view")
	if e.db.Exec(fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT %s FROM %s",
		name, strings.Join(items, ", "), readParquet(file))) != nil {
		_ = os.Remove(file)
		return ""
	}
	e.views[key] = name
	return name
}

// WriteSortedCopies makes the copies that queries have missed. It gives up at once when the context ends, and starts
// afresh the next time.
func (e *Engine) WriteSortedCopies(ctx context.Context) {
	e.Interruptible(ctx, func() { e.writeWanted(ctx) })
}

func (e *Engine) writeWanted(ctx context.Context) {
	for file, d := range e.wanted {
		if d == nil {
			continue
		}
		err := e.writeSortedCopy(d, file)
		e.finish()
		switch {
		case err == nil:
			delete(e.wanted, file)
			e.dropOutdated(file)
		case os.IsNotExist(err):
			delete(e.wanted, file)
		case ctx.Err() != nil:
			return
		default:
			// Queries do without it, and a full disk is not filled again and again.
			e.wanted[file] = nil
			_ = e.explain(err, nil)
		}
	}
}

func (e *Engine) writeSortedCopy(d *Dataset, file string) error {
	if isFile(file) {
		return nil
	}
	if _, err := os.Stat(d.File); err != nil {
		return err
	}
	inner, outer, order := []string{d.numbering() + " AS number"}, []string{"number"}, ""
	for i, column := range d.Columns {
		stored, name := column.source(), fmt.Sprint("c", i)
		if g := column.Geometry; g != nil && (g.arePoints() || column.Name == GeomColumn) {
			number, err := e.addColumn(g)
			if err != nil {
				return err
			}
			inner = append(inner, fmt.Sprintf("%s(%s, %d) AS p%d", placeFunction, stored, number, i))
			if column.Name == GeomColumn {
				order = fmt.Sprintf("p%d.curve", i)
			}
			if g.arePoints() {
				outer = append(outer, fmt.Sprintf("p%d.side0 AS x%[1]d, p%[1]d.side1 AS y%[1]d", i))
				continue
			}
			outer = append(outer, fmt.Sprintf("p%d.side0, p%[1]d.side1, p%[1]d.side2, p%[1]d.side3", i))
		}
		inner, outer = append(inner, stored+" AS "+name), append(outer, name)
		if column.Zones != "" {
			zones := fmt.Sprint("zone", i)
			inner, outer = append(inner, duckdb.Name(column.Zones)+" AS "+zones), append(outer, zones)
		}
	}
	staged := filepath.Join(e.scratch(), "arranging-"+filepath.Base(file))
	defer os.Remove(staged)
	const chunk, groups = 2048, 256
	group := min(rowGroupSize(d.Rows, d.Geometry().Vertices), max(1, d.Rows/groups/chunk)*chunk)
	if err := e.execSparingly(fmt.Sprintf("COPY (SELECT %s FROM (SELECT %s FROM %s) "+
		"ORDER BY %s, number) TO %s (FORMAT parquet, GEOPARQUET_VERSION 'NONE', COMPRESSION uncompressed, "+
		"ROW_GROUP_SIZE %d)",
		strings.Join(outer, ", "), strings.Join(inner, ", "), readParquet(d.File), order, duckdb.Text(staged),
		group)); err != nil {
		return err
	}
	written, err := os.Open(staged)
	if err != nil {
		return err
	}
	// After a power cut, a copy with holes would give wrong answers.
	if err := cmp.Or(written.Sync(), written.Close()); err != nil {
		return err
	}
	return os.Rename(staged, file)
}

// restMemory is DuckDB's budget for a sort that nobody waits for. What does not fit goes through the disk.
const restMemory = 320 << 20

// execSparingly runs a statement within restMemory, or else within the whole budget if it cannot do with that.
func (e *Engine) execSparingly(sql string) error {
	err := e.setMemory(min(restMemory, e.config.Memory))
	if err == nil {
		err = e.db.Exec(sql)
	}
	// Until the rest ends, any statement may be interrupted, and queries must not be left with the smaller budget.
	for failure := e.setMemory(e.config.Memory); failure != nil; failure = e.setMemory(e.config.Memory) {
		if !strings.HasPrefix(failure.Error(), "INTERRUPT") {
			e.broken = true
			return failure
		}
	}
	if err != nil && strings.HasPrefix(err.Error(), "Out of Memory") {
		return e.db.Exec(sql)
	}
	return err
}

func (e *Engine) setMemory(bytes int64) error {
	return e.db.Exec(fmt.Sprintf("SET memory_limit = '%dB'", bytes))
}

// dropOutdated removes the copies of files that are gone, and those that a fresh one replaces.
func (e *Engine) dropOutdated(fresh string) {
	sourceOf := func(copied string) string {
		name := strings.TrimSuffix(copied, sortedSuffix)
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	entries, _ := os.ReadDir(e.config.Cache)
	folders := slices.Clone(e.config.Folders)
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(e.config.Cache, entry.Name()))
		}
	}
	for _, entry := range entries {
		name, source := entry.Name(), sourceOf(entry.Name())
		if strings.HasSuffix(name, sortedSuffix) && name != filepath.Base(fresh) &&
			(source == sourceOf(filepath.Base(fresh)) ||
				!slices.ContainsFunc(folders, func(folder string) bool {
					return isFile(filepath.Join(folder, source))
				})) {
			_ = os.Remove(filepath.Join(e.config.Cache, name))
		}
	}
}

func (e *Engine) registerSorting() error {
	fields := []duckdb.Column{{Name: "curve", Type: duckdb.BigInt}}
	for side := range 4 {
		fields = append(fields, duckdb.Column{Name: fmt.Sprint("side", side), Type: duckdb.Double})
	}
	place := func(wkb duckdb.Type) duckdb.Overload {
		return duckdb.Overload{
			Params:    []duckdb.Type{wkb, duckdb.BigInt},
			Result:    duckdb.StructOf(fields...),
			Run:       e.place,
			SeesNulls: true,
		}
	}
	return cmp.Or(e.db.Register(placeFunction, place(duckdb.Blob), place(duckdb.WKB)),
		e.db.Register(pointFunction, duckdb.Overload{
			Params: []duckdb.Type{duckdb.Double, duckdb.Double, duckdb.BigInt},
			Result: duckdb.Geometry,
			Run:    e.point,
		}))
}

// place gives the box of WKB, and its position on the curve. They are NULL for what has no vertex.
func (e *Engine) place(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	column := e.column(&in.Vectors[1])
	curve, fields := index.Hilbert(column.extent), [5]duckdb.Vector{}
	for i := range fields {
		fields[i] = out.Field(i)
	}
	var buffer geom.Buffer
	for row := range in.Rows {
		box, err := geom.EmptyBox(), error(nil)
		if !in.Vectors[0].IsNull(row) {
			box, err = covered(in.Vectors[0].Bytes(row), column.frame.CRS.IsLonLat(), &buffer)
		}
		if err != nil {
			return err
		}
		*duckdb.At[int64](&fields[0], row) = curve(box.Centre())
		for side, value := range [4]float64{box.MinX, box.MinY, box.MaxX, box.MaxY} {
			*duckdb.At[float64](&fields[side+1], row) = value
			if box.IsEmpty() {
				fields[side+1].SetNull(row)
			}
		}
	}
	return nil
}

// covered is a box around a geometry however its edges are taken: as drawn, as geodesics, or over the antimeridian.
func covered(wkb []byte, lonLat bool, buffer *geom.Buffer) (geom.Box, error) {
	if x, y, ok := geom.PointFromWKB(wkb); ok {
		return geom.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}, nil
	}
	g, err := buffer.ParseWKB(wkb)
	box := g.Bounds()
	switch width := box.MaxX - box.MinX; {
	case !g.IsFinite() || lonLat && width > 90:
		return geom.Box{}.Expand(math.MaxFloat32, math.MaxFloat32), err
	case lonLat && !box.IsEmpty():
		// A geodesic bows towards the pole by at most width²/817 degrees, at a width of 90°. This is twice that.
		return box.Expand(0, width*width/400), err
	}
	return box, err
}

func (e *Engine) point(in duckdb.Chunk, out *duckdb.Vector) error {
	if in.Rows == 0 {
		return nil
	}
	var buffer [duckdb.ChunkRows][2]float64
	xs, ys, points := &in.Vectors[0], &in.Vectors[1], buffer[:in.Rows]
	for row := range points {
		points[row] = [2]float64{*duckdb.At[float64](xs, row), *duckdb.At[float64](ys, row)}
		if xs.IsNull(row) {
			points[row][0] = math.NaN()
		}
	}
	writePoints(out, e.column(&in.Vectors[2]).frame, points)
	return nil
}
