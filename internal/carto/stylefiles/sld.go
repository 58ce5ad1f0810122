package stylefiles

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
)

// sldPixel is the 0.28 mm in which SLD gives lengths.
const sldPixel = 0.28 * millimetre

var sldOperators = map[string]string{
	"PropertyIsEqualTo": "=", "PropertyIsGreaterThan": ">", "PropertyIsGreaterThanOrEqualTo": ">=",
	"PropertyIsLessThan": "<", "PropertyIsLessThanOrEqualTo": "<=",
}

// sldHatches are the marks that GeoServer and QGIS fill with.
var sldHatches = map[string]string{
	"horline": "horizontal", "vertline": "vertical", "line": "vertical", "slash": "diagonal",
	"backslash": "back-diagonal", "plus": "grid", "cross": "grid", "times": "cross", "x": "cross",
}

func (d *design) readSLD(text string) error {
	root, err := parseXML(text, "StyledLayerDescriptor")
	if err != nil {
		return err
	}
	styles := root.all("*", "UserStyle")
	if len(styles) > 1 {
		d.leaveOut("all but the first of its %d styles", len(styles))
	}
	for _, each := range append(styles, nil)[0].all("FeatureTypeStyle", "Rule") {
		if colors := each.first("RasterSymbolizer", "ColorMap"); colors != nil && !d.layer.HasFeatures() {
			d.readColorMap(colors)
		} else if d.layer.HasFeatures() {
			d.readSLDRule(each)
		}
	}
	return nil
}

func (d *design) readSLDRule(described *element) {
	r := newRule(cmp.Or(described.first("Title").text(), described.first("Description", "Title").text()))
	if described.first("MinScaleDenominator") != nil || described.first("MaxScaleDenominator") != nil {
		d.leaveOut("its rules' ranges of scales")
	}
	if !r.readFilter(described.first("Filter", "*"), false) {
		d.leaveOut(
			"the rule %.60q, whose filter is no range or list of values",
			cmp.Or(r.label, described.first("Name").text()),
		)
		return
	}
	// This is how QGIS writes its class for all other values.
	if slices.Equal(r.values, []string{""}) {
		r.column, r.values = "", nil
	}
	if text := described.first("TextSymbolizer"); text != nil {
		font, label := sldParameters(text.first("Font")), text.first("Label")
		field := `"` + label.first("PropertyName").text() + `"`
		if len(label.all("*")) != 1 || field == `""` {
			field = "in its <Label>"
		}
		d.takeLabel(
			field,
			number(font["font-size"])*sldPixel,
			sldColor(text.first("Fill"), "fill", ""),
			font["font-weight"] == "bold",
		)
	}
	// A casing is drawn by an earlier style's rule for the same features.
	same := slices.IndexFunc(d.rules, func(other rule) bool {
		return other.column == r.column && slices.Equal(other.values, r.values) && other.low == r.low &&
			other.high == r.high
	})
	if same >= 0 {
		d.addSymbolizers(&d.rules[same].symbol, described)
		d.rules[same].label = cmp.Or(r.label, d.rules[same].label)
	} else if d.addSymbolizers(&r.symbol, described) {
		d.add(r)
	}
}

// readFilter reports whether a filter is a range or a list of values. A nil one takes every feature.
func (r *rule) readFilter(filter *element, isEither bool) bool {
	column := cmp.Or(filter.first("PropertyName").text(), filter.first("ValueReference").text())
	switch name := filter.name(); name {
	case "":
		return true
	case "And", "Or":
		return !slices.ContainsFunc(
			filter.Children,
			func(part *element) bool { return !r.readFilter(part, name == "Or") },
		)
	case "PropertyIsNull":
		return isEither
	case "PropertyIsBetween":
		return r.compare(column, ">=", filter.first("LowerBoundary").text(), isEither) &&
			r.compare(column, "<=", filter.first("UpperBoundary").text(), isEither)
	}
	return filter.first("*").name() != "Literal" && filter.first("Literal") != nil &&
		r.compare(column, sldOperators[filter.name()], filter.first("Literal").text(), isEither)
}

