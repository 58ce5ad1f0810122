package query_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/testkit/traptest"
)

// These traps lie behind a step that rows do not pass one for one, or need care to correct.
var lineageCases = map[string][]struct {
	sql, codes string
	figure     float64
}{
	"a side of a union": {
		{"SELECT sum(people) FROM (SELECT people" + tractOwners + " UNION ALL SELECT 7 UNION ALL SELECT 7)",
			"join_fanout", 1574},
		{"WITH u(n) AS (SELECT people FROM tracts UNION ALL SELECT people" + tractOwners +
			") SELECT sum(n) FROM (FROM u)", "join_fanout", 3120},
		{"SELECT sum(people) FROM (SELECT people" + tractsSite + " UNION ALL SELECT 7)", "undivided", 307},

		{sql: "SELECT sum(people) FROM (SELECT people FROM tracts UNION ALL SELECT people FROM tracts)"},
		{sql: "SELECT sum(people) FROM (SELECT people" + tractOwners + " UNION SELECT 7)"},
		{
			sql: "SELECT owner, sum(people) FROM (SELECT owner, people" + tractOwners +
				" UNION ALL SELECT 'z', 7) GROUP BY 1",
		},
	},
	"subtotals": {
		{"SELECT sum(n) FROM (SELECT flood, count(*) AS n" + wellsFloods + " GROUP BY 1)", "join_fanout", 1},
		{"WITH s AS (SELECT flood, sum(depth) AS d" + wellsFloods + " GROUP BY ALL) SELECT sum(d) FROM s",
			"join_fanout", 1},
		{"SELECT sum(n) FROM (SELECT v.n AS tap, count(w.n) AS n FROM taps v LEFT JOIN wells w " +
			"ON ST_Within(w.geom, ST_Buffer(v.geom, 25)) GROUP BY 1)", "join_fanout", 1},
		{"SELECT sum(d) FROM (SELECT v.n, sum(depth) / 10 AS d FROM taps v JOIN wells w " +
			"ON ST_DWithin(w.geom, v.geom, 65) GROUP BY 1)", "join_fanout", 0.7},
		{"SELECT sum(p) FROM (SELECT owner, sum(people) AS p" + tractOwners + " GROUP BY 1)", "join_fanout", 1560},
		{"SELECT sum((SELECT sum(depth) FROM wells w WHERE ST_DWithin(w.geom, v.geom, 65))) FROM taps v",
			"join_fanout", 7},
		{"SELECT sum(n) FROM floods f, LATERAL (SELECT count(*) AS n FROM wells w WHERE ST_Within(w.geom, f.geom))",
			"join_fanout", 1},

		{sql: "SELECT sum((SELECT sum(tax) FROM owners o WHERE o.tract = t.tract)) FROM tracts t"},
		{sql: "SELECT sum(n) FROM (SELECT tract, count(*) AS n" + tractWells + " GROUP BY 1)"},
		{sql: "SELECT sum(n) FROM (SELECT flood, count(*) AS n" + wellsFloods + " GROUP BY 1) WHERE flood = 1"},
		{sql: "SELECT sum(n) AS pairs FROM (SELECT flood, count(*) AS n" + wellsFloods + " GROUP BY 1)"},
		{sql: "SELECT sum(c) FROM (SELECT w.n, count(*) AS c" + wellsFloods + " GROUP BY 1)"},
		{sql: "SELECT sum(n) FROM (SELECT flood, count(*) AS n FROM floods f JOIN wells w " +
			"ON ST_DWithin(w.geom, f.geom, 50) GROUP BY 1)"},
	},
	"features that were picked once": {
		{"SELECT sum(people) FROM (SELECT DISTINCT tract, people" + tractsFloods + ")", "undivided", 600},
		{"SELECT sum(people) FROM (SELECT DISTINCT t.*" + tractsFloods + ")", "undivided", 600},
		{"SELECT sum(p) FROM (SELECT tract, any_value(people) AS p" + tractsFloods + " GROUP BY 1)", "undivided", 600},
		{"SELECT sum(people) FROM tracts WHERE tract IN (SELECT DISTINCT tract" + tractsFloods + ")", "undivided", 600},

		{sql: "SELECT sum(people) FROM tracts WHERE county IN (SELECT county" + tractsFloods + ")"},
		{sql: "SELECT sum(people) FROM tracts WHERE tract NOT IN (SELECT tract" + tractsFloods + ")"},
		{
			sql: "SELECT sum(people) FROM (SELECT DISTINCT tract, people FROM tracts t " +
				"JOIN whole w ON ST_Intersects(t.geom, w.geom))",
		},
		{sql: "SELECT sum(n) FROM (SELECT tract, count(people) AS n" + tractsSite + " GROUP BY 1)"},
	},
	"corrections that need care": {
		{"SELECT sum(people) + sum(jobs) FROM tracts NATURAL JOIN staff", "join_fanout", 1560 + 26},
		{"SELECT sum(people) + sum(jobs) FROM (FROM tracts NATURAL JOIN staff) JOIN (VALUES (1), (2)) v(n) ON true",
			"join_fanout", 1560 + 26},
		{"SELECT sum(people_1) FROM (SELECT * FROM tracts a JOIN tracts b ON a.county = b.county)",
			"join_fanout", 1560},
		{"SELECT sum(2) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom)", "unmatched", 6},
		{"SELECT count(*) FROM gaps RIGHT JOIN tracts USING (tract) WHERE tract = 3 GROUP BY tract", "unmatched", 0},
		{"SELECT count(t.tract) FROM tracts t LEFT JOIN wells w ON ST_Within(w.geom, t.geom)", "join_fanout", 3},
		{"SELECT avg(coalesce(tax, 0)) FROM tracts t LEFT JOIN owners o ON county = 'W' AND o.tract = 1 " +
			"JOIN picked p ON t.tract = 3 OR p.tract = 1", "join_fanout", 5.0 / 3},
		// Of its 150 m, 100 run along the border of two tracts.
		{"SELECT sum(cost) FROM fence f JOIN tracts t ON ST_Intersects(f.geom, t.geom)",
			"undivided join_fanout on_boundary", 20},
	},
}

