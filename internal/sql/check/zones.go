package check

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// zone is an area that decided which features of an input are in some rows.
type zone struct {
	// feature is the input's geometry.
	feature *bind.Term
	// area is the zone's geometry, or what it is a buffer around. It is nil if that is inside a subquery.
	area *bind.Term
	// buffered says that the zone is all within a distance of the area.
	buffered bool
	// lift gives the zone as an expression in the block of the rows.
	lift func(*bind.Edit) node
	// key is set if the features were picked from a list of keys. It is their zone only if no two have one key.
	key *bind.Term
}

// zonesOf finds the zones that features of an input only had to meet, to pass some conditions.
func zonesOf(db *duckdb.DB, rows *bind.Rows, input *bind.Input, conditions []bind.Condition) (zones []zone) {
	if takesWhole(rows, conditions) {
		return nil
	}
	for _, condition := range conditions {
		z := zoneIn(db, rows, input, condition)
		if z == nil || slices.ContainsFunc(zones, z.isSame) {
			continue
		}
		if !keeps(condition, input) ||
			z.area != nil && needsMatch(filtersOf(input, conditions), foundWith(rows, input, z.area)) {
			zones = append(zones, *z)
		}
	}
	return zones
}

// takesWhole reports whether a query has a rule that gives each feature whole to a zone, such as "more than half
// inside", "where most of it lies" or "the nearest".
func takesWhole(rows *bind.Rows, conditions []bind.Condition) bool {
	if slices.ContainsFunc(conditions, func(condition bind.Condition) bool { return weighsShare(condition.Term) }) {
		return true
	}
	isOfPlace := func(t *bind.Term) bool { return t.Is("ST_Intersection", "ST_Share", "ST_Distance", "<->") }
	for _, frame := range rows.Frames {
		for _, order := range rankingsOf(frame) {
			if frame.Term(order.Child("expression")).Any(isOfPlace) {
				return true
			}
		}
	}
	return false
}

// rankingsOf lists the sort keys by which a frame may pick the best match of each row.
func rankingsOf(frame *bind.Frame) (orders []node) {
	b := frame.Block
	if b.Grouped {
		return nil
	}
	b.Expressions(func(n node) {
		if slices.Contains([]string{"row_number", "rank", "dense_rank"}, n.Function()) &&
			len(n.List("partitions")) > 0 {
			orders = append(orders, n.Children("orders")...)
		}
	})
	_, limited := b.Limit()
	if limited && len(b.OuterRefs) > 0 || len(b.Node.Modifier("DISTINCT_MODIFIER").List("distinct_on_targets")) > 0 {
		orders = append(orders, b.Node.Modifier("ORDER_MODIFIER").Children("orders")...)
	}
	return orders
}

func (z *zone) isSame(other zone) bool {
	return z.area != nil && other.area != nil && z.area.Same(other.area)
}

// weighsShare reports whether a condition compares the part of a feature that is in a zone with its whole.
func weighsShare(condition *bind.Term) bool {
	sizes, shared := 0, false
	condition.Walk(func(t *bind.Term) bool {
		if t.Is("ST_Area", "ST_Length") {
			sizes++
		}
		shared = shared || t.Is("ST_Intersection")
		return true
	})
	return shared && sizes > 1 || condition.Any(func(t *bind.Term) bool { return t.Is("ST_Share") })
}

func zoneIn(db *duckdb.DB, rows *bind.Rows, input *bind.Input, condition bind.Condition) *zone {
	if inner := condition.Subquery(); inner != nil && condition.Node.Text("subquery_type") == "EXISTS" {
		return zoneInExists(db, input, condition.Term, inner)
	}
	if z := zoneInList(db, input, condition.Term); z != nil {
		return z
	}
	test := condition.Test()
	feature, area := sidesOf(test, input.Source)
	join := condition.Join
	if feature == nil || feature.Bare().Input != input {
		return nil
	}
	if join != nil && join.Kind == "SEMI" {
		return zoneInSemiJoin(db, condition, feature, area)
	}
	lift := func(e *bind.Edit) node { return liftArea(db, e, rows, test, area) }
	return &zone{feature: feature, area: area, buffered: test.Relation == bind.Near, lift: lift}
}

