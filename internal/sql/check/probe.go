package check

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// sampleRows is how many rows a probe looks at, if each costs geometry. A trap that is not in them goes unseen, and the
// reply says that it was a sample.
const sampleRows = 50_000

// tally is what a probe found: hit of all rows fall into the trap.
type tally struct {
	hit, all int64
	// known is false if the probe could not run, and partial is true if it stopped before the last row.
	known, partial bool
}

// clears reports whether the probe ran and found nothing.
func (t tally) clears() bool { return t.known && t.hit == 0 }

// of words the tally, such as "3 of 120 rows".
func (t tally) of(noun string) string {
	switch {
	case !t.known:
		return "some " + strings.TrimPrefix(note.Count(2, noun), "2 ")
	case t.partial:
		return "at least " + note.Count(t.hit, noun)
	case t.hit == t.all && t.all == 1:
		return "the one " + noun
	case t.hit == t.all:
		return "all " + note.Count(t.all, noun)
	}
	return fmt.Sprintf("%d of %s", t.hit, note.Count(t.all, noun))
}

// ask runs a template over a query of rows, which it calls "$1", and gives the first row of the answer.
// It gives nil if there is no such query, or if that fails. The comparison then has to decide alone.
func (c *checker) ask(sql string, rows node) []any {
	if rows == nil {
		return nil
	}
	text, err := sqltree.Print(c.DB, template(c.DB, sql, rows))
	if err != nil {
		return nil
	}
	run := func() ([]byte, error) {
		answer, err := c.Engine.Run(text)
		if err != nil {
			return nil, err
		}
		return json.Marshal(answer.Rows[:min(1, len(answer.Rows))])
	}
	var encoded []byte
	if tables := c.Query.TablesIn(rows); isWorthRemembering(text, tables) {
		encoded, err = c.Engine.Remember(tables, text, run)
	} else {
		encoded, err = run()
	}
	var first [][]any
	if err != nil || json.Unmarshal(encoded, &first) != nil || len(first) == 0 {
		return nil
	}
	return first[0]
}

// mayVary matches what reads the clock or is random, and a little more.
var mayVary = regexp.MustCompile(
	`(?i)random|uuid|sample[ (]\s*\d|tablesample|current_|localtime|\b(now|today|age)"?\(|_timestamp`)

// isWorthRemembering reports whether a probe is slow enough to keep its answer, and will give the same again.
// A question's follow-ups mostly have the same joins, and so the same probes.
func isWorthRemembering(sql string, tables []*bind.Table) bool {
	const manyRows = 10_000
	return slices.ContainsFunc(tables, func(t *bind.Table) bool { return t.Rows > manyRows }) &&
		!slices.ContainsFunc(tables, func(t *bind.Table) bool { return t.Live }) && !mayVary.MatchString(sql)
}

// tallyOf reads a row that starts with the two counts of a tally.
func tallyOf(row []any) tally {
	if row == nil {
		return tally{}
	}
	return tally{hit: whole(row[0]), all: whole(row[1]), known: true}
}

// sample counts the first rows of a query in which its column hit is true.
func (c *checker) sample(rows node) tally {
	sql := fmt.Sprintf(`SELECT count(*) FILTER (WHERE hit), count(*) FROM (SELECT hit FROM "$1" r LIMIT %d) s`,
		sampleRows)
	found := tallyOf(c.ask(sql, rows))
	found.partial = found.all == sampleRows
	if found.partial && found.hit == 0 {
		c.markSampled()
	}
	return found
}

func hit(condition node) []node { return []node{sqltree.As(condition, "hit")} }

// numbered names some expressions with a prefix and their positions, and also gives a list of the names.
func numbered(prefix string, expressions []node) (items []node, names []string) {
	for i, item := range expressions {
		names = append(names, fmt.Sprint(prefix, i))
		items = append(items, sqltree.As(item, names[i]))
	}
	return items, names
}

// groupBy is the clause for some columns, or nothing for none.
func groupBy(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	return " GROUP BY " + strings.Join(names, ", ")
}

// whole reads a count. NULL is 0.
func whole(cell any) int64 {
	value, _ := cell.(float64)
	return int64(value)
}

// fact gives something that is true of whole datasets, which is found once for each of their versions.
func fact[T any](c *checker, question string, find func() (T, error), tables ...*bind.Table) (found T, ok bool) {
	key := fmt.Sprintf("%p %s", tables[0], question)
	encoded, known := c.facts[key]
	if !known {
		var err error
		encoded, err = c.Engine.Remember(tables, question, func() ([]byte, error) {
			value, err := find()
			if err != nil {
				return nil, err
			}
			return json.Marshal(value)
		})
		if err != nil {
			c.fail(err)
		}
		c.facts[key] = encoded
	}
	err := json.Unmarshal(encoded, &found)
	return found, err == nil
}

// hasShape reports whether a field is geometry whose Shape is known. It has the field surveyed if need be.
func (c *checker) hasShape(field *bind.Field) bool {
	if field == nil || field.Shape == nil {
		return false
	}
	if err := field.Survey(); err != nil {
		c.fail(err)
	}
	return !field.Shape.Unsurveyed
}

// row runs SQL that gives one row.
func (c *checker) row(format string, args ...any) ([]any, error) {
	answer, err := c.Engine.Run(fmt.Sprintf(format, args...))
	if err != nil {
		return nil, err
	}
	return answer.Rows[0], nil
}

// valuesOf is a FROM item whose one column, v, has a field's first values. A limit of 0 asks for all, but of a large
// table on a server it still gives a sample.
func valuesOf(field *bind.Field, limit int) string {
	if limit == 0 && field.Table.Large {
		limit = sampleRows
	}
	sql := fmt.Sprintf("SELECT %s AS v FROM %s", duckdb.Name(field.Name), duckdb.Name(field.Table.SQLName))
	if limit > 0 {
		sql += fmt.Sprint(" LIMIT ", limit)
	}
	return "(" + sql + ") t"
}
