package stylefiles

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mazznoer/csscolorparser"

	"github.com/alidade-gis/alidade/internal/graphics/marks"
)

// These are the parts of Esri's Cartographic Information Model (github.com/Esri/cim-spec) that are read. Its lengths
// are in points, and it leaves out what is false or 0.

type cimLayer struct {
	Renderer        *cimRenderer
	Transparency    float64
	MinScale        float64
	MaxScale        float64
	FeatureTable    struct{ DefinitionExpression string }
	LabelVisibility bool
	LabelClasses    []struct {
		Expression, WhereClause string
		Visibility              bool
		TextSymbol              cimReference
	}
}

type cimRenderer struct {
	Type, Field, NormalizationType, DefaultLabel string
	Fields                                       []string
	ValueExpressionInfo                          struct{ Expression string }
	Symbol, DefaultSymbol                        cimReference
	UseDefaultSymbol, UseExclusionSymbol         bool
	MinimumBreak                                 float64
	Breaks                                       []cimClass
	Groups                                       []struct{ Classes []cimClass }
	VisualVariables                              []struct{ Type string }
}

type cimClass struct {
	Label      string
	UpperBound float64
	Values     []struct{ FieldValues []string }
	Symbol     cimReference
}

type cimReference struct{ Symbol *cimSymbol }

// cimSymbol is a symbol, or one of its layers. Those are listed from the top down.
type cimSymbol struct {
	Type, FontStyleName           string
	SymbolLayers                  []*cimSymbol
	Enable                        bool
	Color                         *cimColor
	Width, Size, Height, Rotation float64
	Effects                       []struct{ DashTemplate []float64 }
	Symbol, LineSymbol            *cimSymbol
	MarkerGraphics                []struct {
		Geometry struct{ Rings [][][]float64 }
		Symbol   *cimSymbol
	}
}

type cimColor struct {
	Type   string
	Values []float64
}

func (d *design) readLYRX(text string) error {
	var document struct{ LayerDefinitions []cimLayer }
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return fmt.Errorf("it is not a whole layer file (%w)", err)
	}
	layers := slices.DeleteFunc(document.LayerDefinitions, func(l cimLayer) bool { return l.Renderer == nil })
	if len(layers) == 0 || !d.layer.HasFeatures() {
		return errors.New("only a layer of features is read from such a file")
	}
	layer := layers[0]
	if len(layers) > 1 {
		d.leaveOut("all but the first of its %d layers", len(layers))
	}
	if layer.MinScale+layer.MaxScale > 0 {
		d.leaveOut("its range of scales")
	}
	if query := layer.FeatureTable.DefinitionExpression; query != "" {
		d.leaveOut("its definition query, %.100s", query)
	}
	for _, class := range layer.LabelClasses {
		if font := class.TextSymbol.Symbol; layer.LabelVisibility && class.Visibility && font != nil {
			d.takeLabel(
				class.Expression,
				font.Height*point,
				d.cimSymbol(font.Symbol, 1).fill,
				strings.Contains(font.FontStyleName, "Bold"),
			)
			if class.WhereClause != "" {
				d.leaveOut("its labels' queries")
			}
		}
	}
	return d.readCIMRenderer(layer.Renderer, 1-layer.Transparency/100)
}

func (d *design) readCIMRenderer(renderer *cimRenderer, opacity float64) error {
	add := func(r rule, reference cimReference) {
		if reference.Symbol != nil {
			r.symbol = d.cimSymbol(reference.Symbol, opacity)
			d.add(r)
		}
	}
	column := cmp.Or(renderer.Field, strings.Join(renderer.Fields, ", "))
	if expression := renderer.ValueExpressionInfo.Expression; expression != "" {
		column = fieldIn(expression)
	}
	isDerived := column == "" || len(renderer.Fields) > 1 || cmp.Or(renderer.NormalizationType, "Nothing") != "Nothing"
	for _, variable := range renderer.VisualVariables {
		d.leaveOut("its %.40s", variable.Type)
	}
	if renderer.UseExclusionSymbol {
		d.leaveOut("its excluded values")
	}
	switch kind := renderer.Type; {
	case kind == "CIMSimpleRenderer":
		add(newRule(""), renderer.Symbol)
	case kind != "CIMUniqueValueRenderer" && kind != "CIMClassBreaksRenderer":
		return fmt.Errorf("it is drawn by ArcGIS's %.40s", kind)
	case isDerived:
		return errors.New(
			"its classes come from several fields, an expression or a normalization. Save that as a field with run_sql",
		)
	}
	for _, class := range renderer.Breaks {
		add(
			rule{label: class.Label, column: column, low: math.Inf(-1), high: justAbove(class.UpperBound)},
			class.Symbol,
		)
	}
	if len(renderer.Breaks) > 0 && len(d.rules) > 0 {
		slices.SortStableFunc(d.rules, func(a, b rule) int { return cmp.Compare(a.high, b.high) })
		d.rules[0].low = renderer.MinimumBreak
	}
	for _, group := range renderer.Groups {
		for _, class := range group.Classes {
			r := rule{label: class.Label, column: column, values: []string{}}
			for _, value := range class.Values {
				r.values = append(r.values, value.FieldValues...)
			}
			add(r, class.Symbol)
		}
	}
	if renderer.UseDefaultSymbol && renderer.Groups != nil {
		add(newRule(strings.Trim(renderer.DefaultLabel, "<>")), renderer.DefaultSymbol)
	}
	return nil
}