// sidesOf reads a test as one of whether a source's lines or polygons meet an area. Both are nil for any other.
func sidesOf(test *bind.Test, source *bind.Source) (feature, area *bind.Term) {
	if test == nil || !slices.Contains([]bind.Relation{bind.Intersects, bind.Overlapping, bind.Near}, test.Relation) {
		return nil, nil
	}
	for _, sides := range [][2]*bind.Term{{test.A, test.B}, {test.B, test.A}} {
		feature, area = sides[0], sides[1]
		column := feature.Bare()
		isFeature := column.Column != nil && column.Input.Source == source && feature.Dimensions() != bind.Points
		isArea := test.Relation == bind.Near || area.Dimensions().Has(bind.Polygons)
		// The neighbours of a feature in its own dataset are wanted whole.
		if isFeature && isArea && !slices.Contains(bind.Inputs(area), column.Input) && !ofOneDataset(feature, area) {
			return feature, area
		}
	}
	return nil, nil
}

// correlatedSidesOf is sidesOf in a subquery, whose own rows have the area and whose outer rows have the feature.
func correlatedSidesOf(test *bind.Test, source *bind.Source, rows *bind.Rows) (feature, area *bind.Term) {
	feature, area = sidesOf(test, source)
	if feature == nil || len(rows.Own(bind.Inputs(feature))) > 0 || len(rows.Own(bind.Inputs(area))) == 0 {
		return nil, nil
	}
	return feature, area
}

// ofOneDataset reports whether two geometries are made from the same dataset.
func ofOneDataset(a, b *bind.Term) bool {
	others := geometryFields(b)
	return slices.ContainsFunc(geometryFields(a), func(field *bind.Field) bool {
		return slices.ContainsFunc(others, func(other *bind.Field) bool { return other.Table == field.Table })
	})
}

// geometryFields lists the datasets' geometries that a term is made from.
func geometryFields(t *bind.Term) (fields []*bind.Field) {
	t.Walk(func(part *bind.Term) bool {
		if field := part.Field(); field != nil && field.Shape != nil {
			fields = append(fields, field)
		}
		for _, definition := range part.Definitions() {
			fields = append(fields, geometryFields(definition)...)
		}
		return true
	})
	return fields
}

// liftArea gives the area of a test, which for one of distance is a buffer.
func liftArea(db *duckdb.DB, e *bind.Edit, rows *bind.Rows, test *bind.Test, area *bind.Term) node {
	if test.Relation == bind.Near {
		return expression(db, "ST_Buffer($1, $2, 32)", e.Lift(rows, area), e.Lift(rows, test.Distance))
	}
	return e.Lift(rows, area)
}

// zoneInExists gives the union of the areas that EXISTS looks among.
func zoneInExists(db *duckdb.DB, input *bind.Input, exists *bind.Term, inner *bind.Block) *zone {
	if !inner.KeepsRows() || len(inner.Node.List("modifiers")) > 0 || !slices.Contains(bind.Inputs(exists), input) {
		return nil
	}
	rows := inner.Rows()
	if takesWhole(rows, rows.Conditions) {
		return nil
	}
	for _, condition := range rows.Conditions {
		test := condition.Test()
		feature, area := correlatedSidesOf(test, input.Source, rows)
		if feature == nil {
			continue
		}
		return &zone{feature: input.Column(feature.Bare().Column.Name), lift: func(e *bind.Edit) node {
			union := expression(db, "ST_Union($1)", liftArea(db, e, rows, test, area))
			subquery := e.Copy(exists.Node)
			subquery["subquery_type"] = "SCALAR"
			subquery.Subquery()["select_list"] = []any{union}
			return e.Carry(exists.Frame, "zone", subquery)
		}}
	}
	return nil
}

// zoneInSemiJoin is zoneInExists for a semi join with one table.
func zoneInSemiJoin(db *duckdb.DB, condition bind.Condition, feature, area *bind.Term) *zone {
	join, test := condition.Join, condition.Test()
	if len(join.Right) != 1 || area.RefFrame != condition.RefFrame {
		return nil
	}
	return &zone{feature: feature, lift: func(e *bind.Edit) node {
		shape := e.Qualified(area.Ref)
		if test.Relation == bind.Near {
			shape = expression(db, "ST_Buffer($1, $2, 32)", shape, e.Qualified(test.Distance.Ref))
		}
		var conditions []node
		for _, part := range join.Conditions {
			conditions = append(conditions, e.Qualified(part))
		}
		union := sqltree.Select([]node{expression(db, "ST_Union($1)", shape)}, e.Table(join.Right[0]), conditions...)
		return e.Carry(condition.RefFrame, "zone", sqltree.Scalar(union))
	}}
}

