// Package functions declares the spatial functions of Alidade's SQL, each once. The reference in docs is made from
// them.
package functions

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Prefix starts the names that functions have inside DuckDB, apart from its own. Users' SQL may not use it.
const Prefix = "__"

// Function is one SQL function with all its overloads.
type Function struct {
	Name    string
	Aliases []string
	Doc     string
	Forms   []Form
	// Aggregate says that a call with one geometry gathers the rows of a group into the list that a form takes.
	Aggregate bool
	// Join is set for a test that an index can speed up.
	Join *join.Condition
	// Window says that it is called with OVER, and sees all the rows of a partition.
	Window bool

	defaults map[string]string
}

// Form is one overload. Its signature reads like "geom geometry, digits? integer -> text", where ? marks optional
// parameters, a result "setof T" makes rows, and "dump", "cell" and "circle" are structs.
type Form struct {
	Signature string
	run       func(*call) (any, error)
	seesNulls bool
	costly    bool
	// shared says that a row is much work, and that its result refers to no argument's memory.
	shared bool
	// transient says that its small geometries seldom come again, so that keeping them would cost more than it saves.
	transient bool
	// ordinate is 1 if the result for a 2D point is its x, and 2 if it is its y.
	ordinate int
}

// Section is a group of functions in the reference.
type Section struct {
	Title     string
	Functions []Function
}

// Sections lists every function.
func Sections() []Section {
	return []Section{
		{"Constructors", constructors}, {"Text and binary", encodings}, {"CRS", frames}, {"Accessors", accessors},
		{"Predicates", predicates}, {"Measures", measures}, {"Overlay and aggregates", overlays},
		{"Processing", processing},
		{"Editing", editors}, {"Linear referencing", linear}, {"Clusters and grids", clusters}, {"H3", hexagons},
	}
}

var byName = func() map[string]*Function {
	all := map[string]*Function{}
	for _, section := range append(Sections(), Section{Functions: toolbox}) {
		for i, f := range section.Functions {
			for _, name := range append([]string{f.Name}, f.Aliases...) {
				all[strings.ToLower(name)] = &section.Functions[i]
			}
		}
	}
	return all
}()

// Find gives the function with a name or alias in any case, with or without Prefix, or nil.
func Find(name string) *Function { return byName[strings.TrimPrefix(strings.ToLower(name), Prefix)] }

// Names lists every name and alias.
func Names() []string {
	var names []string
	for _, section := range Sections() {
		for _, f := range section.Functions {
			names = append(append(names, f.Name), f.Aliases...)
		}
	}
	return names
}

// define declares a function with one form. Further names are its aliases.
func define(names, signature, doc string, run func(*call) (any, error)) Function {
	all := strings.Fields(names)
	return Function{Name: all[0], Aliases: all[1:], Doc: doc, Forms: []Form{{Signature: signature, run: run}}}
}

func (f Function) or(signature string, run func(*call) (any, error)) Function {
	f.Forms = append(f.Forms, Form{Signature: signature, run: run})
	return f
}

func (f Function) seeingNulls() Function {
	f.Forms[len(f.Forms)-1].seesNulls = true
	return f
}

func (f Function) costly() Function {
	f.Forms[len(f.Forms)-1].costly = true
	return f
}

func (f Function) onEveryCore() Function {
	f.Forms[len(f.Forms)-1].shared = true
	return f
}

func (f Function) transient() Function {
	f.Forms[len(f.Forms)-1].transient = true
	return f
}

func (f Function) gathering() Function {
	f.Aggregate = true
	return f
}

func (f Function) overWindow() Function {
	f.Window = true
	return f
}

// gatheringForm is the form that takes the rows of a group as a list.
func (f *Function) gatheringForm() Form {
	return f.Forms[slices.IndexFunc(f.Forms, func(form Form) bool { return form.Params()[0].Type == "geometry[]" })]
}

// GathersWith reports whether a call with that many arguments can be an aggregate.
func (f *Function) GathersWith(count int) bool {
	return f.Aggregate && count > 0 && count <= len(f.gatheringForm().Params())
}

// MakesColumns reports whether the function gives rows that have several columns.
func (f *Function) MakesColumns() bool {
	return f.MakesRows() && sqlType(f.Forms[0].Result()).Members[0].Type.IsStruct()
}

// Internal is the function's name inside DuckDB.
func (f *Function) Internal() string { return Prefix + strings.ToLower(f.Name) }

// MakesRows reports whether the function gives a set of rows, which DuckDB sees as a list.
func (f *Function) MakesRows() bool { return strings.HasPrefix(f.Forms[0].Result(), "setof ") }

