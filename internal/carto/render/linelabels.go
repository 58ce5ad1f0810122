package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// byText gives a road, which has many pieces, one label with all of them.
func byText(pieces []*label) (merged []*label) {
	first := map[string]*label{}
	for _, l := range pieces {
		whole := first[l.text]
		if whole == nil {
			whole = new(*l)
			whole.geometry = geom.Geometry{Kind: geom.MultiLineString}
			first[l.text], merged = whole, append(merged, whole)
		}
		whole.geometry.Parts = slices.AppendSeq(whole.geometry.Parts, l.geometry.Paths())
		if whole.isAside && !l.isAside {
			whole.isAside, whole.color, whole.halo = false, l.color, l.halo
		}
	}
	return merged
}

// track is a line that places can be found on by their distance along it.
type track struct {
	xy    []float64
	along []float64
}

func newTrack(line geom.Geometry) *track {
	t := &track{xy: line.Coords, along: []float64{0}}
	for i := 1; i < line.Len(); i++ {
		t.along = append(t.along, t.along[i-1]+geom.PlanarLength(line.Vertex(i-1), line.Vertex(i)))
	}
	return t
}

func (t *track) length() float64 { return t.along[len(t.along)-1] }

// at runs straight on past the ends.
func (t *track) at(distance float64) (x, y float64) {
	i := max(1, min(len(t.along)-1, sort.SearchFloat64s(t.along, distance)))
	share := (distance - t.along[i-1]) / cmp.Or(t.along[i]-t.along[i-1], 1)
	from, to := t.xy[2*i-2:], t.xy[2*i:]
	return from[0] + share*(to[0]-from[0]), from[1] + share*(to[1]-from[1])
}

// chain joins lines end to end. At a fork it goes on by the straightest.
func chain(pieces []geom.Geometry) (lines []geom.Geometry) {
	pieces = slices.DeleteFunc(slices.Clone(pieces), func(piece geom.Geometry) bool { return piece.Len() < 2 })
	keyOf := func(v []float64) [2]int { return [2]int{int(math.Round(v[0] * 4)), int(math.Round(v[1] * 4))} }
	leaving := map[[2]int][]int{}
	for i, piece := range pieces {
		for _, end := range [][]float64{piece.Vertex(0), piece.Vertex(piece.Len() - 1)} {
			leaving[keyOf(end)] = append(leaving[keyOf(end)], i)
		}
	}
	heading := func(from, to []float64) float64 { return math.Atan2(to[1]-from[1], to[0]-from[0]) }
	used := make([]bool, len(pieces))
	extend := func(line geom.Geometry) geom.Geometry {
		for {
			end := line.Vertex(line.Len() - 1)
			best, leastTurn := -1, math.Pi/2
			var onward geom.Geometry
			for _, i := range leaving[keyOf(end)] {
				next := pieces[i]
				if keyOf(next.Vertex(0)) != keyOf(end) {
					next = next.Reverse()
				}
				turn := heading(next.Vertex(0), next.Vertex(1)) - heading(line.Vertex(line.Len()-2), end)
				turn = math.Abs(math.Remainder(turn, 2*math.Pi))
				if !used[i] && turn < leastTurn {
					best, leastTurn, onward = i, turn, next
				}
			}
			if best < 0 {
				return line
			}
			used[best] = true
			line.Coords = append(line.Coords, onward.Coords[2:]...)
		}
	}
	for i, piece := range pieces {
		if !used[i] {
			used[i] = true
			lines = append(lines, extend(extend(geom.NewLine(slices.Clone(piece.Coords)...)).Reverse()))
		}
	}
	return lines
}

// tracksOf are a label's lines within the frame, without the wiggles that text cannot follow, the longest first.
func (p *placer) tracksOf(l *label) []*track {
	if l.tracks != nil {
		return l.tracks
	}
	l.tracks = []*track{}
	for _, line := range chain(l.geometry.Parts) {
		for part := range line.Clip(p.inside).Paths() {
			if part.Len() > 1 {
				l.tracks = append(l.tracks, newTrack(part.Simplify(l.size/5, true).CutCorners(true).CutCorners(true)))
			}
		}
	}
	slices.SortStableFunc(l.tracks, func(a, b *track) int { return cmp.Compare(b.length(), a.length()) })
	return l.tracks
}

func (p *placer) lineOf(l *label) *paint.Line {
	if l.line == nil {
		l.line = paint.Set(fmt.Sprintf("%.80s", l.text), l.size, p.bold)
	}
	return l.line
}

func (p *placer) wellOnLine(l *label) bool {
	tracks := p.tracksOf(l)
	return len(tracks) > 0 && tracks[0].length() > l.size && p.onLine(l, p.lineOf(l), 1)
}

// anyhowOnLine lets a smaller label run past the ends of a short street.
func (p *placer) anyhowOnLine(l *label) bool {
	if tracks := p.tracksOf(l); len(tracks) == 0 || tracks[0].length() < l.size {
		return false
	}
	small := p.lineOf(l).Resized(smaller(l.size, 0.82))
	return p.onLine(l, small, 1) || p.onLine(l, small, 0.6)
}