const (
	tractOwners  = " FROM tracts JOIN owners USING (tract)"
	tractsSite   = " FROM tracts t JOIN site s ON ST_Intersects(t.geom, s.geom)"
	tractsFloods = " FROM tracts t JOIN floods f ON ST_Intersects(t.geom, f.geom)"
	tractWells   = " FROM tracts t JOIN wells w ON ST_Within(w.geom, t.geom)"
	wellsFloods  = " FROM wells w JOIN floods f ON ST_Within(w.geom, f.geom)"
)

func TestTrapsBehindOtherSteps(t *testing.T) {
	f := newTown(t)
	f.save(t, "staff", "FROM (VALUES (1, 5), (2, 7), (2, 7), (3, 7)) t(tract, jobs)")
	f.save(t, "fence", "SELECT 30 AS cost, ST_GeomFromText('LINESTRING(500100 3400000, 500100 3400150)', 4547) AS geom")
	for name, cases := range lineageCases {
		t.Run(name, func(t *testing.T) {
			for _, c := range cases {
				f.refused = nil
				traptest.Case{SQL: c.sql, Codes: c.codes, Figure: c.figure}.Verify(t, func(sql string) note.List {
					return f.run(t, sql).notes
				})
				if len(f.refused) > 0 {
					t.Errorf("%s\n  made the invalid SQL %s", c.sql, f.refused)
				}
			}
		})
	}
	t.Run("a correlated subquery has its rows counted", func(t *testing.T) {
		found := traptest.Warnings(f.run(t,
			"SELECT (SELECT sum(people) FROM tracts t WHERE ST_Intersects(t.geom, h.geom)) FROM halves h").notes)
		if len(found) != 1 || !strings.Contains(found[0].Message, "In 2 of 4 rows") {
			t.Errorf("gives %v", found)
		}
	})
	t.Run("saved lines and whole features get a figure only if their zones lie side by side", func(t *testing.T) {
		const cutLine = "SELECT km, ST_Intersection(t.geom, z.geom) AS geom FROM trail t"
		for _, c := range []struct {
			saved, zones, amount string
			want                 float64
		}{
			{cutLine, "floods", "km", 0},
			{cutLine, "(FROM tracts WHERE tract < 3)", "km", 0.19},
			{"SELECT t.* FROM tracts t", "floods", "people", 0},
			{"SELECT t.* FROM tracts t", "halves", "people", 1560},
		} {
			f.save(t, "parts", c.saved+" JOIN "+c.zones+" z ON ST_Intersects(t.geom, z.geom)")
			notes := f.run(t, "SELECT sum("+c.amount+") FROM parts").notes
			n := notes[slices.IndexFunc(notes, func(n note.Note) bool { return n.Code == note.Undivided })]
			if (n.Figure == nil) != (c.want == 0) || n.Figure != nil && math.Abs(*n.Figure-c.want) > 1e-9 {
				t.Errorf("%s in %s should have the figure %v: %s", c.saved, c.zones, c.want, n.Message)
			}
		}
	})
	t.Run("saved pieces that overlap get no figure", func(t *testing.T) {
		f.save(t, "wet", "SELECT flood, people, ST_Intersection(t.geom, f.geom) AS geom"+tractsFloods)
		found := traptest.Warnings(f.run(t, "SELECT sum(people) FROM wet").notes)
		if len(found) != 1 || found[0].Code != note.Undivided || found[0].Figure != nil || found[0].SQL != "" {
			t.Errorf("gives %v", found)
		}
		found = traptest.Warnings(f.run(t, "SELECT sum(people) FROM wet WHERE flood = 1").notes)
		if len(found) != 1 || found[0].Figure == nil || math.Abs(*found[0].Figure-400) > 1e-6 {
			t.Errorf("for one zone, gives %v", found)
		}
	})
	t.Run("a long list of keys is not too intricate", func(t *testing.T) {
		sql := "SELECT sum(people) FROM tracts WHERE tract IN (" + strings.Repeat("1, ", 55_000) + "2)"
		if found := traptest.Warnings(f.run(t, sql).notes); len(found) > 0 {
			t.Errorf("gives %v", found)
		}
	})
}

