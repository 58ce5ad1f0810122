package check

import (
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// "The villages that are far from every clinic" is often written as a join on being far from a clinic. That finds those
// which are far from some clinic, as nearly all are.

// apartJoin is a join or an EXISTS whose only link is that two geometries do not meet, or are far apart.
type apartJoin struct {
	block *bind.Block
	// features is nil for an EXISTS, whose features are those of an outer block.
	features, zones *bind.Source
	link            node
}

// findApartJoins finds those that take a feature for being apart from any one of several zones.
func (c *checker) findApartJoins() (findings []finding) {
	for _, b := range c.Query.Blocks {
		j := apartJoinOf(b)
		if j == nil || j.zones.Table != nil && j.zones.Table.Rows <= 1 && !j.zones.Table.Live {
			continue
		}
		if rows := b.Rows(); j.features != nil && slices.ContainsFunc(rows.Frames[0].Under(j.features),
			func(features *bind.Input) bool { return c.countsZones(rows, features) }) {
			continue
		}
		findings = append(findings, finding{
			says: fmt.Sprintf("The query takes a row if it is apart from any one row of %s, however near it is to "+
				"another.", j.zones.Label()),
			advice: "It takes the rows that are apart from all of them, each once.",
			fix:    func(e *bind.Edit) { j.correct(e) },
		})
	}
	return findings
}

// apartJoinOf gives nil for a block of any other form.
func apartJoinOf(b *bind.Block) *apartJoin {
	j := &apartJoin{block: b}
	var links []node
	for _, condition := range j.conditions() {
		if sources, known := b.SourcesOf(condition); !known || len(sources) > 1 {
			links = append(links, condition)
		}
	}
	if len(links) != 1 || !isApart(b.Rows().Term(links[0])) {
		return nil
	}
	j.link = links[0]
	if len(b.Sources) == 1 && b.Holder.Text("subquery_type") == "EXISTS" && b.KeepsRows() {
		j.zones = b.Sources[0]
		return j
	}
	if len(b.Sources) != 2 || b.Joins[0].Kind != "INNER" || b.Open || b.Sources[1].Lateral {
		return nil
	}
	// A query that gives anything of both sides wants the pairs.
	var given []node
	for _, column := range b.Columns {
		if pairsName.MatchString(column.Name) {
			return nil
		}
		given = append(given, column.Expression)
	}
	for _, order := range b.Node.Modifier("ORDER_MODIFIER").Children("orders") {
		given = append(given, order.Child("expression"))
	}
	given = slices.Concat(given, b.GroupKeys(), b.Node.Child("having").Conjuncts(), b.Node.Child("qualify").Conjuncts())
	read, known := b.SourcesOf(sqltree.And(given...))
	if !known || len(read) > 1 || len(read) == 1 && read[0].Block != b {
		return nil
	}
	j.features, j.zones = b.Sources[0], b.Sources[1]
	if inner := innerSide(apartCall(b.Rows().Term(j.link))); len(read) == 0 && inner != nil {
		read, _ = b.SourcesOf(inner.Ref)
	}
	if slices.Contains(read, j.zones) {
		j.features, j.zones = j.zones, j.features
	}
	return j
}

// innerSide gives the geometry of a call that would lie in the other, or nil if it may be either.
func innerSide(call *bind.Term) *bind.Term {
	switch test := call.Test(); {
	case call.Is("ST_Disjoint", "ST_Intersects"):
		return pointsIn(&bind.Test{A: call.Args[0], B: call.Args[1]})
	case test != nil && (test.Relation == bind.Within || test.Relation == bind.Covered):
		return test.A
	}
	return nil
}

// isApart reports whether a condition says that the geometries of two datasets do not meet, or are beyond a distance.
func isApart(t *bind.Term) bool {
	call := apartCall(t)
	return call != nil && !ofOneDataset(call.Args[0], call.Args[1])
}

// apartCall gives the call that takes the two geometries of such a condition, or nil.
func apartCall(t *bind.Term) *bind.Term {
	var call *bind.Term
	switch {
	case t.Is("ST_Disjoint"):
		call = t
	case t.Is("OPERATOR_NOT") && t.Args[0].Test() != nil && t.Args[0].Test().Relation != bind.OtherRelation:
		call = t.Args[0].Test().Call
	case t.Is("COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO"):
		call = distanceBeyond(t.Args[0], t.Args[1])
	case t.Is("COMPARE_LESSTHAN", "COMPARE_LESSTHANOREQUALTO"):
		call = distanceBeyond(t.Args[1], t.Args[0])
	}
	if call == nil || len(call.Args) < 2 {
		return nil
	}
	return call
}

// distanceBeyond gives the distance in the greater side of a comparison with a constant, or nil.
func distanceBeyond(greater, limit *bind.Term) *bind.Term {
	distance := greater.Product().Single()
	if distance == nil || !distance.Is("ST_Distance") || len(bind.Inputs(limit)) > 0 {
		return nil
	}
	return distance
}

func (j *apartJoin) conditions() []node {
	conditions := j.block.Where()
	for _, join := range j.block.Joins {
		conditions = append(conditions, join.Conditions...)
	}
	return conditions
}

// correct words it with NOT EXISTS.
func (j *apartJoin) correct(e *bind.Edit) {
	meets := sqltree.Not(e.Qualified(j.link))
	if j.link.Type() == "OPERATOR_NOT" {
		meets = e.Qualified(j.link.Children("children")[0])
	}
	if j.features == nil {
		e.At(j.link).Become(meets)
		exists := e.At(j.block.Holder)
		exists.Become(sqltree.Not(exists.Detach()))
		return
	}
	ofZones := []node{meets}
	var kept []node
	for _, condition := range j.conditions() {
		switch sources, _ := j.block.SourcesOf(condition); {
		case sqltree.Same(condition, j.link):
		case slices.Contains(sources, j.zones):
			ofZones = append(ofZones, e.Qualified(condition))
		default:
			kept = append(kept, e.Qualified(condition))
		}
	}
	isApart := sqltree.Not(sqltree.Exists(sqltree.Select([]node{number(1)}, e.Table(j.zones), ofZones...)))
	at := e.At(j.block.Node)
	at["from_table"], at["where_clause"] = e.Table(j.features), sqltree.And(append(kept, isApart)...)
}

// hasApartJoin reports whether some rows come of such a join, whose repeats are no trap of their own.
func hasApartJoin(rows *bind.Rows) bool {
	return slices.ContainsFunc(rows.Frames, func(f *bind.Frame) bool {
		j := apartJoinOf(f.Block)
		return j != nil && j.features != nil
	})
}
