package save

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/clib/proj"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/table"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// ImportOptions says how to read a dataset when the guesses would be wrong.
type ImportOptions struct {
	Source string
	// CRS is what the coordinates are in, and may be GCJ-02 or BD-09.
	CRS     string
	Options layer.ReadOptions
	// Selection is tested on the rows as they are after any correction.
	Selection layer.Selection
	// NoData and Placement are as in catalog.RasterOptions.
	NoData    []float64
	Placement string
}

// Import reads a dataset as told, and saves it.
func Import(c *catalog.Call, in ImportOptions, name string, overwrite bool, step history.Step) (*Result, error) {
	if in.CRS != "" && crs.Unshifter(in.CRS) == nil {
		if _, err := crs.Parse(in.CRS); err != nil {
			return nil, err
		}
	}
	if (in.Options.X == "") != (in.Options.Y == "") {
		return nil, fault.New(fault.InvalidArgument, "x and y go together.").
			WithHint("Name the east (longitude) column as x and the north (latitude) column as y.")
	}
	wanted := in.Selection
	if in.CRS != "" || !reflect.DeepEqual(in.Options, layer.ReadOptions{}) {
		// A server would test the rows without the corrections.
		wanted = layer.Selection{}
	}
	ref, err := c.FindOrFetch(in.Source, wanted)
	if err != nil {
		return nil, err
	}
	if ref.Kind == layer.Raster {
		return importRaster(c, ref, in, name, overwrite, step)
	}
	// The CRS says which way a sheet's column X runs. A caller with an area gets the file as everyone reads it.
	system, _ := crs.Parse(in.CRS)
	projected := system != nil && system.Kind == proj.Projected
	if projected && formats.IsSheet(ref.File) && ref.Snapshot == nil && c.Area() == nil {
		in.Options.CRS = system.Definition
	}
	if in.NoData != nil || in.Placement != "" {
		return nil, fault.New(fault.InvalidArgument, "%s is not a raster, so nodata and placement do not apply.",
			ref.Label).
			WithHint("Clear a column's fill value with nullif in run_sql.")
	}
	d, geometry, err := readAsTold(c, ref, in.Options)
	if err != nil {
		return nil, err
	}
	sql, err := importSQL(d, geometry, in.CRS)
	if err != nil {
		return nil, err
	}
	if sql, err = c.SelectionSQL(sql, in.Selection, d.Geometry() != nil || geometry != query.GeomColumn); err != nil {
		return nil, err
	}
	step.Notes = importNotes(d, in.CRS, geometry != query.GeomColumn)
	if g := d.Geometry(); projected && (g == nil || g.CRS == "") {
		if err := noteOtherZones(c, d, system, &step.Notes); err != nil {
			return nil, err
		}
	}
	statement, err := c.PrepareOver(sql, d)
	if err != nil {
		return nil, err
	}
	statement.Unlabelled = !table.NamesLonLat(in.Options.X, in.Options.Y, in.Options.WKT)
	// What the import's own SQL did to the CRS is no news, and the result is judged as a whole when it is stored.
	saved, err := store(c, catalog.NewQuery(statement, ref), name, overwrite, step,
		func(n note.Note) bool { return !catalog.IsAboutCRS(n) })
	if err == nil {
		catalog.NoteSelected(&saved.Notes, in.Selection, saved.Dataset.Rows)
	}
	return saved, err
}

