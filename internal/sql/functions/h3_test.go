package functions_test

import (
	"fmt"
	"testing"
)

// fact is a query whose one value is known.
type fact struct{ name, sql, want string }

func checkFacts(t *testing.T, p *place, facts []fact) {
	t.Helper()
	ours := p.open(t)
	for _, f := range facts {
		t.Run(f.name, func(t *testing.T) {
			rows, err := ours.run("SELECT " + f.sql)
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(rows[0][0])
			}
			if got != f.want {
				t.Errorf("%s\n got %s\nwant %s", f.sql, got, f.want)
			}
		})
	}
}

// checkHexagons takes its values from the examples in H3's documentation.
func checkHexagons(t *testing.T) {
	const (
		cell     = "'85283473fffffff'"
		ofNumber = "concat_ws(' ', h3_get_resolution(n), h3_cell_to_parent(n, 4), " +
			"ST_AsText(h3_cell_to_geometry(n), 2), ST_NPoints(h3_cell_to_boundary(n)), h3_get_resolution(n::text), " +
			"(SELECT count(*) FROM h3_grid_disk(n), h3_grid_disk(n, 2))) FROM (SELECT 599686042433355775"
		asNumbers = "5 8428347ffffffff POINT(-121.98 37.35) 7 5 133"
	)
	checkFacts(t, world, []fact{
		{"cell of numbers", "h3_lat_lng_to_cell(37.3615593, -122.0553238, 7)", "87283472bffffff"},
		{"cell of a point", "h3_lat_lng_to_cell(ST_Point(-122.0553238, 37.3615593, 4326), 5)", "85283473fffffff"},
		{"cell of a projected point",
			"h3_lat_lng_to_cell(ST_Transform(ST_Point(-122.0553238, 37.3615593, 4326), 2227), 7)", "87283472bffffff"},
		{"centre", "ST_AsEWKT(h3_cell_to_geometry(" + cell + "), 8)", "SRID=4326;POINT(-121.97637597 37.34579338)"},
		{"first corner", "ST_AsText(ST_StartPoint(h3_cell_to_boundary_geometry(" + cell + ")), 8)",
			"POINT(-121.91508033 37.27135587)"},
		{"cells as numbers", ofNumber + "::BIGINT AS n)", asNumbers},
		{"cells as unsigned numbers", ofNumber + "::UBIGINT AS n)", asNumbers},
		{"resolution", "h3_get_resolution(" + cell + ")", "5"},
		{"parent", "h3_cell_to_parent('87283472bffffff', 5)", "85283473fffffff"},
		{"neighbours", "string_agg(c, ' ' ORDER BY c) FROM h3_grid_disk(" + cell + ") c",
			"8528340bfffffff 8528340ffffffff 85283447fffffff 85283463fffffff 85283473fffffff 85283477fffffff " +
				"8528347bfffffff"},
		{"disk", "count(*) FROM h3_grid_disk(" + cell + ", 3)", "37"},
		{"disk of a pentagon", "count(*) FROM h3_grid_disk('8009fffffffffff')", "6"},
		{"polygon", "count(*) FROM h3_polygon_to_cells('POLYGON((-122.4089866999972145 " +
			"37.813318999983238,-122.3544736999993603 37.7198061999978478," +
			"-122.4798767000009008 37.8151571999998453,-122.4089866999972145 37.813318999983238))', 7)", "7"},
		{"the world has 2+120*7^r cells", "count(DISTINCT c) || ' ' || count(*) FROM shapes, " +
			"h3_polygon_to_cells(geom, 1) c WHERE name = 'whole world'", "842 842"},
		{"cells tile the world", "round(sum(ST_Area(h3_cell_to_boundary_geometry(c))) / 510065621724089, " +
			"2) FROM h3_grid_disk('81283ffffffffff', 60) c", "1"},
		{"every cell holds its centre", "bool_and(ST_Contains(h3_cell_to_boundary_geometry(c), " +
			"h3_cell_to_geometry(c))) FROM h3_grid_disk('81283ffffffffff', 60) c", "true"},
		{
			"cells of a polygon are those whose centres it holds",
			`count(*) FILTER (ST_Intersects(geom, h3_cell_to_geometry(c)) <> ((id, c) IN (SELECT (id, d) FROM shapes, h3_polygon_to_cells(geom, 2) d)))
			FROM shapes, h3_grid_disk('822837fffffffff', 100) c WHERE ST_Dimension(geom) = 2`,
			"0",
		},
	})
}
