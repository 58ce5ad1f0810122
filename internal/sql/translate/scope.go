package translate

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// column is a value with the names by which the user's SQL finds it. The server never sees those names.
type column struct {
	value
	table, name string
	// merged is the right one of the two columns of USING, which only its table's name finds.
	merged bool
}

// scope is what the expressions of one SELECT can see.
type scope struct {
	outer   *scope
	with    map[string]definition
	columns []column
	// items are the select list so far, whose aliases are names too.
	items []column
	// sideways marks the tables to the left of a subquery in FROM.
	sideways   bool
	correlated bool
	// aggregates says that an aggregate has been met.
	aggregates bool
}

// definition is a WITH entry, which is translated where it is used.
type definition struct {
	entry node
	scope *scope
}

func (s *scope) definition(name string) (definition, bool) {
	for ; s != nil; s = s.outer {
		if d, ok := s.with[sqltree.Fold(name)]; ok {
			return d, true
		}
	}
	return definition{}, false
}

func find(columns []column, path []string) int {
	return slices.IndexFunc(columns, func(c column) bool {
		return sqltree.SameName(c.name, path[len(path)-1]) &&
			(len(path) == 1 && !c.merged || len(path) == 2 && sqltree.SameName(c.table, path[0]))
	})
}

func (s *scope) resolve(path []string) value {
	for level := s; level != nil; level = level.outer {
		if at := find(level.columns, path); at >= 0 {
			if level.sideways {
				refuseFor("Join within a distance, and keep the nearest with row_number().", "LATERAL")
			}
			for inner := s; inner != level; inner = inner.outer {
				inner.correlated = true
			}
			return level.columns[at].value
		}
		if at := find(level.items, path); at >= 0 && len(path) == 1 {
			if level != s || s.outer.sees(path) {
				refuseFor("Give the alias another name.", "the alias %s inside a subquery", path[0])
			}
			return level.items[at].value
		}
	}
	refuseFor("Name a column, with an alias if it is computed.", "the reference %s", strings.Join(path, "."))
	return value{}
}

func (s *scope) sees(path []string) bool {
	return s != nil && (find(s.columns, path) >= 0 || s.outer.sees(path))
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
