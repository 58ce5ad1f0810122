package plan

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// block is one SELECT, with the tables of its FROM laid out.
type block struct {
	query  node
	scope  sqltree.Scope
	leaves []*leaf
	joins  []node
	// unusual says that it joins in a way that more or fewer rows would upset, and exotic that this or an added column
	// would.
	unusual, exotic bool
}

// leaf is one table of a FROM.
type leaf struct {
	block *block
	table node
	label string
	// columns are folded names. They are nil if the table cannot run alone, as a lateral one cannot.
	columns []string
	rows    int64
	// above lists the joins from the top of the FROM down to the leaf.
	above []branch
	// partners are the leaves that an index already pairs it with.
	partners []*leaf
	// boxes are each met by every row that matters, and probes says that its rows will probe an index.
	boxes  []geom.Box
	probes bool
	// spots, if set, are further boxes of which every row that matters meets one.
	spots []geom.Box
	// positions names the column that has its rows' positions in the file of origin, once it has been given one.
	positions string
	origin    *Stored
}

// branch is one side of a join.
type branch struct {
	join int
	left bool
}

func (p *Planner) newBlock(query node, scope sqltree.Scope) *block {
	b := &block{query: query, scope: scope}
	var descend func(table node, above []branch)
	descend = func(table node, above []branch) {
		if !table.IsTable("JOIN") {
			b.leaves = append(b.leaves, p.newLeaf(b, table, above))
			return
		}
		b.unusual = b.unusual || table.Text("alias") != "" || table.Child("sample") != nil ||
			!slices.Contains([]string{"REGULAR", "CROSS", "NATURAL"}, table.Text("ref_type")) ||
			!slices.Contains([]string{"INNER", "LEFT", "RIGHT", "FULL", "OUTER", "SEMI", "ANTI"},
				table.Text("join_type"))
		join := len(b.joins)
		b.joins = append(b.joins, table)
		descend(table.Child("left"), append(slices.Clip(above), branch{join, true}))
		descend(table.Child("right"), append(slices.Clip(above), branch{join, false}))
	}
	if from := query.Child("from_table"); from.Type() != "EMPTY" {
		descend(from, nil)
	}
	b.unusual = b.unusual || query.Child("sample") != nil
	b.exotic = b.unusual || b.seesWholeRows()
	return b
}

func (p *Planner) newLeaf(b *block, table node, above []branch) *leaf {
	l := &leaf{
		block: b,
		table: table,
		above: above,
		rows:  estimateRows(table, b.scope),
	}
	l.label = cmp.Or(table.Text(nameKey), table.Text("table_name"), table.Text("alias"), "a subquery")
	if table.Text("alias") == "" {
		// The leaf may be replaced by a subquery, which needs the name that it had.
		table["alias"] = cmp.Or(table.Text("table_name"), table.Child("function").Function())
	}
	if s := l.stored(); s != nil {
		l.columns = slices.Clone(s.Columns)
	} else if columns, err := p.describe(sqltree.SelectAll(table), b.scope); err == nil {
		for _, column := range columns {
			l.columns = append(l.columns, sqltree.Fold(column.Name))
		}
	}
	return l
}

func (l *leaf) alias() string { return l.table.Text("alias") }

// estimateRows is a rough size: that of the largest dataset inside a table, unless a LIMIT says less.
func estimateRows(n node, scope sqltree.Scope) int64 {
	if rows, ok := n[rowsKey].(int64); ok {
		return rows
	}
	if at := scope.Find(n); at >= 0 {
		return estimateRows(scope[at].Query(), scope[:at])
	}
	var rows int64
	n.EachChild(func(_ string, child node) { rows = max(rows, estimateRows(child, scope)) })
	if limit, ok := numberOf(n.Modifier("LIMIT_MODIFIER").Child("limit")); ok {
		return min(rows, int64(limit))
	}
	return rows
}

// seesWholeRows reports whether anything but a plain * in the select list would notice an added column.
func (b *block) seesWholeRows() bool {
	stars := 0
	b.query.WalkOwn(func(n node) {
		if n.Class() == "STAR" || n.Class() == "POSITIONAL_REFERENCE" {
			stars++
		}
	})
	for _, item := range b.query.Children("select_list") {
		if item.Class() == "STAR" && !item.Flag("columns") && item.Child("expr") == nil {
			stars--
		}
	}
	return stars > 0 || b.query.Any(func(n node) bool {
		names := n.Texts("column_names")
		return len(names) == 1 && b.named(names[0]) != nil && len(b.holding(names[0])) == 0
	})
}