// readAsTold gives the dataset, and the SQL for its geometry. Only the sheet readers make geometry from columns
// themselves.
func readAsTold(
	c *catalog.Call, ref *catalog.Ref, options layer.ReadOptions,
) (d *query.Dataset, geometry string, err error) {
	geometry = query.GeomColumn
	if !formats.IsSheet(ref.File) {
		if options.X != "" {
			geometry = fmt.Sprintf("ST_Point(%s::DOUBLE, %s::DOUBLE)", duckdb.Name(options.X), duckdb.Name(options.Y))
		} else if options.WKT != "" {
			geometry = fmt.Sprintf("ST_GeomFromText(%s)", duckdb.Name(options.WKT))
		}
		options.X, options.Y, options.WKT = "", "", ""
		allowed := layer.ReadOptions{}
		if ref.File != "" && ref.Snapshot == nil {
			allowed.Types = options.Types
			allowed.Decimal = options.Decimal
			allowed.DateOrder = options.DateOrder
			if !formats.IsParquet(ref.File) && !formats.IsParquetFolder(ref.File) {
				allowed.Encoding = options.Encoding
			}
		}
		if !reflect.DeepEqual(options, allowed) {
			return nil, "", fault.New(fault.InvalidArgument,
				"%s is not a CSV or a workbook, so some of these options do not apply.", ref.Label).
				WithHint("Keep crs, x, y and wkt. A file also takes types, decimal, date_order and, but for Parquet, " +
					"encoding.")
		}
	}
	if reflect.DeepEqual(options, layer.ReadOptions{}) {
		d, err = c.Load(ref)
	} else {
		d, err = c.LoadWith(ref, options)
	}
	return d, geometry, err
}

func importSQL(d *query.Dataset, geometry, system string) (string, error) {
	if d.Geometry() == nil && geometry == query.GeomColumn {
		if system != "" {
			return "", fault.New(fault.InvalidArgument, "%s has no geometry for the CRS to apply to.", d.Name).
				WithHint("Name its coordinate columns with x and y, or a WKT column with wkt.")
		}
		return "FROM source", nil
	}
	if system != "" {
		target := system
		if crs.Unshifter(system) != nil {
			target = "EPSG:4326"
		}
		geometry = fmt.Sprintf("ST_Transform(ST_SetSRID(%s, 0), %s, %s)",
			geometry, duckdb.Text(system), duckdb.Text(target))
	}
	if d.Geometry() == nil {
		return fmt.Sprintf("SELECT *, %s AS geom FROM source", geometry), nil
	}
	return fmt.Sprintf("SELECT * REPLACE (%s AS geom) FROM source", geometry), nil
}

// importNotes keeps the reader's notes that still hold, and says what became of the CRS.
func importNotes(d *query.Dataset, system string, newGeometry bool) note.List {
	notes := slices.DeleteFunc(slices.Clone(d.Notes), func(n note.Note) bool {
		return catalog.IsAboutCRS(n) && (system != "" || newGeometry || n.Code != note.CRSAssumed)
	})
	if crs.Unshifter(system) != nil {
		notes.Add(note.CRSTransformed, "The geometry was converted from %s to WGS 84, "+
			"which is good to a metre or two. Coordinate columns keep their original values.", system)
	} else if g := d.Geometry(); system != "" && g != nil && g.CRS != "" && !newGeometry &&
		!d.Notes.Has(note.CRSAssumed) {
		declared, _ := g.System()
		if given, _ := crs.Parse(system); declared != nil && declared != given {
			notes.Add(note.CRSAssumed, "The source says %s. It was relabelled as %s, and no coordinate was moved. "+
				"To convert instead, use ST_Transform or export_data's crs.", declared, given)
		}
	}
	return notes
}

func importRaster(
	c *catalog.Call, ref *catalog.Ref, in ImportOptions, name string, overwrite bool, step history.Step,
) (*Result, error) {
	options, _ := json.Marshal(in.Options)
	if string(options) != "{}" || crs.Unshifter(in.CRS) != nil || !in.Selection.IsZero() {
		return nil, fault.New(fault.InvalidArgument,
			"%s is a raster, so only nodata, placement and crs apply, and crs not as GCJ-02 or BD-09.", ref.Label).
			WithHint("Leave the other options out.")
	}
	given, _ := (&query.Geometry{CRS: in.CRS}).System()
	r, notes, err := c.CellsWith(ref, catalog.RasterOptions{CRS: given, NoData: in.NoData, Placement: in.Placement})
	step.Notes = notes
	if err != nil {
		return nil, err
	}
	return Raster(c, r, []*catalog.Ref{ref}, name, overwrite, func(*raster.Stored) history.Step { return step })
}
