package bind

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

type node = sqltree.Node

// Query is a bound query.
type Query struct {
	// Root is the outermost block.
	Root *Block
	// Blocks lists every SELECT and set operation, inner ones first.
	Blocks []*Block

	tree   node
	refs   map[nodeID]Ref
	blocks map[nodeID]*Block
	tables map[string]*Table
	// unseen are the places where a PIVOT or a join with a name reads a dataset. They are in no block's FROM.
	unseen []*Source
	// doubtful are the names that may mean an alias as well as a column of another block.
	doubtful []node
	// budget is how many more frames and terms may be made. CTEs that each read the last twice would never end.
	budget int
}

// nodeID tells one node of a tree from all others.
type nodeID unsafe.Pointer

func idOf(n node) nodeID { return nodeID(reflect.ValueOf(n).UnsafePointer()) }

// Block is one SELECT, or a set operation on several.
type Block struct {
	Node    node
	Columns []*Column
	// Open says that it may have further columns, whose names only DuckDB can work out.
	Open bool
	// Sources are the tables in FROM, from left to right.
	Sources []*Source
	// Joins are listed from the innermost out.
	Joins []*Join
	// Branches are the sides of a set operation.
	Branches []*Block
	// Outer is the block whose columns are in scope here, and OuterRefs are the references to such columns.
	Outer     *Block
	OuterRefs []node
	// Holder is the subquery expression of which it is the query, and Readers are the places in a FROM that read it.
	Holder  node
	Readers []*Source
	// Aggregates are its own calls of aggregate functions, those over windows too.
	Aggregates []node
	// Grouped says that its rows are groups, or the one row that sums up all others.
	Grouped bool

	query *Query
	scope sqltree.Scope
	// readsWholeRows says that something but a plain * would notice an added column.
	readsWholeRows bool
	// readUnseen says that it is a CTE which a PIVOT or a join with a name reads, where no added column can be hidden.
	readUnseen bool
	// guesses says that a name in it, or in a block inside it, could not be found for sure.
	guesses bool
	// joinStart is the first of the sources of the join whose ON is being bound.
	joinStart int
	rows      *Rows
}

// Source is one table in a FROM.
type Source struct {
	Node  node
	Block *Block
	// Alias is what the query calls it, and is empty for a subquery without a name.
	Alias   string
	Columns []*Column
	Open    bool
	// Table is set for a dataset, and Query for a subquery or a CTE. A table function has neither.
	Table *Table
	Query *Block
	// Lateral says that it reads columns from outside itself.
	Lateral bool
	// Nullable says that an outer join may fill it with NULLs.
	Nullable bool
	// Filtering says that it is on the right of a semi or an anti join, so its rows only decide which others stay.
	Filtering bool
}

// Label is how a note names it.
func (s *Source) Label() string {
	if s.Table != nil {
		return s.Table.Name
	}
	return cmp.Or(s.Node.Text("table_name"), s.Alias, "the subquery")
}

// SameRows reports whether two sources read one dataset or one CTE.
func (s *Source) SameRows(other *Source) bool {
	return s.Table != nil && s.Table == other.Table || s.Query != nil && s.Query == other.Query
}

// Join is one join in a FROM.
type Join struct {
	Node node
	// Kind is INNER, LEFT, RIGHT, FULL, SEMI or ANTI.
	Kind        string
	Left, Right []*Source
	// Conditions are the parts of its ON, or the equalities that USING or NATURAL stands for.
	Conditions []node

	// using has the names that USING or NATURAL matches.
	using []any
}

// Column is a column of a block or a source.
type Column struct {
	Name string
	// Field is set for a column of a dataset.
	Field *Field
	// Expression gives a block's column. For one that * selects, it is a reference that is not in the tree.
	Expression node
	// Of is the block's column that a subquery's or a CTE's column shows.
	Of *Column
	// merged says that USING has made it one with a column on its left.
	merged bool
	// yieldsTo is the column that its bare name means after a RIGHT JOIN with USING.
	yieldsTo *Ref
	// named says that the query refers to it by name.
	named bool
}

