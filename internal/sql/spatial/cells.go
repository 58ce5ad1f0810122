package spatial

import (
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/tessellation"
)

// Cells visits the cells of a grid, whose Side is metres, over the box around a value. They are in the value's CRS, and
// are laid out on its grid if that is true, and else on the plane that tessellation.Plane picks.
func (e *Evaluator) Cells(bounds *Value, grid tessellation.Grid, visit func(cell *Value, i, j int)) error {
	bounds, unit, err := e.editing(bounds, grid.Side)
	if err != nil || bounds.IsEmpty() {
		return err
	}
	if unit == 0 {
		return e.cellsOnAnotherPlane(bounds, grid, visit)
	}
	grid.Side /= unit
	if err := checkCells(grid, bounds.Bounds); err != nil {
		return err
	}
	for i, j := range grid.Cells(bounds.Bounds) {
		visit(bounds.WithValid(grid.Outline(i, j, 1)), i, j)
	}
	return nil
}

func checkCells(grid tessellation.Grid, box geom.Box) error {
	const hint = "The size is the side of a cell, in metres in every CRS. Use a larger one, or smaller bounds."
	// Past this, a float64 no longer tells the corners of a cell apart.
	if max(-box.MinX, box.MaxX, -box.MinY, box.MaxY)/grid.Side > 1e14 {
		return fault.New(fault.InvalidArgument, "The cells are too small for these coordinates.").WithHint(hint)
	}
	return tessellation.CheckCount(grid.Count(box), hint)
}

// longSide is the metres from which a cell's sides get more vertices, since they bend in another CRS.
const longSide = 50_000

func (e *Evaluator) cellsOnAnotherPlane(bounds *Value, grid tessellation.Grid, visit func(*Value, int, int)) error {
	degrees, err := e.moveVertices(bounds, crs.WGS84())
	if err != nil {
		return err
	}
	extent := degrees.extent()
	outline := boxLattice(extent)
	plane, isTrue, err := tessellation.Plane(outline)
	if err != nil {
		return err
	}
	if isTrue {
		e.findings.add(cellsOnGrid, bounds.CRS, plane)
	} else {
		e.findings.add(cellsOfEqualArea, bounds.CRS, nil)
	}
	if outline, err = crs.WGS84().Transform(outline, plane); err != nil {
		return err
	}
	box := outline.Bounds()
	// The outline bulges between its vertices by far less than this.
	box = box.Expand((box.MaxX-box.MinX)/1000, (box.MaxY-box.MinY)/1000)
	world := geom.Box{MinX: math.Inf(-1), MinY: math.Inf(-1), MaxX: math.Inf(1), MaxY: math.Inf(1)}
	if plane.SRID() == tessellation.WorldSRID {
		corners := []float64{-180, -90, 180, 90}
		crs.WGS84().Move(corners, plane)
		// A hair inside the map, its edges are sure to come back on their own sides.
		world = geom.NewLine(corners...).Bounds().Expand(-1e-6, -1e-6)
		if extent.MaxX > 180 {
			box.MinX, box.MaxX = world.MinX, world.MaxX
		}
	}
	box = box.Intersection(world)
	if err := checkCells(grid, box); err != nil {
		return err
	}
	pieces := 1
	if grid.Side > longSide {
		pieces = 16
	}
	for i, j := range grid.Cells(box) {
		g := grid.Outline(i, j, pieces).Clip(world)
		if g.IsEmpty() {
			continue
		}
		cell, err := e.cellInWGS84(g, plane)
		if err != nil {
			return err
		}
		if !extentsMeet(cell, degrees) {
			continue
		}
		if cell, err = e.moveVertices(cell, bounds.CRS); err != nil {
			return err
		}
		visit(cell.Reframed(bounds.Frame), i, j)
	}
	return nil
}

func (e *Evaluator) cellInWGS84(g geom.Geometry, plane *crs.CRS) (*Value, error) {
	g, err := plane.Transform(g, crs.WGS84())
	if err == nil && g.AnyEdge(spansHalfTheGlobe) {
		g, err = e.wrap(g, true)
	}
	return New(g, Frame{CRS: crs.WGS84()}), err
}

// boxLattice is vertices all over a box, close enough to show where it lies on another map.
func boxLattice(box geom.Box) geom.Geometry {
	const steps = 32
	lattice := geom.Geometry{Kind: geom.MultiLineString}
	for row := range steps + 1 {
		y := box.MinY + (box.MaxY-box.MinY)*float64(row)/steps
		west, east := []float64{box.MinX, y}, []float64{box.MaxX, y}
		line := geom.NewLine(box.MinX, y)
		if row%(steps/4) == 0 {
			line.Coords = geom.AppendSteps(line.Coords, west, east, steps)
		}
		line.Coords = append(line.Coords, east...)
		lattice.Parts = append(lattice.Parts, line)
	}
	return lattice.Points()
}
