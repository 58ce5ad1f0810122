package marks

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"regexp"
	"slices"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
	"golang.org/x/image/math/fixed"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// MaxSVGVertices bounds a drawing, which is copied to every point.
const MaxSVGVertices = 5000

var qgisParameter = regexp.MustCompile(`param\([\w-]+\) *([^";]*)`)

// traceSize is the pixels across at which curves are flattened.
const traceSize = 400

// ReadSVG gives a drawing's filled outlines, between -1 and 1. One that is all black has no colour of its own.
// Nothing that the file refers to is read.
func ReadSVG(file []byte) (parts []Part, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			parts, err = nil, fmt.Errorf("its shapes cannot be traced (%v)", problem)
		}
	}()
	// QGIS's symbols leave their colours open.
	file = qgisParameter.ReplaceAll(file, []byte("$1"))
	icon, err := oksvg.ReadReplacingCurrentColor(bytes.NewReader(file), "black", oksvg.IgnoreErrorMode)
	if err != nil {
		return nil, err
	}
	side := max(icon.ViewBox.W, icon.ViewBox.H)
	if !(side > 0) {
		return nil, errors.New("it has no size")
	}
	width, height := traceSize*icon.ViewBox.W/side, traceSize*icon.ViewBox.H/side
	icon.SetTarget((traceSize-width)/2, (traceSize-height)/2, width, height)
	var t tracer
	icon.Draw(rasterx.NewDasher(traceSize, traceSize, &t), 1)
	switch {
	case len(t.parts) == 0:
		return nil, errors.New("it has no paths or shapes")
	case t.vertices > MaxSVGVertices:
		return nil, fmt.Errorf("it has %d vertices, and the limit is %d", t.vertices, MaxSVGVertices)
	}
	if !slices.ContainsFunc(t.parts, func(p Part) bool { return p.Fill != "#000000ff" }) {
		for i := range t.parts {
			t.parts[i].Fill = ""
		}
	}
	return t.parts, nil
}

// tracer is a rasterx.Scanner that keeps the outlines which it is given to fill.
type tracer struct {
	parts    []Part
	vertices int
	color    color.Color
	at       fixed.Point26_6
	// starts are in the order in which they came, and next has the ends of the edges from each.
	starts []fixed.Point26_6
	next   map[fixed.Point26_6][]fixed.Point26_6
}

func (t *tracer) Start(p fixed.Point26_6) { t.at = p }

func (t *tracer) Line(p fixed.Point26_6) {
	if p != t.at {
		t.starts = append(t.starts, t.at)
		t.next[t.at] = append(t.next[t.at], p)
		t.at = p
	}
}

// Draw joins the edges into rings, since those of a stroke come in no order.
func (t *tracer) Draw() {
	c := color.NRGBAModel.Convert(t.color).(color.NRGBA)
	part := Part{Fill: fmt.Sprintf("%s%02x", paint.Hex(c), c.A)}
	unit := func(v fixed.Int26_6) float64 { return math.Round(1000*(float64(v)/64/traceSize*2-1)) / 1000 }
	for _, p := range t.starts {
		ring := []float64{unit(p.X), unit(p.Y)}
		for len(t.next[p]) > 0 {
			from := p
			p, t.next[from] = t.next[from][0], t.next[from][1:]
			ring = append(ring, unit(p.X), unit(p.Y))
		}
		if len(ring) > 4 {
			ring = geom.NewLine(append(ring, ring[0], ring[1])...).Simplify(0.004, true).Coords
			part.Paths = append(part.Paths, ring)
			t.vertices += len(ring) / 2
		}
	}
	if part.Paths != nil && c.A > 0 {
		t.parts = append(t.parts, part)
	}
}

func (t *tracer) Clear() { t.starts, t.next = nil, map[fixed.Point26_6][]fixed.Point26_6{} }

// SetColor takes a gradient's colour at the middle.
func (t *tracer) SetColor(given any) {
	switch c := given.(type) {
	case color.Color:
		t.color = c
	case rasterx.ColorFunc:
		t.color = c(traceSize/2, traceSize/2)
	}
}

func (*tracer) GetPathExtent() fixed.Rectangle26_6 { return fixed.R(0, 0, traceSize, traceSize) }
func (*tracer) SetBounds(int, int)                 {}
func (*tracer) SetWinding(bool)                    {}
func (*tracer) SetClip(image.Rectangle)            {}
