package featureservice

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/layer"
)

var comparisonElements = map[layer.Test]string{
	layer.Equal: "PropertyIsEqualTo", layer.In: "PropertyIsEqualTo",
	layer.Less: "PropertyIsLessThan", layer.AtMost: "PropertyIsLessThanOrEqualTo",
	layer.Greater: "PropertyIsGreaterThan", layer.AtLeast: "PropertyIsGreaterThanOrEqualTo",
}

// filter writes a request in Filter Encoding 2.0 or 1.1, or gives "" if it asks for everything.
func (l *wfsLayer) filter(request Request) string {
	namespace, gml, property := "http://www.opengis.net/ogc", "http://www.opengis.net/gml", "PropertyName"
	if l.service.isVersion2() {
		namespace, gml, property = "http://www.opengis.net/fes/2.0", gml+"/3.2", "ValueReference"
	}
	var parts []string
	for _, c := range request.Conditions {
		parts = append(parts, l.comparison(c, property))
	}
	if box := request.paddedBox(); box != nil && cmp.Or(l.geometry, l.system) != "" {
		// Under this name, latitude comes first.
		envelope := `<gml:Envelope srsName="urn:ogc:def:crs:EPSG::4326">` +
			element("gml:lowerCorner", box[1]+" "+box[0]) + element("gml:upperCorner", box[3]+" "+box[2]) +
			"</gml:Envelope>"
		if l.geometry != "" {
			envelope = element(property, html.EscapeString(l.geometry)) + envelope
		}
		parts = append(parts, element("BBOX", envelope))
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf(`<Filter xmlns=%q xmlns:gml=%q>%s</Filter>`, namespace, gml, combine("And", parts))
}

func (l *wfsLayer) comparison(c layer.Condition, property string) string {
	var parts []string
	for _, part := range c.Parts {
		parts = append(parts, l.comparison(part, property))
	}
	for _, value := range c.Values {
		operands := element(property, l.fields[c.Field].Name) + element("Literal", html.EscapeString(literal(value)))
		parts = append(parts, element(comparisonElements[c.Test], operands))
	}
	if c.Test == layer.And {
		return combine("And", parts)
	}
	return combine("Or", parts)
}

// combine leaves out an operator that would have only one operand, which is not allowed.
func combine(operator string, parts []string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	return element(operator, strings.Join(parts, ""))
}

func element(name, content string) string { return "<" + name + ">" + content + "</" + name + ">" }
