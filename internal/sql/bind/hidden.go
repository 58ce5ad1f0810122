package bind

import "slices"

// hiddenRead lists the hidden fields of a source that the query reads.
func (q *Query) hiddenRead(s *Source) (names []string) {
	for _, column := range s.Columns {
		if column.isHidden() && column.named {
			names = append(names, column.Name)
		}
	}
	return names
}

// Reveal gives the hidden fields that the query names, which its datasets' views must therefore have. The tree is the
// query with those left out of each *.
func (q *Query) Reveal() (tree node, fields map[*Table][]string) {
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
	if len(fields) == 0 {
		return q.tree.Clone(), nil
	}
	e := q.Edit()
	for _, b := range q.Blocks {
		for _, s := range b.Sources {
			for _, name := range fields[s.Table] {
				e.hide(s, name)
			}
		}
	}
	return e.Tree, fields
}
