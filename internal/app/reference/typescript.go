package reference

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"
)

// typeScript writes Go types as the TypeScript types of their JSON.
type typeScript struct {
	// names has the types that are written by name. Any other is spelled out where it is used, so that renaming or
	// moving a Go type changes nothing here.
	names map[reflect.Type]string
}

// tuples narrows the members whose Go types cannot say how long a list is, or what is at each place in it. A field's
// tstype tag does the same for that field alone.
var tuples = map[string]string{
	"bbox: number[]":               "Box",
	"center: number[]":             "[longitude: number, latitude: number]",
	"fields: [unknown, unknown][]": "[name: string, value: unknown][]",
}

// use gives a type's name, or else its definition.
func (ts typeScript) use(t reflect.Type) string {
	if name, named := ts.names[t]; named {
		return name
	}
	return ts.define(t)
}

func (ts typeScript) define(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "boolean"
	case reflect.String:
		return "string"
	case reflect.Interface:
		return "unknown"
	case reflect.Pointer:
		return ts.use(t.Elem())
	case reflect.Slice:
		return ts.use(t.Elem()) + "[]"
	case reflect.Array:
		return "[" + strings.Join(slices.Repeat([]string{ts.use(t.Elem())}, t.Len()), ", ") + "]"
	case reflect.Map:
		return "Record<string, " + ts.use(t.Elem()) + ">"
	case reflect.Struct:
		return ts.object(t)
	}
	return "number"
}

// object follows encoding/json, which lifts the fields of an embedded struct unless an outer one hides them.
func (ts typeScript) object(t reflect.Type) string {
	var members []string
	for _, field := range reflect.VisibleFields(t) {
		if field.IsExported() && !field.Anonymous && field.Tag.Get("json") != "-" {
			members = append(members, ts.member(field))
		}
	}
	if members == nil {
		return "Record<string, never>"
	}
	return block(members)
}

func (ts typeScript) member(field reflect.StructField) string {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name == "" {
		name = field.Name
	}
	kind := ts.use(field.Type)
	kind = cmp.Or(field.Tag.Get("tstype"), tuples[name+": "+kind], kind)
	if strings.Contains(name, ":") {
		name = `"` + name + `"`
	}
	// As in the tools' schemas, nothing is null: what may be missing is left out.
	if strings.Contains(options, "omitempty") || strings.Contains(options, "omitzero") {
		name += "?"
	}
	member := fmt.Sprintf("%s: %s;", name, kind)
	if description := field.Tag.Get("jsonschema"); description != "" {
		return "/** " + description + " */\n" + member
	}
	return member
}

// block indents members between braces.
func block(members []string) string {
	return "{\n  " + strings.ReplaceAll(strings.Join(members, "\n"), "\n", "\n  ") + "\n}"
}

// constantsOf lists the literals of a string type's constants. Reflection cannot, so it reads the type's package.
func constantsOf(t reflect.Type, repository fs.FS) ([]string, error) {
	folder := t.PkgPath()[strings.Index(t.PkgPath(), "internal/"):]
	files, err := fs.Glob(repository, path.Join(folder, "*.go"))
	if err != nil {
		return nil, err
	}
	var literals []string
	for _, name := range files {
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, 0)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			spec, isValue := node.(*ast.ValueSpec)
			if !isValue || spec.Type == nil || types.ExprString(spec.Type) != t.Name() {
				continue
			}
			for _, value := range spec.Values {
				literals = append(literals, types.ExprString(value))
			}
		}
	}
	if literals == nil {
		return nil, fmt.Errorf("%s has no constants in %s", t, folder)
	}
	slices.Sort(literals)
	return literals, nil
}
