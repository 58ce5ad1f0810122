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

// readable is a * of all that can be read of a leaf and that its block may want, for a copy of its rows.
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
	for _, column := range l.unnamed() {
		if !slices.Contains(unread, column) && len(unread)+1 < len(l.columns) {
			unread = append(unread, column)
		}
	}
	return starWithout(unread...)
}

// unnamed lists the columns of a stored leaf that nothing in its block can read.
func (l *leaf) unnamed() []string {
	if l.stored() == nil || l.block.exotic {
		return nil
	}
	named, takesAll := map[string]bool{}, false
	l.block.query.Walk(func(n node) bool {
		// A column can also be named before a function, as in name.upper().
		for _, name := range slices.Concat(
			n.Texts("column_names"), n.Texts("using_columns"), n.Child("qualified_name").Texts("path"),
		) {
			named[sqltree.Fold(name)] = true
		}
		takesAll = takesAll || n.Text("ref_type") == "NATURAL" ||
			n.Class() == "STAR" && sqltree.SameName(n.Text("relation_name"), l.alias())
		return true
	})
	isStar := func(item node) bool { return item.Class() == "STAR" }
	if takesAll || slices.ContainsFunc(l.block.query.Children("select_list"), isStar) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.columns), func(column string) bool { return named[column] })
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
