package spatial

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

type findingKind uint8

const (
	noFinding findingKind = iota
	suspectCoordinates
	relabelled
	suspectDegrees
	lengthOfArea
	ballparkShift
	measuredOnGrid
	measuredGeodesic
	measuredGeography
	transformed
	convertedHeights
	cellsOnGrid
	cellsOfEqualArea
	assumedWGS84
	adoptedCRS
	crossedAntimeridian
	drawnArea
)

// finding is a note before it is worded. It is cheap enough to record for every row.
type finding struct {
	kind       findingKind
	crs, other *crs.CRS
}

// shiftPlace is where the quality of a datum shift has been looked up, which is too slow to do for every row.
type shiftPlace struct {
	from, to *crs.CRS
	x, y     float64
}

// Findings are what calculations have assumed or repaired, to be worded as notes when the query ends.
type Findings struct {
	// seen holds a figure for each finding: the largest that came with it.
	seen     map[finding]float64
	recent   [drawnArea + 1]finding
	shifts   map[shiftPlace]bool
	repaired map[uint64]bool
	// example is the reason why one of the repaired values was invalid.
	example, doubt string
	adopted        []*Findings
}

// NewFindings starts with none.
func NewFindings() Findings {
	return Findings{seen: map[finding]float64{}, shifts: map[shiftPlace]bool{}, repaired: map[uint64]bool{}}
}

func (f *Findings) add(kind findingKind, c, other *crs.CRS) {
	if found := (finding{kind, c, other}); f.recent[kind] != found {
		f.recent[kind] = found
		f.addFigure(found, 0)
	}
}

func (f *Findings) addFigure(found finding, figure float64) {
	f.seen[found] = max(f.seen[found], figure)
}

// addShift looks up how well the datum shift is known around a box, and returns its accuracy the first time.
func (f *Findings) addShift(from, to *crs.CRS, box geom.Box) float64 {
	if from.LonLat == to.LonLat || box.IsEmpty() {
		return 0
	}
	x, y := box.Centre()
	cell := 5e5
	if from.IsLonLat() {
		cell = 5
	}
	place := shiftPlace{from, to, math.Floor(x / cell), math.Floor(y / cell)}
	if f.shifts[place] {
		return 0
	}
	f.shifts[place] = true
	quality := from.Shift(to, x, y)
	if quality.Ballpark {
		f.add(ballparkShift, from.LonLat, to.LonLat)
	}
	return quality.Accuracy
}

// Merge adds other findings.
func (f *Findings) Merge(other *Findings) {
	for found, figure := range other.seen {
		f.addFigure(found, figure)
	}
	maps.Copy(f.repaired, other.repaired)
	f.example, f.doubt = max(f.example, other.example), max(f.doubt, other.doubt)
}

// Adopt takes over findings that never change. It is cheap enough to offer them for every row.
func (e *Evaluator) Adopt(other *Findings) {
	if f := &e.findings; !slices.Contains(f.adopted, other) {
		f.adopted = append(f.adopted, other)
		f.Merge(other)
	}
}

// Collect gives what some work finds, and keeps that out of the evaluator's own findings.
func (e *Evaluator) Collect(work func() error) (found Findings, err error) {
	own := e.findings
	e.findings = NewFindings()
	err = work()
	found, e.findings = e.findings, own
	return found, err
}

func (f *Findings) notes() note.List {
	type ranked struct {
		kind findingKind
		note.Note
	}
	var all []ranked
	for found, figure := range f.seen {
		code, message := f.word(found, figure)
		n := note.Note{Code: code, Message: message}
		if found.kind == transformed {
			n.Subject = found.other.String()
			n.Approximate = figure > 0
		}
		all = append(all, ranked{found.kind, n})
	}
	slices.SortFunc(all, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.Message, b.Message))
	})
	var notes note.List
	if len(f.repaired) > 0 {
		notes.Add(note.InvalidGeometry, "Repaired %s for this calculation (for example: %s). "+
			"The stored data is unchanged; ST_IsValidReason shows each fault.",
			note.Count(len(f.repaired), "invalid geometry"), f.example)
	}
	for _, r := range all {
		notes.Merge(r.Note)
	}
	return notes
}

