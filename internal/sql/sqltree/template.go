package sqltree

import (
	"strconv"
	"strings"
	"sync"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
)

// templates has the tree of each text that Template has been given. They are all literals in the source.
var templates sync.Map

// Template gives the tree of a query that Alidade wrote, in which $1, $2 and so on stand for expressions, and "$1"
// in FROM for a query.
func Template(db *duckdb.DB, sql string, args ...Node) (Node, error) {
	parsed, known := templates.Load(sql)
	if !known {
		tree, err := Parse(db, sql)
		if err != nil {
			return nil, err
		}
		parsed, _ = templates.LoadOrStore(sql, tree)
	}
	tree := parsed.(Node).Clone()
	tree.Walk(func(n Node) bool {
		number, isTable := strings.CutPrefix(n.Text("table_name"), "$")
		if !isTable {
			number = n.Text("identifier")
		}
		position, err := strconv.Atoi(number)
		if err != nil {
			return true
		}
		arg := args[position-1].Clone()
		if isTable {
			n.Become(Derived(arg, ""))
		} else {
			n.Become(arg)
		}
		return false
	})
	return tree, nil
}
