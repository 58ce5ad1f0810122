package bind

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Edit is a copy of a query's tree that can be changed. Its methods take nodes and terms of the bound tree, and act on
// their copies.
type Edit struct {
	Tree node

	query  *Query
	copies map[nodeID]node
	// exposed has the references that Expose has given, and wrapped the nodes that Wrap has changed.
	exposed map[exposure]node
	wrapped map[nodeID]bool
	// keepsHidden has the sources that were given to KeepHidden.
	keepsHidden []*Source
	// taken has the folded names that the query uses.
	taken map[string]bool
}

type exposure struct {
	frame *Frame
	what  any
}

// Edit starts one.
func (q *Query) Edit() *Edit {
	e := &Edit{
		query:   q,
		copies:  map[nodeID]node{},
		exposed: map[exposure]node{},
		wrapped: map[nodeID]bool{},
	}
	e.Tree = e.duplicate(q.tree).(node)
	return e
}

func (e *Edit) duplicate(value any) any {
	switch value := value.(type) {
	case node:
		copied := make(node, len(value))
		for key, member := range value {
			copied[key] = e.duplicate(member)
		}
		e.copies[idOf(value)] = copied
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, member := range value {
			copied[i] = e.duplicate(member)
		}
		return copied
	}
	return value
}

// At gives the copy of a node, to be changed in place.
func (e *Edit) At(n node) node {
	if copied := e.copies[idOf(n)]; copied != nil {
		return copied
	}
	return n.Clone()
}

// Copy gives an expression as it now stands, to be used elsewhere in the same block. Each alias from the select list is
// spelled out, since not every clause can see those.
func (e *Edit) Copy(expression node) node { return e.copyOf(expression, false) }

// Qualified is Copy in which every column is named with its source, so that further sources cannot confuse it.
func (e *Edit) Qualified(expression node) node { return e.copyOf(expression, true) }

func (e *Edit) copyOf(expression node, qualify bool) node {
	type saved struct{ at, was node }
	var changed []saved
	// The names are changed where they stand and then put back, since only there is it known what each means.
	walkOwn(expression, func(n node) {
		ref, known := e.query.Ref(n)
		if !known || e.wrapped[idOf(n)] || idOf(n) == idOf(expression) {
			return
		}
		if spelled := e.spell(ref, qualify); spelled != nil {
			at := e.At(n)
			changed = append(changed, saved{at, at.Detach()})
			at.Become(spelled)
		}
	})
	copied := e.At(expression).Clone().Detach()
	for _, change := range changed {
		change.at.Become(change.was)
	}
	if ref, known := e.query.Ref(expression); known && !e.wrapped[idOf(expression)] {
		if spelled := e.spell(ref, qualify); spelled != nil {
			return spelled
		}
	}
	return copied
}

// spell gives another wording of a name, or nil if it can stay.
func (e *Edit) spell(ref Ref, qualify bool) node {
	switch {
	case ref.Source == nil && ref.Column.Expression != nil:
		return e.copyOf(ref.Column.Expression, qualify)
	case ref.Source != nil && qualify && !ref.Part:
		return sqltree.Column(e.alias(ref.Source), ref.Column.Name)
	}
	return nil
}