func (f *Findings) word(found finding, figure float64) (note.Code, string) {
	const units = "Lengths are metres and areas square metres, "
	switch c := found.crs; found.kind {
	case measuredOnGrid:
		if c.MetresPerUnit != 1 {
			return note.Measure, fmt.Sprintf(units+"measured on the grid of %s and converted from the %s.", c, c.Unit)
		}
		return note.Measure, fmt.Sprintf(units+"measured on the grid of %s.", c)
	case lengthOfArea:
		return note.Measure, "ST_Length counts lines only, so a polygon gave 0. ST_Perimeter measures its outline."
	case measuredGeography:
		return note.Measure, fmt.Sprintf(
			"For geography, lengths are metres and areas square metres, geodesic on the ellipsoid of %s.", c)
	case measuredGeodesic:
		if !c.IsLonLat() {
			return note.Measure,
				fmt.Sprintf(units+"geodesic on the ellipsoid, because the grid of %s is more than 0.5 %% off here.", c)
		}
		return note.Measure, fmt.Sprintf(units+"geodesic on the ellipsoid of %s.", c)
	case transformed:
		message := fmt.Sprintf("Geometry in %s was transformed to %s.", c, found.other)
		if figure > 0 {
			message += fmt.Sprintf(" The datum shift is good to about %g m.", figure)
		}
		return note.CRSTransformed, message
	case convertedHeights:
		return note.CRSTransformed, fmt.Sprintf(
			"Z was converted from the %s of %s to the %s of %s, on the same vertical datum.",
			c.Heights.Unit, c, found.other.Heights.Unit, found.other)
	case cellsOnGrid:
		return note.CRSTransformed,
			fmt.Sprintf("Cells are not true in %s, so they were laid out in %s and brought back. "+
				"They line up, and i and j agree, only with cells that were laid out there too.", c, found.other)
	case cellsOfEqualArea:
		return note.CRSTransformed, fmt.Sprintf("No grid is true over those bounds, so the cells were laid out on an "+
			"equal-area map of them and brought back to %s. Their areas are right, and not all their sides are.", c)
	case ballparkShift:
		return note.DatumUnknown, fmt.Sprintf(
			"No datum shift from %s to %s is known here, so none was applied. Positions may be off by 100 m or more; "+
				"a survey needs the local shift parameters.", c.Name, found.other.Name)
	case assumedWGS84:
		return note.CRSAssumed, "Coordinates written without a CRS were taken as WGS 84 longitude (x) and latitude " +
			"(y). ST_SetSRID states another."
	case adoptedCRS:
		return note.CRSAssumed,
			fmt.Sprintf("Coordinates written without a CRS were taken as %s, like the other geometry.", c)
	case suspectCoordinates:
		return note.CRSSuspect, "In a geometry of this query " + f.doubt +
			". x is east or longitude; ST_FlipCoordinates swaps the two."
	case relabelled:
		return note.CRSSuspect, fmt.Sprintf(
			"Geometry in %s was relabelled as %s without moving its coordinates. ST_Transform converts them.",
			c, found.other)
	case suspectDegrees:
		return note.DegreesSuspect, fmt.Sprintf("The distance %g was taken as metres, but it looks like degrees. "+
			"Distances are metres in every CRS; %g degrees of latitude is about %.0f m.",
			figure, figure, figure*111_195)
	case crossedAntimeridian:
		return note.LongEdges, "An edge that spans more than half the globe was taken the short way, " +
			"over the antimeridian. Add a vertex to send it the long way."
	default:
		return note.LongEdges, "A polygon has edges so long that their course changes its area by more than 0.5 %. " +
			"They were taken as drawn, straight in longitude and latitude; ::geography takes them as geodesics."
	}
}
