package ops

import (
	"cmp"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog/save"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// Raster is a raster that an operation reads.
type Raster struct {
	*raster.Raster
	// Name is what messages call it.
	Name string
}

// With gives other cells under the same name.
func (c *Raster) With(other *raster.Raster) *Raster { return &Raster{Raster: other, Name: c.Name} }

// OpenRaster loads the raster that a parameter names, and records it for lineage.
func (r *Run) OpenRaster(param, name string) (*Raster, error) {
	ref, err := r.Catalog.Find(name)
	if err != nil {
		return nil, err
	}
	if ref.Kind != layer.Raster {
		return nil, r.Refuse(
			"Check the order of the datasets, or make a raster with polygon_to_raster or interpolate.",
			"%s must be a raster, and %s is a %s.",
			param, ref.Label, ref.Kind)
	}
	opened, notes, err := r.Catalog.Cells(ref)
	if err != nil {
		return nil, err
	}
	r.Notes.Merge(notes...)
	r.Record(ref)
	return &Raster{Raster: opened, Name: ref.Label}, nil
}

// CheckCRS fails if the raster has no CRS.
func (c *Raster) CheckCRS() error {
	if c.CRS == nil {
		return rasterWithoutCRS(c.Name)
	}
	return nil
}

func rasterWithoutCRS(name string) error {
	return fault.New(fault.CRSMissing, "%s has no CRS, so it cannot be measured or placed.", name).
		WithHint("Find out its CRS, state it with import_data's crs, and use the result.")
}

// Band gives the band with a number or a name. For "" it gives the first, with a note if there are more.
func (r *Run) Band(c *Raster, which string) (*Raster, error) {
	if which == "" && len(c.Bands) > 1 {
		r.Note(note.Lossy,
			"%s has %d bands, and only the first was used. band chooses another. %s",
			c.Name, len(c.Bands), c.ListBands(""))
	}
	band, ok := c.FindBand(cmp.Or(which, "1"))
	if !ok {
		return nil, r.Refuse(c.ListBands(which), "%.60q does not name one band of %s.", which, c.Name)
	}
	if chosen := c.Bands[band]; raster.IsDated(chosen.Description) {
		r.Note(note.Measure, "The values of %s are those of %s, in %s.",
			c.Name, chosen.Description, cmp.Or(chosen.Unit, "a unit that it does not state"))
	}
	return c.With(c.Band(band)), nil
}

// Align puts a raster on the grid of another, and says so if that changed its cells.
func (r *Run) Align(c *Raster, to raster.Grid, otherName string) (*raster.Raster, error) {
	if c.CRS != to.CRS {
		if err := c.CheckCRS(); err != nil {
			return nil, err
		}
		if to.CRS == nil {
			return nil, rasterWithoutCRS(otherName)
		}
		if err := r.NoteTransform(c.CRS, c.Bounds(), to.CRS); err != nil {
			return nil, err
		}
	}
	aligned, method, err := r.Catalog.Work.Align(c.Raster, to, "")
	if err != nil {
		return nil, err
	}
	if method != "" {
		r.Note(note.Resampled,
			"The cells of %s do not line up with those of %s, so it was resampled onto that grid (%s). "+
				"That keeps no totals: first resample counts, such as people, with the method sum.",
			c.Name, otherName, method)
	}
	return aligned, nil
}

// RasterOutput is a raster as an operation's result. Its cells are computed only when it is saved.
type RasterOutput struct {
	result      *raster.Raster
	afterStored []func(*raster.Stored)
}

// NewRasterOutput makes a raster the result. afterStored may add the notes and values that depend on its cells.
func NewRasterOutput(result *raster.Raster, afterStored ...func(*raster.Stored)) *RasterOutput {
	return &RasterOutput{result: result, afterStored: afterStored}
}

//nolint:unparam // the signature is Output's
func (o *RasterOutput) store(r *Run, name string) (*save.Result, *Size, error) {
	describe := func(stored *raster.Stored) history.Step {
		for _, after := range o.afterStored {
			after(stored)
		}
		r.Values["cells_with_data"] = stored.Cells
		if stored.Cells == 0 {
			why := cmp.Or(r.WhyEmpty, "Check the inputs with describe_data.")
			r.Note(note.Empty, "No cell of the result has data. %s", why)
		}
		return r.Step()
	}
	saved, err := save.Raster(r.Catalog, o.result, r.Refs(), name, r.Call.Overwrite, describe)
	return saved, nil, err
}
