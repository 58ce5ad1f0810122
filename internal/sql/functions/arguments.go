package functions

import (
	"slices"
	"strings"
)

// postgisNames gives our names for the parameters that PostGIS calls otherwise.
var postgisNames = map[string]string{
	"geom1": "a", "geom2": "b", "g": "geom", "g1": "geom", "maxdecimaldigits": "digits", "nprecision": "digits",
}

func (p Param) isCalled(name string) bool {
	name = strings.ToLower(name)
	return p.Name == postgisNames[name] ||
		strings.EqualFold(strings.ReplaceAll(p.Name, "_", ""), strings.ReplaceAll(name, "_", ""))
}

// byDefault gives the value of an optional parameter that a call skips by naming a later one.
func (f Function) byDefault(param, value string) Function {
	if f.defaults == nil {
		f.defaults = map[string]string{}
	}
	f.defaults[param] = value
	return f
}

// Source says what fills a parameter: the call's argument at a position, or if that is -1 a default.
type Source struct {
	Argument int
	Default  string
}

// Arrange takes the name of each argument of a call, or "", and gives what fills each parameter of the first form that
// fits. ok is false if none does.
func (f *Function) Arrange(names []string) (sources []Source, ok bool) {
	for _, form := range f.Forms {
		if sources, ok := f.arrange(form.Params(), names); ok {
			return sources, true
		}
	}
	return nil, false
}

func (f *Function) arrange(params []Param, names []string) (sources []Source, ok bool) {
	for _, param := range params {
		sources = append(sources, Source{-1, f.defaults[param.Name]})
	}
	count := 0
	for i, name := range names {
		at := i
		if name != "" {
			at = slices.IndexFunc(params, func(p Param) bool { return p.isCalled(name) })
		}
		if at < 0 || at >= len(params) || sources[at].Argument >= 0 {
			return nil, false
		}
		sources[at].Argument = i
		count = max(count, at+1)
	}
	isComplete := count == len(params) || params[count].Optional
	return sources[:count], isComplete && !slices.Contains(sources[:count], Source{Argument: -1})
}