func (d *design) cimSymbol(described *cimSymbol, opacity float64) (y symbol) {
	if described == nil {
		return y
	}
	y.dimension = max(0, slices.Index([]string{"CIMPointSymbol", "CIMLineSymbol", "CIMPolygonSymbol"}, described.Type))
	for _, layer := range slices.Backward(described.SymbolLayers) {
		switch {
		case layer == nil || !layer.Enable:
		case layer.Type == "CIMSolidFill":
			y.fill = d.cimColor(layer.Color, opacity)
		case layer.Type == "CIMSolidStroke":
			dash := ""
			for _, effect := range slices.Concat(layer.Effects, described.Effects) {
				dash = cmp.Or(dash, dashLike(effect.DashTemplate, layer.Width))
			}
			y.addStroke(d.cimColor(layer.Color, opacity), layer.Width*point, dash)
		case layer.Type == "CIMHatchFill":
			y.addHatch(layer.Rotation, d.cimSymbol(layer.LineSymbol, opacity).stroke)
		case y.dimension == 0 && strings.HasSuffix(layer.Type, "Marker"):
			y = d.cimMarker(layer, opacity)
		default:
			d.leaveOut("its %.40s", layer.Type)
		}
	}
	return y
}

var shapesByCorners = map[int]string{3: "triangle", 4: "square", 5: "pentagon", 6: "hexagon", 10: "star", 12: "cross"}

// cimMarker knows a shape by its corners.
func (d *design) cimMarker(layer *cimSymbol, opacity float64) symbol {
	filling, name := layer.Symbol, layer.Type
	if len(layer.MarkerGraphics) == 1 {
		graphic := layer.MarkerGraphics[0]
		filling, name = graphic.Symbol, marks.Circle
		if rings := graphic.Geometry.Rings; len(rings) == 1 {
			name = shapesByCorners[len(rings[0])-1]
			if ring := rings[0]; name == "square" && len(ring[0]) > 1 && len(ring[1]) > 1 &&
				ring[0][0] != ring[1][0] && ring[0][1] != ring[1][1] {
				name = "diamond"
			}
		}
	}
	y := d.cimSymbol(filling, opacity)
	y.dimension, y.marker, y.radius, y.rotation = 0, d.shape(name), layer.Size*point/2, -layer.Rotation
	y.fill = cmp.Or(y.fill, y.stroke, "#808080")
	return y
}

// cimColor's last value is the opacity, in percent.
func (d *design) cimColor(c *cimColor, opacity float64) string {
	if c == nil || len(c.Values) < 2 {
		return ""
	}
	v := append(slices.Clone(c.Values), 0, 0, 0)
	opacity *= c.Values[len(c.Values)-1] / 100
	var rgb csscolorparser.Color
	switch c.Type {
	case "CIMRGBColor":
		return hex(v[0], v[1], v[2], opacity)
	case "CIMGrayColor":
		return hex(v[0], v[0], v[0], opacity)
	case "CIMCMYKColor":
		white := 255 * (1 - v[3]/100)
		return hex(white*(1-v[0]/100), white*(1-v[1]/100), white*(1-v[2]/100), opacity)
	case "CIMHSVColor":
		rgb = csscolorparser.FromHsv(v[0], v[1]/100, v[2]/100, 1)
	case "CIMHSLColor":
		rgb = csscolorparser.FromHsl(v[0], v[1]/100, v[2]/100, 1)
	case "CIMLABColor":
		rgb = csscolorparser.FromLab(v[0], v[1], v[2], 1)
	default:
		d.leaveOut("its colours of the kind %.40s, which are grey here", c.Type)
		return "#808080"
	}
	return hex(255*rgb.R, 255*rgb.G, 255*rgb.B, opacity)
}
