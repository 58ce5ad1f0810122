package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// keyJoin is a join of two sources on equal values.
type keyJoin struct {
	block *bind.Block
	sides [2]*bind.Source
	// equalities are its conditions, and keys their operands for each side.
	equalities []node
	keys       [2][]node
	// join is nil if the conditions are in WHERE.
	join *bind.Join
}

// keyJoins lists the joins on keys alone. With a further test between the two, an equality only narrows that.
func keyJoins(b *bind.Block) (joins []*keyJoin) {
	var narrowed [][]*bind.Source
	add := func(condition node, join *bind.Join) {
		sources, _ := b.SourcesOf(condition)
		if len(sources) != 2 || sources[0].Block != b || sources[1].Block != b {
			return
		}
		left, _ := b.SourcesOf(condition.Child("left"))
		right, _ := b.SourcesOf(condition.Child("right"))
		if condition.Type() != "COMPARE_EQUAL" || len(left) != 1 || len(right) != 1 {
			narrowed = append(narrowed, sources)
			return
		}
		sides := [2]*bind.Source{left[0], right[0]}
		keys := [2]node{condition.Child("left"), condition.Child("right")}
		if slices.Index(b.Sources, sides[0]) > slices.Index(b.Sources, sides[1]) {
			slices.Reverse(sides[:])
			slices.Reverse(keys[:])
		}
		at := slices.IndexFunc(joins, func(j *keyJoin) bool { return j.sides == sides })
		if at < 0 {
			at = len(joins)
			joins = append(joins, &keyJoin{block: b, sides: sides, join: join})
		}
		j := joins[at]
		j.equalities = append(j.equalities, condition)
		j.keys = [2][]node{append(j.keys[0], keys[0]), append(j.keys[1], keys[1])}
	}
	for _, join := range b.Joins {
		for _, condition := range join.Conditions {
			add(condition, join)
		}
	}
	for _, condition := range b.Where() {
		add(condition, nil)
	}
	return slices.DeleteFunc(joins, func(j *keyJoin) bool {
		return slices.ContainsFunc(narrowed, func(sources []*bind.Source) bool {
			return slices.Contains(sources, j.sides[0]) && slices.Contains(sources, j.sides[1])
		})
	})
}

// keySide is one side of a join, as the dataset that it comes from. Rows that a query has filtered out are not lost,
// so keys are looked for in the whole dataset.
type keySide struct {
	table  *bind.Table
	fields []*bind.Field
	// sql gives each key from a row of the dataset.
	sql []string
}

func (c *checker) keySideOf(keys ...*bind.Term) (s keySide, ok bool) {
	for _, key := range keys {
		sql, ok := c.standalone(key, &s)
		if !ok {
			return s, false
		}
		text, err := sqltree.Print(c.DB, sqltree.Select([]node{sql}, nil))
		if err != nil {
			return s, false
		}
		s.sql = append(s.sql, strings.TrimPrefix(text, "SELECT "))
	}
	return s, s.table != nil && !s.table.Large
}

// standalone words a key as an expression on the fields of one dataset, which it adds to a side.
func (c *checker) standalone(key *bind.Term, s *keySide) (node, bool) {
	if field := key.Field(); field != nil {
		if field.Shape != nil || field.Hidden || s.table != nil && s.table != field.Table {
			return nil, false
		}
		s.table, s.fields = field.Table, append(s.fields, field)
		return sqltree.Column(field.Name), true
	}
	if key.Input != nil || key.Opaque || !slices.Contains([]string{"FUNCTION", "CAST", "CONSTANT"}, key.Node.Class()) {
		return nil, false
	}
	args := make([]node, len(key.Args))
	for i, operand := range key.Args {
		var ok bool
		if args[i], ok = c.standalone(operand, s); !ok {
			return nil, false
		}
	}
	worded := key.Node.Clone().Detach()
	if worded.Class() == "CAST" {
		worded["child"] = args[0]
	} else if len(args) > 0 {
		worded.SetArgs(args...)
	}
	return worded, true
}

// looseKey is what is left of the key $1 without case, outer spaces, leading zeros and a final .0.
const looseKey = `regexp_replace(ltrim(lower(trim(CAST($1 AS VARCHAR))), '0'), '\.0$', '')`

// mismatch is how the rows of one dataset fare in a join with another.
type mismatch struct {
	Rows, Lost int64
	// Nearly counts the lost rows whose key differs from one of the other's only in what looseKey drops.
	Nearly  int64
	Example string
}

func (c *checker) mismatchOf(own, other keySide) (mismatch, bool) {
	keysOf := func(s keySide) string {
		var items []string
		for i, key := range s.sql {
			items = append(items, fmt.Sprintf("%s AS k%d", key, i))
		}
		return fmt.Sprintf("(SELECT %s FROM %s)", strings.Join(items, ", "), duckdb.Name(s.table.SQLName))
	}
	var equal, nearly []string
	for i := range own.sql {
		a, b := fmt.Sprint("a.k", i), fmt.Sprint("b.k", i)
		equal = append(equal, a+" = "+b)
		nearly = append(nearly, strings.ReplaceAll(looseKey, "$1", a)+" = "+strings.ReplaceAll(looseKey, "$1", b))
	}
	sql := fmt.Sprintf(`WITH "own keys" AS MATERIALIZED %s, "other keys" AS MATERIALIZED %s
		SELECT (SELECT count(*) FROM "own keys"), count(*),
			count(*) FILTER (WHERE EXISTS (FROM "other keys" b WHERE %s)), min(CAST(k0 AS VARCHAR))
		FROM "own keys" a WHERE NOT EXISTS (FROM "other keys" b WHERE %s)`,
		keysOf(own), keysOf(other), strings.Join(nearly, " AND "), strings.Join(equal, " AND "))
	return fact(c, sql, func() (mismatch, error) {
		found, err := c.row("%s", sql)
		if err != nil {
			return mismatch{}, err
		}
		return mismatch{whole(found[0]), whole(found[1]), whole(found[2]), spell(found[3])}, nil
	}, own.table, other.table)
}
