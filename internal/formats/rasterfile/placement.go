package rasterfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/crs"
)

// A GeoTIFF or a JPEG 2000 says where it lies, and so may its .aux.xml and its world file. Programs differ in which
// they believe.

// placers are GDAL's names for those, in its order of preference.
var placers = []struct{ option, name string }{
	{"PAM", "its .aux.xml"}, {"INTERNAL", "the file itself"}, {"WORLDFILE", "its world file"},
}

// comparePlaces notes it if a source that was not used would put the raster elsewhere.
func (r *Raster) comparePlaces(s *driver.Source, from gdal.Source) {
	sidecars, _ := s.FindSidecars()
	if len(sidecars) == 0 || from.Driver != gdal.GeoTIFF && from.Driver != gdal.JPEG2000 || !r.Georeferenced {
		return
	}
	for _, placer := range placers {
		alone := from
		alone.Options = append(slices.Clip(from.Options), "GEOREF_SOURCES="+placer.option)
		dataset, err := gdal.OpenRaster(alone)
		if err != nil {
			continue
		}
		other, err := dataset.Grid()
		driver.CloseQuietly(dataset)
		if difference := r.differenceFrom(other); err == nil && difference != "" {
			r.conflict = fmt.Sprintf("%s %s", placer.name, difference)
			return
		}
	}
}

// differenceFrom words how another reading places the raster, or gives "" if it agrees.
func (r *Raster) differenceFrom(other gdal.Grid) string {
	used, _ := crs.Parse(r.CRS)
	named, _ := crs.Parse(other.CRS)
	if used != nil && named != nil && used.Code != "" && named.Code != "" && used.Horizontal != named.Horizontal {
		return fmt.Sprintf("says %s, where %s was used", named, used)
	}
	if !other.Georeferenced {
		return ""
	}
	a, b := r.Transform, other.Transform
	var farthest float64
	for _, column := range []float64{0, float64(r.Width)} {
		for _, row := range []float64{0, float64(r.Height)} {
			farthest = max(farthest, math.Hypot(a[0]-b[0]+column*(a[1]-b[1])+row*(a[2]-b[2]),
				a[3]-b[3]+column*(a[4]-b[4])+row*(a[5]-b[5])))
		}
	}
	// World files are often written for a cell's corner in place of its centre, which is less than a cell off.
	if cells := farthest / math.Hypot(a[1], a[4]); cells >= 1 {
		return fmt.Sprintf(
			"puts its corner at %.10g, %.10g, up to %.0f cells from the place that was used",
			b[0],
			b[3],
			cells,
		)
	}
	return ""
}

// Notes says what is doubtful about the raster's place and its fill values. label names the raster.
func (r *Raster) Notes(label string) note.List {
	notes := r.fillNotes(label)
	if r.conflict != "" {
		notes.Add(
			note.CRSSuspect,
			"%s and a sidecar disagree on where it lies: %s. An .aux.xml counts before the file, "+
				"and the file before a world file. Check it on a map, and remove a sidecar that is out of date.",
			label,
			r.conflict,
		)
	}
	return notes
}
