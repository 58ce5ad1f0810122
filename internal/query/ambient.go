package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/query/sqltree"
)

// Ambient holds for every statement until it is set again.
type Ambient struct {
	// Values are what each $name stands for.
	Values map[string]any
	// Unsteady is told of a function that reads the clock or draws lots, and may refuse it.
	Unsteady func(name string) error
}

var unsteady = strings.Fields(`now today current_date current_time current_timestamp current_localtime current_localtimestamp localtime localtimestamp
	get_current_time get_current_timestamp transaction_timestamp ago random uuid uuidv4 uuidv7 gen_random_uuid`)

func (a Ambient) apply(tree sqltree.Node, own map[string]any) (err error) {
	values := map[string]any{}
	maps.Copy(values, a.Values)
	maps.Copy(values, own)
	if sqltree.Bind(tree, values); a.Unsteady == nil {
		return nil
	}
	tree.Walk(func(n sqltree.Node) bool {
		name := n.Function()
		// CURRENT_DATE and its like are parsed as columns.
		if column := sqltree.Fold(strings.Join(n.Texts("column_names"), ".")); strings.HasPrefix(column, "current_") || strings.HasPrefix(column, "localtime") {
			name = column
		}
		if slices.Contains(unsteady, name) || name == "age" && len(n.Args()) == 1 {
			err = a.Unsteady(name)
		}
		return err == nil
	})
	return err
}
