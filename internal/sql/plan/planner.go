package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Planner gives a query's spatial joins their indexes. DuckDB has no spatial join, so the planner numbers the rows of
// one side, indexes them, makes the other side list the numbers of its matches, and joins on those.
type Planner struct {
	DB      *duckdb.DB
	Session *spatial.Session
	Joins   *join.Registry
	// Indexes counts the indexes used, and SortedCopies the Hilbert-sorted copies.
	// Skips counts the leaves that are tested against a box or matched ahead.
	Indexes, SortedCopies, Skips int
	// AheadFrom is the number of rows from which an index is too large to probe in the order of a file.
	AheadFrom int
	// Stage keeps the names of two planners of one query apart.
	Stage string

	tables []string
	names  int
	fused  bool
	// matched has the indexes that list every match, for Repeats.
	matched []matching
	slowest note.List
	// sides has the build sides that a second join can share, by sideKey.
	sides map[string]*join.BuildSide
}

// Plan rewrites a query in place, and builds the tables and indexes that it then needs.
func (p *Planner) Plan(query node) error {
	p.sides = map[string]*join.BuildSide{}
	defer clear(p.sides)
	p.fuse(query)
	return query.WalkUp(nil, func(n node, scope sqltree.Scope) error {
		if n.Type() != "SELECT_NODE" || !n.Any(relates) {
			return nil
		}
		b := p.newBlock(n, scope)
		if !b.unusual {
			p.pushDownBoxes(b)
		}
		if !b.exotic {
			if err := p.indexJoins(b); err != nil {
				return err
			}
			if err := cmp.Or(p.indexNearest(b, nil), p.indexGuarded(b), p.indexSubqueries(b)); err != nil {
				return err
			}
		}
		for _, l := range b.leaves {
			p.useSortedCopy(l)
		}
		p.noteUnindexed(b, nil)
		return nil
	})
}

// Changed reports whether Plan has changed the query.
func (p *Planner) Changed() bool { return p.Indexes+p.SortedCopies+p.Skips > 0 || p.fused }

// relates reports whether a node is a spatial test or a distance.
func relates(n node) bool {
	f := functions.Find(n.Function())
	return f != nil && (f.Join != nil || isDistance(n)) && len(n.Args()) >= 2
}

// relatesTwo reports whether a node is a spatial test or distance between two expressions that both read columns.
func relatesTwo(n node) bool {
	readsColumn := func(arg node) bool { return arg.Any(func(n node) bool { return n.Class() == "COLUMN_REF" }) }
	return relates(n) && readsColumn(n.Args()[0]) && readsColumn(n.Args()[1])
}

// Notes says which joins will be slow.
func (p *Planner) Notes() note.List { return p.slowest }

// matching is an index, with the place in the text of the test that it answers, and which argument it is of.
type matching struct {
	index    *join.Index
	location string
	argument int
}

// Repeats says, for each test that an index has answered, whether any row of each argument matched more than once.
// It is by the test's place in the text, and is complete once the query has run.
func (p *Planner) Repeats() map[string][2]bool {
	all := map[string][2]bool{}
	for _, m := range p.matched {
		indexed, probing := m.index.Repeats()
		repeats := all[m.location]
		repeats[m.argument] = repeats[m.argument] || indexed
		repeats[1-m.argument] = repeats[1-m.argument] || probing
		all[m.location] = repeats
	}
	return all
}

// Close drops the temporary tables.
func (p *Planner) Close() {
	for _, table := range p.tables {
		_ = p.DB.Exec("DROP TABLE IF EXISTS " + table)
	}
}

func (p *Planner) newName(kind string) string {
	p.names++
	return fmt.Sprintf("%salidade_%s_%d", functions.Prefix, p.Stage+kind, p.names)
}

var errRecursive = errors.New("the query reads a recursion's rows")

func (p *Planner) print(query node, scope sqltree.Scope) (string, error) {
	if query = scope.Enclose(query); query == nil {
		return "", errRecursive
	}
	return sqltree.Print(p.DB, query)
}

func (p *Planner) describe(query node, scope sqltree.Scope) ([]duckdb.Column, error) {
	sql, err := p.print(query, scope)
	if err != nil {
		return nil, err
	}
	return p.DB.Describe(sql)
}

// create runs a query into a new temporary table, and gives its name and size.
func (p *Planner) create(sql string) (table string, rows int64, err error) {
	table = p.newName("table")
	p.tables = append(p.tables, table)
	created, err := p.DB.All("CREATE TEMP TABLE " + table + " AS " + sql)
	if err != nil {
		return "", 0, err
	}
	return table, created[0][0].(int64), nil
}

// numbered is a leaf whose rows have been fixed in a table, since row_number() alone varies between scans.
type numbered struct {
	*leaf
	column string
	count  int64
}