func TestTrapsPastTheFirstRowsOfALongTable(t *testing.T) {
	f := newTown(t)
	const towns = "SELECT 'town ' || i AS name, 7 + i %% 5 AS pop FROM range(%d) r(i)"
	const counties = "SELECT (10001 + i // 90 * 100 + i % 90)::TEXT AS code, 3 + i % 4 AS pop FROM range(9000) r(i)"
	for _, c := range []struct {
		name, table string
		traptest.Case
	}{
		{"a last row of totals", fmt.Sprintf(towns, 10_000) + " UNION ALL SELECT 'Total', 90000",
			traptest.Case{SQL: "SELECT sum(pop) FROM long", Codes: "layout_guessed", Figure: 90_000}},
		{"states after their counties",
			"WITH c AS (" + counties + ") FROM c UNION ALL SELECT code[:3] || '00', sum(pop) FROM c GROUP BY 1",
			traptest.Case{SQL: "SELECT sum(pop) FROM long", Codes: "layout_guessed", Figure: 40_500}},
		{"no totals", fmt.Sprintf(towns, 60_000), traptest.Case{SQL: "SELECT sum(pop) FROM long"}},
		{"numbers after many blanks", "SELECT CASE WHEN i > 3000 THEN (i - 3000)::TEXT END AS n FROM range(3101) r(i)",
			traptest.Case{SQL: "SELECT max(n) FROM long", Codes: "layout_guessed", Figure: 100}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f.save(t, "long", c.table)
			c.Verify(t, func(sql string) note.List { return f.run(t, sql).notes })
		})
	}
	t.Run("a total past the limit is not passed in silence", func(t *testing.T) {
		f.save(t, "long", fmt.Sprintf(towns, 60_000)+" UNION ALL SELECT 'Total', 540000")
		if notes := f.run(t, "SELECT sum(pop) FROM long").notes; !notes.Has(note.Unchecked) {
			t.Errorf("gives %v", notes)
		}
	})
}

