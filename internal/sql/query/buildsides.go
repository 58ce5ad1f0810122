package query

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// keptSide is a column's values, decoded and indexed for one join and kept for the next.
type keptSide struct {
	*join.BuildSide
	key   string
	bytes int64
}

const (
	maxKeptSides = 16
	// keptShare is the memory that kept build sides may take, as a part of DuckDB's.
	keptShare = 1. / 3
)

// stored tells the planner what can be kept of a dataset. It gives nil for one of which nothing can.
func (e *Engine) stored(d *Dataset) *plan.Stored {
	g := d.Geometry()
	if g == nil || d.Live != nil || d.validOnly || d.revealing || d.numbering() == "" {
		return nil
	}
	frame, err := g.frame()
	if err != nil {
		return nil
	}
	var names []string
	for _, column := range d.Columns {
		names = append(names, sqltree.Fold(column.Name))
	}
	if d.Numbered {
		names = append(names, RowColumn)
	}
	if d.rowID {
		names = append(names, bind.RowID)
	}
	return &plan.Stored{
		Columns: names,
		Frame:   frame,
		Extent:  g.Bounds(),
		Points:  g.arePoints(),
		InPlace: d.original != nil,
		Cache:   datasetCache{e, d},
	}
}

// datasetCache is the engine's plan.Cache for one dataset.
type datasetCache struct {
	engine  *Engine
	dataset *Dataset
}

func (c datasetCache) SortedView() string { return c.engine.sortedView(c.dataset) }

func (c datasetCache) IsLarge() bool { return c.engine.deservesSortedCopy(c.dataset) }

func (c datasetCache) PositionedView() (string, error) { return c.engine.positionedView(c.dataset) }

func (c datasetCache) Window(boxes []geom.Box) (int, error) {
	return c.engine.addWindow(c.dataset.Geometry(), boxes)
}

func (c datasetCache) Points(name string) (join.Points, bool) {
	column, ok := c.geometryColumn(name)
	if !ok || column.Geometry.held == nil {
		return join.Points{}, false
	}
	frame, err := column.Geometry.frame()
	return join.Points{Frame: frame, Extent: column.Geometry.Bounds(), XY: column.Geometry.held.xy}, err == nil
}

func (c datasetCache) CanKeep(name string) bool {
	column, ok := c.geometryColumn(name)
	return ok && sideBytes(c.dataset, column) <= c.engine.maxKeptBytes()
}

func (c datasetCache) BuildSide(name string) (*join.BuildSide, error) {
	column, _ := c.geometryColumn(name)
	return c.engine.buildSide(c.dataset, column)
}

func (c datasetCache) geometryColumn(name string) (Column, bool) {
	for _, column := range c.dataset.Columns {
		if column.Geometry != nil && sqltree.SameName(column.Name, name) {
			return column, true
		}
	}
	return Column{}, false
}

func (e *Engine) maxKeptBytes() int64 { return int64(float64(e.config.Memory) * keptShare) }

func sideBytes(d *Dataset, column Column) int64 {
	return join.Bytes(d.Rows, column.Geometry.Vertices, column.Geometry.arePoints())
}

func (e *Engine) positionedView(d *Dataset) (string, error) {
	positioned := *d
	positioned.positioned = true
	return e.view(&positioned)
}

// buildSide gives a column's values, by their row numbers.
func (e *Engine) buildSide(d *Dataset, column Column) (*join.BuildSide, error) {
	view, err := e.positionedView(d)
	if err != nil {
		return nil, err
	}
	// Which further columns a view has is no matter to the index, and nor is whether the file is still read in place.
	key := fmt.Sprint(d.File, d.state(), column.source(), column.Geometry.CRS, column.Geometry.Whole)
	if d.Stamp != "" {
		key = fmt.Sprint(d.Identity(), column.Name, column.Geometry.CRS)
	}
	kept := keptSide{key: key, bytes: sideBytes(d, column)}
	if at := slices.IndexFunc(e.keptSides, func(k keptSide) bool { return k.key == kept.key }); at >= 0 {
		kept = e.keptSides[at]
		e.keptSides = slices.Delete(e.keptSides, at, at+1)
	}
	room := e.maxKeptBytes() - kept.bytes
	for i, k := range slices.Backward(e.keptSides) {
		room -= k.bytes
		if room < 0 || len(e.keptSides)-i >= maxKeptSides {
			e.keptSides = slices.Delete(e.keptSides, 0, i+1)
			break
		}
	}
	if kept.BuildSide == nil {
		rows := sqltree.Select([]sqltree.Node{
			sqltree.Column(plan.RowNumber), sqltree.Column(column.Name), sqltree.Constant("NUMERIC", "0e0"),
		}, sqltree.Table(view, ""))
		if kept.BuildSide, err = plan.Fill(e.db, e.joins, rows, d.Rows); err != nil {
			return nil, err
		}
	}
	e.keptSides = append(e.keptSides, kept)
	return kept.BuildSide, nil
}
