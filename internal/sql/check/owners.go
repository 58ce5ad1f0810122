package check

import "github.com/alidade-gis/alidade/internal/sql/bind"

// Amounts are often in a table of their own, such as a census, that is joined by key to the boundaries. They belong to
// those features as much as the features' own fields do.

// featureKeys lists the columns of inputs with geometry that an input without any is joined on.
func featureKeys(rows *bind.Rows, table *bind.Input) (keys []*bind.Term) {
	if table.Source == nil || table.Column("geom") != nil {
		return nil
	}
	for _, condition := range rows.Conditions {
		for i := 0; i < 2 && condition.Is("COMPARE_EQUAL"); i++ {
			key := condition.Args[1-i].Bare()
			if condition.Args[i].Only() == table && key.Column != nil && key.Input.Frame.Rows == rows &&
				!key.Input.Filtering && key.Input.Column("geom") != nil {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// ownerOf gives the input whose features the amounts of an input are of. That is the input itself, unless each of its
// rows is joined to one feature of another.
func (c *checker) ownerOf(rows *bind.Rows, amounts *bind.Input) *bind.Input {
	for _, key := range featureKeys(rows, amounts) {
		field, query := key.Field(), key.Input.Source.Query
		if field != nil && c.isUnique([]*bind.Field{field}) ||
			query != nil && coversGroupKeys(query, []*bind.Term{key}) {
			return key.Input
		}
	}
	return amounts
}
