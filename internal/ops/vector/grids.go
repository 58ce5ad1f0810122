package vector

import (
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/tessellation"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// cellGrid is the cells of a grid.
type cellGrid struct {
	// cells has the columns cell and geom.
	cells *ops.Dataset
	// cellOfPoint is SQL for the one cell that a point in geom counts in.
	cellOfPoint string
	// labels name a cell, which they call c, in the result.
	labels []ops.Column
}

// summarise counts the input in each cell. A line or a polygon counts in every cell that it reaches into.
func (t cellGrid) summarise(
	r *ops.Run, input *ops.Dataset, asked ops.Statistics, keepEmpty bool,
) (*ops.Dataset, error) {
	members := fmt.Sprintf("SELECT *, %s AS __cell FROM %s", t.cellOfPoint, input)
	if !input.HasOnly(ops.Points) {
		members = fmt.Sprintf(`
			SELECT a.*, c.cell AS __cell
			FROM %s a JOIN %s c ON op_interiors_meet(a.geom, c.geom)`,
			input, t.cells)
	}
	totals, err := r.Materialize(`
		SELECT __cell, count(*) AS __n %s
		FROM (%s) input
		WHERE __cell IS NOT NULL
		GROUP BY 1`,
		asked.InnerItems(), members)
	if err != nil {
		return nil, err
	}
	counted, err := r.Number("SELECT sum(__n) FROM %s", totals)
	if err != nil {
		return nil, err
	}
	if int64(counted) > input.Rows {
		r.Note(note.JoinFanout,
			"A feature counts wholly in every cell that it reaches into, so the counts add up to %d for %d rows, "+
				"and any sums are too high as well. apportion shares amounts out among cells.",
			int64(counted), input.Rows)
	}
	columns := r.SelectList(t.labels, ops.Computed("count", "coalesce(s.__n, 0)"), asked.OuterColumns("s"),
		ops.Geom("c.geom"))
	return r.Materialize(`
		SELECT %s
		FROM %s c LEFT JOIN %s s ON s.__cell = c.cell
		WHERE %t OR s.__n > 0
		ORDER BY c.cell`,
		columns, t.cells, totals, keepEmpty)
}

func init() {
	ops.Define(Proximity, h3Grid, ops.Operation{
		Name:    "h3_grid",
		Order:   7,
		ArcGIS:  "Generate Tessellation (H3), Aggregate Points",
		QGIS:    "Create grid (hexagon)",
		Summary: "Count features in H3 hexagons, or cover an area with them. The cells are in WGS 84.",
		Chinese: "H3 六边形格网：把要素汇总到六边形单元并计数，或用六边形铺满一个区域。",
		Words:   "hex bins, hexbin, hexagonal honeycomb cells; Uber index; density of points; 蜂窝 蜂巢 六角 网格 聚合 密度",
		Example: `{"input": "villages", "resolution": 6, "statistics": {"residents": "sum"}}`,
	})
}

type h3GridParams struct {
	Input      *ops.Dataset   `is:"geometry"`
	Resolution int            `range:"0 15" doc:"A cell is about 250 km² at 5, 36 at 6, 5 at 7, 0.7 at 8 and 0.1 at 9."`
	Statistics ops.Statistics `or:""`
	KeepEmpty  bool           `or:"false" doc:"Fill the whole box around the input, with 0 where there is nothing."`
}

func h3Grid(r *ops.Run, p *h3GridParams) (ops.Output, error) {
	input := p.Input
	_, err := input.RequireCRS()
	if err != nil {
		return nil, err
	}
	cellOfPoint := fmt.Sprintf("h3_lat_lng_to_cell(geom, %d)", p.Resolution)
	wanted := "SELECT NULL::VARCHAR AS cell"
	if input.HasOnly(ops.Points) {
		input, err = explodePoints(r, input)
		if err != nil {
			return nil, err
		}
		wanted = fmt.Sprintf("SELECT %s AS cell FROM %s", cellOfPoint, input)
	} else if !p.KeepEmpty {
		envelopes := fmt.Sprintf("(SELECT ST_Union(ST_Envelope(geom)) AS geom FROM %s)", input)
		wanted, err = h3CellsAround(r, envelopes, p.Resolution)
		if err != nil {
			return nil, err
		}
	}
	if p.KeepEmpty {
		box := fmt.Sprintf("(SELECT ST_Extent(geom) AS geom FROM %s)", input)
		around, err := h3CellsAround(r, box, p.Resolution)
		if err != nil {
			return nil, err
		}
		wanted += fmt.Sprintf(`
			UNION ALL
			SELECT c.cell FROM (%s) c JOIN %s b ON ST_Intersects(h3_cell_to_boundary_geometry(c.cell), b.geom)`,
			around, box)
	}
	cells, err := r.Materialize(`
		SELECT cell, h3_cell_to_boundary_geometry(cell) AS geom
		FROM (SELECT DISTINCT cell FROM (%s) WHERE cell IS NOT NULL)`,
		wanted)
	if err != nil {
		return nil, err
	}
	grid := cellGrid{cells: cells, cellOfPoint: cellOfPoint, labels: ops.Computed("h3", "c.cell")}
	return grid.summarise(r, input, p.Statistics, p.KeepEmpty)
}

// h3CellsAround is SQL for at least the cells that the geometry of a FROM clause reaches.
func h3CellsAround(r *ops.Run, from string, resolution int) (string, error) {
	// This is the mean edge in metres: each resolution has seven times the cells of the one before. No edge is a third
	// over the mean, so the centre of a cell that a feature reaches lies within 1.5 edges of the feature.
	edge := 1_281_256 / math.Pow(7, float64(resolution)/2)
	reach := fmt.Sprintf("SELECT ST_Buffer(geom, %s, 4) AS geom FROM %s", ops.Double(1.5*edge), from)
	covered, err := r.Number("SELECT ST_Area(ST_Extent(geom)) FROM (%s)", reach)
	if err != nil {
		return "", err
	}
	hexagonArea := 2.6 * edge * edge
	if err := tessellation.CheckCount(covered/hexagonArea, "Use a lower resolution, or a smaller area."); err != nil {
		return "", err
	}
	return fmt.Sprintf("SELECT h3_polygon_to_cells(geom, %d) AS cell FROM (%s)", resolution, reach), nil
}

func init() {
	ops.Define(Proximity, squareGrid, ops.Operation{
		Name:    "square_grid",
		Order:   8,
		ArcGIS:  "Create Fishnet, Generate Tessellation",
		QGIS:    "Create grid",
		Summary: "Count features in square cells of a given size, or cover an area with them.",
		Chinese: "方格网（渔网）：生成指定边长的正方形格网，并统计每格内的要素。",
		Words: "regular grid of squares or tiles, 1 km by 1 km; sampling quadrats; lattice, " +
			"mesh; bin points; 公里网格 方格 格子 网格化 规则格网 样方",
		Example: `{"input": "villages", "size": "2 km", "statistics": {"residents": "sum"}}`,
	})
}

type squareGridParams struct {
	Input      *ops.Dataset   `is:"geometry"`
	Size       ops.Distance   `is:"positive" doc:"The side of a cell."`
	Statistics ops.Statistics `or:""`
	KeepEmpty  bool           `or:"false" doc:"Fill the whole box around the input, with 0 where there is nothing."`
}

func squareGrid(r *ops.Run, p *squareGridParams) (ops.Output, error) {
	input, system, err := projectForSquares(r, p.Input, p.Size)
	if err != nil {
		return nil, err
	}
	if input.HasOnly(ops.Points) {
		input, err = explodePoints(r, input)
		if err != nil {
			return nil, err
		}
	}
	box := input.Bounds()
	if box.IsEmpty() {
		box = geom.Box{}
		p.KeepEmpty = false
	}
	// The grid's edges are counted in cells from the origin of the CRS.
	side := float64(p.Size) / system.MetresPerUnit
	west, south := math.Floor(box.MinX/side), math.Floor(box.MinY/side)
	east, north := math.Floor(box.MaxX/side)+1, math.Floor(box.MaxY/side)+1
	if input.HasOnly(ops.Polygons) {
		east, north = math.Ceil(box.MaxX/side), math.Ceil(box.MaxY/side)
	}
	across := int64(east - west)
	cellOfPoint := fmt.Sprintf(
		"(floor(ST_Y(geom) / %[1]s) - %[2]s)::BIGINT * %[3]d + (floor(ST_X(geom) / %[1]s) - %[4]s)::BIGINT",
		ops.Double(side), ops.Double(south), across, ops.Double(west))
	wanted := fmt.Sprintf("SELECT DISTINCT %s AS cell FROM %s WHERE NOT ST_IsEmpty(geom)", cellOfPoint, input)
	count := (east - west) * (north - south)
	if p.KeepEmpty || !input.HasOnly(ops.Points) || count > 1e18 {
		hint := "Use cells larger than " + ops.FormatNumber(p.Size) + ` m, such as "1 km", or a smaller area.`
		if err := tessellation.CheckCount(count, hint); err != nil {
			return nil, err
		}
		wanted = fmt.Sprintf("SELECT range AS cell FROM range(%d)", int64(count))
	}
	cells, err := r.Materialize(`
		SELECT cell, cell %% %[1]d AS i, cell // %[1]d AS j,
			ST_Transform(
				ST_MakeEnvelope(
					(%[2]s + i) * %[4]s, (%[3]s + j) * %[4]s,
					(%[2]s + i + 1) * %[4]s, (%[3]s + j + 1) * %[4]s),
				%[5]s, %[5]s) AS geom
		FROM (%[6]s)`,
		across, ops.Double(west), ops.Double(south), ops.Double(side), duckdb.Text(system.Definition), wanted)
	if err != nil {
		return nil, err
	}
	labels := slices.Concat(ops.Computed("grid_x", "c.i + 1"), ops.Computed("grid_y", "c.j + 1"))
	grid := cellGrid{cells: cells, cellOfPoint: cellOfPoint, labels: labels}
	return grid.summarise(r, input, p.Statistics, p.KeepEmpty)
}

// projectForSquares gives a dataset in a CRS in which squares are true, and that CRS.
func projectForSquares(r *ops.Run, d *ops.Dataset, cellSize ops.Distance) (*ops.Dataset, *crs.CRS, error) {
	own, err := d.RequireCRS()
	if err != nil {
		return nil, nil, err
	}
	system, err := crsForSquares(r, d, own)
	if err != nil {
		return nil, nil, err
	}
	if system == own {
		return d, own, nil
	}
	moved := d
	if !d.HasOnly(ops.Points) {
		// A long edge bends in another CRS.
		dense := "ST_Segmentize(a.geom, " + ops.Double(max(1000, cellSize)) + ")"
		moved, err = r.Select(d, d.SelectFields("a"), ops.Geom(dense))
		if err != nil {
			return nil, nil, err
		}
	}
	moved, err = r.Select(moved, moved.SelectFields("a"), ops.Geom(ops.Transform("a.geom", system)))
	if err != nil {
		return nil, nil, err
	}
	moved.Name = d.Name
	return moved, system, nil
}

// crsForSquares picks the dataset's own CRS, a UTM zone, or failing those an equal-area projection.
func crsForSquares(r *ops.Run, d *ops.Dataset, own *crs.CRS) (*crs.CRS, error) {
	if own.TrueOver(d.Bounds()) {
		return own, nil
	}
	if d.Bounds().IsEmpty() {
		return crs.FromSRID(32631)
	}
	outline, err := outlineInWGS84(r, d, own)
	if err != nil {
		return nil, err
	}
	system, isTrue, err := tessellation.Plane(outline)
	switch {
	case err != nil:
		return nil, err
	case isTrue:
		r.Note(note.CRSTransformed, "Squares are not true in %s, so the cells are in %s.", own, system)
	default:
		r.Note(note.CRSTransformed,
			"No grid is true over all of %s, so the cells are in an equal-area projection. Their areas are right, "+
				"and not all are square on the ground.",
			d.Name)
	}
	return system, nil
}

// outlineInWGS84 gives vertices that show where a dataset lies.
func outlineInWGS84(r *ops.Run, d *ops.Dataset, system *crs.CRS) (geom.Geometry, error) {
	box := d.Bounds()
	if system.IsLonLat() || spatial.MayBeTorn(system, box) {
		var err error
		box, err = r.LonLatExtent(d)
		if err != nil {
			return geom.Geometry{}, err
		}
		system = system.LonLat
	}
	step := max(box.MaxX-box.MinX, box.MaxY-box.MinY)/8 + 1e-9
	outline, err := system.Transform(box.Polygon().Densify(step), crs.WGS84())
	if err != nil {
		return geom.Geometry{}, err
	}
	if geodesy.Span(geodesy.ExtentOf(outline.Points())) > 180 {
		// The outline of a box so wide says little of where the data lies.
		outline = geom.NewLine()
		sql := fmt.Sprintf(`
			SELECT ST_X(p), ST_Y(p)
			FROM (SELECT ST_Transform((ST_DumpPoints(geom)).geom, 4326) AS p FROM %s LIMIT 200000)`,
			d)
		err = r.ForEach(sql, func(row []any) error {
			outline.Coords = append(outline.Coords, ops.ToFloat(row[0]), ops.ToFloat(row[1]))
			return nil
		})
	}
	return outline, err
}
