//go:build sedona

package sedona_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/remote/sedona"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
	"github.com/alidade-gis/alidade/internal/testkit/translatetest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

type args = apptest.Args

const token = "s3cret-of-the-lake"

type site struct {
	*apptest.App
	settings remote.Settings
}

// newSite has each table saved, and as a folder of the source lake.
func newSite(t *testing.T, tables map[string]string) *site {
	address := os.Getenv("SEDONA_TEST_ADDRESS")
	if address == "" {
		t.Fatal("These tests need the cluster that `make test-sedona` starts.")
	}
	s := &site{
		apptest.New(t, map[string]string{"alidade.toml": "[limits]\njob_after_seconds = 50"}),
		remote.Settings{
			DSN:     "sc://" + address + "/;token=" + token,
			Folders: map[string]string{},
			Results: t.TempDir(),
			MaxRows: 1000,
		},
	}
	for name, sql := range tables {
		s.Save("saved_"+name, sql)
		s.Call("export_data", args{"dataset": "saved_" + name, "path": "cluster/" + name + "/part.parquet"})
		s.settings.Folders[name] = s.Path("cluster/" + name)
	}
	s.store(t)
	return s
}

func (s *site) store(t *testing.T) {
	if err := remote.Store("lake", &s.settings); err != nil {
		t.Fatal(err)
	}
}

func some(names ...string) map[string]string {
	tables := map[string]string{}
	for _, name := range names {
		tables[name] = translatetest.Tables[name]
	}
	return tables
}

// spark reads the cluster's own account of its executors or jobs.
func spark(t *testing.T, what string) (found []map[string]any) {
	get := func(path string) {
		response, err := http.Get("http://" + os.Getenv("SEDONA_TEST_UI") + "/api/v1/applications" + path)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if found = nil; json.NewDecoder(response.Body).Decode(&found) != nil {
			t.Fatal(response.Status)
		}
	}
	get("")
	get(fmt.Sprint("/", found[0]["id"], "/", what))
	return found
}

func TestAnswersAreThoseOfTheLocalEngine(t *testing.T) {
	s := newSite(t, translatetest.Tables)
	for i, c := range translatetest.Cases {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			app := s.In(t)
			if !strings.Contains(c.Where, "S") {
				t.Log(app.Refuse(fault.InvalidArgument, "run_sql", args{"sql": c.On("lake/")}).
					Says("cannot give the exact answer").Text)
			} else if difference := c.Difference(app.SQL(c.On("lake/")).Says(string(note.RanOnSource)).Value,
				app.SQL(c.On("saved_")).Value); difference != "" {
				t.Errorf("%s\n%s", c.SQL, difference)
			}
		})
	}
	working := 0
	for _, executor := range spark(t, "executors") {
		if executor["id"] != "driver" && executor["completedTasks"] != 0.0 {
			working++
		}
	}
	if working != 2 {
		t.Errorf("%d executors did the work", working)
	}
}

func TestRepeatedRowsAreFoundWithoutFetchingThem(t *testing.T) {
	s := newSite(t, some("wells", "zones"))
	// Both tables are then large.
	s.settings.MaxRows = 10
	s.store(t)
	const joined = ` FROM "lake/zones" z JOIN "lake/wells" w ON ST_Covers(z.geom, w.geom)`
	want := s.SQL(`SELECT sum(people) FROM (SELECT DISTINCT z.id, people` + joined + `)`).Value["rows"]
	s.SQL(`SELECT sum(people)`+joined).Says(string(note.JoinFanout),
		fmt.Sprintf(`"figure":%v`, want.([]any)[0].([]any)[0]))
}

