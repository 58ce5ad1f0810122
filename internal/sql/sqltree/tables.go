package sqltree

import (
	"path"
	"strings"
)

// TableName is the name in a reference to a table, as it was written.
func TableName(table Node) string {
	return strings.Join(table.Child("qualified_name").Texts("path"), ".")
}

// EachDataset visits every table in FROM that is not a CTE.
func EachDataset(query Node, visit func(table Node, name string)) {
	_ = query.WalkUp(nil, func(table Node, scope Scope) error {
		if table.IsTable("BASE_TABLE") && scope.Find(table) < 0 {
			visit(table, TableName(table))
		}
		return nil
	})
}

// AliasByStems gives FROM "data/roads.shp" the alias roads, if the query calls it that.
func AliasByStems(query Node) {
	qualifiers := map[string]bool{}
	query.Walk(func(n Node) bool {
		if names := n.Texts("column_names"); len(names) > 1 {
			qualifiers[Fold(names[0])] = true
		}
		qualifiers[Fold(n.Text("relation_name"))] = true
		return true
	})
	EachDataset(query, func(table Node, name string) {
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		if table.Text("alias") == "" && qualifiers[Fold(stem)] && !qualifiers[Fold(name)] {
			table["alias"] = stem
		}
	})
}
