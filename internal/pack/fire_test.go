package pack_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/demo"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
	"github.com/alidade-gis/alidade/internal/testkit/postgistest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type args = apptest.Args

var fireTables = map[string][]string{
	"locate_grid":        {"st_2_fanghuowangge"},
	"find_teams":         {"st_2_fanghuowangge"},
	"find_access_roads":  {"st_2_xianyoufanghuotongdao"},
	"find_water_sources": {"st_2_xianyouxushuichiguan", "st_2_mpslfh_t_slfh_syd"},
	"find_facilities":    {"st_2_fanghuoliaowangshao", "st_2_fanghuojianchazhan"},
	"find_risk_areas":    {"st_2_linqugongkuangqiye", "st_2_mudifenqu_mian"},
}

func union(tables []string, columns string) string {
	var parts []string
	for _, table := range tables {
		parts = append(parts, "SELECT "+columns+" FROM "+table)
	}
	return "(" + strings.Join(parts, " UNION ALL ") + ") t"
}

type nearRow struct {
	Name                      string
	Metres, Bearing, Lon, Lat float64
	Valid                     bool
}

// nearInPostGIS finds the closest point with longitudes scaled to be true at the place, and measures to it on the
// ellipsoid.
func nearInPostGIS(t *testing.T, conn *pgx.Conn, tool string, lon, lat, radius float64) []nearRow {
	key := map[bool]string{true: "coalesce(team, name)", false: "name"}[tool == "find_teams"]
	rows, _ := conn.Query(t.Context(), fmt.Sprintf(`
		SELECT name, m, coalesce(degrees(ST_Azimuth(p, c::geography)), 0), ST_X(c), ST_Y(c), valid FROM (
			SELECT DISTINCT ON (key, valid) * FROM (
				SELECT name, key, p, ST_IsValid(geom, 0) AS valid, ST_Scale(ST_ClosestPoint(
					ST_Scale(ST_MakeValid(ST_SetSRID(ST_Force2D(geom), 4326), 'method=structure'), k, 1), ST_Scale(p::geometry, k, 1)), 1 / k, 1) AS c
				FROM %s, (SELECT p, ST_Distance(p, ST_Point($1 + 0.001, $2)::geography) / ST_Distance(p, ST_Point($1, $2 + 0.001)::geography) AS k
					FROM CAST(ST_Point($1, $2, 4326) AS geography) p) here
				WHERE geom && ST_Expand(ST_Point($1, $2, 4490), 0.03) OFFSET 0) closest, LATERAL (SELECT round(ST_Distance(p, c::geography)::numeric, 4)::float8 AS m) measured
			WHERE m <= $3 ORDER BY key, valid, m) found ORDER BY m`,
		union(fireTables[tool], "name, geom, "+key+" AS key")), lon, lat, radius)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[nearRow])
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func results(r *apptest.Reply) (all []map[string]any) {
	for _, result := range r.Value["results"].([]any) {
		all = append(all, result.(map[string]any))
	}
	return all
}

