package check

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// divider is a zone that tells the features which meet it from the others, and need not drop any. It is the optional
// side of an outer join, or is in a test or a subquery that a query groups by. A feature that lies across its edge
// belongs partly to each side.
//
// Its lift gives NULL for a feature that does not meet it.
type divider struct {
	zone
	// test is the spatial test, and shape is its other side.
	test, shape *bind.Term
	// holder is set if the test is in a subquery expression.
	holder *bind.Term
	// join and found are set for an outer join. join is nil if the test is in its lateral subquery.
	join  *bind.Join
	found []*bind.Input
}

// dividersOf lists the dividers of an input's features that some terms depend on.
func dividersOf(db *duckdb.DB, rows *bind.Rows, input *bind.Input, terms []*bind.Term) (dividers []*divider) {
	if takesWhole(rows, rows.Conditions) || slices.ContainsFunc(terms, func(t *bind.Term) bool {
		return placesWhole(t, input)
	}) {
		return nil
	}
	add := func(d *divider) {
		isSame := func(other *divider) bool { return d.isSame(db, other) }
		if d != nil && !slices.ContainsFunc(dividers, isSame) {
			dividers = append(dividers, d)
		}
	}
	for _, condition := range rows.Conditions {
		d := dividerAt(db, rows, input, condition.Term)
		if d == nil || d.holder != nil || !keeps(condition, input) {
			continue
		}
		d.join, d.found = condition.Join, foundWith(rows, input, d.shape)
		readsFound := func(part *bind.Term) bool { return isNullWithout(part, d.found) }
		if slices.ContainsFunc(terms, func(t *bind.Term) bool { return t.Any(readsFound) }) {
			add(d)
		}
	}
	for _, t := range terms {
		t.Walk(func(part *bind.Term) bool {
			add(dividerAt(db, rows, input, part))
			return true
		})
	}
	return dividers
}

// placesWhole reports whether a term has its own rule for where a whole feature belongs, as one of its share has.
func placesWhole(t *bind.Term, input *bind.Input) bool {
	return t.Any(func(part *bind.Term) bool {
		test := part.Test()
		isEnclosed := test != nil && (test.Relation == bind.Within || test.Relation == bind.Covered)
		isWeighed := part.Node.Class() == "COMPARISON" && weighsShare(part)
		isRanked := part.Is("arg_max", "max_by", "arg_min", "min_by")
		return isEnclosed && slices.Contains(bind.Inputs(test.A), input) || isWeighed || isRanked
	})
}

// dividerAt reads a term as a test of whether an input's features meet a zone, or as a subquery that has such a test.
// It gives nil for any other.
func dividerAt(db *duckdb.DB, rows *bind.Rows, input *bind.Input, t *bind.Term) *divider {
	if inner := t.Subquery(); inner != nil {
		return dividerInSubquery(db, input, t, inner)
	}
	test := t.Test()
	feature, area := sidesOf(test, input.Source)
	if feature == nil || feature.Bare().Input != input {
		return nil
	}
	lift := func(e *bind.Edit) node {
		return expression(db, "CASE WHEN $1 THEN $2 END", e.Lift(rows, t), liftArea(db, e, rows, test, area))
	}
	return &divider{
		zone: zone{feature: feature, area: area, buffered: test.Relation == bind.Near, lift: lift},
		test: t, shape: area,
	}
}

func dividerInSubquery(db *duckdb.DB, input *bind.Input, holder *bind.Term, inner *bind.Block) *divider {
	// One that sorts the zones has its own rule for which of them counts.
	if holder.Node.Text("subquery_type") == "ANY" || !slices.Contains(bind.Inputs(holder), input) ||
		inner.Node.Type() != "SELECT_NODE" || inner.Node.Modifier("ORDER_MODIFIER") != nil {
		return nil
	}
	rows := inner.Rows()
	if takesWhole(rows, rows.Conditions) {
		return nil
	}
	for _, condition := range rows.Conditions {
		test := condition.Test()
		feature, area := correlatedSidesOf(test, input.Source, rows)
		if feature == nil || test.Call.Frame.Parent != nil {
			continue
		}
		d := &divider{test: condition.Term, shape: area, holder: holder}
		d.feature = input.Column(feature.Bare().Column.Name)
		d.lift = func(e *bind.Edit) node { return e.Carry(holder.Frame, "zone", d.ground(db, e, nil)) }
		return d
	}
	return nil
}

func (d *divider) isSame(db *duckdb.DB, other *divider) bool {
	if d.holder == nil || other.holder == nil {
		return d.holder == other.holder && d.test.Same(other.test)
	}
	spell := func(t *bind.Term) string {
		sql, _ := sqltree.Print(db, t.Node.Subquery())
		return sql
	}
	return d.holder.Frame == other.holder.Frame && spell(d.holder) == spell(other.holder)
}

// looksUp reports whether its subquery gives a value of any one zone that a feature meets.
func (d *divider) looksUp() bool {
	return d.holder != nil && d.holder.Node.Text("subquery_type") == "SCALAR" && !d.holder.Subquery().Grouped
}

// block is where its test is written.
func (d *divider) block() *bind.Block { return d.test.Frame.Block }

// isInSubquery reports whether its test is in a subquery that is run for each feature.
func (d *divider) isInSubquery() bool { return d.holder != nil || d.found != nil && d.join == nil }

// zoneSources lists the sources, but for that of the features, which its test reads in its own block.
func (d *divider) zoneSources(features *bind.Source) []*bind.Source {
	sources, _ := d.block().SourcesOf(d.test.Node)
	return slices.DeleteFunc(sources, func(s *bind.Source) bool { return s == features || s.Block != d.block() })
}

// ground gives all of the zones that a feature meets as one geometry, from nothing but the row of its source.
func (d *divider) ground(db *duckdb.DB, e *bind.Edit, features *bind.Source) node {
	if !d.isInSubquery() && len(d.zoneSources(features)) == 0 {
		return d.writtenArea(db, e)
	}
	return d.overZones(e, features, expression(db, "ST_Union($1)", d.writtenArea(db, e)))
}

// writtenArea gives one zone, in the words of the test's own block.
func (d *divider) writtenArea(db *duckdb.DB, e *bind.Edit) node {
	if test := d.test.Test(); test.Relation == bind.Near {
		return expression(db, "ST_Buffer($1, $2, 32)", e.Qualified(d.shape.Ref), e.Qualified(test.Distance.Ref))
	}
	return e.Qualified(d.shape.Ref)
}

// overZones gives a subquery of an aggregate over the zones that a feature meets.
func (d *divider) overZones(e *bind.Edit, features *bind.Source, aggregate node) node {
	b := d.block()
	var from node
	var conditions []node
	switch zones := d.zoneSources(features); {
	case d.isInSubquery():
		for _, condition := range b.Where() {
			conditions = append(conditions, e.Qualified(condition))
		}
		from = e.At(b.Node).Child("from_table").Clone()
	case d.join != nil:
		for _, condition := range d.join.Conditions {
			conditions = append(conditions, e.Qualified(condition))
		}
		from, _, _ = e.Among(b, zones, nil)
	default:
		from, conditions, _ = e.Among(b, zones, d.test.Node)
		conditions = append(conditions, e.Qualified(d.test.Node))
	}
	return sqltree.Scalar(sqltree.Select([]node{aggregate}, from, conditions...))
}