// sldParameters reads those of both SLD 1.0 and 1.1.
func sldParameters(owner *element) map[string]string {
	parameters := map[string]string{}
	for _, each := range append(owner.all("CssParameter"), owner.all("SvgParameter")...) {
		parameters[each.attribute("name")] = each.text()
	}
	return parameters
}

// sldColor is "" if there is no such element, and usual if that names no colour.
func sldColor(owner *element, name, usual string) string {
	parameters := sldParameters(owner)
	c, isColor := glstyle.ParseColor(cmp.Or(parameters[name], usual))
	if owner == nil || !isColor {
		return ""
	}
	return hex(float64(c.R), float64(c.G), float64(c.B), number(cmp.Or(parameters[name+"-opacity"], "1")))
}

// addSymbolizers reports whether a rule has any that draw features.
func (d *design) addSymbolizers(y *symbol, described *element) (found bool) {
	for _, each := range described.Children {
		dimension := slices.Index([]string{"PointSymbolizer", "LineSymbolizer", "PolygonSymbolizer"}, each.name())
		if dimension < 0 {
			continue
		}
		if dimension == 0 && !d.layer.Has(0) && found {
			d.leaveOut("its symbols for points")
			continue
		}
		if uom := each.attribute("uom"); uom != "" && !strings.HasSuffix(uom, "pixel") {
			d.leaveOut("its sizes in map units")
		}
		y.dimension, found = max(y.dimension, dimension), true
		if dimension == 0 {
			graphic := each.first("Graphic")
			each = graphic.first("Mark")
			y.marker = d.shape(
				cmp.Or(each.first("WellKnownName").text(), graphic.first("ExternalGraphic").name(), "square"),
			)
			y.radius = number(cmp.Or(graphic.first("Size").text(), "6")) * sldPixel / 2
			y.rotation, y.fill = number(graphic.first("Rotation").text()), "#808080"
		}
		if graphic := each.first("Fill", "GraphicFill", "Graphic"); graphic != nil {
			d.addGraphicFill(y, graphic)
		} else {
			y.fill = cmp.Or(sldColor(each.first("Fill"), "fill", "#808080"), y.fill)
		}
		d.addSLDStroke(y, each.first("Stroke"))
	}
	return found
}

func (d *design) addSLDStroke(y *symbol, stroke *element) {
	if stroke.first("GraphicStroke") != nil {
		d.leaveOut("the marks along its lines")
	} else if stroke != nil {
		parameters := sldParameters(stroke)
		var lengths []float64
		for length := range strings.FieldsSeq(parameters["stroke-dasharray"]) {
			lengths = append(lengths, number(length))
		}
		width := number(cmp.Or(parameters["stroke-width"], "1")) * sldPixel
		y.addStroke(sldColor(stroke, "stroke", "#000000"), width, dashLike(lengths, width))
	}
}

func (d *design) addGraphicFill(y *symbol, graphic *element) {
	mark := graphic.first("Mark")
	if mark == nil {
		d.leaveOut("the pictures that it fills with")
		return
	}
	color := cmp.Or(
		sldColor(mark.first("Stroke"), "stroke", "#000000"),
		sldColor(mark.first("Fill"), "fill", "#808080"),
	)
	hatch := sldHatches[strings.TrimPrefix(mark.first("WellKnownName").text(), "shape://")]
	if hatch == "horizontal" {
		// QGIS turns this one anticlockwise.
		y.addHatch(number(graphic.first("Rotation").text()), color)
	} else {
		y.hatch, y.hatchColor = cmp.Or(hatch, "dots"), color
	}
}

func (d *design) readColorMap(colors *element) {
	var stops []colorStop
	for _, entry := range colors.all("ColorMapEntry") {
		c, _ := glstyle.ParseColor(entry.attribute("color"))
		color := hex(float64(c.R), float64(c.G), float64(c.B), number(cmp.Or(entry.attribute("opacity"), "1")))
		stops = append(stops, colorStop{d.limit(entry.attribute("quantity")), color, entry.attribute("label")})
	}
	d.Style.Bands = []int{1}
	d.takeStops(
		cmp.Or(map[string]string{"values": exact, "intervals": stepped}[colors.attribute("type")], blended),
		stops,
		false,
	)
}
