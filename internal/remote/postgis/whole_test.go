package postgis_test

import (
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/testkit/translatetest"
)

func TestAWholeQueryRunsInTheDatabaseWhereThatIsExact(t *testing.T) {
	setup := ""
	for name, sql := range translatetest.Tables {
		setup += "CREATE TABLE " + name + " AS " + sql + ";"
	}
	s := newSite(t, setup+`ALTER TABLE things ALTER name TYPE text COLLATE "und-x-icu", ALTER id TYPE int;
		ALTER TABLE wells ALTER geom TYPE geometry(Point, 4326); ALTER TABLE masts ALTER geom TYPE geometry(Point, 32650)`)
	for name := range translatetest.Tables {
		s.Save("saved_"+name, `FROM "db/`+name+`"`)
	}
	for _, c := range translatetest.Cases {
		remote, local := s.SQL(c.On("db/")), s.SQL(c.On("saved_"))
		if difference := c.Difference(remote.Value, local.Value); difference != "" {
			t.Errorf("%s\n%s", c.SQL, difference)
		}
		if ran := strings.Contains(remote.Text, string(note.RanOnSource)); ran != strings.Contains(c.Where, "P") {
			t.Errorf("%s\nran in the database: %v", c.SQL, ran)
		}
	}

	const mean = `SELECT avg(ST_Area(geom)) AS "the model's name" FROM "db/parcels" WHERE 'x''; --' <> id::text`
	s.tap.Take()
	s.Save("mean", mean).Rows(`[[1870000]]`).Noted(note.RanOnSource, note.Measure)
	sent, received := s.tap.Take()
	if !strings.Contains(sent, "avg((ST_Area(") || strings.Contains(sent, "model") || strings.Contains(sent, "'x'") ||
		received > 3000 {
		t.Errorf("%d bytes came back for %q", received, sent)
	}
	s.Call("lineage", args{"dataset": "mean"}).Says(`"dataset":"db/public.parcels","fingerprint":"sha256:`)
	s.db.Exec(t, "INSERT INTO parcels SELECT 99, 0, geom FROM knots WHERE id = 1")
	s.SQL(mean).Rows(`[[2019512.195122]]`).Noted(note.InvalidGeometry, note.Measure)
	s.Refuse(fault.InvalidArgument, "run_sql", args{"sql": `SELECT sum(id // (kind - 1)) FROM "db/things"`}).
		Says("zero")
}