// Ref is what a column's name means.
type Ref struct {
	// Source is nil if the name is an alias in the select list, of which Column is then one.
	Source *Source
	Column *Column
	// Part says that the name goes on to a field of a struct.
	Part bool
}

// Ref gives what a reference to a column means.
func (q *Query) Ref(n node) (Ref, bool) {
	ref, ok := q.refs[idOf(n)]
	return ref, ok
}

// IsDoubtful reports whether a name may mean an alias in a select list as well as a column of another block.
func (q *Query) IsDoubtful(n node) bool {
	return slices.ContainsFunc(q.doubtful, func(other node) bool { return idOf(other) == idOf(n) })
}

// Subquery gives the block inside a subquery expression, or nil.
func (q *Query) Subquery(n node) *Block { return q.blocks[idOf(n.Subquery())] }

// TablesIn lists the datasets that a tree reads, which was made from the query's.
func (q *Query) TablesIn(tree node) (tables []*Table) {
	sqltree.EachDataset(tree, func(_ node, name string) {
		if table := q.tables[name]; table != nil {
			tables = append(tables, table)
		}
	})
	return tables
}

// Exhausted reports whether the query was too intricate to see through, so that some terms are unknown.
func (q *Query) Exhausted() bool { return q.budget <= 0 }

// Query is the one that the block is in.
func (b *Block) Query() *Query { return b.query }

// Where gives the parts of the block's WHERE.
func (b *Block) Where() []node { return b.Node.Child("where_clause").Conjuncts() }

// Limit is the constant after LIMIT, if there is one.
func (b *Block) Limit() (int64, bool) {
	limit := b.Node.Modifier("LIMIT_MODIFIER")
	text, ok := limit.Child("limit").Literal("INTEGER")
	count, err := strconv.ParseInt(text, 10, 64)
	return count, ok && err == nil && limit.Text("limit_type") == "ROW_COUNT"
}

// IsDistinct reports whether the block is a SELECT DISTINCT of all its columns.
func (b *Block) IsDistinct() bool {
	distinct := b.Node.Modifier("DISTINCT_MODIFIER")
	return distinct != nil && len(distinct.List("distinct_on_targets")) == 0
}

// KeepsRows reports whether each of its rows comes from one row of its FROM, whatever else it might select.
func (b *Block) KeepsRows() bool {
	return b.Node.Type() == "SELECT_NODE" && !b.Grouped && !b.IsDistinct() &&
		(len(b.Sources) > 0 || len(b.OuterRefs) > 0)
}

// Extensible reports whether a column can be added to its sources and to itself, with no other change to its result.
func (b *Block) Extensible() bool {
	return b.Node.Type() == "SELECT_NODE" && !b.IsDistinct() && !b.readsWholeRows && !b.readUnseen
}

// Selects gives the blocks whose rows make up its own, one for one: itself, or each side of a UNION ALL. It gives nil
// for any other set operation, and if a column could not be added to each.
func (b *Block) Selects() (selects []*Block) {
	if b.Node.Type() == "SELECT_NODE" && !b.Open && !b.readsWholeRows && !b.readUnseen {
		return []*Block{b}
	}
	if !b.Node.Flag("setop_all") || !strings.HasPrefix(b.Node.Text("setop_type"), "UNION") || b.readUnseen {
		return nil
	}
	for _, branch := range b.Branches {
		inner := branch.Selects()
		if inner == nil {
			return nil
		}
		selects = append(selects, inner...)
	}
	return selects
}

// StandsAlone reports whether it surely reads no column from outside itself.
func (b *Block) StandsAlone() bool {
	return len(b.OuterRefs) == 0 && !b.guesses &&
		!slices.ContainsFunc(b.Branches, func(branch *Block) bool { return !branch.StandsAlone() })
}

