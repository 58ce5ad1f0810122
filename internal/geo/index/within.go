package index

// Within visits the items whose boxes are at most reach from query, until visit returns false.
func (t *Tree) Within(query *Box, reach float64, visit func(id int32) (more bool)) {
	t.within(query, reach, visit, len(t.levels)-1, 0)
}

func (t *Tree) within(query *Box, reach float64, visit func(int32) bool, level, first int) (more bool) {
	for i := first; i < min(first+fanOut, t.size(level)); i++ {
		switch {
		case t.box(level, i).Gap(query) > reach:
		case level < 0 && !visit(t.items[i].ID):
			return false
		case level >= 0 && !t.within(query, reach, visit, level-1, i*fanOut):
			return false
		}
	}
	return true
}

// Pool is a tree from which items are taken. A search skips the nodes that have been emptied, so taking all the items
// by overlapping searches costs little more than taking each once.
type Pool struct {
	tree *Tree
	// emptied[0] is for the items, and each further one for a level of the tree.
	emptied [][]bool
}

// Pool starts with all the tree's items.
func (t *Tree) Pool() *Pool {
	p := &Pool{tree: t}
	for level := -1; level < len(t.levels); level++ {
		p.emptied = append(p.emptied, make([]bool, t.size(level)))
	}
	return p
}

// Take offers the remaining items whose boxes are at most reach from query, and removes those that are accepted.
func (p *Pool) Take(query *Box, reach float64, accept func(id int32) bool) {
	p.take(query, reach, accept, len(p.tree.levels)-1, 0)
}

func (p *Pool) take(query *Box, reach float64, accept func(int32) bool, level, first int) (allGone bool) {
	t, emptied := p.tree, p.emptied[level+1]
	allGone = true
	for i := first; i < min(first+fanOut, t.size(level)); i++ {
		switch {
		case emptied[i] || t.box(level, i).Gap(query) > reach:
		case level < 0:
			emptied[i] = accept(t.items[i].ID)
		default:
			emptied[i] = p.take(query, reach, accept, level-1, i*fanOut)
		}
		allGone = allGone && emptied[i]
	}
	return allGone
}
