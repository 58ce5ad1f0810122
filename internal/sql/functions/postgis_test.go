package functions_test

import (
	"cmp"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/testkit/postgistest"
)

// comparison is an expression in the geometries a and b, which both databases work out for every shape or pair.
type comparison struct {
	sql string
	// reference is what PostGIS is asked instead, where Alidade differs on purpose.
	reference string
	places    []*place
	// filter picks rows by a, b, a_name and b_name.
	filter string
	// sound gives PostGIS a and b as Alidade repairs them.
	sound      bool
	match      matcher
	exceptions []exception
}

func same(sql string) comparison { return comparison{sql: sql, places: []*place{grid}, filter: "true"} }

func (c comparison) as(reference string) comparison  { c.reference = reference; return c }
func (c comparison) in(places ...*place) comparison  { c.places = places; return c }
func (c comparison) everywhere() comparison          { return c.in(everywhere...) }
func (c comparison) where(filter string) comparison  { c.filter = filter; return c }
func (c comparison) repaired() comparison            { c.sound = true; return c }
func (c comparison) byGround() comparison            { c.match.byGround = true; return c }
func (c comparison) within(slack float64) comparison { c.match.slack = slack; return c }
func (c comparison) share(share float64) comparison  { c.match.share = share; return c }
func (c comparison) except(e ...exception) comparison {
	c.exceptions = slices.Concat(c.exceptions, e)
	return c
}

func TestAgainstPostGIS(t *testing.T) {
	unused := functions.WatchOverloads()
	server := postgistest.Start(t)
	execute(t, server.Connect(t), localMap+";"+sharedHelpers)
	all := slices.Concat(structureComparisons(), relationComparisons(), measureComparisons(), globalComparisons(),
		analysisComparisons())
	var runs, answers atomic.Int64
	t.Run("in", func(t *testing.T) {
		for _, p := range append(slices.Clone(everywhere), world) {
			t.Run(p.name, func(t *testing.T) {
				t.Parallel()
				conn, ours := server.Connect(t), p.open(t)
				p.createIn(t, conn)
				for _, c := range all {
					if slices.Contains(c.places, p) {
						t.Run(c.sql, func(t *testing.T) {
							runs.Add(1)
							answers.Add(int64(c.check(t, p, conn, ours)))
						})
					}
				}
			})
		}
	})
	// PostGIS has no H3, but its overloads count as well.
	t.Run("h3", checkHexagons)
	t.Logf("%d functions, %d expressions, %d runs, %d equal answers",
		countFunctions(), len(all), runs.Load(), answers.Load())
	if !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		for _, overload := range unused() {
			t.Errorf("no comparison runs %s", overload)
		}
	}
}

func countFunctions() (n int) {
	for _, section := range functions.Sections() {
		n += len(section.Functions)
	}
	return n
}

var usesB = regexp.MustCompile(`\bb\b`)

// from lists the rows, with the column that has the geometry under the names a and b.
func (c comparison) from(column string) string {
	partner := "y.id = 0"
	if usesB.MatchString(c.sql) {
		partner = "y.partner"
	}
	return fmt.Sprintf(
		`(SELECT * FROM (SELECT x.id AS i, y.id AS j, x.name AS a_name, y.name AS b_name, x.geom AS a, y.geom AS b, x.%[1]s AS given_a, y.%[1]s AS given_b
		FROM shapes x, shapes y WHERE %s) pairs WHERE %s) chosen`,
		column,
		partner,
		c.filter,
	)
}

// answer is PostGIS's, as text.
type answer struct {
	I, J      int64
	Text      *string
	Exception int
}

const refused = "refused: "

func (c comparison) askPostGIS(t *testing.T, conn *pgx.Conn) []answer {
	t.Helper()
	execute(t, conn,
		fmt.Sprintf(`CREATE OR REPLACE FUNCTION answer(a geometry, b geometry) RETURNS text LANGUAGE plpgsql AS $$
		BEGIN RETURN (%s)::text; EXCEPTION WHEN internal_error OR data_exception OR feature_not_supported THEN RETURN '%s' || SQLERRM; END $$`, cmp.Or(c.reference, c.sql), refused))
	excepted, column := "CASE WHEN false THEN 0", "geom"
	for i, e := range c.exceptions {
		excepted += fmt.Sprintf(" WHEN %s THEN %d", e.condition, i)
	}
	if c.sound {
		column = "sound"
	}
	rows, _ := conn.Query(t.Context(),
		fmt.Sprintf("SELECT i, j, answer(given_a, given_b), %s ELSE -1 END FROM %s ORDER BY i, j",
			excepted, c.from(column)), pgx.QueryExecModeExec)
	answers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[answer])
	if err != nil {
		t.Fatal(err)
	}
	return answers
}

// askAlidade gives each row's answer in a list of one, and NULL where the function refuses the row.
func (c comparison) askAlidade(t *testing.T, ours alidade) [][]any {
	t.Helper()
	rows, err := ours.run(fmt.Sprintf("SELECT [%s] FROM %s ORDER BY i, j", c.sql, c.from("geom")))
	if err != nil && fault.From(err).Code == fault.InvalidArgument && !strings.Contains(c.sql, "SELECT") {
		rows, err = ours.run(fmt.Sprintf("SELECT TRY([%s]) FROM %s ORDER BY i, j", c.sql, c.from("geom")))
	}
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// check gives the number of rows that have equal answers.
func (c comparison) check(t *testing.T, p *place, conn *pgx.Conn, ours alidade) (equal int) {
	t.Helper()
	wanted, got := c.askPostGIS(t, conn), c.askAlidade(t, ours)
	if len(got) != len(wanted) {
		t.Fatalf("%d rows, and PostGIS has %d", len(got), len(wanted))
	}
	var wrong []string
	excused, telling := make([]int, len(c.exceptions)), false
	for row, want := range wanted {
		label := p.shapeName(want.I)
		if usesB.MatchString(c.sql) {
			label += " with " + p.shapeName(want.J)
		}
		list, answered := got[row][0].([]any)
		var problem string
		switch theyRefuse := want.Text != nil && strings.HasPrefix(*want.Text, refused); {
		case theyRefuse && answered:
			problem = "PostGIS " + *want.Text
		case theyRefuse:
		case !answered:
			problem = "refused, and PostGIS gives " + readable(want.Text)
		default:
			problem = c.match.differ(p, list[0], want.Text)
			telling = telling || problem == "" && want.Text != nil
		}
		switch {
		case problem == "":
			equal++
		case want.Exception >= 0:
			excused[want.Exception]++
		default:
			wrong = append(wrong, label+": "+problem)
		}
	}
	report(t, wrong)
	for i, e := range c.exceptions {
		if excused[i] == 0 && p == c.places[0] {
			t.Errorf("this exception is not needed: %s", e.reason)
		}
	}
	if !telling {
		t.Error("no row has an answer to compare")
	}
	return equal
}

func report(t *testing.T, rows []string) {
	t.Helper()
	if len(rows) == 0 {
		return
	}
	var sample []string
	for i := 0; i < len(rows); i += len(rows)/6 + 1 {
		sample = append(sample, rows[i])
	}
	t.Errorf("%d answers differ, such as\n%s", len(rows), strings.Join(sample, "\n"))
}