// Usage lists the ways to call the function.
func (f *Function) Usage() []string {
	var usage []string
	if f.Aggregate {
		params, _, _ := strings.Cut(strings.TrimPrefix(f.gatheringForm().Signature, "geoms geometry[]"), " -> ")
		usage = append(usage, f.Name+"(geom geometry"+params+") -> geometry, as an aggregate")
	}
	over := ""
	if f.Window {
		over = " OVER (...)"
	}
	for _, form := range f.Forms {
		params, result, _ := strings.Cut(form.Signature, " -> ")
		usage = append(usage, f.Name+"("+params+")"+over+" -> "+result)
	}
	return usage
}

// Result is the name of the form's result type.
func (f Form) Result() string { return f.Signature[strings.Index(f.Signature, " -> ")+4:] }

// Param is a parameter of a Form.
type Param struct {
	Name, Type string
	Optional   bool
}

// Params lists the form's parameters.
func (f Form) Params() []Param {
	list, _, _ := strings.Cut(f.Signature, " -> ")
	var params []Param
	for text := range strings.SplitSeq(list, ", ") {
		name, kind, _ := strings.Cut(text, " ")
		params = append(params, Param{strings.TrimSuffix(name, "?"), kind, strings.HasSuffix(name, "?")})
	}
	return params
}

func sqlType(name string) duckdb.Type {
	if element, ok := strings.CutPrefix(name, "setof "); ok {
		return duckdb.ListOf(sqlType(element))
	}
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		return duckdb.ListOf(sqlType(element))
	}
	t, ok := map[string]duckdb.Type{
		"geometry": duckdb.Geometry,
		"double":   duckdb.Double,
		"integer":  duckdb.BigInt,
		"ubigint":  duckdb.UBigInt,
		"boolean":  duckdb.Boolean,
		"text":     duckdb.Varchar,
		"blob":     duckdb.Blob,
		"dump": duckdb.StructOf(duckdb.Column{Name: "path", Type: duckdb.ListOf(duckdb.BigInt)},
			duckdb.Column{Name: "geom", Type: duckdb.Geometry}),
		"cell": duckdb.StructOf(duckdb.Column{Name: "geom", Type: duckdb.Geometry},
			duckdb.Column{Name: "i", Type: duckdb.BigInt}, duckdb.Column{Name: "j", Type: duckdb.BigInt}),
		"circle": duckdb.StructOf(duckdb.Column{Name: "center", Type: duckdb.Geometry},
			duckdb.Column{Name: "nearest", Type: duckdb.Geometry}, duckdb.Column{Name: "radius", Type: duckdb.Double}),
	}[name]
	if !ok {
		panic("functions: unknown type " + name)
	}
	return t
}

// Register adds every function to a database.
func Register(db *duckdb.DB, session *spatial.Session, joins *join.Registry) error {
	for _, section := range append(Sections(), Section{Functions: toolbox}) {
		for i := range section.Functions {
			f := &section.Functions[i]
			if err := db.Register(f.Internal(), f.overloads(session, joins)...); err != nil {
				return err
			}
		}
	}
	if err := db.RegisterGather(Gather, session.KeepPartition); err != nil {
		return err
	}
	return registerJoins(db, session, joins)
}

func (f *Function) overloads(session *spatial.Session, joins *join.Registry) []duckdb.Overload {
	var overloads []duckdb.Overload
	for _, form := range f.Forms {
		params, result := form.Params(), sqlType(form.Result())
		var types []duckdb.Type
		for i, param := range params {
			types = append(types, sqlType(param.Type))
			if i+1 < len(params) && !params[i+1].Optional {
				continue
			}
			overload := duckdb.Overload{
				Params:    slices.Clone(types),
				Result:    result,
				SeesNulls: form.seesNulls,
				Costly:    form.costly,
			}
			written := slices.Clone(types)
			if f.Window {
				overload.Params = append(overload.Params, duckdb.BigInt)
			}
			overload.Run = func(in duckdb.Chunk, out *duckdb.Vector) error {
				with := func(work func(*call) error) error {
					return session.Evaluate(func(e *spatial.Evaluator) error {
						c := newCall(e, f.Name, written, in)
						c.seesNulls, c.joins, c.session = form.seesNulls, joins, session
						return work(c)
					})
				}
				if form.shared && in.Rows > 1 {
					return shareRows(with, form.run, in.Rows, writer{out: out, t: result})
				}
				return with(func(c *call) error { return c.each(&form, result, out) })
			}
			overloads = append(overloads, overload)
		}
	}
	return overloads
}