func TestTablesAndFoldersAreDatasets(t *testing.T) {
	s := newSite(t, some("wells", "zones", "parcels"))
	session, err := sedona.Open("lake", s.settings)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, sql := range []string{"DROP DATABASE IF EXISTS city CASCADE", "CREATE DATABASE city",
		"CREATE TABLE city.plots USING geoparquet LOCATION '" + s.settings.Folders["parcels"] + "'",
		"CREATE TABLE city.stored USING parquet AS " +
			"SELECT 0.1F AS small, 1.25BD AS cash, array(1, 2) AS tags, TIMESTAMP '2020-01-01 08:00:00+08:00' AS at, " +
			"'a' COLLATE UTF8_LCASE AS word, ST_SetSRID(ST_Point(600000, 3400000), 4547) AS g",
		"CREATE VIEW city.odd AS SELECT * FROM city.stored"} {
		if err := session.Asker(t.Context())(sql, func([][]byte) error { return nil }); err != nil {
			t.Fatal(sql, err)
		}
	}
	s.Call("status", nil).Is(`{"sources":["lake"],"clusters":["lake"]}`).Lacks(token)
	s.Call("list_data", args{"filter": "lake/"}).
		Says(`"path":"lake/wells","kind":"vector","live":true`, "lake/city.plots", "lake/city.odd")
	s.Call("describe_data", args{"dataset": "lake/parcels"}).Is(`{"rows":40,"crs":"EPSG:32650","live":true}`)
	s.SQL(`SELECT sum(ST_Area(geom)) FROM "lake/plots"`).Rows(`[[74800000]]`).Says("grid of EPSG:32650")
	s.SQL(
		`SELECT small, cash, tags, "at", word = 'A', ST_X(geom) FROM "lake/city.odd" WHERE "at" < '2020-01-01 00:00:01'`,
	).Rows(
		`[[0.1,1.25,"[1,2]","2020-01-01T00:00:00Z",false,600000]]`,
	)
	s.Call("describe_data", args{"dataset": "lake/odd"}).
		Is(`{"crs":"EPSG:4547","sample":[{"at":"2020-01-01T00:00:00Z"}]}`)
	s.Refuse(fault.NotFound, "run_sql", args{"sql": `FROM "lake/well"`}).Says("lake/wells")
	s.Refuse(fault.ReadOnly, "run_sql", args{"sql": `DROP TABLE "lake/city.plots"`})
	s.Refuse(fault.InvalidArgument, "run_sql", args{"sql": `SELECT id // 0 FROM "lake/wells"`}).Says("zero")

	s.Save("near", `SELECT id, geom FROM "lake/parcels" WHERE id < 4`).Is(`{"row_count":3,"version":1}`)
	s.Call("describe_data", args{"dataset": "near"}).Is(`{"crs":"EPSG:32650"}`)
	s.Call("lineage", args{"dataset": "near"}).Says(`"dataset":"lake/parcels","fingerprint":"sha256:`)
	for _, sql := range []string{
		`SELECT z.id, count(*) FROM saved_zones z JOIN @wells w ON ST_Contains(z.geom, w.geom) WHERE w.depth IN (1, 2) GROUP BY 1 ORDER BY 1`,
		`SELECT z.id, n.id FROM saved_zones z, LATERAL (SELECT id FROM @wells w ORDER BY ST_Distance(ST_Centroid(z.geom), w.geom) LIMIT 1) n ORDER BY 1`,
	} {
		mixed := translatetest.Case{SQL: sql}
		difference := mixed.Difference(s.SQL(mixed.On("lake/")).Lacks(string(note.RanOnSource)).Value,
			s.SQL(mixed.On("saved_")).Value)
		if difference != "" {
			t.Errorf("%s\n%s", sql, difference)
		}
	}

	s.Call("export_data", args{"dataset": "saved_parcels", "path": "cluster/parcels/more.parquet"})
	s.Call("describe_data", args{"dataset": "lake/parcels"}).Is(`{"rows":80}`)

	area := &access.Area{
		ID:   "west",
		Name: "the west",
		CRS:  "EPSG:4326",
		WKB:  geom.Box{MinX: 116, MinY: 28, MaxX: 116.95, MaxY: 30}.Polygon().WKB(),
	}
	if err := remote.Share(s.Root, "lake"); err != nil {
		t.Fatal(err)
	}
	limited := apptest.OpenAs(t, "limited", &access.Grant{Role: access.Viewer, Area: area}, nil, s.Root)
	inside := s.SQL(`SELECT count(*) FROM saved_wells WHERE ST_X(geom) <= 116.95`).Value["rows"]
	limited.SQL(`SELECT count(*) FROM "lake/wells"`).Rows(strings.ReplaceAll(fmt.Sprint(inside), " ", ",")).
		Noted(note.AreaLimited)
}

