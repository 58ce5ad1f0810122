// Package stylefiles reads the common parts of QGIS's .qml, OGC's SLD and ArcGIS's .lyrx, and writes .qml.
//
// Each reader turns its file into a design, which is rules with symbols. That becomes a style in one place.
package stylefiles

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
)

// Extensions lists the files that can be read.
func Extensions() []string { return []string{".qml", ".sld", ".lyrx"} }

// Imported is what a file says, as far as Alidade can draw it.
type Imported struct {
	Style mapdoc.Style
	// LeftOut names the rest.
	LeftOut []string
	// low and high are the outer ends of its ranges. low is inside them, and high is not.
	low, high float64
}

// design is a file's rules and labels. Lengths are in pixels.
type design struct {
	Imported
	layer *mapdoc.Layer
	rules []rule
	// wrongLimit is set if a class's limit could not be read.
	wrongLimit error
}

// limit reads the end of a class. An open one is written as inf.
func (d *design) limit(text string) float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(v) {
		d.wrongLimit = fmt.Errorf("a class ends at %.60q, which is no number", text)
		return 0
	}
	return max(-math.MaxFloat32, min(math.MaxFloat32, v))
}

func (d *design) leaveOut(format string, args ...any) {
	const most = 20
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.LeftOut, text) && len(d.LeftOut) < most {
		d.LeftOut = append(d.LeftOut, text)
	}
}

// Read gives the style that a file has for a layer. Its columns are still to be checked, and its classes to be counted.
func Read(name string, file []byte, l *mapdoc.Layer) (*Imported, error) {
	d := &design{layer: l}
	read := map[string]func(string) error{".qml": d.readQML, ".sld": d.readSLD, ".lyrx": d.readLYRX}
	text, _, err := charset.Decode(name, file, charset.Labels{})
	if err == nil {
		err = read[strings.ToLower(path.Ext(name))](text)
	}
	if err == nil {
		err = cmp.Or(d.wrongLimit, d.settle())
	}
	if err != nil {
		return nil, fault.New(fault.Unreadable, "%.200s cannot style %s: %.300v.", name, l.Name, err).
			WithHint(
				"Save the style of a layer of this kind that has one symbol, or categories or ranges of one field. " +
					"Or style the layer with column and categories.",
			)
	}
	return &d.Imported, nil
}

// settle makes the style of the rules.
func (d *design) settle() error {
	if d.Style.Scheme == mapdoc.Stretch {
		return nil
	}
	first := slices.IndexFunc(d.rules, func(r rule) bool { return r.column != "" })
	switch {
	case len(d.rules) == 0:
		return fmt.Errorf(
			"it has no symbol that can be read%s",
			strings.TrimSuffix(" ("+strings.Join(d.LeftOut, "; ")+")", " ()"),
		)
	case first < 0:
		d.takeSingle(d.rules[len(d.rules)-1].symbol)
		if len(d.rules) > 1 {
			d.leaveOut("all but the top one of its rules")
		}
		return nil
	}
	model := d.rules[first]
	var classes []rule
	for _, r := range d.rules {
		switch {
		case r.column == "" && model.values != nil:
			d.Style.Others = new(d.lookOf(r, model.symbol))
		case r.column != model.column || (r.values == nil) != (model.values == nil):
			d.leaveOut("the rule %.60q, which is not one of the classes of %.60s", r.label, model.column)
		default:
			classes = append(classes, r)
		}
	}
	d.takeShared(model.symbol)
	if d.layer.HasFeatures() {
		d.Style.Column = model.column
	}
	if model.values == nil {
		return d.takeRanges(classes)
	}
	d.Style.Scheme, d.Style.OthersHidden = mapdoc.Categories, d.Style.Others == nil
	for _, r := range classes {
		look := d.lookOf(r, model.symbol)
		for _, value := range r.values {
			d.Style.Categories = append(d.Style.Categories, mapdoc.Category{value, look.Label, look.Color, look.Symbol})
		}
	}
	return nil
}

func (d *design) takeRanges(classes []rule) error {
	slices.SortStableFunc(classes, func(a, b rule) int { return cmp.Compare(a.high, b.high) })
	if len(classes) < 2 || len(classes) > mapdoc.MaxClasses {
		return fmt.Errorf("it has %d ranges, and a style has 2 to %d", len(classes), mapdoc.MaxClasses)
	}
	d.Style.Scheme, d.low, d.high = mapdoc.Manual, classes[0].low, classes[len(classes)-1].high
	for i, r := range classes {
		d.Style.Looks = append(d.Style.Looks, d.lookOf(r, classes[0].symbol))
		if i == 0 {
			continue
		}
		below := classes[i-1]
		if below.high == r.high {
			return fmt.Errorf("the ranges %.60q and %.60q end at the same value", below.label, r.label)
		}
		// Whole numbers leave a gap of 1 between ranges, and lose nothing by it.
		if r.low-below.high > 1 {
			d.leaveOut("the gap below %.60q, whose values that class takes", r.label)
			d.Style.Looks[i].Label = ""
		}
		d.Style.Breaks = append(d.Style.Breaks, below.high)
	}
	return nil
}

// OpenEnds takes the file's label from a first or last class that holds values beyond the file's ranges, since it
// would be false. It reports whether one does.
func (im *Imported) OpenEnds(s *mapdoc.Style) (found bool) {
	for i := range s.Classes {
		c := &s.Classes[i]
		// QGIS writes its limits to some places only.
		slack := 1e-9 * math.Abs(c.From)
		if c.Held == nil || c.Held[0] >= im.low-slack && c.Held[1] < im.high+slack {
			continue
		}
		c.Label, found = "", true
		if c.Held[0] < im.low {
			s.Looks[0].Label = ""
		} else {
			s.Looks[len(s.Looks)-1].Label = ""
		}
	}
	return found
}
