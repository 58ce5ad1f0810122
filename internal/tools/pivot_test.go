package tools_test

import (
	"fmt"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

const takings = "shop,year,kind,amount\na,2020,tea,1\na,2021,tea,2\nb,2021,rice,4\nb,2021,tea,8\nc,9,rice,16\n"

func TestPivotFindsItsValues(t *testing.T) {
	app := sample(t)
	app.Write("sales.csv", takings)
	for name, c := range map[string]struct{ sql, columns, rows string }{
		"in the order of the values": {"PIVOT sales ON year USING sum(amount) GROUP BY shop ORDER BY shop;",
			"[shop 9 2020 2021]", `[["a",null,1,2],["b",null,null,12],["c",16,null,null]]`},
		"after a CTE": {"WITH s AS (SELECT kind FROM sales) pivot s on kind -- count them",
			"[rice tea]", `[[2,3]]`},
		"in a CTE": {"WITH s AS (SELECT kind, amount FROM sales), p AS (PIVOT s ON kind USING sum(amount)) " +
			"SELECT rice - tea AS lead FROM p", "[lead]", `[[9]]`},
		"of another": {"PIVOT (PIVOT sales ON kind USING sum(amount) GROUP BY shop) ON shop USING sum(tea) " +
			"GROUP BY rice ORDER BY rice", "[rice a b c]", `[[4,null,8,null],[16,null,null,null],[null,3,null,null]]`},
		"several columns, one listed": {"PIVOT sales ON year IN (2021), kind USING sum(amount) GROUP BY shop " +
			"ORDER BY shop LIMIT 2", "[shop 2021_rice 2021_tea]", `[["a",null,2],["b",4,8]]`},
		"an expression over a join": {"PIVOT sales s JOIN towns t ON lower(t.name) = s.shop ON CASE WHEN year IN " +
			"(2020) THEN 'old' ELSE 'new' END USING sum(amount) GROUP BY name ORDER BY name",
			"[name new old]", `[["A",2,1],["B",12,null]]`},
		"values from a subquery": {"PIVOT sales ON year IN (SELECT min(year) FROM sales) USING count(*) " +
			"GROUP BY kind ORDER BY kind", "[kind 9]", `[["rice",1],["tea",0]]`},
		"NULL and empty text are counted": {"PIVOT (FROM unnest(['', NULL, NULL, 'x']) t(v)) ON v",
			"[(empty) x NULL]", `[[1,1,2]]`},
		"values stay text": {`PIVOT (SELECT 'x'') FROM glob("*"); --' AS v) ON v`,
			`[x') FROM glob("*"); --]`, `[[1]]`},
		"a measure": {"PIVOT (SELECT 'all' AS k, geom FROM plots) ON k USING sum(ST_Area(geom))", "[all]", `[[50000]]`},
		"the standard form is left alone": {"SELECT tea FROM (SELECT kind FROM sales) PIVOT (count(*) FOR kind IN " +
			"('tea')) p JOIN towns ON name = 'A'", "[tea]", `[[3]]`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := fmt.Sprint(app.SQL(c.sql).Rows(c.rows).Value["columns"]); got != c.columns {
				t.Errorf("the columns are %s, want %s", got, c.columns)
			}
		})
	}
	t.Run("saved", func(t *testing.T) {
		app := app.In(t)
		app.Save("wide", "PIVOT sales ON year USING sum(amount) GROUP BY shop")
		app.SQL(`SELECT sum("2021") FROM wide`).Rows(`[[14]]`)
		app.Call("lineage", args{"dataset": "wide"}).Says("PIVOT sales ON year USING").Lacks("__")
	})
	for sql, code := range map[string]fault.Code{
		"PIVOT range(1001) ON range":                             fault.Limit,
		"PIVOT range(40) ON range, range + 1":                    fault.Limit,
		"PIVOT sales ON yaer":                                    fault.NotFound,
		"PIVOT read_text('sales.csv') ON size":                   fault.Forbidden,
		"PIVOT sales ON kind || getenv('HOME')":                  fault.Forbidden,
		"PIVOT sales ON kind IN (FROM read_text('sales.csv'))":   fault.Forbidden,
		"PIVOT sales ON kind; DROP VIEW sales":                   fault.ReadOnly,
		"CREATE TABLE t AS FROM (PIVOT sales ON kind)":           fault.ReadOnly,
		"SELECT __pivot_values() FROM (PIVOT sales ON kind)":     fault.Forbidden,
		"PIVOT sales ON kind IN ('tea', __pivot_values()), year": fault.Forbidden,
	} {
		t.Run(sql, func(*testing.T) { app.Refuse(code, "run_sql", args{"sql": sql}) })
	}
}

func TestLookalikesOfPunctuationAreNamed(t *testing.T) {
	app := sample(t)
	for name, c := range map[string]struct {
		code      fault.Code
		sql, hint string
	}{
		"in a column":   {fault.NotFound, "SELECT name，lon FROM towns", "comma ， (U+FF0C) at line 1, column 12"},
		"in a function": {fault.NotFound, "SELECT\n 1, abs（round(lon) FROM towns", "（ (U+FF08) at line 2, column 8"},
		"in a dataset":  {fault.NotFound, "FROM towns；", "semicolon ； (U+FF1B) at line 1, column 11"},
		"around text":   {fault.NotFound, "FROM towns WHERE name = ‘A’", "curly quote ‘ (U+2018) at line 1, column 25"},
		"in the parser": {fault.InvalidArgument, "SELECT 1 AS 面积（亩）, 2 ＝ 3", "＝ (U+FF1D) at line 1, column 22"},
		"closing text":  {fault.InvalidArgument, "SELECT 'a’, 'b'", "’ (U+2019) at line 1, column 10"},
		"as an alias":   {fault.InvalidArgument, "SELECT max(lon)，name FROM towns", "， (U+FF0C) at line 1, column 16"},
	} {
		t.Run(name, func(*testing.T) { app.Refuse(c.code, "run_sql", args{"sql": c.sql}).Says(c.hint) })
	}
	t.Run("not where they belong", func(*testing.T) {
		app.SQL(`SELECT '甲，乙' AS "a，b", 1 AS 面积（亩，含水域） -- 注：（略）`).Rows(`[["甲，乙",1]]`)
		app.Refuse(fault.NotFound, "run_sql", args{"sql": "SELECT 1 AS 面积（亩）, nmae FROM towns"}).Lacks("U+")
	})
}
