package cad

import (
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/cadastre"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// A drawing names its unit in $INSUNITS. But a new one says millimetres or inches, and a surveyor who draws in metres
// seldom changes that. So the unit is believed only where the coordinates agree with it.

type unit struct {
	name   string
	metres float64
}

const inches, millimetres, metres = 1, 4, 6

// units go by $INSUNITS.
var units = map[int]unit{
	inches: {"inches", 0.0254}, 2: {"feet", 0.3048}, 3: {"miles", 1609.344}, millimetres: {"millimetres", 0.001},
	5: {"centimetres", 0.01}, metres: {"metres", 1}, 7: {"kilometres", 1000}, 10: {"yards", 0.9144},
	14: {"decimetres", 0.1}, 21: {"US survey feet", 1200.0 / 3937},
}

// A map grid's coordinates lie between these, in its own unit. The greatest have a zone's number in front.
const leastGrid, mostGrid = 1e5, 6.1e7

// smallestPlan is the size in metres under which a drawing is no plan of a site.
const smallestPlan = 2

// spread is where a drawing's geometry lies.
type spread struct {
	extent geom.Box
	sample []geom.Geometry
	// xs and ys have the corners of every feature's box.
	xs, ys []float64
}

func (p *spread) add(g geom.Geometry) {
	box := g.Bounds()
	if box.IsEmpty() {
		return
	}
	p.extent = p.extent.Union(box)
	p.xs, p.ys = append(p.xs, box.MinX, box.MaxX), append(p.ys, box.MinY, box.MaxY)
	if len(p.sample) < crs.SampleSize {
		p.sample = append(p.sample, g)
	}
}

// core is the box of the middle half of the coordinates, since many a survey has a stray object at 0, 0.
func (p *spread) core() geom.Box {
	slices.Sort(p.xs)
	slices.Sort(p.ys)
	low, high := len(p.xs)/4, len(p.xs)-1-len(p.xs)/4
	return geom.Box{MinX: p.xs[low], MinY: p.ys[low], MaxX: p.xs[high], MaxY: p.ys[high]}
}

func sizeOf(box geom.Box) float64 { return math.Max(box.MaxX-box.MinX, box.MaxY-box.MinY) }

// isOnGrid reports whether a box is as far from the origin as on a map grid, and small beside that distance.
func isOnGrid(box geom.Box) bool {
	away := math.Max(math.Max(box.MinX, -box.MaxX), math.Max(box.MinY, -box.MaxY))
	return away >= leastGrid && away <= mostGrid && sizeOf(box) < away/3
}

// place gives the factor for a drawing's coordinates, and its CRS if that is a site's grid in metres.
func (d *drawing) place(s *driver.Source, p *spread) (scale float64, system string) {
	if len(p.xs) == 0 {
		return 1, ""
	}
	code, core := d.header.variable("$INSUNITS"), p.core()
	declared, known := units[code]
	isDefault := code == inches || code == millimetres
	// Engineering and architectural notation are in feet and inches, and are set on purpose.
	showsInches := slices.Contains([]int{3, 4}, d.header.variable("$LUNITS"))
	switch {
	case isOnGrid(core):
		if known && code != metres {
			s.Notes.Add(note.LayoutGuessed, "%s says that it is in %s, but its coordinates are those of a map grid, "+
				"so they were left as they are. They take the unit of the crs that import_data is given.",
				s.Name, declared.name)
		}
		suggestZone(s, core)
		return 1, ""
	case !known, isDefault && geodesy.Fits(p.extent) && crs.LooksLonLat(p.extent, p.sample):
		return 1, ""
	case isDefault && sizeOf(p.extent)*declared.metres < smallestPlan, code == inches && !showsInches:
		s.Notes.Add(note.LayoutGuessed, "%s says that it is in %s, as a new drawing does, but nothing bears that out. "+
			"Its coordinates were left as they are. If it is true, save ST_SetSRID(ST_Scale(geom, %[3]g, %[3]g), 0) "+
			"and import that.", s.Name, declared.name, declared.metres)
		return 1, ""
	}
	scale = declared.metres
	if code != metres {
		s.Notes.Add(note.LayoutGuessed, "%s is in %s, which were converted to metres. It is %.4g m across.",
			s.Name, declared.name, sizeOf(p.extent)*scale)
	}
	core = geom.Box{MinX: core.MinX * scale, MinY: core.MinY * scale, MaxX: core.MaxX * scale, MaxY: core.MaxY * scale}
	if isOnGrid(core) {
		suggestZone(s, core)
		return scale, ""
	}
	return scale, "local"
}

func suggestZone(s *driver.Source, core geom.Box) {
	if zones := cadastre.ZonesOf(core); zones != "" {
		s.Notes.Add(note.CRSMissing, "The eastings of %s begin with the number of a Gauss-Krüger zone. "+
			"Its CRS is likely %s: the drawing's title block should name the datum.", s.Name, zones)
	}
}
