package stylefiles

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
)

// The names that Qt has for dashes and hatches.
var (
	qtPens = map[string]string{
		"dash":         "dashed",
		"dot":          "dotted",
		"dash dot":     "dash-dot",
		"dash dot dot": "dash-dot-dot",
	}

	qtBrushes = map[string]string{
		"horizontal": "horizontal", "vertical": "vertical", "cross": "grid",
		"b_diagonal": "diagonal", "f_diagonal": "back-diagonal", "diagonal_x": "cross",
	}
)

func (d *design) readQML(text string) error {
	root, err := parseXML(text, "qgis")
	if err != nil {
		return err
	}
	if !d.layer.HasFeatures() {
		return d.readQMLRaster(root.first("pipe", "rasterrenderer"))
	}
	if root.attribute("hasScaleBasedVisibilityFlag") == "1" {
		d.leaveOut("its range of scales")
	}
	if root.first("SingleCategoryDiagramRenderer", "DiagramCategory").attribute("enabled") == "1" {
		d.leaveOut("its diagrams")
	}
	d.readQMLLabels(root)
	return d.readQMLRenderer(root.first("renderer-v2"), number(cmp.Or(root.first("layerOpacity").text(), "1")))
}

func (d *design) readQMLRenderer(renderer *element, opacity float64) error {
	symbols := map[string]*element{}
	for _, each := range renderer.all("symbols", "symbol") {
		symbols[each.attribute("name")] = each
	}
	add := func(r rule, from *element) {
		if from.attribute("render") == "false" || from.attribute("checkstate") == "0" {
			return
		}
		if described := symbols[cmp.Or(from.attribute("symbol"), "0")]; described != nil {
			r.symbol = d.qmlSymbol(described, opacity)
			d.add(r)
		}
	}
	column := strings.Trim(renderer.attribute("attr"), `"`)
	if strings.ContainsAny(column, `"'(*/+|`) {
		return fmt.Errorf(
			"its classes come from the expression %.100s. Save that as a field with run_sql",
			renderer.attribute("attr"),
		)
	}
	switch kind := renderer.attribute("type"); kind {
	case "singleSymbol":
		add(newRule(""), nil)
	case "categorizedSymbol":
		for _, category := range renderer.all("categories", "category") {
			r := newRule(category.attribute("label"))
			for _, value := range append(category.all("val"), category) {
				if text := value.attribute("value"); text != "" && value.attribute("type") != "NULL" {
					r.column, r.values = column, append(r.values, text)
				}
			}
			add(r, category)
		}
	case "graduatedSymbol":
		for _, each := range renderer.all("ranges", "range") {
			add(rule{
				label: each.attribute("label"), column: column,
				low: d.limit(each.attribute("lower")), high: justAbove(d.limit(each.attribute("upper"))),
			}, each)
		}
	case "RuleRenderer":
		for _, each := range renderer.all("rules", "rule") {
			r, filter := newRule(each.attribute("label")), each.attribute("filter")
			if each.attribute("scalemindenom")+each.attribute("scalemaxdenom") != "" || each.first("rule") != nil {
				d.leaveOut("its rules' ranges of scales, and rules within rules")
			}
			if filter != "ELSE" && !r.readCondition(filter) {
				d.leaveOut("the rule %.80s", filter)
			} else if each.attribute("symbol") != "" {
				add(r, each)
			}
		}
	default:
		return fmt.Errorf("it is drawn by QGIS's %.40s", cmp.Or(kind, "raster renderer, or none"))
	}
	return nil
}

// qmlOptions are the settings of one layer of a symbol.
type qmlOptions map[string]string

// optionsOf reads both the props of QGIS before 3.26 and the Options since.
func optionsOf(layer *element) qmlOptions {
	options := qmlOptions{}
	for _, each := range layer.all("prop") {
		options[each.attribute("k")] = each.attribute("v")
	}
	for _, each := range layer.all("Option", "Option") {
		options[each.attribute("name")] = each.attribute("value")
	}
	return options
}

func qmlColor(text string, opacity float64) string {
	channels := strings.Split(text, ",")
	if len(channels) < 4 {
		return ""
	}
	return hex(number(channels[0]), number(channels[1]), number(channels[2]), number(channels[3])/255*opacity)
}

var qmlUnits = map[string]float64{"": millimetre, "MM": millimetre, "Point": point, "Pixel": 1, "Inch": 96}