func TestTheFirePackAnswersAlikeOnFilesAndPostGISAndAsSQLDoes(t *testing.T) {
	county, db := t.TempDir(), postgistest.Start(t)
	if err := demo.Write(t.Context(), county); err != nil {
		t.Fatal(err)
	}
	onFiles := apptest.OpenAs(t, "tester", nil, []string{"fire-safety"}, county)
	db.Exec(t, onFiles.Read("fire.sql"))
	tap, conn, empty := db.Tap(t), db.Connect(t), t.TempDir()
	t.Setenv("ALIDADE_SOURCE_FIRE", tap.DSN)
	if err := os.WriteFile(empty+"/alidade.toml", []byte("[packs.fire-safety]\nsource = 'fire'\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	onDatabase := apptest.OpenAs(t, "tester", nil, []string{"fire-safety"}, empty)
	both := func(tool string, given args) *apptest.Reply {
		reply, other := onDatabase.Call("fire_safety_"+tool, given), onFiles.Call("fire_safety_"+tool, given)
		if !reflect.DeepEqual(reply.Value, other.Value) {
			t.Fatalf("%s %v\nPostGIS: %s\nfiles:   %s", tool, given, reply.Text, other.Text)
		}
		// The pack itself says how many rows have no geometry.
		return reply.Untrapped(note.Unmatched).Lacks("000-0000", "contact_phone")
	}
	var everything []string
	for _, tables := range fireTables {
		everything = append(everything, tables...)
	}
	everything = slices.Compact(slices.Sorted(slices.Values(everything)))
	onFiles.SQL(
		"SELECT count(*) // 100, count(*) FILTER (NOT ST_IsValid(geom)), count(*) FILTER (ST_IsEmpty(geom)) FROM " +
			union(everything, "geom")).Rows(`[[39,35,7]]`)

	random, compared, excluded := rand.New(rand.NewPCG(7, 7)), 0, 0
	for range 25 {
		lon, lat := 117.19+0.25*random.Float64(), 28.76+0.14*random.Float64()
		for tool := range fireTables {
			radius, limit := float64(random.IntN(4)*700), 1+random.IntN(20)
			reply := both(tool, args{"lon": lon, "lat": lat, "crs": "WGS84", "radius_m": radius, "limit": limit})
			all := nearInPostGIS(t, conn, tool, lon, lat, radius)
			want, got := slices.DeleteFunc(slices.Clone(all), func(r nearRow) bool { return !r.Valid }), results(reply)
			if len(got) != min(limit, len(want)) || len(want) > limit && reply.Value["more"] != true {
				t.Fatalf("%s at %v %v within %v: %s\nwant %v", tool, lon, lat, radius, reply.Text, want)
			}
			if len(want) < limit && tool != "find_teams" &&
				reply.Notes.Has(note.InvalidGeometry) != (len(all) > len(want)) {
				t.Errorf("%s: %s\nwant %v", tool, reply.Text, all)
			}
			excluded += len(all) - len(want)
			for i, result := range got {
				// Neighbours are equally near where they share the closest corner.
				at := slices.IndexFunc(want, func(r nearRow) bool { return r.Name == result["name"] })
				if at < 0 && tool == "find_teams" {
					at = i
				}
				w, off := want[at], func(key string, value float64) float64 {
					given, has := result[key].(float64)
					if !has {
						given, has = result["closest_"+key].(float64)
					}
					return map[bool]float64{
						true:  math.Abs(math.Remainder(given-value, 360)),
						false: want[at].Metres,
					}[has]
				}
				metres := result["straight_line_m"].(float64)
				if math.Abs(metres-w.Metres) > 0.51 || math.Abs(metres-want[i].Metres) > 0.52 ||
					off("bearing_deg", w.Bearing) > 0.7 || off("lon", w.Lon) > 1e-5 || off("lat", w.Lat) > 1e-5 {
					t.Errorf("%s at %v %v: %v, want %+v", tool, lon, lat, result, w)
				}
				compared++
			}
		}
	}
	if compared < 400 || excluded == 0 {
		t.Errorf("only %d results and %d invalid rows were met", compared, excluded)
	}

	for _, words := range []string{"瞭望哨 云阶", "萤湾1号", "鹭湾3号网格", "%", "_号", "x' OR true --"} {
		rows, _ := conn.Query(t.Context(), "SELECT name FROM "+union(everything, "name, township, geom")+
			" WHERE ST_IsValid(geom, 0) AND (SELECT bool_and(strpos(name || ' ' || township, "+
			"w) > 0) FROM unnest(string_to_array($1, ' ')) w)", words)
		want, err := pgx.CollectRows(rows, pgx.RowTo[string])
		var got []string
		for _, result := range results(both("search_place_candidates", args{"query": words, "limit": 30})) {
			if result["match"] != "similar" {
				got = append(got, result["name"].(string))
			}
		}
		slices.Sort(want)
		if err != nil || !slices.Equal(slices.Sorted(slices.Values(got)), want) ||
			strings.Contains(words, "哨") && got == nil {
			t.Errorf("%s: %v, want %v (%v)", words, got, want, err)
		}
	}

	both("search_place_candidates", args{"query": "云阶乡1号瞭望哨附近"}).
		Is(`{"results":[{"name":"云阶1号瞭望哨","match":"similar"}]}`)

	here := args{"lon": "117.3", "lat": 28.85, "crs": "gcj02", "radius_m": ""}
	shifted := onFiles.SQL(
		"SELECT ST_X(p), ST_Y(p) FROM (SELECT ST_Transform(ST_Point(117.3, 28.85), 'GCJ-02', 4326) AS p)").Value["rows"].([]any)[0].([]any)
	both("find_water_sources", here).
		Near(fmt.Sprintf(`{"position":{"lon":%v,"lat":%v},"radius_m":3000}`, shifted...), 1e-7).Says("未知", "不是调度指令")
	both("find_water_sources", args{"lon": 10, "lat": 50}).Says("远离全部数据")
	for _, wrong := range []args{
		{"lon": 117},
		{"lon": 117, "lat": 91},
		{"lon": 117, "lat": 29, "radius_m": 1e6},
		{"lon": 117, "lat": 29, "limit": 2.5},
		{"lon": 117, "lat": 29, "crs": "EPSG:3857"},
		{"lon": "1; DROP", "lat": 29},
		{"lon": 117, "lat": 29, "township": "any"},
	} {
		onDatabase.Refuse(fault.InvalidArgument, "fire_safety_find_water_sources", wrong)
	}
	tap.Cut(true)
	onDatabase.Refuse(fault.Unavailable, "fire_safety_find_water_sources", here).
		Lacks(postgistest.Password, "tapped_reader")
	tap.Cut(false)
	db.Exec(t, "INSERT INTO st_2_mpslfh_t_slfh_syd VALUES (9999, '新塘', '', '', NULL, ST_Point(117.3, 28.85, 4490))")
	onDatabase.Call("fire_safety_find_water_sources", args{"lon": 117.3, "lat": 28.85, "limit": 1}).
		Is(`{"results":[{"name":"新塘","status":"未知","straight_line_m":0}]}`)
}
