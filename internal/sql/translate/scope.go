package translate

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// scope has the values of the columns that one SELECT can see. The server never sees the user's names for them.
type scope struct {
	outer *scope
	// values has those of its sources' columns, and of its select list so far.
	values map[*bind.Column]value
	// aggregates says that an aggregate has been met.
	aggregates bool
}

// column gives the value that a name is bound to.
func (t *translator) column(n node, s *scope) value {
	name := strings.Join(n.Texts("column_names"), ".")
	if t.bound.IsDoubtful(n) {
		refuseFor("Give the alias another name.", "the alias %s inside a subquery", name)
	}
	ref, known := t.bound.Ref(n)
	for ; known && !ref.Part && s != nil; s = s.outer {
		if v, found := s.values[ref.Column]; found {
			return v
		}
	}
	refuseFor("Name a column, with an alias if it is computed.", "the reference %s", name)
	return value{}
}

// position gives the place in a block's select list that a key of GROUP BY or ORDER BY names, or -1.
func (t *translator) position(key node, b *bind.Block) int {
	ref, known := t.bound.Ref(key)
	if !known || ref.Source != nil || t.bound.IsDoubtful(key) {
		return -1
	}
	return slices.Index(b.Columns, ref.Column)
}

// only refuses a node that has any member but those that the translation reads.
func only(n node, known ...string) {
	n.EachChild(func(key string, child node) {
		if !slices.Contains(known, key) && (key != "order_bys" || len(child.List("orders")) > 0) {
			refuse("%s", clauseName(key))
		}
	})
}

func clauseName(key string) string {
	if key == "order_bys" || key == "arg_orders" {
		return "ORDER BY inside a function"
	}
	return strings.ToUpper(strings.NewReplacer("_list", "", "_expr", "", "_", " ").Replace(key))
}
