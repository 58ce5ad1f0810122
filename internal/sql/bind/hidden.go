package bind

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// hiddenRead lists the hidden fields of a source that the query reads.
func (q *Query) hiddenRead(s *Source) (names []string) {
	for _, column := range s.Columns {
		if column.isHidden() && column.named {
			names = append(names, column.Name)
		}
	}
	return names
}

// Reveal gives the hidden fields that the query names, which its datasets' views must therefore have. The edit is the
// query with those left out of each *.
func (q *Query) Reveal() (e *Edit, fields map[*Table][]string) {
	fields = map[*Table][]string{}
	for _, b := range q.Blocks {
		for _, s := range b.Sources {
			for _, name := range q.hiddenRead(s) {
				if !slices.Contains(fields[s.Table], name) {
					fields[s.Table] = append(fields[s.Table], name)
				}
			}
		}
	}
	e = q.Edit()
	for _, b := range q.Blocks {
		for _, s := range b.Sources {
			if b.readsWholeRows && q.hiddenRead(s) == nil {
				e.withhold(s, fields[s.Table])
				continue
			}
			for _, name := range fields[s.Table] {
				e.hide(s, name)
			}
		}
	}
	for _, s := range q.unseen {
		e.withhold(s, fields[s.Table])
	}
	return e, fields
}

// withhold puts a subquery without some fields in a dataset's place, for a reader that takes all columns with no *.
func (e *Edit) withhold(s *Source, names []string) {
	if len(names) == 0 {
		return
	}
	star := sqltree.Star()
	for _, name := range names {
		star["exclude_list"] = append(star.List("exclude_list"), name)
	}
	at := e.At(s.Node)
	at.Become(sqltree.Derived(sqltree.Select([]node{star}, sqltree.As(at, s.Alias)), ""))
	at["alias"] = s.Alias
}
