package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/duck"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/note"
	"github.com/alidade-gis/alidade/internal/query"
	"github.com/alidade-gis/alidade/internal/query/sqltree"
)

// column is one column of a result.
type column struct {
	layer.Field
	sql string
	// from is the dataset that it passes through from, and empty for one that the operation makes.
	from string
}

// as passes fields of a source through, from under an alias. With none named, it passes them all.
func (s *source) as(alias string, fields ...field) []column {
	if len(fields) == 0 {
		fields = s.fields()
	}
	return s.only(alias, fields)
}

// only passes through the given fields, which may be none.
func (s *source) only(alias string, fields []field) (columns []column) {
	for _, f := range fields {
		columns = append(columns, column{f.Field, alias + "." + f.String(), s.Name})
	}
	return columns
}

// whole passes through every field, and the geometry if there is one.
func (s *source) whole(alias string) []column { return append(s.as(alias), s.shape(alias)...) }

func (s *source) shape(alias string) []column {
	if s.Geometry() == nil {
		return nil
	}
	return shape(alias + ".geom")
}

func made(name, sql string) []column { return []column{{Field: layer.Field{Name: name}, sql: sql}} }

func shape(sql string) []column { return made(query.GeomColumn, sql) }

func when(condition bool, columns []column) []column {
	if condition {
		return columns
	}
	return nil
}

// list writes a select list in which every column has a name of its own. What the operation makes keeps its
// documented name, so that a later query cannot read an older field by mistake.
func (r *run) list(groups ...[]column) string {
	columns := slices.Concat(groups...)
	slices.SortStableFunc(columns, func(a, b column) int {
		last := func(c column) int { return map[string]int{query.GeomColumn: 1}[c.Name] }
		return last(a) - last(b)
	})
	wanted, taken := map[string]bool{}, map[string]string{}
	for _, c := range columns {
		wanted[sqltree.Fold(c.Name)] = true
	}
	items := make([]string, len(columns))
	var changes []string
	for _, ours := range []bool{true, false} {
		for i, c := range columns {
			if ours != (c.from == "") {
				continue
			}
			name := c.Name
			if holder, clash := taken[sqltree.Fold(name)]; clash {
				if name = c.Name + "_2"; holder == "" && !ours {
					name = c.Name + "_old"
				}
				for n := 3; wanted[sqltree.Fold(name)]; n++ {
					name = fmt.Sprintf("%s_%d", c.Name, n)
				}
				changes = append(changes, fmt.Sprintf("%s of %s is %s", c.Name, cmp.Or(c.from, r.operation.Name), name))
			}
			wanted[sqltree.Fold(name)], taken[sqltree.Fold(name)], r.origins[sqltree.Fold(name)] = true, c.from, c.Field
			items[i] = c.sql + " AS " + duck.Name(name)
		}
	}
	if len(changes) > 0 {
		r.note(note.FieldsRenamed, "Names clashed, so %s.", few(changes))
	}
	return strings.Join(items, ", ")
}

// keys lists the columns' SQL after a first key, for GROUP BY, ORDER BY and PARTITION BY.
func keys(first string, columns []column) string {
	for _, c := range columns {
		first += ", " + c.sql
	}
	return first
}

// grouped is the GROUP BY and ORDER BY for some columns, or nothing for none.
func grouped(columns []column) string {
	if len(columns) == 0 {
		return ""
	}
	return fmt.Sprintf("GROUP BY %s ORDER BY %[1]s", keys(columns[0].sql, columns[1:]))
}

// statistics are aggregates over rows under the alias input.
type statistics []statistic

type statistic struct {
	column
	// adds says that its value over no rows is 0.
	adds bool
}

// aggregates gives the SQL of each statistic that has a name. Those in upper case need numbers.
var aggregates = map[string]string{
	"sum": "SUM(%s)", "mean": "AVG(%s)", "avg": "AVG(%s)", "median": "MEDIAN(%s)", "std": "STDDEV_SAMP(%s)", "range": "MAX(%[1]s) - MIN(%[1]s)",
	"min": "min(%s)", "max": "max(%s)", "count": "count(%s)", "distinct": "count(DISTINCT %s)",
	"first": "first(%s ORDER BY input.__row)", "last": "last(%s ORDER BY input.__row)", "list": "string_agg(DISTINCT %[1]s::VARCHAR, ', ' ORDER BY %[1]s::VARCHAR)",
}

const statisticsHelp = `Statistics are {"field": "sum"} or {"field": ["sum", "mean"]}, giving sum_field, with sum, mean, median, std, range, min, max, count, distinct, first, last or list; ` +
	`or {"name": "an SQL aggregate"}.`

func (r *run) statistics(s *source, p Param, asked object) (all statistics) {
	for _, m := range asked {
		words := []string{textOf(m.value)}
		if m.value[0] == '[' {
			words = decode[[]string](r, p, m.value)
		}
		for _, word := range words {
			format, known := aggregates[strings.ToLower(word)]
			if !known && !strings.Contains(word, "(") {
				r.refuse(statisticsHelp, "%.60q is not a statistic.", word)
			}
			if !known {
				all = append(all, statistic{column: made(m.name, string(r.expression(word)))[0]})
				continue
			}
			word = strings.ToLower(word)
			f := r.field(s, m.name, format[0] < 'a')
			all = append(all, statistic{made(word+"_"+f.Name, fmt.Sprintf(format, "input."+f.String()))[0], word == "count" || word == "distinct" || word == "sum"})
		}
	}
	return all
}

func (all statistics) columns() (columns []column) {
	for _, s := range all {
		columns = append(columns, s.column)
	}
	return columns
}

// numbered is the statistics as further items of an inner select list, and from reads them back from its alias.
func (all statistics) numbered() (sql string) {
	for i, s := range all {
		sql += fmt.Sprintf(", %s AS __s%d", s.sql, i)
	}
	return sql
}

func (all statistics) from(alias string) []column {
	columns := all.columns()
	for i, s := range all {
		if columns[i].sql = fmt.Sprintf("%s.__s%d", alias, i); s.adds {
			columns[i].sql = fmt.Sprintf("CASE WHEN %s.__n IS NULL THEN 0 ELSE %s END", alias, columns[i].sql)
		}
	}
	return columns
}