// HasOneRow reports whether it can give no more than one row.
func (b *Block) HasOneRow() bool {
	limit, limited := b.Limit()
	if limited && limit <= 1 {
		return true
	}
	return b.Node.Type() == "SELECT_NODE" && !b.expands() && len(b.GroupKeys()) == 0 &&
		(b.Grouped || len(b.Sources) == 0)
}

// GroupsByAll reports whether it has GROUP BY ALL.
func (b *Block) GroupsByAll() bool { return b.Node.Text("aggregate_handling") == "FORCE_AGGREGATES" }

// GroupKeys are the expressions that it groups by.
func (b *Block) GroupKeys() []node {
	if !b.GroupsByAll() {
		return b.Node.Children("group_expressions")
	}
	var keys []node
	for _, column := range b.Columns {
		readsRows := false
		aggregates := false
		walkOwn(column.Expression, func(n node) {
			inner := b.query.Subquery(n)
			readsRows = readsRows || n.Class() == "COLUMN_REF" || inner != nil && len(inner.OuterRefs) > 0
			aggregates = aggregates || isAggregate(n) || n.Class() == "WINDOW"
		})
		if readsRows && !aggregates {
			keys = append(keys, column.Expression)
		}
	}
	return keys
}

// expands reports whether its select list makes several rows of one.
func (b *Block) expands() bool {
	found := false
	for _, item := range b.Node.Children("select_list") {
		walkOwn(item, func(n node) { found = found || makesRows(n) })
	}
	return found
}

// SourcesOf lists the sources that an expression of the block reads. ok is false if any name in it is unknown.
func (b *Block) SourcesOf(expression node) (sources []*Source, ok bool) {
	ok = true
	// Aliases that each name the last one twice would otherwise double the work every time.
	followed := map[*Column]bool{}
	var visit func(n node)
	visit = func(n node) {
		if inner := b.query.Subquery(n); n.Class() == "SUBQUERY" && inner != nil {
			for _, outerRef := range inner.OuterRefs {
				visit(outerRef)
			}
		}
		// A position in GROUP BY is a name too.
		switch ref, known := b.query.Ref(n); {
		case !known:
			ok = ok && n.Class() != "COLUMN_REF"
		case followed[ref.Column]:
		case ref.Source == nil:
			followed[ref.Column] = true
			walkOwn(ref.Column.Expression, visit)
		case !slices.Contains(sources, ref.Source):
			sources = append(sources, ref.Source)
		}
	}
	walkOwn(expression, visit)
	return sources, ok
}

// ConditionsAmong lists the conditions that rows of some sources must pass to match, and that read no other source.
// The sources may be of this block or of those around it.
func (b *Block) ConditionsAmong(sources []*Source) (conditions []node) {
	for holder := b; holder != nil; holder = holder.Outer {
		add := func(condition node, inWhere bool) {
			read, known := holder.SourcesOf(condition)
			// WHERE also sees the NULLs of an outer join, which are no rows of the source.
			unfit := slices.ContainsFunc(read, func(s *Source) bool {
				return !slices.Contains(sources, s) || inWhere && s.Nullable
			})
			if known && len(read) > 0 && !unfit {
				conditions = append(conditions, condition)
			}
		}
		for _, join := range holder.Joins {
			for _, condition := range join.Conditions {
				add(condition, false)
			}
		}
		for _, condition := range holder.Where() {
			add(condition, true)
		}
	}
	return conditions
}

// Expressions visits each expression that is written in the block itself, and each part of one.
func (b *Block) Expressions(visit func(node)) {
	for _, join := range b.Joins {
		walkOwn(join.Node.Child("condition"), visit)
	}
	b.Node.EachChild(func(key string, child node) {
		if key != "from_table" && key != "cte_map" {
			walkOwn(child, visit)
		}
	})
}

// walkOwn visits an expression and its parts, but nothing inside its subqueries.
func walkOwn(n node, visit func(node)) {
	n.Walk(func(inner node) bool {
		if inner.Class() != "" {
			visit(inner)
		}
		return !inner.IsQuery()
	})
}