func TestALargeResultStaysOnTheCluster(t *testing.T) {
	s := newSite(t, some("masts", "zones"))
	const pairs = `SELECT a.id, b.id, a.geom AS place FROM "lake/masts" a, "lake/masts" b`
	s.Refuse(fault.Limit, "run_sql", args{"sql": pairs}).Says("save_as")
	s.Save("pairs", pairs).Is(`{"dataset":"lake/results/pairs","row_count":14400,"columns":["id","id_2","geom"]}`)
	s.Refuse(fault.Exists, "run_sql", args{"sql": pairs + " WHERE a.id > 5", "save_as": "pairs", "overwrite": true}).
		Lacks(s.settings.Results)
	s.Call("list_data", args{"filter": "results"}).Says("lake/results/pairs")
	s.Call("describe_data", args{"dataset": "lake/results/pairs"}).Is(`{"rows":14400,"crs":"EPSG:32650"}`)
	s.Save("counted", `SELECT count(DISTINCT id_2) FROM "lake/results/pairs"`).Rows(`[[120]]`)
	s.Call("lineage", args{"dataset": "counted"}).
		Says("lake/results/pairs", `"dataset":"lake/masts"`, "a.geom AS place")
	s.Refuse(fault.Limit, "run_sql", args{"sql": `SELECT sum(p.id + z.id) FROM "lake/results/pairs" p, saved_zones z`}).
		Says("copy")
	s.Refuse(fault.NotFound, "run_sql", args{"sql": `FROM "lake/results/../results/pairs"`})
	s.settings.Results = ""
	s.store(t)
	s.Refuse(fault.Limit, "run_sql", args{"sql": pairs, "save_as": "nowhere"})
}

const endless = `SELECT sum(a.id * b.id % 7 + c.id * d.id % 5 + e.id) FROM "lake/wells" a, "lake/wells" b, "lake/wells" c, "lake/wells" d, "lake/wells" e`

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never " + what)
		}
	}
}

// startEndless returns once Spark has run one job for two seconds.
func startEndless(t *testing.T, s *site) (*apptest.App, args) {
	s.Write("alidade.toml", "[limits]\njob_after_seconds = 0.001")
	app := apptest.Open(t, "hasty", s.Root)
	job := args{"job_id": app.Call("run_sql", args{"sql": endless}).Value["job_id"]}
	running, since := any(nil), time.Now()
	eventually(t, "ran", func() bool {
		jobs := spark(t, "jobs?status=running")
		if len(jobs) == 0 {
			return false
		} else if jobs[0]["jobId"] != running {
			running, since = jobs[0]["jobId"], time.Now()
		}
		return time.Since(since) > 2*time.Second
	})
	return app, job
}

func idle(t *testing.T) bool {
	for _, executor := range spark(t, "executors") {
		if executor["activeTasks"] != 0.0 {
			return false
		}
	}
	return len(spark(t, "jobs?status=running")) == 0
}

func TestCancelReachesSpark(t *testing.T) {
	app, job := startEndless(t, newSite(t, some("wells")))
	app.Call("cancel_job", job).Is(`{"state":"cancelled"}`)
	eventually(t, "stopped", func() bool { return idle(t) })
}

// relay stands between the source and the cluster, until cut drops its connections. With down, it also takes no more.
func relay(t *testing.T, to string) (address string, cut func(down bool)) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var open sync.Map
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				open.Store(near, far)
				go func() { _, _ = io.Copy(near, far) }()
				go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
			}
		}
	}()
	return listener.Addr().String(), func(down bool) {
		if down {
			_ = listener.Close()
		}
		open.Range(func(near, _ any) bool { _ = near.(net.Conn).Close(); return true })
	}
}

func TestALostClusterIsUnavailable(t *testing.T) {
	s := newSite(t, some("wells"))
	direct := s.settings.DSN
	address, cut := relay(t, os.Getenv("SEDONA_TEST_ADDRESS"))
	s.settings.DSN = "sc://" + address + "/;token=" + token
	s.store(t)
	app, job := startEndless(t, s)
	cut(false)
	job["wait_seconds"] = 30
	app.Call("get_job", job).Is(`{"state":"failed","result":{"error":{"code":"unavailable"}}}`).
		Lacks(token, "127.0.0.1")
	eventually(t, "stopped", func() bool { return idle(t) })
	cut(true)
	s.Refuse(fault.Unavailable, "run_sql", args{"sql": `FROM "lake/wells"`}).Lacks(token, "127.0.0.1")
	s.Call("list_data", nil).Says("saved_wells", `"unreadable":[{"path":"lake/"`).Lacks(token, "127.0.0.1")
	if found := s.Service.Audit(t.Context(), true); len(found) != 1 || found[0].Code != "unavailable" {
		t.Errorf("the audit found %v", found)
	}
	s.settings.DSN = direct
	s.store(t)
	s.SQL(`SELECT count(*) FROM "lake/wells"`).Rows(`[[300]]`)
}