// number replaces a leaf with a numbered copy of those of its rows that pass the filters.
func (p *Planner) number(l *leaf, filters []node) (numbered, error) {
	n := numbered{leaf: l, column: p.newName("row")}
	if err := p.fixCTE(l); err != nil {
		return n, err
	}
	p.useSortedCopy(l)
	sql, err := p.print(sqltree.Select([]node{l.readable()}, l.self(), filters...), l.block.scope)
	if err != nil {
		return n, err
	}
	if len(filters) > 0 || !l.table.IsTable("BASE_TABLE") {
		// One thread numbers the rows, so all threads find them first.
		found, _, err := p.create(sql)
		if err != nil {
			return n, err
		}
		defer func() { _ = p.DB.Exec("DROP TABLE " + found) }()
		sql = "FROM " + found
	}
	var table string
	table, n.count, err = p.create(fmt.Sprintf("SELECT *, row_number() OVER () - 1 AS %s FROM (%s)", n.column, sql))
	if err != nil {
		return n, err
	}
	l.rows, l.origin = n.count, nil
	l.become(sqltree.Table(table, ""))
	l.hide(n.column)
	return n, nil
}

// fixCTE runs the CTEs that a leaf reads once, so that their other readers see the same rows.
func (p *Planner) fixCTE(l *leaf) error {
	scope := l.block.scope
	return l.table.WalkUp(scope, func(n node, inner sqltree.Scope) error {
		at := inner.Find(n)
		if at < 0 || at >= len(scope) || scope[at].Query().Flag(fixedKey) {
			return nil
		}
		sql, err := p.print(sqltree.SelectAll(sqltree.Table(scope[at].Name, "")), scope[:at+1])
		if err != nil {
			return err
		}
		table, rows, err := p.create(sql)
		if err != nil {
			return err
		}
		fixed := sqltree.SelectAll(sqltree.Table(table, ""))
		fixed[fixedKey], fixed[rowsKey] = true, rows
		scope[at].Entry.Child("value")["query_node"] = fixed
		return nil
	})
}

const fixedKey = "@fixed"

// buildSide numbers the rows of a leaf that pass the filters, and gives their geometry. distance is nil unless each row
// has its own.
func (p *Planner) buildSide(l *leaf, geometry, distance node, filters []node) (numbered, *join.BuildSide, error) {
	if kept := l.keptColumn(geometry); kept != "" && distance == nil && len(filters) == 0 {
		side, err := l.stored().Cache.BuildSide(kept)
		if err != nil {
			return numbered{}, nil, err
		}
		return numbered{l, p.position(l), l.rows}, side, nil
	}
	n, err := p.number(l, filters)
	if err != nil {
		return n, nil, err
	}
	side, err := p.fill(n, geometry, distance)
	return n, side, err
}

// fill makes a build side of numbered rows. Those that fail a condition are in it without their geometry.
func (p *Planner) fill(n numbered, geometry, distance node, conditions ...node) (*join.BuildSide, error) {
	if distance == nil {
		distance = integer(0)
	}
	rows := sqltree.Select([]node{
		sqltree.Column(n.column), geometry, sqltree.Call("+", distance, sqltree.Constant("NUMERIC", "0e0")),
	}, n.self(), conditions...)
	if rows = n.block.scope.Enclose(rows); rows == nil {
		return nil, errRecursive
	}
	return Fill(p.DB, p.Joins, rows, n.count)
}

// countRows counts the rows of a leaf that pass some conditions.
func (p *Planner) countRows(l *leaf, conditions ...node) (int64, error) {
	sql, err := p.print(sqltree.Select([]node{sqltree.Call("count_star")}, l.self(), conditions...), l.block.scope)
	if err != nil {
		return 0, err
	}
	counted, err := p.DB.All(sql)
	if err != nil {
		return 0, err
	}
	return counted[0][0].(int64), nil
}

// unionOf gives the row numbers that are in any of some lists, each once and in order.
func unionOf(lists []node) node {
	if len(lists) == 1 {
		return lists[0]
	}
	return sqltree.Call("list_sort", sqltree.Call("list_distinct", sqltree.Call("list_concat", lists...)))
}

// Fill makes a build side, on every core, from a query of row numbers below count, geometries and distances.
func Fill(db *duckdb.DB, joins *join.Registry, rows sqltree.Node, count int64) (*join.BuildSide, error) {
	sql, err := sqltree.Print(db, rows)
	if err != nil {
		return nil, err
	}
	side := join.NewBuildSide(int(count))
	joins.Filling = side
	defer func() { joins.Filling = nil }()
	if err := db.Exec(fmt.Sprintf("SELECT bool_and(%s(#1, #2, #3)) FROM (%s)", functions.Fill, sql)); err != nil {
		return nil, err
	}
	return side, side.Seal()
}

func integer[N int | int64](n N) node {
	return sqltree.Constant("INTEGER", strconv.FormatInt(int64(n), 10))
}

func double(value float64) node {
	return sqltree.Constant("NUMERIC", strconv.FormatFloat(value, 'e', -1, 64))
}

// expand repeats each row of a leaf for every number that a probe lists, and gives the new column.
// unnest in the select list is ten times as fast as in FROM.
func (p *Planner) expand(l *leaf, probe node) node {
	column := p.newName("match")
	p.useSortedCopy(l)
	l.become(sqltree.Derived(
		sqltree.Select([]node{sqltree.Star(), sqltree.As(sqltree.Call("unnest", probe), column)}, l.self()), ""))
	l.hide(column)
	return sqltree.Column(column)
}
