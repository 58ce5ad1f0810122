package bind

import (
	"cmp"
	"slices"

	"github.com/alidade-gis/alidade/internal/sql/functions"
)

// Term is an expression with every alias replaced by what it stands for, down to the columns of inputs.
type Term struct {
	// Node is the expression that computes it, and Frame is where that is written.
	Node  node
	Frame *Frame
	// Ref is the expression that was asked about, in RefFrame. It differs from Node if it is only a name for that.
	Ref      node
	RefFrame *Frame
	// Name is the function: as the reference spells it if it is spatial, and else in lower case. For any other
	// expression it is DuckDB's type, such as CASE_EXPR or COMPARE_EQUAL.
	Name string
	// Args are its operands. Those of a CASE are each WHEN and its THEN, and then the ELSE.
	// Those of a subquery are its left side, if it has one, and the outer columns that it reads.
	Args []*Term
	// Input is set for a column of an input, and for a value that makes rows. Column is set only for the first.
	Input  *Input
	Column *Column
	// Opaque says that the value may depend on more than its Args: on other rows, or on a name that is unknown.
	Opaque bool

	// isElse marks the condition of a CASE's ELSE, which holds wherever its one operand is not true.
	isElse bool
}

// Term sees through an expression that is written in the frame's block.
func (f *Frame) Term(n node) *Term {
	q := f.Block.query
	t := &Term{Node: n, Frame: f, Ref: n, RefFrame: f, Name: cmp.Or(n.Function(), n.Type())}
	q.budget--
	if ref, isName := q.Ref(n); isName && !q.Exhausted() {
		return f.follow(t, ref)
	}
	if spatial := functions.Find(t.Name); spatial != nil {
		t.Name = spatial.Name
	}
	t.Opaque = q.Exhausted() || slices.Contains([]string{"COLUMN_REF", "WINDOW", "STAR", "LAMBDA"}, n.Class())
	if makesRows(n) {
		t.Input = f.parts
	}
	for _, operand := range q.operandsOf(n) {
		if q.Exhausted() {
			// With only some of its operands it would pass for another expression.
			t.Name, t.Args, t.Opaque = "", nil, true
			break
		}
		t.Args = append(t.Args, f.Term(operand))
	}
	return t
}

// follow completes the term for a name.
func (f *Frame) follow(t *Term, ref Ref) *Term {
	var meant *Term
	switch {
	case ref.Source == nil && ref.Column.Expression != nil:
		meant = f.Term(ref.Column.Expression)
	case ref.Source == nil || f.holderOf(ref.Source) == nil:
		t.Opaque = true
		return t
	default:
		holder := f.holderOf(ref.Source)
		if inner := holder.frames[ref.Source]; inner != nil {
			meant = inner.Term(ref.Column.Of.Expression)
		} else {
			meant = new(*t)
			meant.Input, meant.Column = holder.inputs[ref.Source], ref.Column
		}
	}
	if ref.Part {
		t.Name, t.Args = "STRUCT_EXTRACT", []*Term{meant}
		return t
	}
	meant.Ref, meant.RefFrame = t.Ref, t.RefFrame
	return meant
}

func (q *Query) operandsOf(n node) (operands []node) {
	switch n.Class() {
	case "FUNCTION", "WINDOW":
		return n.Args()
	case "CASE":
		for _, check := range n.Children("case_checks") {
			operands = append(operands, check.Child("when_expr"), check.Child("then_expr"))
		}
		return append(operands, n.Child("else_expr"))
	case "SUBQUERY":
		if left := n.Child("child"); left != nil {
			operands = append(operands, left)
		}
		if inner := q.Subquery(n); inner != nil {
			operands = append(operands, inner.OuterRefs...)
		}
		return operands
	case "LAMBDA":
		return nil
	}
	for _, key := range []string{"child", "left", "right", "input", "lower", "upper"} {
		if operand := n.Child(key); operand != nil {
			operands = append(operands, operand)
		}
	}
	return append(operands, n.Children("children")...)
}

// Is reports whether the term has one of the names.
func (t *Term) Is(names ...string) bool { return slices.Contains(names, t.Name) }

