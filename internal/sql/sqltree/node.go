// Package sqltree reads, checks and prints DuckDB's parse trees.
package sqltree

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Node is an object in the JSON form of a parse tree: a query, a table, an expression or a part of one.
type Node map[string]any

// Text is a string member, or "".
func (n Node) Text(key string) string {
	text, _ := n[key].(string)
	return text
}

// Flag is a boolean member.
func (n Node) Flag(key string) bool { return n[key] == true }

// Child is an object member, or nil.
func (n Node) Child(key string) Node {
	child, _ := n[key].(Node)
	return child
}

// List is an array member.
func (n Node) List(key string) []any {
	list, _ := n[key].([]any)
	return list
}

// Children is an array member that holds objects.
func (n Node) Children(key string) []Node { return members[Node](n.List(key)) }

// Texts is an array member that holds strings.
func (n Node) Texts(key string) []string { return members[string](n.List(key)) }

func members[T any](list []any) []T {
	var out []T
	for _, item := range list {
		if member, ok := item.(T); ok {
			out = append(out, member)
		}
	}
	return out
}

// Class is the kind of an expression, and "" for anything else.
func (n Node) Class() string { return n.Text("class") }

// Type is the kind of a query or table, or an expression's finer kind.
func (n Node) Type() string { return n.Text("type") }

// IsQuery reports whether the node is a whole query.
func (n Node) IsQuery() bool { return n["cte_map"] != nil }

// IsTable reports whether the node is an item of FROM with the given type.
func (n Node) IsTable(kind string) bool { return n.Class() == "" && n.Type() == kind }

// Function is the lower-case name of a function or window call, and "" for anything else.
func (n Node) Function() string { return strings.ToLower(n.Text("function_name")) }

// Args are a call's arguments.
func (n Node) Args() []Node {
	var args []Node
	for _, argument := range n.Children("arguments") {
		args = append(args, argument.Child("expression"))
	}
	return args
}

// Subquery is the query inside a subquery expression or table.
func (n Node) Subquery() Node { return n.Child("subquery").Child("node") }

// Literal is a constant's text, if it is of one of the kinds, such as INTEGER, NUMERIC or STRING.
func (n Node) Literal(kinds ...string) (string, bool) {
	literal := n.Child("literal")
	return literal.Text("text"), slices.Contains(kinds, literal.Text("kind"))
}

// Location is where a node starts in the text. Rewriting keeps it, so it finds one call again in a copy of the tree.
func (n Node) Location() string { return fmt.Sprint(n["query_location"]) }

// Modifier finds a query's ORDER_MODIFIER, LIMIT_MODIFIER or DISTINCT_MODIFIER.
func (n Node) Modifier(kind string) Node {
	for _, modifier := range n.Children("modifiers") {
		if modifier.Type() == kind {
			return modifier
		}
	}
	return nil
}

// Same reports whether two nodes are one, and not merely alike.
func Same(a, b Node) bool {
	return reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer()
}

// Become replaces the node where it stands, and keeps its alias. other may hold a Detach of n, but not n.
func (n Node) Become(other Node) {
	alias := n.Text("alias")
	clear(n)
	maps.Copy(n, other)
	n["alias"] = alias
}

// Detach is a shallow copy without the alias, to go inside what the node will Become.
func (n Node) Detach() Node {
	copied := maps.Clone(n)
	copied["alias"] = ""
	return copied
}

// Clone is a deep copy.
func (n Node) Clone() Node { return clone(n).(Node) }

// clone also turns the plain maps of decoded JSON into Nodes.
func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return clone(Node(value))
	case Node:
		copied := make(Node, len(value))
		for key, member := range value {
			copied[key] = clone(member)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, member := range value {
			copied[i] = clone(member)
		}
		return copied
	}
	return value
}

// EachChild visits the nodes directly inside n, in a fixed order.
func (n Node) EachChild(visit func(key string, child Node)) {
	var buffer [8]string
	keys := buffer[:0]
	for key, value := range n {
		switch value := value.(type) {
		case Node:
			keys = append(keys, key)
		case []any:
			if len(value) > 0 {
				keys = append(keys, key)
			}
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		eachIn(key, n[key], visit)
	}
}

func eachIn(key string, value any, visit func(key string, child Node)) {
	switch value := value.(type) {
	case Node:
		visit(key, value)
	case []any:
		for _, member := range value {
			eachIn(key, member, visit)
		}
	}
}

// Walk visits n and then, unless visit returns false, everything inside it.
func (n Node) Walk(visit func(Node) bool) {
	if n != nil && visit(n) {
		n.EachChild(func(_ string, child Node) { child.Walk(visit) })
	}
}

// WalkOwn is Walk that stays out of nested queries.
func (n Node) WalkOwn(visit func(Node)) {
	n.EachChild(func(_ string, child Node) {
		child.Walk(func(inner Node) bool {
			if inner.IsQuery() {
				return false
			}
			visit(inner)
			return true
		})
	})
}

// Any reports whether test holds for n or for anything inside it.
func (n Node) Any(test func(Node) bool) bool {
	found := false
	n.Walk(func(inner Node) bool {
		found = found || test(inner)
		return !found
	})
	return found
}
