package rasterfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/crs"
)

// A GeoTIFF or a JPEG 2000 says where it lies, and so may its .aux.xml and its world file. Programs differ in which
// they believe.

// placer is one of those: its name in GDAL, in import_data's placement, and in a message.
type placer struct{ option, choice, name string }

// placers are in GDAL's order of preference.
var placers = []placer{
	{
		"PAM",
		"aux",
		"its .aux.xml",
	},
	{"INTERNAL", "file", "the file itself"},
	{"WORLDFILE", "world_file", "its world file"},
}

func hasPlacers(s *driver.Source) bool {
	return s.Format.GDALDriver == gdal.GeoTIFF || s.Format.GDALDriver == gdal.JPEG2000
}

// chosenPlacer gives the position of the one that the caller asked for, or -1.
func chosenPlacer(s *driver.Source) int {
	return slices.IndexFunc(placers, func(p placer) bool { return p.choice == s.Options.Placement })
}

func checkPlacement(s *driver.Source) error {
	if s.Options.Placement != "" && (chosenPlacer(s) < 0 || !hasPlacers(s)) {
		return fault.New(
			fault.InvalidArgument,
			"The placement %.40q does not apply to %s.",
			s.Options.Placement,
			s.Name,
		).
			WithHint(
				"For a GeoTIFF or JPEG 2000 it is file, aux or world_file.",
			)
	}
	return nil
}

// placedAsTold puts the chosen source first. The others still give what it lacks, such as a world file's CRS.
func placedAsTold(s *driver.Source, from gdal.Source) gdal.Source {
	if i := chosenPlacer(s); i >= 0 {
		order := placers[i].option
		for _, other := range slices.Delete(slices.Clone(placers), i, i+1) {
			order += "," + other.option
		}
		from.Options = append(slices.Clip(from.Options), "GEOREF_SOURCES="+order)
	}
	return from
}

// gridBy reads the raster as one source alone places it. It is empty if that fails.
func gridBy(p placer, from gdal.Source) (grid gdal.Grid) {
	from.Options = append(slices.Clip(from.Options), "GEOREF_SOURCES="+p.option)
	if dataset, err := gdal.OpenRaster(from); err == nil {
		grid, _ = dataset.Grid()
		driver.CloseQuietly(dataset)
	}
	return grid
}

// comparePlaces notes it if a source that was not used would put the raster elsewhere.
func (r *Raster) comparePlaces(s *driver.Source, from gdal.Source) error {
	if i := chosenPlacer(s); i >= 0 {
		if alone := gridBy(placers[i], from); !alone.Georeferenced && alone.CRS == "" {
			return fault.New(fault.InvalidArgument, "%s is not placed by %s.", s.Name, placers[i].name).
				WithHint("Leave placement out, or choose another of file, aux and world_file.")
		}
		return nil
	}
	sidecars, _ := s.FindSidecars()
	if len(sidecars) == 0 || !hasPlacers(s) || !r.Georeferenced {
		return nil
	}
	for _, p := range placers {
		if difference := r.differenceFrom(gridBy(p, from)); difference != "" {
			r.conflict = fmt.Sprintf("%s %s. Check it on a map; import_data with placement %q follows %[1]s",
				p.name, difference, p.choice)
			break
		}
	}
	return nil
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
		return fmt.Sprintf("puts its corner at %.10g, %.10g, up to %.0f cells from the place that was used",
			b[0], b[3], cells)
	}
	return ""
}

// Notes says what is doubtful about the raster's place and its fill values. label names the raster.
func (r *Raster) Notes(label string) note.List {
	notes := append(slices.Clone(r.notes), r.fillNotes(label)...)
	if r.conflict != "" {
		notes.Add(note.CRSSuspect, "%s and a sidecar disagree on where it lies: %s.", label, r.conflict)
	}
	return notes
}