func TestFunctionsThatTakeEachRowOnce(t *testing.T) {
	f := newTown(t)
	f.checked = false
	f.save(t, "own", "SELECT 'mine' AS rowid, 1 AS n")
	for _, c := range []struct{ name, sql, want string }{
		{"equal values of two rows", "SELECT sum_distinct(1, t.rowid) FROM tracts t JOIN owners USING (tract)", "3"},
		{"a filter", "SELECT avg_distinct(people, tract) FILTER (WHERE county = 'W')" + tractOwners, "750"},
		{"a window", "SELECT DISTINCT sum_distinct(people, tract) OVER ()" + tractOwners, "1560"},
		{"no rows",
			"SELECT sum_distinct(people, tract), sum_apportioned(people, geom, geom, tract) FROM tracts WHERE false",
			"<nil>|<nil>"},
		{"zones that overlap", "SELECT sum_apportioned(people, t.geom, f.geom, t.rowid)" + tractsFloods, "600"},
		{"an amount that is NULL",
			"SELECT sum_apportioned(nullif(people, 500), t.geom, h.geom, tract) FROM tracts t, halves h", "1060"},
		{"the share of a polygon", "SELECT ST_Share(t.geom, s.geom) FROM tracts t, site s ORDER BY tract", "0.3 0 0"},
		{"the share of a line", "SELECT ST_Share(t.geom, s.geom), ST_Share(t.geom, NULL) FROM trail t, site s",
			"0.1|<nil>"},
		{"rowid tells rows apart", "SELECT count(DISTINCT rowid) FROM owners", "4"},
		{"a star hides rowid", "SELECT * FROM gaps WHERE rowid IS NOT NULL", "1|30 2|40"},
		{"rowid under a sort and a limit", "SELECT * FROM owners WHERE rowid > 1 ORDER BY tax DESC LIMIT 1", "3|a|13"},
		{"COLUMNS hides rowid", "SELECT max(COLUMNS(*)) FROM gaps WHERE rowid IS NOT NULL", "2|40"},
		{"a star that excludes rowid", "SELECT * EXCLUDE (rowid) FROM gaps WHERE rowid IS NOT NULL", "1|30 2|40"},
		{"a star hides what was traced", "SELECT * FROM flooded ORDER BY flood", "1|1 1|2"},
		{"NATURAL does not match rowid", "SELECT count(a.rowid + b.rowid) FROM owners a NATURAL JOIN picked b", "3"},
		{"a PIVOT does not group by rowid",
			"SELECT (SELECT max(rowid) > 0 FROM gaps), * FROM (PIVOT gaps ON tract IN (1, 2) USING sum(income))",
			"true|30|40"},
		{"a field called rowid wins", "SELECT rowid, * FROM own", "mine|mine|1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.Join(f.run(t, c.sql).rows, " "); got != c.want {
				t.Errorf("%s gives %s, and should give %s", c.sql, got, c.want)
			}
		})
	}
	t.Run("too few arguments", func(t *testing.T) {
		if _, err := f.try("SELECT sum_distinct(people) FROM tracts"); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("gives %v", err)
		}
	})
}

func TestTheBinderKnowsEveryAggregate(t *testing.T) {
	names, err := newFixture(t).Aggregates()
	if err != nil || len(names) < 50 {
		t.Fatalf("DuckDB lists %d aggregates: %v", len(names), err)
	}
	for _, row := range names {
		if name := row[0].(string); !bind.IsAggregateName(name) {
			t.Errorf("%s is missing", name)
		}
	}
}

// FuzzChecks holds that no query makes the binder or the checks panic, though DuckDB may yet refuse it.
func FuzzChecks(f *testing.F) {
	doubling := func(step string) string {
		sql := "WITH c0 AS (FROM tracts)"
		for i := range 40 {
			sql += fmt.Sprintf(", c%d AS (%s)", i+1, strings.ReplaceAll(step, "$", fmt.Sprint("c", i)))
		}
		return sql + " SELECT 1"
	}
	for _, sql := range []string{
		"SELECT * FROM (SELECT tract FROM tracts) x(a, b) ORDER BY b",
		"WITH x(a, b) AS (SELECT tract FROM tracts) SELECT max(b) FROM x",
		"WITH unread AS (SELECT sum(), avg(), ST_Union(), count_if()" + tractOwners + ") SELECT 1",
		"WITH unread AS (SELECT sum(ST_Area()), sum(ST_Share(t.geom)) FROM tracts t " +
			"JOIN site s ON ST_Intersects(t.geom)) SELECT 1",
		"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT sum(n)::INT + 1 FROM r, tracts WHERE n < 3 " +
			"HAVING count(*) > 0) FROM r",
		"SELECT 1 UNION ALL SELECT 1, 2 ORDER BY 2",
		"SELECT sum(b) FROM (SELECT 1 AS a, 2 AS b UNION ALL SELECT 1)",
		"SELECT sum(x.y.z), max(t) FROM tracts t GROUP BY 7 ORDER BY 9",
		"WITH j AS (SELECT county, people" + tractOwners +
			") SELECT *, (SELECT sum(people) FROM j) FROM (PIVOT j ON county USING sum(people))",
		"SELECT sum(people) FROM (tracts JOIN owners USING (tract)) j",
		"SELECT sum(list_sum(list_transform([1], lambda x: x + people)))" + tractOwners,
		doubling("SELECT a.people + b.people AS people FROM $ a, $ b WHERE a.people = b.people ORDER BY 1"),
		doubling("SELECT * FROM $ a, $ b"),
	} {
		f.Add(sql)
	}
	for _, cases := range lineageCases {
		f.Add(cases[0].sql)
	}
	town := newTown(f)
	f.Fuzz(func(t *testing.T, sql string) {
		parsed, err := town.Parse(sql, nil)
		if err != nil {
			return
		}
		if err := town.CheckUnrun(parsed, town.datasets); err != nil && !fault.Is(err, fault.NotFound) {
			t.Error(err)
		}
	})
}
