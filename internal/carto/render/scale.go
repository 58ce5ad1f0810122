package render

import (
	"fmt"
	"math"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/proj"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// groundInPixel is the metres that a map's scale is stated in. On a grid that is true to scale they are the grid's, so
// that its squares measure exactly on paper.
func (f *frame) groundInPixel() float64 {
	if f.isTrue {
		return f.system.MetresPerUnit / f.size
	}
	metres, _ := f.metresInPixel()
	return metres
}

// roundUp is the next denominator that maps are drawn at.
func roundUp(scale float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(scale))))
	for _, step := range []float64{1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8} {
		if step*power >= scale*(1-1e-9) {
			return math.Round(step * power)
		}
	}
	return 10 * power
}

func (p *planner) ratio(scale float64) string {
	digits := fmt.Sprintf("%.0f", scale)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + p.Say(",", " ") + digits[at:]
	}
	return "1:" + digits
}

// atScale redraws a frame at the map's scale, or at the next round one. It gives the denominator, or 0 for neither.
func (p *planner) atScale(f *frame, page *paint.Page) (*frame, float64) {
	fitted := f.groundInPixel() / page.Metres()
	scale := p.Scale
	if scale == 0 && p.Sheet.RoundScale != nil && *p.Sheet.RoundScale {
		scale = roundUp(fitted)
	}
	if scale == 0 || !(fitted > 0) {
		return f, 0
	}
	x, y := f.box.Centre()
	return place(f.plane, f.box, (x-f.x)/f.size, (y-f.y)/f.size, f.size*fitted/scale), scale
}

// misfit is nil unless a fixed scale cuts the subject off.
func (p *planner) misfit(l *layout) error {
	if p.Scale == 0 || p.view.Center != nil {
		return nil
	}
	box := l.frames[0].box
	least := fit(p.plane, p.bounds, box, 0).groundInPixel() / l.page.Metres()
	if p.Scale >= least*0.999 {
		return nil
	}
	millimetres := least / p.Scale * l.page.Metres() * 1000
	what := "the subject"
	if p.count > 0 {
		what = fmt.Sprintf("%.100s, on sheet %d,", p.name, p.number)
	}
	return fault.New(fault.InvalidArgument, "At %s %s does not fit the frame.", p.ratio(p.Scale), what).
		WithHint("It fits at %s, or in a frame of %.0f by %.0f mm. Or give the view a center, to show a part.",
			p.ratio(roundUp(least)), (box.MaxX-box.MinX)*millimetres, (box.MaxY-box.MinY)*millimetres)
}

// georeference is nil for a frame that reaches off the earth, or whose projection other programs cannot be told.
func (f *frame) georeference() *paint.Georeference {
	system, err := crs.Parse(f.definition)
	if err != nil || f.edgeOfWorld || system.IsLonLat() {
		return nil
	}
	box := f.box
	corners := []float64{box.MinX, box.MaxY, box.MinX, box.MinY, box.MaxX, box.MinY, box.MaxX, box.MaxY}
	if f.system != nil {
		f.toPlane(corners)
	} else {
		f.toLonLat(corners)
		crs.WGS84().Move(corners, system)
	}
	place := &paint.Georeference{Box: box, WKT: proj.OldWKT(f.definition)}
	for axis := range 2 {
		bottomLeft, topLeft, topRight := corners[axis], corners[2+axis], corners[4+axis]
		across, down := (topRight-topLeft)/(box.MaxX-box.MinX), (bottomLeft-topLeft)/(box.MaxY-box.MinY)
		copy(place.Transform[3*axis:], []float64{topLeft - across*box.MinX - down*box.MinY, across, down})
	}
	system.Move(corners, system.LonLat)
	for i := range place.Corners {
		place.Corners[i] = [2]float64(corners[2*i:])
	}
	if place.WKT == "" || !geom.NewLine(corners...).IsFinite() {
		return nil
	}
	return place
}
