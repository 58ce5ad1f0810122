package query_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/translate"
)

func TestSedonaIsToldWhichFunctionItLacks(t *testing.T) {
	f := newFixture(t)
	f.save(t, "sites", "SELECT ST_Point(500000, 5000000, 32633) AS geom")
	system, err := crs.FromSRID(32633)
	if err != nil {
		t.Fatal(err)
	}
	sites := &translate.Table{Label: "sites", From: "sites", Geometry: "t.geom"}
	sites.Shape = translate.Shape{Frame: spatial.Frame{CRS: system, Method: spatial.Grid}, Points: true}
	for sql, named := range map[string]string{
		"SELECT ST_ClusterDBSCAN(geom, 50, 3) OVER () FROM sites":                     "st_clusterdbscan",
		"SELECT ST_ClusterDBSCAN(geom, minpoints := 3, eps := 50) OVER () FROM sites": "st_clusterdbscan",
		"SELECT h.i FROM ST_HexagonGrid(50, (SELECT ST_Extent(geom) FROM sites)) h":   "st_hexagongrid",
		"SELECT (ST_SquareGrid(50, geom)).* FROM sites":                               "st_squaregrid",
		"SELECT ST_ChaikinSmoothing(geom) FROM sites":                                 "st_chaikinsmoothing",
		"SELECT ST_Intersection(geom, geom, 0.01) FROM sites":                         "st_intersection",
		"SELECT ST_Union(geom, 0.01) FROM sites":                                      "st_union",
	} {
		t.Run(sql, func(t *testing.T) {
			compiled, err := f.compile(sql, f.datasets)
			if err != nil {
				t.Fatal(err)
			}
			_, err = compiled.Translate(translate.Sedona, map[string]*translate.Table{"sites": sites})
			_ = compiled.Abandon(nil)
			refusal, ok := errors.AsType[*translate.Refusal](err)
			if !ok || !strings.Contains(strings.ToLower(refusal.What), named) {
				t.Errorf("got %v, want a refusal of %s", err, named)
			}
		})
	}
}
