package query

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Uses gives a test of whether the query may read a column of the dataset that some of its names mean. It goes by the
// text alone, and errs towards yes.
func (p *Parsed) Uses(names ...string) func(column string) bool {
	if p.Traced {
		// The result remembers what its rows were cut from.
		return func(string) bool { return true }
	}
	// own has the qualifiers that may mean the dataset, and others those that mean another.
	own, others, all := map[string]bool{}, map[string]bool{}, false
	sqltree.EachDataset(p.tree, func(table sqltree.Node, name string) {
		qualifiers := others
		if slices.Contains(names, name) {
			qualifiers = own
			all = all || len(table.List("column_name_alias")) > 0
		}
		qualifiers[sqltree.Fold(cmp.Or(table.Text("alias"), name))] = true
	})
	isOthers := func(qualifier string) bool { return others[sqltree.Fold(qualifier)] && !own[sqltree.Fold(qualifier)] }
	words := map[string]bool{}
	p.tree.Walk(func(n sqltree.Node) bool {
		switch path := n.Texts("column_names"); {
		case n.Class() == "COLUMN_REF" && len(path) == 2 && isOthers(path[0]):
			words[sqltree.Fold(path[0])] = true
			return false
		case n.Class() == "COLUMN_REF" && own[sqltree.Fold(path[len(path)-1])],
			n.Class() == "STAR" && !isOthers(n.Text("relation_name")),
			n.Class() == "POSITIONAL_REFERENCE", n.IsTable("PIVOT"), n.Text("ref_type") == "NATURAL":
			all = true
		}
		// A column can also be named in USING, or before a function as in geom.ST_Area().
		for key := range n {
			for _, word := range append(n.Texts(key), n.Text(key)) {
				words[sqltree.Fold(word)] = true
			}
		}
		return true
	})
	return func(column string) bool { return all || words[sqltree.Fold(column)] }
}