// Wrap puts something that is made of a term in the term's place, unless that place has been wrapped before.
func (e *Edit) Wrap(t *Term, around func(node) node) {
	if e.wrapped[idOf(t.Ref)] {
		return
	}
	at := e.At(t.Ref)
	inner := at.Detach()
	if at.Class() == "CONSTANT" && idOf(t.Ref) != idOf(t.Node) {
		// It is a position, as in ORDER BY 2.
		inner = e.Copy(t.Ref)
	}
	for _, column := range t.RefFrame.Block.Columns {
		if idOf(column.Expression) == idOf(t.Ref) && at.Class() == "COLUMN_REF" {
			at["alias"] = column.Name
		}
	}
	at.Become(around(inner))
	e.wrapped[idOf(t.Ref)] = true
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// NewName makes a name that nothing in the query has.
func (e *Edit) NewName(wish string) string {
	if e.taken == nil {
		e.taken = map[string]bool{}
		for _, b := range e.query.Blocks {
			for _, column := range b.Columns {
				e.taken[sqltree.Fold(column.Name)] = true
			}
			for _, s := range b.Sources {
				e.taken[sqltree.Fold(s.Alias)] = true
				for _, column := range s.Columns {
					e.taken[sqltree.Fold(column.Name)] = true
				}
			}
		}
	}
	stem := strings.Trim(notInName.ReplaceAllString(sqltree.Fold(wish), "_"), "_")
	name := stem
	for n := 2; e.taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	e.taken[name] = true
	return name
}

// RowsOf gives a query of some expressions for each row that a block's FROM and WHERE give, and that passes further
// conditions. If the block is run for each row of an outer source, so is the query, and outer names its further column
// that tells those rows apart. The query is nil if it cannot run alone.
func (e *Edit) RowsOf(b *Block, items []node, conditions ...node) (query node, outer []string) {
	for _, condition := range b.Where() {
		conditions = append(conditions, e.Copy(condition))
	}
	query = sqltree.Select(items, e.At(b.Node).Child("from_table").Clone(), conditions...)
	if len(b.OuterRefs) == 0 {
		return e.Enclose(b, query), nil
	}
	sources, _ := b.SourcesOf(sqltree.And(b.OuterRefs...))
	if len(sources) != 1 || sources[0].Lateral {
		return nil, nil
	}
	s := sources[0]
	id := sqltree.As(e.RowOfSource(s), e.NewName("outer_row"))
	from, conditions, _ := e.Among(s.Block, sources, b.Node)
	star := sqltree.Star()
	star["relation_name"] = e.NewName("each")
	from = crossJoin(from, sqltree.Derived(query, star.Text("relation_name")))
	return e.Enclose(b, sqltree.Select([]node{star, id}, from, conditions...)), []string{id.Text("alias")}
}

func crossJoin(left, right node) node {
	return node{"type": "JOIN", "join_type": "INNER", "ref_type": "CROSS", "left": left, "right": right}
}

// SpellOutUsing gives a join that has USING or is NATURAL an ON instead. Each column that it made one of two is then
// the left side's.
func (e *Edit) SpellOutUsing(join *Join, condition node) {
	at := e.At(join.Node)
	at["ref_type"], at["using_columns"], at["condition"] = "REGULAR", []any{}, condition
	for _, s := range join.Right {
		for _, column := range s.Columns {
			if !column.merged {
				continue
			}
			for _, star := range e.stars(s) {
				if star.Text("relation_name") == "" {
					entry := node{"table": e.alias(s), "column": column.Name}
					star["qualified_exclude_list"] = append(star.List("qualified_exclude_list"), entry)
				}
			}
			s.Block.Expressions(func(n node) {
				if ref, known := e.query.Ref(n); known && ref.Source != nil &&
					sqltree.SameName(ref.Column.Name, column.Name) {
					e.At(n).Become(e.Qualified(n))
				}
			})
		}
	}
}

// Among gives a FROM of some sources of a block or of those around it, with the conditions that need no others.
// It leaves out any condition that has the given test in it. ok is false if they cannot stand alone.
func (e *Edit) Among(b *Block, sources []*Source, test node) (from node, conditions []node, ok bool) {
	for _, s := range sources {
		if s.Lateral {
			return nil, nil, false
		}
		if from == nil {
			from = e.Table(s)
		} else {
			from = crossJoin(from, e.Table(s))
		}
	}
	for _, condition := range b.ConditionsAmong(sources) {
		if !condition.Any(func(n node) bool { return idOf(n) == idOf(test) }) {
			conditions = append(conditions, e.Qualified(condition))
		}
	}
	return from, conditions, true
}

// Enclose wraps a query in the CTEs that a block can see and that it uses. It is nil if it needs a recursion's rows.
func (e *Edit) Enclose(b *Block, query node) node {
	scope := slices.Clone(b.scope)
	for i, cte := range scope {
		if cte.Entry != nil {
			scope[i].Entry = e.At(cte.Entry)
		}
	}
	return scope.Enclose(query)
}
