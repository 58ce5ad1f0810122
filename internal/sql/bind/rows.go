package bind

import "slices"

// Rows is what a block's FROM and WHERE give, seen through every subquery and CTE that passes rows on one for one.
// Each row is made of one row of each input.
type Rows struct {
	Block *Block
	// Inputs are in the order in which they are written.
	Inputs []*Input
	// Conditions are the parts of each WHERE and ON on the way.
	Conditions []Condition
	// Frames has the block's own first.
	Frames []*Frame
}

// Frame is one reading of a block on the way to some Rows. A CTE that is joined to itself has two.
type Frame struct {
	Block *Block
	Rows  *Rows
	// Parent reads it as the source Via. Both are nil for the first frame.
	Parent *Frame
	Via    *Source

	inputs map[*Source]*Input
	frames map[*Source]*Frame
	// parts stands for the rows that unnest or ST_Dump makes in the select list.
	parts *Input
}

// Input is a table whose rows cannot be seen into: a dataset, a table function, or a query that groups or unites rows.
type Input struct {
	// Source is nil for the rows that unnest or ST_Dump makes in a select list.
	Source *Source
	Frame  *Frame
	// Nullable and Filtering are as for a Source, by any join on the way.
	Nullable, Filtering bool
}

// Condition is a part of a WHERE or of an ON.
type Condition struct {
	*Term
	// Join is nil for WHERE.
	Join *Join
}

// Rows sees through the block's FROM.
func (b *Block) Rows() *Rows {
	if b.rows == nil {
		b.rows = &Rows{Block: b}
		b.rows.addFrame(b, nil, nil)
		for _, f := range b.rows.Frames {
			f.addConditions()
		}
	}
	return b.rows
}

func (r *Rows) addFrame(b *Block, parent *Frame, via *Source) *Frame {
	f := &Frame{
		Block:  b,
		Rows:   r,
		Parent: parent,
		Via:    via,
		inputs: map[*Source]*Input{},
		frames: map[*Source]*Frame{},
	}
	r.Frames = append(r.Frames, f)
	b.query.budget--
	for _, s := range b.Sources {
		if s.Query != nil && s.Query.KeepsRows() && s.Query.Extensible() && !s.Open && !b.query.Exhausted() {
			f.frames[s] = r.addFrame(s.Query, f, s)
		} else {
			f.inputs[s] = f.addInput(s)
		}
	}
	if b.expands() && !b.Grouped {
		f.parts = f.addInput(nil)
	}
	return f
}

func (f *Frame) addInput(s *Source) *Input {
	input := &Input{Source: s, Frame: f}
	for _, step := range append(f.path(), s) {
		input.Nullable = input.Nullable || step != nil && step.Nullable
		input.Filtering = input.Filtering || step != nil && step.Filtering
	}
	f.Rows.Inputs = append(f.Rows.Inputs, input)
	return input
}

// path lists the sources through which the frame is read, from the inside out.
func (f *Frame) path() (sources []*Source) {
	for ; f.Parent != nil; f = f.Parent {
		sources = append(sources, f.Via)
	}
	return sources
}

func (f *Frame) addConditions() {
	add := func(condition node, join *Join) {
		for _, part := range f.Term(condition).conjuncts() {
			f.Rows.Conditions = append(f.Rows.Conditions, Condition{part, join})
		}
	}
	for _, join := range f.Block.Joins {
		for _, condition := range join.Conditions {
			add(condition, join)
		}
	}
	for _, condition := range f.Block.Where() {
		add(condition, nil)
	}
}

// Term sees through an expression that is written in the block itself.
func (r *Rows) Term(expression node) *Term { return r.Frames[0].Term(expression) }

// Terms is Term for several expressions.
func (r *Rows) Terms(expressions []node) []*Term {
	terms := make([]*Term, len(expressions))
	for i, expression := range expressions {
		terms[i] = r.Term(expression)
	}
	return terms
}

// Own leaves out of some inputs those of an outer query, which are the same for all of these rows.
func (r *Rows) Own(inputs []*Input) []*Input {
	return slices.DeleteFunc(slices.Clone(inputs), func(input *Input) bool { return input.Frame.Rows != r })
}

// Under lists the inputs that one of the frame's sources, or one of an outer block's, is made of.
func (f *Frame) Under(s *Source) []*Input {
	holder := f.holderOf(s)
	if holder == nil {
		return nil
	}
	if input := holder.inputs[s]; input != nil {
		return []*Input{input}
	}
	return holder.frames[s].Inputs()
}

// Inputs lists those that the frame's rows are made of.
func (f *Frame) Inputs() []*Input {
	return slices.DeleteFunc(slices.Clone(f.Rows.Inputs), func(input *Input) bool {
		at := input.Frame
		for at != nil && at != f {
			at = at.Parent
		}
		return at == nil
	})
}

// holderOf finds the frame that has a source in its FROM: this one, or one whose columns are in scope here.
func (f *Frame) holderOf(s *Source) *Frame {
	for f.Block != s.Block {
		switch {
		case f.Parent != nil:
			f = f.Parent
		case f.Block.Outer != nil:
			f = f.Block.Outer.Rows().Frames[0]
		default:
			return nil
		}
	}
	return f
}

// Table is the dataset that the input is, or nil.
func (i *Input) Table() *Table {
	if i.Source == nil {
		return nil
	}
	return i.Source.Table
}

// Label is how a note names it.
func (i *Input) Label() string {
	if i.Source == nil {
		return "the parts"
	}
	return i.Source.Label()
}

// Dependent reports whether its rows are made anew for each row of other inputs, and so have no identity of their own.
func (i *Input) Dependent() bool { return i.Source == nil || i.Source.Lateral }

// Column gives the term for one of the input's columns, whether or not the query reads it. It is nil if there is none.
func (i *Input) Column(name string) *Term {
	if i.Source == nil || findColumn(i.Source.Columns, name) == nil {
		return nil
	}
	return i.Frame.Term(i.Frame.Block.query.refTo(i.Source, findColumn(i.Source.Columns, name)))
}