// zoneInList is zoneInExists for "id IN (SELECT id …)", where the subquery picks rows of the same dataset by a zone.
func zoneInList(db *duckdb.DB, input *bind.Input, in *bind.Term) *zone {
	inner := in.Subquery()
	if inner == nil || in.Node.Text("comparison_type") != "COMPARE_EQUAL" || in.Node.Text("subquery_type") != "ANY" ||
		len(in.Args) == 0 || len(inner.Columns) != 1 || inner.Grouped || len(inner.Sources) == 0 ||
		inner.Node.Modifier("LIMIT_MODIFIER") != nil || inner.Node.Child("qualify") != nil {
		return nil
	}
	rows := inner.Rows()
	id, listed := in.Args[0], rows.Term(inner.Columns[0].Expression)
	if id.Input != input || id.Field() == nil || id.Field() != listed.Field() || listed.Input.Frame.Rows != rows {
		return nil
	}
	zones := zonesOf(db, rows, listed.Input, rows.Conditions)
	if len(zones) == 0 {
		return nil
	}
	feature := input.Column(zones[0].feature.Bare().Column.Name)
	if feature == nil {
		return nil
	}
	return &zone{feature: feature, key: id, lift: func(e *bind.Edit) node {
		key, area := e.NewName("key"), e.NewName("area")
		items := []any{sqltree.As(e.Lift(rows, listed), key), sqltree.As(liftZones(db, e, zones), area)}
		list := e.Copy(in.Node).Subquery()
		list["select_list"], list["modifiers"] = items, []any{}
		union := sqltree.Select([]node{expression(db, "ST_Union($1)", sqltree.Column(area))}, sqltree.Derived(list, ""),
			sqltree.Equal(sqltree.Column(key), e.Copy(id.Ref)))
		return e.Carry(in.Frame, "zone", sqltree.Scalar(union))
	}}
}

// confirmed leaves out the zones that only picked some key which several features have.
func (c *checker) confirmed(zones []zone) []zone {
	return slices.DeleteFunc(zones, func(z zone) bool {
		return z.key != nil && !c.isUnique([]*bind.Field{z.key.Field()})
	})
}

// liftZones gives the ground that is in all of some zones.
func liftZones(db *duckdb.DB, e *bind.Edit, zones []zone) node {
	area := zones[0].lift(e)
	for _, z := range zones[1:] {
		area = expression(db, "ST_Intersection($1, $2)", area, z.lift(e))
	}
	return area
}

// wholeOf gives the geometry of an input that a term is a piece of, or nil if it is no piece of that input's.
func wholeOf(piece *bind.Term, input *bind.Input) *bind.Term {
	var from []*bind.Term
	switch piece = piece.Bare(); {
	case len(piece.Args) == 0:
	case piece.Is("ST_Intersection"):
		from = piece.Args
	case piece.Is("ST_Difference", "ST_ClipByBox2D"):
		from = piece.Args[:1]
	case piece.Is(functions.Piece):
		from = piece.Args[1:]
	case piece.Is("ST_CollectionExtract", "CASE_EXPR", "OPERATOR_COALESCE"):
		for _, operand := range piece.Args {
			if whole := wholeOf(operand, input); whole != nil {
				return whole
			}
		}
	}
	for _, operand := range from {
		if column := operand.Bare(); column.Column != nil && column.Input == input {
			if operand.Dimensions() == bind.Points {
				return nil
			}
			return operand
		}
		if whole := wholeOf(operand, input); whole != nil {
			return whole
		}
	}
	return nil
}

// isAmount reports whether a value of one input belongs to its feature as a whole, so that a part has a share of it.
// Such a value is made of fields, and of the feature's own area or length.
func isAmount(value *bind.Term) bool {
	fit := len(bind.Inputs(value)) > 0
	value.Walk(func(t *bind.Term) bool {
		if t.Is("ST_Area", "ST_Length") && len(t.Args) > 0 && t.Args[0].Bare().Column != nil {
			return false
		}
		fit = fit && functions.Find(t.Name) == nil && t.Subquery() == nil
		return fit
	})
	return fit
}