// onLine tries the stretches from the middle of each line outwards: first the straight ones, which read best.
// A share of the text must lie on the line.
func (p *placer) onLine(l *label, line *paint.Line, share float64) bool {
	for _, place := range []func(*label, *paint.Line, *track, float64) ([]*paint.Text, bool){straight, curved} {
		for _, t := range l.tracks {
			slack := (t.length() - share*line.Width) / 2
			step := max(line.Size*0.7, t.length()/80)
			for try := 0.0; math.Ceil(try/2)*step <= slack; try++ {
				middle := t.length()/2 + math.Ceil(try/2)*step*(1-2*math.Mod(try, 2))
				boxes := boxesAlong(t, middle, line)
				x, y := t.at(middle)
				isRepeat := slices.ContainsFunc(p.written[l.text], func(at []float64) bool {
					return math.Hypot(at[0]-x, at[1]-y) < p.spacing
				})
				if isRepeat || !p.isFree(boxes...) {
					continue
				}
				if texts, ok := place(l, line, t, middle); ok {
					p.putOnLine(l, texts, boxes, x, y)
					return true
				}
			}
		}
	}
	return false
}

func boxesAlong(t *track, middle float64, line *paint.Line) (boxes []geom.Box) {
	steps := math.Ceil(line.Width / (0.7 * line.Size))
	for step := 0.0; step <= steps; step++ {
		x, y := t.at(middle + (step/steps-0.5)*(line.Width-0.6*line.Size))
		boxes = append(boxes, geom.NewPoint(x, y).Bounds().Expand(line.Size*0.5, line.Size*0.5))
	}
	return boxes
}

// putOnLine draws all the halos first, so that none covers the letter before it.
func (p *placer) putOnLine(l *label, texts []*paint.Text, boxes []geom.Box, x, y float64) {
	for _, box := range boxes {
		p.taken.add(box.Expand(1, 1))
	}
	p.written[l.text] = append(p.written[l.text], []float64{x, y})
	if len(texts) > 1 {
		for _, text := range texts {
			p.into.Add(text.HaloAlone())
			text.Halo = paint.Pen{}
		}
	}
	for _, text := range texts {
		p.write(p.into, text)
	}
}

func centredAt(l *label, line *paint.Line, x, y, angle float64) *paint.Text {
	sin, cos := math.Sincos(angle)
	drop := middleToBaseline * line.Size
	return &paint.Text{Line: line, X: x - sin*drop, Y: y + cos*drop, Angle: angle, Color: l.color, Halo: l.halo}
}

// upright is the direction of text along a line. One that runs nearly up and down is read upwards.
func upright(dx, dy float64) float64 {
	const steep = 80 * math.Pi / 180
	angle := math.Atan(dy / dx)
	if angle > steep {
		return angle - math.Pi
	}
	return angle
}

func straight(l *label, line *paint.Line, t *track, middle float64) ([]*paint.Text, bool) {
	startX, startY := t.at(middle - line.Width/2)
	endX, endY := t.at(middle + line.Width/2)
	x, y, angle := (startX+endX)/2, (startY+endY)/2, upright(endX-startX, endY-startY)
	sin, cos := math.Sincos(angle)
	for along := -line.Width / 2; along < line.Width/2; along += line.Size / 2 {
		if atX, atY := t.at(middle + along); !(math.Abs((atX-x)*sin-(atY-y)*cos) <= line.Size*0.18) {
			return nil, false
		}
	}
	return []*paint.Text{centredAt(l, line, x, y, angle)}, math.Hypot(endX-startX, endY-startY) > 0.95*line.Width
}

// curved turns each letter to the line, unless that would bend the word out of shape.
func curved(l *label, line *paint.Line, t *track, middle float64) (texts []*paint.Text, ok bool) {
	// In radians, for each em of the text, and from its general direction.
	const sharpestBend, widestTurn = 0.42, 0.9
	startX, startY := t.at(middle - line.Width/2)
	endX, endY := t.at(middle + line.Width/2)
	general := upright(endX-startX, endY-startY)
	way := math.Copysign(1, math.Cos(general)*(endX-startX)+math.Sin(general)*(endY-startY))
	var last paint.Letter
	for i, letter := range line.Letters() {
		along := middle + way*(letter.At-line.Width/2)
		x, y := t.at(along)
		fromX, fromY := t.at(along - way*0.7*line.Size)
		toX, toY := t.at(along + way*0.7*line.Size)
		angle := math.Atan2(toY-fromY, toX-fromX)
		if math.Abs(math.Remainder(angle-general, 2*math.Pi)) > widestTurn ||
			i > 0 &&
				math.Abs(
					math.Remainder(angle-texts[i-1].Angle, 2*math.Pi),
				) > sharpestBend*(letter.At-last.At)/line.Size {
			return nil, false
		}
		texts, last = append(texts, centredAt(l, letter.Line, x, y, angle)), letter
	}
	return texts, texts != nil
}