// Walk visits the term and then, unless visit returns false, its operands.
func (t *Term) Walk(visit func(*Term) bool) {
	if visit(t) {
		for _, operand := range t.Args {
			operand.Walk(visit)
		}
	}
}

// Any reports whether test holds for the term or for any part of it.
func (t *Term) Any(test func(*Term) bool) bool {
	return test(t) || slices.ContainsFunc(t.Args, func(operand *Term) bool { return operand.Any(test) })
}

// Inputs lists those that some terms read, each once.
func Inputs(terms ...*Term) (inputs []*Input) {
	for _, t := range terms {
		t.Walk(func(part *Term) bool {
			if part.Input != nil && !slices.Contains(inputs, part.Input) {
				inputs = append(inputs, part.Input)
			}
			return true
		})
	}
	return inputs
}

// IsKnown reports whether the term depends on nothing but the rows of the inputs that it reads.
func (t *Term) IsKnown() bool { return !t.Any(func(part *Term) bool { return part.Opaque }) }

// Only gives the one input that the term depends on, or nil.
func (t *Term) Only() *Input {
	if inputs := Inputs(t); len(inputs) == 1 && t.IsKnown() {
		return inputs[0]
	}
	return nil
}

// Field is the dataset's field that the term is, or nil.
func (t *Term) Field() *Field {
	if t.Column == nil {
		return nil
	}
	return t.Column.Field
}

// Same reports whether two terms are the same calculation on the same inputs.
func (t *Term) Same(other *Term) bool {
	switch {
	case t.Column != nil || other.Column != nil:
		return t.Input == other.Input && t.Column == other.Column
	case idOf(t.Node) == idOf(other.Node) && t.Frame == other.Frame:
		return true
	case t.Opaque || t.Node.Class() == "SUBQUERY":
		return false
	}
	return t.Name == other.Name && t.Node.Child("literal").Text("text") == other.Node.Child("literal").Text("text") &&
		slices.EqualFunc(t.Args, other.Args, (*Term).Same)
}

// WrittenAs reports whether the term is computed by a node of the tree.
func (t *Term) WrittenAs(n node) bool { return idOf(t.Node) == idOf(n) }

// IsAlias reports whether the term was asked for by a name or a position, which stands for an expression elsewhere.
func (t *Term) IsAlias() bool { return !t.WrittenAs(t.Ref) }

// Subquery is the block of a term that is a subquery, or nil.
func (t *Term) Subquery() *Block {
	if t.Node.Class() != "SUBQUERY" {
		return nil
	}
	return t.Frame.Block.query.Subquery(t.Node)
}

// Definitions sees one step further, into the query that an input or a scalar subquery is. It gives the term there, or
// one for each side of a union. Those terms are of other Rows than this one's.
func (t *Term) Definitions() []*Term {
	if inner := t.Subquery(); inner != nil && t.Node.Text("subquery_type") == "SCALAR" && len(inner.Columns) == 1 {
		return inner.Definitions(inner.Columns[0])
	}
	if t.Column == nil || t.Column.Of == nil {
		return nil
	}
	return t.Input.Source.Query.Definitions(t.Column.Of)
}

// Definitions gives the term for one of the block's columns, or one for each side of a union.
func (b *Block) Definitions(column *Column) (terms []*Term) {
	if column.Expression != nil {
		return []*Term{b.Rows().Term(column.Expression)}
	}
	position := slices.Index(b.Columns, column)
	for _, branch := range b.Branches {
		own := findColumn(branch.Columns, column.Name)
		if !b.unitesByName() {
			if branch.Open || position >= len(branch.Columns) {
				return nil
			}
			own = branch.Columns[position]
		}
		if own != nil && !b.query.Exhausted() {
			terms = append(terms, branch.Definitions(own)...)
		}
	}
	return terms
}

// Fields lists the datasets' fields whose values the term hands on as they are, through unions and group keys too.
func (t *Term) Fields() (fields []*Field) {
	if field := t.Field(); field != nil {
		return []*Field{field}
	}
	inner := t.Definitions()
	if t.Is("any_value", "first", "last") {
		inner = t.Args
	}
	for _, definition := range inner {
		fields = append(fields, definition.Fields()...)
	}
	return fields
}
