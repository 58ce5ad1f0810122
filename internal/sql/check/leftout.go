package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// An inner join gives no row to a zone that has nothing in it. A list of counts without its zeros is still true, but
// the mean of those counts is not, and nor is the zone with the fewest.

// zoneCounts is a block that counts or adds up the rows of one source for each zone of another, by an inner join.
type zoneCounts struct {
	block          *bind.Block
	zones, members *bind.Source
	// marker is the members' side of the spatial test, which is NULL only where an outer join finds none.
	marker node
}

// findLeftOutZones finds the answers that would change if the zones with no match had a 0.
func (c *checker) findLeftOutZones() (findings []finding) {
	for _, b := range c.Query.Blocks {
		z := zoneCountsOf(b)
		if z == nil || !slices.ContainsFunc(c.Query.Blocks, func(reader *bind.Block) bool {
			return zerosMatterTo(reader, func(t *bind.Term) bool { return z.isTally(t.Node) })
		}) {
			continue
		}
		found := tallyOf(c.ask(`SELECT count(*) FILTER (WHERE hit), count(*) FROM "$1" r`, z.unmatched(c.Query.Edit())))
		if found.clears() {
			continue
		}
		findings = append(findings, finding{
			says: fmt.Sprintf("The join leaves out %s of %s, with nothing of %s, so the answer lacks the zeros.",
				found.of("row"), z.zones.Label(), z.members.Label()),
			advice: "It keeps those with an outer join.",
			proven: found.known,
			fix:    func(e *bind.Edit) { c.keepEmptyZones(e, z) },
		})
	}
	return findings
}

// zoneCountsOf gives nil for a block of any other form.
func zoneCountsOf(b *bind.Block) *zoneCounts {
	if len(b.Joins) != 1 || b.Joins[0].Kind != "INNER" || len(b.GroupKeys()) == 0 || len(b.OuterRefs) > 0 ||
		len(b.Joins[0].Node.List("using_columns")) > 0 || b.Joins[0].Node.Text("ref_type") == "NATURAL" ||
		b.Sources[0].Lateral || b.Sources[1].Lateral {
		return nil
	}
	grouped, known := b.SourcesOf(sqltree.And(b.GroupKeys()...))
	if !known || len(grouped) != 1 {
		return nil
	}
	z := &zoneCounts{block: b, zones: grouped[0], members: b.Sources[1-slices.Index(b.Sources, grouped[0])]}
	for _, condition := range slices.Concat(b.Joins[0].Conditions, b.Where()) {
		test := b.Rows().Term(condition).Test()
		if test == nil || test.Call.Frame.Parent != nil || !z.reads(condition, z.zones) {
			continue
		}
		for _, side := range []*bind.Term{test.A, test.B} {
			if z.reads(side.Ref, z.members) && !z.reads(side.Ref, z.zones) {
				z.marker = side.Ref
			}
		}
	}
	takesZonesAlone := func(call node) bool {
		return z.isTally(call) && z.reads(call, z.zones) && !z.reads(call, z.members)
	}
	if z.marker == nil || slices.ContainsFunc(b.Aggregates, takesZonesAlone) {
		return nil
	}
	return z
}

// unmatched gives a query of the zones, whose column hit is true of those with no match.
func (z *zoneCounts) unmatched(e *bind.Edit) node {
	_, conditions, _ := e.Among(z.block, z.block.Sources, nil)
	isMatched := sqltree.Exists(sqltree.Select([]node{number(1)}, e.Table(z.members), conditions...))
	return rowsAmong(e, z.block, []*bind.Source{z.zones}, nil, hit(sqltree.Not(isMatched)))
}

func (z *zoneCounts) reads(expression node, s *bind.Source) bool {
	sources, _ := z.block.SourcesOf(expression)
	return slices.Contains(sources, s)
}

// isTally reports whether a call is one of the block's counts or sums.
func (z *zoneCounts) isTally(call node) bool {
	return call.Class() == "FUNCTION" && slices.Contains(slices.Concat(counts, sums), call.Function()) &&
		slices.ContainsFunc(z.block.Aggregates, func(own node) bool { return sqltree.Same(own, call) })
}

// growsWith reports whether a term is a positive multiple of a tally, as a density is.
func growsWith(t *bind.Term, isTally func(*bind.Term) bool) bool {
	product := t.Product()
	if len(product.Factors) != 1 || product.Scale <= 0 {
		return false
	}
	factor := product.Factors[0]
	return isTally(factor) || slices.ContainsFunc(factor.Definitions(), func(inner *bind.Term) bool {
		return growsWith(inner, isTally)
	})
}

// zerosMatterTo reports whether a block takes the mean or the least of some tallies, or the zones with the fewest.
func zerosMatterTo(b *bind.Block, isTally func(*bind.Term) bool) (matter bool) {
	if b.Node.Type() != "SELECT_NODE" {
		return false
	}
	orders := b.Node.Modifier("ORDER_MODIFIER").Children("orders")
	if _, limited := b.Limit(); limited && len(orders) > 0 && orders[0].Type() != "DESCENDING" {
		matter = growsWith(b.Rows().Term(orders[0].Child("expression")), isTally)
	}
	for _, t := range b.Rows().Terms(b.Aggregates) {
		matter = matter || t.Is("avg", "mean", "median", "min") && len(t.Args) == 1 && growsWith(t.Args[0], isTally)
	}
	for _, t := range b.Rows().Terms(slices.Concat(b.Where(), b.Node.Child("having").Conjuncts())) {
		if len(t.Args) != 2 {
			continue
		}
		limit, isNumber := t.Args[1].Number()
		takesZero := t.Is("COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO") || t.Is("COMPARE_EQUAL") && limit == 0
		matter = matter || isNumber && takesZero && growsWith(t.Args[0], isTally)
	}
	return matter
}

// keepEmptyZones makes the join an outer one, in which a zone with no match has tallies of 0.
func (c *checker) keepEmptyZones(e *bind.Edit, z *zoneCounts) {
	b := z.block
	var on, where []node
	for _, condition := range slices.Concat(b.Joins[0].Conditions, b.Where()) {
		if z.reads(condition, z.members) {
			on = append(on, e.Copy(condition))
		} else {
			where = append(where, e.Copy(condition))
		}
	}
	join := e.At(b.Joins[0].Node)
	join["join_type"], join["ref_type"], join["condition"] = "LEFT", "REGULAR", sqltree.And(on...)
	if z.zones == b.Sources[1] {
		join["join_type"] = "RIGHT"
	}
	delete(e.At(b.Node), "where_clause")
	if len(where) > 0 {
		e.At(b.Node)["where_clause"] = sqltree.And(where...)
	}
	for _, call := range b.Aggregates {
		if !z.isTally(call) {
			continue
		}
		t := newTotal(b, call)
		tally := e.At(call).Detach()
		switch {
		case t.argument == nil:
			tally = t.recast(e, "count", []node{e.Copy(z.marker)})
		case !z.reads(call.Args()[0], z.members):
			tally = t.recast(e, call.Function(), []node{e.Copy(call.Args()[0])}, notNull(e.Copy(z.marker)))
		}
		if t.function == "sum" {
			tally = c.expression("coalesce($1, 0)", tally)
		}
		t.become(e, tally)
	}
}
