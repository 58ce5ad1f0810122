package catalog

import (
	"fmt"
	"os"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Raster describes a raster.
func (c *Call) Raster(ref *Ref) (layer.RasterInfo, note.List, error) {
	file, err := c.OpenRaster(ref)
	if err != nil {
		return layer.RasterInfo{}, nil, err
	}
	defer file.Close()
	info, err := file.Describe()
	return info, file.Notes(ref.Label), err
}

// OpenRaster opens a raster's file, with its undeclared fill values as nodata.
func (c *Call) OpenRaster(ref *Ref) (*rasterfile.Raster, error) {
	return c.openRaster(ref, RasterOptions{})
}

// RasterOptions is what a caller knows better than a raster's file. The zero value takes the file's word.
type RasterOptions struct {
	CRS *crs.CRS
	// NoData has the undeclared fill values. If it is nil, they are looked for.
	NoData []float64
	// Placement is as in layer.ReadOptions.
	Placement string
}

func (c *Call) openRaster(ref *Ref, told RasterOptions) (*rasterfile.Raster, error) {
	if err := c.checkReadable(ref); err != nil {
		return nil, err
	}
	options := c.readOptions()
	options.Layer, options.Placement = ref.Layer, told.Placement
	if ref.download != nil {
		options.Confine = nil
	}
	file, err := formats.OpenRaster(ref.File, options)
	if err != nil {
		return nil, err
	}
	if told.NoData != nil {
		err = file.SetFills(told.NoData)
	} else if !file.NoDataComplete {
		err = c.findFills(ref, file)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// findFills searches a file once, and again when it changes.
func (c *Call) findFills(ref *Ref, file *rasterfile.Raster) error {
	if ref.download != nil {
		return file.FindFills(file.Whole())
	}
	info, err := os.Stat(ref.File)
	if err != nil {
		return err
	}
	key := digest(ref.File + "\x00" + ref.Layer + "\x00fills")
	stamp := digest(fmt.Sprint(Build(), ref.stamp, info.Size(), info.ModTime().UnixNano()))
	if c.readCache(key, stamp, &file.Fills) {
		return nil
	}
	if err := file.FindFills(file.Whole()); err != nil {
		return err
	}
	return c.writeCache(key, stamp, file.Fills)
}

// Cells opens a raster for calculation, until the end of the call.
func (c *Call) Cells(ref *Ref) (*raster.Raster, note.List, error) {
	return c.CellsWith(ref, RasterOptions{})
}

// CellsWith is Cells for a raster of which the caller knows more.
func (c *Call) CellsWith(ref *Ref, told RasterOptions) (*raster.Raster, note.List, error) {
	file, err := c.openRaster(ref, told)
	if err != nil {
		return nil, nil, err
	}
	c.Work.Defer(file.Close)
	// Otherwise a wide file that is stored in strips would be decoded again for each block across it.
	c.Work.Defer(gdal.GrowCache(file.RowBytes(raster.BlockRows)))
	r, notes, err := AssignRasterCRS(ref.Label, file, told.CRS)
	return r, append(notes, file.Notes(ref.Label)...), err
}

// AssignRasterCRS gives a raster its CRS as a vector file is given one, unless the caller knows it.
func AssignRasterCRS(
	label string, file *rasterfile.Raster, given *crs.CRS,
) (r *raster.Raster, notes note.List, err error) {
	if len(file.Bands) == 0 || file.Bands[0].Type[0] == 'C' {
		return nil, nil, fault.New(fault.Unreadable, "%s has no bands of real numbers.", label).
			WithHint("Export the band that you need as a GeoTIFF, with the program that made it.")
	}
	extent := (&query.Geometry{Extent: file.Info().Extent}).Bounds()
	system, _ := (&query.Geometry{CRS: file.Info().CRS}).System()
	switch {
	case given != nil && !file.Georeferenced:
		return nil, nil, fault.New(fault.CRSMissing,
			"%s does not say where its cells lie, so a CRS cannot place it.", label).
			WithHint("Put its world file beside it, or georeference it in another program.")
	case given != nil:
		if system != nil && system != given {
			notes.Add(note.CRSAssumed, "The source says %s. It was relabelled as %s, and no cell was moved. "+
				"To convert instead, use project_raster.", system, given)
		}
		system = given
	case system == nil && file.Georeferenced && crs.CellsLookLonLat(extent, file.Info().CellSize):
		system = crs.WGS84()
		notes.Add(note.CRSAssumed, "%s has no CRS, and its cells look like degrees, so WGS 84 was assumed. "+
			"import_data's crs sets another.", label)
	}
	// A global grid whose centres are on the poles reaches half a cell past them.
	size := file.Info().CellSize
	if system != nil && system.Doubt(extent.Expand(-size[0]/2, -size[1]/2)) != "" {
		notes.Add(note.CRSSuspect, "In %s %s.", label, system.Doubt(extent))
	}
	return file.Cells(system), notes, nil
}
