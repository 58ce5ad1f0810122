// Package export writes datasets and other results to the user's folders. A file is written in a staging folder and
// published whole, with its step in the history. Only earlier exports are ever replaced.
package export

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Options says what to write, and where.
type Options struct {
	Dataset string
	// Path is a file, or for a GeoPackage or geodatabase a file and a layer.
	Path      string
	CRS       string
	Encoding  string
	Overwrite bool
}

// Result is a finished export.
type Result struct {
	Path  string
	Rows  int64
	CRS   *crs.CRS
	Notes note.List
}

// Dataset writes a dataset in a staging folder, and publishes it once it is whole.
func Dataset(c *catalog.Call, in Options, step history.Step) (*Result, error) {
	unlock, err := awaitTurn(c, in.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()

	ref, err := c.Find(in.Dataset)
	if err == nil && ref.Kind == layer.Raster {
		return exportRaster(c, ref, in, step)
	}
	_, refusal := findDestination(c, in.Path, append(formats.Writable(), formats.WritableRasters()...), in.Overwrite)
	if refusal != nil || err != nil {
		return nil, cmp.Or(refusal, err)
	}
	d, err := c.Load(ref)
	if err != nil {
		return nil, err
	}
	return exportLoaded(c, d, []*catalog.Ref{ref}, in, step)
}

// Loaded is Export for a dataset that has been loaded, or made from the inputs.
func Loaded(c *catalog.Call, d *query.Dataset, inputs []*catalog.Ref, in Options, step history.Step) (*Result, error) {
	unlock, err := awaitTurn(c, in.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return exportLoaded(c, d, inputs, in, step)
}

func exportLoaded(
	c *catalog.Call, d *query.Dataset, inputs []*catalog.Ref, in Options, step history.Step,
) (*Result, error) {
	to, err := findDestination(c, in.Path, formats.Writable(), in.Overwrite)
	if err != nil {
		return nil, err
	}
	inGBK, err := wantsGBK(in.Encoding, to.file)
	if err != nil {
		return nil, err
	}
	out := &Result{Path: to.label, Rows: d.Rows, Notes: slices.Clone(d.Notes)}
	for _, ref := range inputs {
		c.NoteIfDoubtful(ref, &out.Notes)
	}
	if d.Rows == 0 {
		out.Notes.Add(note.Empty, "%s has no rows, so the file has only its columns.", d.Name)
	}
	geometry, err := out.chooseCRS(d, in.CRS, to.file)
	if err != nil {
		return nil, err
	}
	staging, err := c.NewFolder()
	if err != nil {
		return nil, err
	}
	staged := filepath.Join(staging, filepath.Base(to.file))
	if to.adds {
		if err := project.Copy(to.earlier.Path, staged); err != nil {
			return nil, err
		}
	}
	c.Report("Writing " + to.label)
	if formats.IsParquet(staged) {
		err = writeParquet(c, d, geometry, staged, &out.Notes)
	} else {
		rows := output(c, d, geometry, to.layer, out)
		rows.FeatureDataset, rows.InGBK = to.featureDataset, inGBK
		err = writeRows(staged, rows, out)
	}
	if err != nil {
		return nil, err
	}
	noteUndivided(d, to.label, &out.Notes)
	to.noteSidecars(&out.Notes)
	step.Output, step.Notes = to.label, out.Notes
	if err := c.CompleteStep(&step, d.Rows, inputs); err != nil {
		return nil, err
	}
	return out, c.History.Publish(staging, to.file, to.layer, to.earlier, to.adds, step)
}

// wantsGBK refuses an encoding that the file cannot be written in.
func wantsGBK(name, path string) (bool, error) {
	if name == "" {
		return false, nil
	}
	asked, err := charset.Lookup(name)
	if err != nil {
		return false, err
	}
	isOneOf := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			known, _ := charset.Lookup(name)
			return known == asked
		})
	}
	isGBK := isOneOf("GBK", "GB2312", "GB18030")
	if !isOneOf(charset.UTF8) && (!isGBK || !formats.Exporter(path).Export.TakesGBK) {
		return false, fault.New(fault.InvalidArgument, "%s cannot be written in %.40s.", filepath.Base(path), name).
			WithHint("Leave encoding out, for UTF-8. Only a shapefile can be written in GBK.")
	}
	return isGBK, nil
}

// chooseCRS picks the export's CRS, and gives the SQL for the geometry in it.
func (out *Result) chooseCRS(d *query.Dataset, asked, path string) (geometry string, err error) {
	if d.Geometry() == nil {
		if asked != "" {
			err = fault.New(fault.InvalidArgument, "%s is a table without geometry.", d.Name).WithHint("Leave crs out.")
		}
		return "", err
	}
	own, err := d.Geometry().System()
	if err != nil {
		return "", err
	}
	format := formats.Exporter(path)
	rule := driver.AnyCRS
	if format != nil {
		rule = format.Export.CRS
	}
	out.CRS = own
	switch {
	case asked != "":
		if out.CRS, err = crs.Parse(asked); err != nil {
			return "", err
		}
		if rule == driver.OnlyWGS84 && out.CRS != crs.WGS84() {
			return "", fault.New(fault.InvalidArgument, "%s is always in WGS 84.", format.Name).
				WithHint("Leave crs out, or export to .gpkg.")
		}
	case rule != driver.AnyCRS:
		out.CRS = crs.WGS84()
	}
	if out.CRS == own {
		return query.GeomColumn, nil
	}
	if own != nil {
		out.Notes.Add(note.CRSTransformed, "The geometry was transformed from %s to %s.", own, out.CRS)
	}
	return fmt.Sprintf("ST_Transform(geom, %s)", duckdb.Text(out.CRS.Definition)), nil
}
