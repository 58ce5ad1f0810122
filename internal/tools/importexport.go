package tools

import (
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog/export"
	"github.com/alidade-gis/alidade/internal/catalog/save"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

type importDataIn struct {
	Source     string                `json:"source" jsonschema:"A file, layer, saved dataset or public URL, such as of a FeatureServer, MapServer, WFS or OGC API. A layer follows a URL after #."`
	SaveAs     string                `json:"save_as" jsonschema:"The name to save it under."`
	Box        []float64             `json:"bbox,omitempty" jsonschema:"Keep what meets west, south, east, north, in degrees."`
	Where      string                `json:"where,omitempty" jsonschema:"Keep what passes this SQL condition."`
	CRS        string                `json:"crs,omitempty" jsonschema:"What the coordinates ARE in: EPSG:n, WKT, a PROJ string, or 'local' for a site grid in metres. This labels and does not move them, except that GCJ-02 (Amap, Tencent) and BD-09 (Baidu) are converted to WGS 84."`
	Encoding   string                `json:"encoding,omitempty" jsonschema:"Such as UTF-8, GBK, Big5 or Windows-1252."`
	X          string                `json:"x,omitempty" jsonschema:"The column of longitude or easting."`
	Y          string                `json:"y,omitempty" jsonschema:"The column of latitude or northing."`
	WKT        string                `json:"wkt,omitempty" jsonschema:"The column of WKT geometry."`
	NoGeometry bool                  `json:"no_geometry,omitempty" jsonschema:"Tables: do not make geometry from any column."`
	HeaderRow  int                   `json:"header_row,omitempty" jsonschema:"Tables: the row of column names, from 1; -1 for none."`
	Separator  string                `json:"separator,omitempty" jsonschema:"Text tables: the character between cells."`
	Decimal    string                `json:"decimal,omitempty" jsonschema:"The decimal mark, '.' or ','."`
	DateOrder  string                `json:"date_order,omitempty" jsonschema:"dmy, mdy or ymd."`
	Types      map[string]layer.Type `json:"types,omitempty" jsonschema:"Column name to VARCHAR, BIGINT, DOUBLE, BOOLEAN, DATE or TIMESTAMP."`
	NoData     []float64             `json:"nodata,omitempty" jsonschema:"Rasters: the undeclared fill values; [] for none."`
	Placement  string                `json:"placement,omitempty" jsonschema:"Rasters: believe the file, aux or world_file."`
	Overwrite  bool                  `json:"overwrite,omitempty" jsonschema:"Allow adding a version to an existing name."`
	Reason     string                `json:"reason,omitempty" jsonschema:"Why, in a sentence, for lineage."`
}

type importDataOut struct {
	Dataset      string     `json:"dataset"`
	Version      int64      `json:"version"`
	Kind         layer.Kind `json:"kind"`
	Rows         *int64     `json:"rows,omitempty"`
	CRS          string     `json:"crs,omitempty"`
	Extent       []float64  `json:"extent,omitempty"`
	ExtentLonLat []float64  `json:"extent_lonlat,omitempty" jsonschema:"Check that this is where the data should be."`
	Notes        note.List  `json:"notes,omitempty"`
}

var importData = inWorker(Tool{
	Name:      "import_data",
	Title:     "Import with corrections",
	OfferedTo: Agents | Scripts,
	Effect:    Adds,
	Verb:      "imported",
	Fetches:   true,
	Description: "Read a file your way and save it as a dataset. " +
		"Files can be queried directly, so use this only to download one, " +
		"to correct a guess or supply what is missing: " +
		"the CRS, the encoding, the coordinate columns or a table's layout, " +
		"or to convert Chinese GCJ-02 or BD-09 coordinates. To reproject, use ST_Transform or export_data.",
}, func(w *Work, in importDataIn) (*importDataOut, error) {
	if err := w.Catalog.History.CheckSave(in.SaveAs, in.Overwrite); err != nil {
		return nil, err
	}
	options := layer.ReadOptions{
		Encoding:   in.Encoding,
		X:          in.X,
		Y:          in.Y,
		WKT:        in.WKT,
		NoGeometry: in.NoGeometry,
		HeaderRow:  in.HeaderRow,
		Separator:  in.Separator,
		Decimal:    in.Decimal,
		DateOrder:  in.DateOrder,
	}
	if len(in.Types) > 0 {
		options.Types = in.Types
	}
	for name, kind := range in.Types {
		options.Types[name] = layer.Type(strings.ToUpper(string(kind)))
	}
	step := w.step(in.Reason)
	step.Params = w.params("source", "save_as")
	how := save.ImportOptions{
		Source:    in.Source,
		CRS:       in.CRS,
		Options:   options,
		Selection: layer.Selection{Box: in.Box, Where: in.Where},
		NoData:    in.NoData,
		Placement: in.Placement,
	}
	saved, err := save.Import(w.Catalog, how, in.SaveAs, in.Overwrite, step)
	if err != nil {
		return nil, err
	}
	summary, err := w.summariseSaved(saved)
	if err != nil {
		return nil, err
	}
	saved.Notes.Merge(summary.Notes...)
	return &importDataOut{
		saved.Version.Name, saved.Version.Number, summary.Kind, summary.Rows, summary.CRS, summary.Extent,
		summary.ExtentLonLat, reply.FitNotes(saved.Notes),
	}, nil
})

type exportDataIn struct {
	Dataset   string `json:"dataset" jsonschema:"A saved dataset or a file. To export a query, run it with save_as first."`
	Path      string `json:"path" jsonschema:"Where in the project, such as out/sites.gpkg. For .gpkg and .gdb a layer may follow, as in out/plan.gdb/sites or plan.gdb/feature_dataset/sites, which adds to an earlier export."`
	CRS       string `json:"crs,omitempty" jsonschema:"Transform to this CRS. By default the dataset's own, or WGS 84 for GeoJSON and KML."`
	Encoding  string `json:"encoding,omitempty" jsonschema:"GBK, for a .shp."`
	Overwrite bool   `json:"overwrite,omitempty" jsonschema:"Replace an earlier export, which is archived. An original is never replaced."`
	Reason    string `json:"reason,omitempty" jsonschema:"Why, in a sentence, for lineage."`
}

type exportDataOut struct {
	Path  string    `json:"path"`
	Rows  *int64    `json:"rows,omitempty"`
	CRS   string    `json:"crs,omitempty"`
	Notes note.List `json:"notes,omitempty"`
}

var exportData = inWorker(Tool{
	Name:      "export_data",
	Title:     "Export a file",
	OfferedTo: Agents | Scripts,
	Effect:    Removes,
	Verb:      "exported",
	Description: "Write a dataset to a file for other software. The extension picks the format: " +
		formats.DescribeExports() + ". " +
		"Whatever the format cannot hold is reported in notes.",
}, func(w *Work, in exportDataIn) (*exportDataOut, error) {
	step := w.step(in.Reason)
	step.Params = w.params("dataset", "path")
	done, err := export.Dataset(w.Catalog, export.Options{
		Dataset:   in.Dataset,
		Path:      in.Path,
		CRS:       in.CRS,
		Encoding:  in.Encoding,
		Overwrite: in.Overwrite,
	}, step)
	if err != nil {
		return nil, err
	}
	out := &exportDataOut{Path: done.Path, Rows: rowsOf(done.Rows), Notes: reply.FitNotes(done.Notes)}
	if done.CRS != nil {
		out.CRS = reply.Clip(done.CRS.String(), 200)
	}
	return out, nil
})