func (b *block) named(alias string) *leaf {
	for _, l := range b.leaves {
		if sqltree.SameName(l.alias(), alias) {
			return l
		}
	}
	return nil
}

func (b *block) holding(column string) []*leaf {
	return slices.DeleteFunc(slices.Clone(b.leaves), func(l *leaf) bool {
		return !slices.Contains(l.columns, sqltree.Fold(column))
	})
}

// resolve finds the leaf and the column that a reference means. elsewhere is true when it is surely not this block's.
func (b *block) resolve(ref node) (found *leaf, column string, elsewhere bool) {
	names := ref.Texts("column_names")
	if l := b.named(names[0]); l != nil && len(names) > 1 {
		if l.columns != nil && !slices.Contains(l.columns, sqltree.Fold(names[1])) {
			return nil, "", false
		}
		return l, names[1], false
	}
	holders := b.holding(names[0])
	mayBeHere := slices.ContainsFunc(b.leaves, func(l *leaf) bool { return l.columns == nil })
	merged := slices.ContainsFunc(b.joins, func(join node) bool {
		return len(join.List("using_columns")) > 0 || join.Text("ref_type") == "NATURAL"
	})
	if len(holders) == 1 && (!mayBeHere || !merged) {
		return holders[0], names[0], false
	}
	isAlias := slices.ContainsFunc(b.query.Children("select_list"), func(item node) bool {
		return sqltree.SameName(item.Text("alias"), names[0])
	})
	return nil, "", len(holders) == 0 && (len(names) > 1 || !mayBeHere && !isAlias)
}

var volatile = []string{
	"random", "uuid", "gen_random_uuid", "uuidv4", "uuidv7", "unnest", "error", "now", "get_current_timestamp",
}

// uses lists the leaves whose columns an expression reads, looking in the outer block for those that the inner lacks.
// ok is false if the expression cannot be moved, or reads anything else.
func uses(expression node, inner, outer *block) (leaves []*leaf, ok bool) {
	ok = true
	expression.Walk(func(n node) bool {
		switch n.Class() {
		case "SUBQUERY":
			ok = ok && n.Flag(standaloneKey) && !n.Any(isPending)
		case "LAMBDA", "WINDOW", "STAR":
			ok = false
		case "COLUMN_REF":
			l, _, elsewhere := inner.resolve(n)
			if elsewhere && outer != nil {
				l, _, _ = outer.resolve(n)
			}
			if l != nil && !slices.Contains(leaves, l) {
				leaves = append(leaves, l)
			}
			ok = ok && l != nil
		}
		ok = ok && !slices.Contains(volatile, n.Function())
		return ok && !n.IsQuery()
	})
	return leaves, ok
}

// usesOnly reports whether an expression can be worked out from one leaf alone.
func usesOnly(expression node, l *leaf) bool {
	leaves, ok := uses(expression, l.block, nil)
	return ok && len(leaves) == 1 && leaves[0] == l
}

// nullable reports whether a join below the given depth can fill the leaf's columns with NULLs, or hide them.
func (l *leaf) nullable(depth int) bool {
	return slices.ContainsFunc(l.above[depth:], func(step branch) bool {
		kind := l.block.joins[step.join].Text("join_type")
		return kind != "INNER" && (kind == "FULL" || kind == "OUTER" || step.left == (kind == "RIGHT"))
	})
}

// filters gives the conditions of WHERE that may also be applied to the leaf before any join.
func (l *leaf) filters() []node {
	if l.nullable(0) {
		return nil
	}
	return slices.DeleteFunc(l.block.query.Child("where_clause").Conjuncts(), func(condition node) bool {
		return !usesOnly(condition, l)
	})
}

// hide keeps a column that has been added to the leaf out of the block's *.
func (l *leaf) hide(column string) {
	l.columns = append(l.columns, column)
	for _, step := range l.above {
		if kind := l.block.joins[step.join].Text("join_type"); !step.left && (kind == "SEMI" || kind == "ANTI") {
			return
		}
	}
	for _, item := range l.block.query.Children("select_list") {
		if of := item.Text("relation_name"); item.Class() == "STAR" && (of == "" || sqltree.SameName(of, l.alias())) {
			item["exclude_list"] = append(item.List("exclude_list"), column)
		}
	}
}

// self is a copy of the leaf's table, alias and all, to go inside its replacement.
func (l *leaf) self() node { return sqltree.As(l.table, l.alias()) }

// become puts another table in the leaf's place.
func (l *leaf) become(table node) {
	l.table.Become(table)
	l.table[rowsKey], l.table[nameKey] = l.rows, l.label
}
