package query

import (
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// RefuseTextOrder is an error if the statement sorts text that stands for other values, whose order is another.
// It is for a user's query: Alidade's own sort only to list values. No statement at all may compare such text.
func (s *Statement) RefuseTextOrder() error {
	if s.sortedText == nil {
		return nil
	}
	return refuseUnordered(s.sortedText)
}

func refuseUnordered(field *bind.Field) error {
	name := duckdb.Name(field.Name)
	hint := "Cast it, as in " + name + "::INTERVAL."
	switch field.Unordered {
	case layer.Dates:
		hint = "describe_data says why. Call import_data with date_order, or with types to make other values NULL; " +
			"or read it in SQL, as in try_strptime(" + name + ", '%d/%m/%Y')."
	case layer.Structures:
		hint = "Sort by a part of it, or cast it to VARCHAR for the order of text."
	case layer.Numbers:
		hint = "describe_data shows the words among them. try_cast(" + name + " AS DOUBLE) makes those NULL, " +
			"and a cast to VARCHAR keeps the order of text."
	}
	return fault.New(fault.Ambiguous, "%s in %s holds %s as text, which would be sorted and compared letter by letter.",
		field.Name, field.Table.Name, field.Unordered).WithHint("%s", hint)
}
