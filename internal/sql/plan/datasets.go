package plan

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// View is what a dataset's name stands for.
type View struct {
	Name string
	Rows int64
	Live *Live
	// Stored is nil if nothing can be kept of it.
	Stored *Stored
	// Unread has the folded names of geometry columns that the query does not use, and that cannot be read.
	Unread []string
}

// unreadKey notes a View's Unread on its table node.
const unreadKey = "@unread"

// readable is a * of all that can be read of a leaf, for a copy of its rows.
func (l *leaf) readable() node {
	var unread []string
	l.table.Walk(func(n node) bool {
		for _, column := range n.Texts(unreadKey) {
			if slices.Contains(l.columns, column) && !slices.Contains(unread, column) {
				unread = append(unread, column)
			}
		}
		return true
	})
	return starWithout(unread...)
}

// rowsKey notes a dataset's size on its table node. DuckDB ignores members that it does not know.
const rowsKey = "@rows"

// DatasetNames gives the name at each place where a query reads a dataset.
func DatasetNames(query node) (names []string) {
	sqltree.EachDataset(query, func(_ node, name string) { names = append(names, name) })
	return names
}

// Resolve points each of those places at the view for its name. It gives the live ones, for Scans.
func Resolve(query node, views map[string]View) (live []*Live) {
	sqltree.EachDataset(query, func(table node, name string) {
		view := views[name]
		table["alias"] = cmp.Or(table.Text("alias"), name)
		table.Retarget(view.Name)
		for _, column := range view.Unread {
			table[unreadKey] = append(table.List(unreadKey), column)
		}
		if view.Stored != nil {
			table[storedKey] = view.Stored
		}
		table[rowsKey], table[nameKey] = view.Rows, name
		if view.Live != nil {
			table[liveKey] = len(live)
			live = append(live, view.Live)
		}
	})
	return live
}

// nameKey notes the name that the user gave a dataset, for notes.
const nameKey = "@name"

// Computed gives the folded names that a query defines by an expression, and so are no longer a source's field.
func Computed(query node) map[string]bool {
	names := map[string]bool{}
	query.Walk(func(n node) bool {
		alias := n.Text("alias")
		if alias != "" && n.Class() != "" && (n.Class() != "COLUMN_REF" || !sqltree.SameName(alias, columnName(n))) {
			names[sqltree.Fold(alias)] = true
		}
		for _, replacement := range n.Children("replace_list") {
			names[sqltree.Fold(replacement.Text("key"))] = true
		}
		for _, alias := range append(n.Texts("column_name_alias"), n.Texts("aliases")...) {
			names[sqltree.Fold(alias)] = true
		}
		return true
	})
	return names
}
