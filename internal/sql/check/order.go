package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/bind"
)

// ordering is a place where a query depends on the order of some values.
type ordering struct {
	value *bind.Term
	// against has what it is compared with. It is empty if it is sorted, or its least or greatest is taken.
	against []*bind.Term
	// listing says that it only sorts the rows that are shown, all of them.
	listing bool
}

// firstOrdered has the functions whose result depends on the order of their arguments, with the first that counts.
var firstOrdered = map[string]int{
	"min": 0, "max": 0, "least": 0, "greatest": 0, "median": 0, "quantile": 0, "quantile_disc": 0,
	"arg_min": 1, "arg_max": 1, "argmin": 1, "argmax": 1, "min_by": 1, "max_by": 1,
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// orderings lists a query's sorts, and its comparisons by size or with an ISO date.
func orderings(q *bind.Query) (all []ordering) {
	for _, b := range q.Blocks {
		_, limited := b.Limit()
		for _, key := range b.Node.Modifier("ORDER_MODIFIER").Children("orders") {
			for _, value := range sortedBy(q, b, key.Child("expression")) {
				all = append(all, ordering{value: value, listing: !limited})
			}
		}
		b.Expressions(func(n node) {
			var sorted []node
			for _, key := range slices.Concat(n.Children("orders"), n.Child("order_bys").Children("orders")) {
				sorted = append(sorted, key.Child("expression"))
			}
			if first, ok := firstOrdered[n.Function()]; ok && len(n.Args()) > first {
				sorted = append(sorted, n.Args()[first:]...)
			}
			for _, value := range sorted {
				all = append(all, ordering{value: b.Rows().Term(value)})
			}
			if comparesSizes(n) {
				operands := b.Rows().Term(n).Args
				for i, operand := range operands {
					all = append(all, ordering{value: operand, against: slices.Delete(slices.Clone(operands), i, i+1)})
				}
			}
		})
	}
	return all
}

// sortedBy gives what a key in a block's ORDER BY stands for.
func sortedBy(q *bind.Query, b *bind.Block, key node) (values []*bind.Term) {
	if key.Class() == "STAR" {
		for _, column := range b.Columns {
			values = append(values, b.Definitions(column)...)
		}
		return values
	}
	if ref, known := q.Ref(key); known && len(b.Branches) > 0 {
		return b.Definitions(ref.Column)
	}
	return []*bind.Term{b.Rows().Term(key)}
}

func comparesSizes(n node) bool {
	isISODate := func(side node) bool {
		text, isText := side.Literal("STRING")
		return isText && isoDate.MatchString(text)
	}
	return n.Class() == "BETWEEN" || n.Class() == "COMPARISON" &&
		(strings.Contains(n.Type(), "THAN") || isISODate(n.Child("left")) || isISODate(n.Child("right")))
}

// textsOf lists the fields whose text a term hands on.
func textsOf(t *bind.Term) (fields []*bind.Field) {
	if !t.Is("trim", "nullif", "ifnull", "OPERATOR_COALESCE") {
		return t.Fields()
	}
	for _, operand := range t.Args {
		fields = append(fields, textsOf(operand)...)
	}
	return fields
}

// Unordered gives a field that a query compares, and one that it sorts, although their text stands for values whose
// order is another. Each is nil if there is none.
func Unordered(q *bind.Query) (compared, sorted *bind.Field) {
	for _, o := range orderings(q) {
		for _, field := range textsOf(o.value) {
			if field.Unordered != "" && len(o.against) > 0 {
				compared = field
			} else if field.Unordered != "" {
				sorted = field
			}
		}
	}
	return compared, sorted
}

// codeName matches the names of codes, whose digits are rightly in the order of text.
var codeName = regexp.MustCompile(`(?i)(^|_)(id|no|key)$|code|fips|geoid|zip|phone|(bm|dm|bh|bsm)$|代码|编码|编号`)

// findTextNumbers finds numbers that are sorted or compared as text, so that 900 comes after 12000.
func (c *checker) findTextNumbers() (findings []finding) {
	places := map[*bind.Field][]*bind.Term{}
	var fields []*bind.Field
	for _, o := range orderings(c.Query) {
		for _, field := range textsOf(o.value) {
			if field.Type != layer.Text || field.Subtype == layer.Enum || field.Domain != nil ||
				codeName.MatchString(field.Name) || !c.holdsNumbers(field) {
				continue
			}
			if places[field] == nil {
				fields = append(fields, field)
			}
			places[field] = append(places[field], o.value)
		}
	}
	for _, field := range fields {
		findings = append(findings, finding{
			says: fmt.Sprintf("%s of %s holds numbers as text, which is ordered letter by letter, with 9 after 10.",
				field.Name, field.Table.Name),
			advice:  "It reads them as numbers.",
			proven:  true,
			ordered: c.Query.Root.Node.Modifier("ORDER_MODIFIER") != nil,
			fix: func(e *bind.Edit) {
				for _, value := range places[field] {
					e.Wrap(value, func(text node) node { return c.expression("TRY_CAST($1 AS DOUBLE)", text) })
				}
			},
		})
	}
	return findings
}

var (
	plainNumber = regexp.MustCompile(`^\s*-?(0|[1-9]\d*)(\.\d+)?\s*$`)
	leadingZero = regexp.MustCompile(`^\s*0\d`)
)

// holdsNumbers reports whether three in four of the different values that a text field starts with are numbers. The
// others are then marks such as "n/a", which are why it is text. A leading zero shows a code.
func (c *checker) holdsNumbers(field *bind.Field) bool {
	const enough = 2000
	holds, _ := fact(c, "numbers "+field.Name, func() (bool, error) {
		answer, err := c.Engine.Run(fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s <> '' LIMIT %[3]d",
			duckdb.Name(field.Name), duckdb.Name(field.Table.SQLName), enough))
		if err != nil {
			return false, err
		}
		numbers, others := map[string]bool{}, map[string]bool{}
		for _, row := range answer.Rows {
			switch text, _ := row[0].(string); {
			case leadingZero.MatchString(text):
				return false, nil
			case plainNumber.MatchString(text):
				numbers[text] = true
			default:
				others[text] = true
			}
		}
		return len(numbers) > 0 && len(numbers) >= 3*len(others), nil
	}, field.Table)
	return holds
}