// qmlLength gives the fallback for one that is on the ground.
func (d *design) qmlLength(value, unit string, fallback float64) float64 {
	pixels, isOnPaper := qmlUnits[unit]
	if !isOnPaper {
		d.leaveOut("its sizes in map units")
		return fallback
	}
	return number(value) * pixels
}

func (d *design) qmlSymbol(described *element, opacity float64) symbol {
	y := symbol{dimension: max(0, slices.Index([]string{"marker", "line", "fill"}, described.attribute("type")))}
	opacity *= number(cmp.Or(described.attribute("alpha"), "1"))
	for _, layer := range described.all("layer") {
		if layer.attribute("enabled") == "0" {
			continue
		}
		for _, property := range layer.all("data_defined_properties", "Option", "Option", "Option") {
			d.leaveOut("the %.40s that it takes from data", property.attribute("name"))
		}
		o := optionsOf(layer)
		stroke := func(prefix string) {
			width, dash := d.qmlLength(o[prefix+"_width"], o[prefix+"_width_unit"], 1), qtPens[o[prefix+"_style"]]
			if o["use_custom_dash"] == "1" {
				var lengths []float64
				for length := range strings.SplitSeq(o["customdash"], ";") {
					lengths = append(lengths, d.qmlLength(length, o["customdash_unit"], 4))
				}
				dash = dashLike(lengths, width)
			}
			if o[prefix+"_style"] != "no" {
				y.addStroke(qmlColor(o[prefix+"_color"], opacity), width, dash)
			}
		}
		color := qmlColor(o["color"], opacity)
		switch class := layer.attribute("class"); class {
		case "SimpleFill":
			if hatch := qtBrushes[o["style"]]; hatch != "" {
				y.hatch, y.hatchColor = hatch, color
			} else if strings.HasPrefix(o["style"], "dense") {
				y.hatch, y.hatchColor = "dots", color
			} else if o["style"] != "no" {
				y.fill = color
			}
			stroke("outline")
		case "SimpleLine":
			stroke("line")
		case "LinePatternFill":
			y.addHatch(number(o["angle"]), cmp.Or(d.qmlSymbol(layer.first("symbol"), opacity).stroke, color))
		case "PointPatternFill":
			y.hatch, y.hatchColor = "dots", d.qmlSymbol(layer.first("symbol"), opacity).fill
		case "SimpleMarker", "SvgMarker", "FontMarker":
			y.marker, y.fill = d.shape(cmp.Or(o["name"], class)), color
			y.radius, y.rotation = d.qmlLength(o["size"], o["size_unit"], 8)/2, number(o["angle"])
			stroke("outline")
		default:
			d.leaveOut("its %.40s", class)
			y.fill = cmp.Or(y.fill, color)
		}
	}
	return y
}

func (d *design) readQMLLabels(root *element) {
	labeling := root.first("labeling")
	style := labeling.first("settings", "text-style")
	switch {
	case labeling == nil || root.attribute("labelsEnabled") == "0":
	case style == nil:
		d.leaveOut("its rules for labels")
	default:
		field := style.attribute("fieldName")
		if style.attribute("isExpression") != "1" {
			field = `"` + field + `"`
		}
		// Qt 5 weighs bold as 75, and Qt 6 as 700.
		weight := number(style.attribute("fontWeight"))
		d.takeLabel(
			field,
			d.qmlLength(style.attribute("fontSize"), cmp.Or(style.attribute("fontSizeUnit"), "Point"), 0),
			qmlColor(style.attribute("textColor"), 1),
			weight >= 63 && weight < 100 || weight >= 600,
		)
	}
}

func (d *design) readQMLRaster(renderer *element) error {
	shader := renderer.first("rastershader", "colorrampshader")
	entries := append(shader.all("item"), renderer.all("colorPalette", "paletteEntry")...)
	if entries == nil {
		return fmt.Errorf("it has no colours for one band of a raster")
	}
	var stops []colorStop
	for _, entry := range entries {
		stop := colorStop{d.limit(entry.attribute("value")), entry.attribute("color"), entry.attribute("label")}
		if err := mapdoc.CheckColor(&stop.color); err != nil {
			return err
		}
		if entry.attribute("alpha") == "0" {
			stop.color = mapdoc.Clear
		}
		stops = append(stops, stop)
	}
	band, _ := strconv.Atoi(renderer.attribute("band"))
	d.Style.Bands = []int{max(1, band)}
	kind := map[string]string{"INTERPOLATED": blended, "DISCRETE": stepped}[shader.attribute("colorRampType")]
	d.takeStops(cmp.Or(kind, exact), stops, true)
	return nil
}
