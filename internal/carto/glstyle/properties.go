package glstyle

import (
	"cmp"
	"image/color"
	"math"
	"slices"
)

// Properties reads a layer's paint and layout for one feature after another. Set its Context, then call the readers
// that it gave.
type Properties struct {
	Context
	// Err is the first expression that could not be read. That property has its default.
	Err   error
	layer *Layer
}

// At starts reading a layer at a zoom.
func (l *Layer) At(zoom float64) *Properties {
	return &Properties{Context: Context{Feature: &Feature{}, Zoom: zoom}, layer: l}
}

func (p *Properties) compile(value any) Expression {
	expression, err := Compile(value)
	p.Err = cmp.Or(p.Err, err)
	if err != nil {
		return constant(failed)
	}
	return expression
}

// Filter gives whether the feature is drawn.
func (p *Properties) Filter() func() bool {
	if p.layer.Filter == nil {
		return func() bool { return true }
	}
	passes := p.compile(Modern(p.layer.Filter))
	return func() bool { return passes(&p.Context) == true }
}

// Value reads a property as it is. It is nil when the layer lacks it.
func (p *Properties) Value(name string) func() any {
	value, ok := p.layer.Paint[name]
	if !ok {
		value = p.layer.Layout[name]
	}
	value = modernValue(name, value)
	expression := p.compile(value)
	if !varies(value) {
		expression = constant(expression(&p.Context))
	}
	return func() any { return expression(&p.Context) }
}

// Of reads an expression that is no property of the layer. It gives nil for none.
func (p *Properties) Of(value any) func() any {
	expression := p.compile(value)
	return func() any { return expression(&p.Context) }
}

// varies reports whether an expression may depend on more than the zoom.
func varies(value any) bool {
	list, _ := value.([]any)
	return len(list) > 0 && slices.Contains([]string{"get", "has", "id", "geometry-type", "heatmap-density"},
		Text(list[0])) || slices.ContainsFunc(list, varies)
}

// Number reads a numeric property.
func (p *Properties) Number(name string, otherwise float64) func() float64 {
	value := p.Value(name)
	return func() float64 {
		if n, ok := value().(float64); ok && !math.IsNaN(n) && !math.IsInf(n, 0) {
			return n
		}
		return otherwise
	}
}

// Color reads a colour.
func (p *Properties) Color(name string, otherwise color.NRGBA) func() color.NRGBA {
	value := p.Value(name)
	parsed := map[string]color.NRGBA{}
	return func() color.NRGBA {
		switch v := value().(type) {
		case color.NRGBA:
			return v
		case string:
			c, ok := parsed[v]
			if !ok {
				if c, ok = ParseColor(v); !ok {
					c = otherwise
				}
				parsed[v] = c
			}
			return c
		}
		return otherwise
	}
}

// Layout is a layout property that is a plain list of names.
func (p *Properties) Layout(name string) []any { return elements(p.layer.Layout[name]) }
