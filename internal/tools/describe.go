package tools

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/save"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/tools/profile"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

const (
	sampleRows = 3
	// codesShown is how much of a coded domain is listed for a field that is not being profiled.
	codesShown = 30
)

type describeDataIn struct {
	Dataset string   `json:"dataset" jsonschema:"A name or path from list_data; name@2 is a saved version."`
	Fields  []string `json:"fields,omitempty" jsonschema:"Up to 10 fields to profile over all rows: nulls, range, mean and commonest values."`
	Offset  int      `json:"offset,omitempty" jsonschema:"next_offset, when the fields or bands do not fit one reply."`
}

type describeDataOut struct {
	Dataset       string            `json:"dataset"`
	Kind          layer.Kind        `json:"kind"`
	Live          bool              `json:"live,omitempty" jsonschema:"A table in a database. It has no versions, and is read afresh each time."`
	Versions      int               `json:"versions,omitempty" jsonschema:"How many versions a saved name has had. Read one as name@n."`
	Rows          *int64            `json:"rows,omitempty"`
	CRS           string            `json:"crs,omitempty" jsonschema:"EPSG:n where it has one, else its name. Absent when unknown."`
	CRSName       string            `json:"crs_name,omitempty"`
	CRSUnit       string            `json:"coordinate_unit,omitempty" jsonschema:"The unit of coordinates. Measures are metres whatever it is."`
	Extent        []float64         `json:"extent,omitempty" jsonschema:"xmin, ymin, xmax, ymax in the CRS."`
	ExtentLonLat  []float64         `json:"extent_lonlat,omitempty" jsonschema:"West, south, east, north. West is the greater across 180°."`
	GeometryTypes []string          `json:"geometry_types,omitempty"`
	Invalid       *int64            `json:"invalid,omitempty" jsonschema:"Geometries that break the simple-feature rules."`
	NoGeometry    int64             `json:"without_geometry,omitempty" jsonschema:"Rows whose geometry is NULL or empty."`
	Raster        *layer.RasterInfo `json:"raster,omitempty"`
	Fields        []field           `json:"fields,omitempty"`
	NextOffset    int               `json:"next_offset,omitempty"`
	Profile       []profile.Field   `json:"profile,omitempty"`
	Sample        []reply.Object    `json:"sample,omitempty"`
	Notes         note.List         `json:"notes,omitempty"`
}

type field struct {
	Name  string     `json:"name"`
	Type  layer.Type `json:"type"`
	Alias string     `json:"alias,omitempty"`
	// Codes maps each value of a coded domain to its meaning.
	Codes     reply.Object `json:"codes,omitempty" jsonschema:"The stored values of a coded domain, and what each means."`
	MoreCodes int          `json:"more_codes,omitempty"`
}

var describeData = inWorker(Tool{
	Name:      "describe_data",
	Title:     "Describe a dataset",
	OfferedTo: Agents | Scripts,
	Effect:    Reads,
	Description: "Describe one dataset before querying it: row count, CRS, extent, invalid geometries, " +
		"fields with their aliases and coded values, sample rows, and what was guessed in reading it. " +
		"Pass fields to profile those columns, " +
		"so that filters use values that really occur. For a raster it gives the grid and the bands' statistics.",
}, func(w *Work, in describeDataIn) (*describeDataOut, error) {
	if err := notNegative("offset", in.Offset); err != nil {
		return nil, err
	}
	ref, err := w.Catalog.Find(in.Dataset)
	if err != nil {
		return nil, err
	}
	if ref.Kind == layer.Raster {
		return w.describeRaster(ref, in.Offset)
	}
	d, err := w.Catalog.Open(ref)
	checked := false
	if err == nil && d.Live != nil && d.Live.Large && w.Catalog.Area() == nil {
		checked, err = w.count(ref, d)
	} else if err == nil && d.Live != nil {
		d, err = w.Catalog.Load(ref)
	}
	if err != nil {
		return nil, err
	}
	out, err := w.summarise(d)
	if err != nil {
		return nil, err
	}
	out.Live = ref.Table != nil
	if d.Live != nil && d.Geometry() != nil && !checked {
		out.Invalid = nil
		out.Notes.Add(note.Shortened, "It is a large table, so its geometry was not checked for validity. "+
			"`alidade doctor` does that. Filter it by a place or an indexed column.")
	}
	if ref.Version != nil {
		all, err := w.Catalog.History.Versions(ref.Version.Name)
		out.Versions = len(all)
		if err != nil {
			return nil, err
		}
	}
	w.Catalog.NoteIfDoubtful(ref, &out.Notes)
	if out.Profile, err = profile.Fields(w.Catalog, d, in.Fields); err != nil {
		return nil, err
	}
	out.noteUndividedSums(d)
	sample, err := w.firstRows(d, 0, sampleRows)
	out.addFields(d.Columns, min(in.Offset, len(d.Columns)), sample.Rows)
	return out, err
})

// noteUndividedSums warns where the profile has added up what a query would be warned not to.
func (out *describeDataOut) noteUndividedSums(d *query.Dataset) {
	var names []string
	for _, p := range out.Profile {
		isUndivided := func(c query.Column) bool { return c.Undivided && c.Name == p.Field }
		if p.Sum != nil && slices.ContainsFunc(d.Columns, isUndivided) {
			names = append(names, p.Field)
		}
	}
	if len(names) > 0 {
		out.Notes.Add(note.Undivided, "The sum of %s is no total: the rows have the amounts of whole features "+
			"that were cut or repeated. Share them out with apportion, or measure the pieces.", fault.List(names, 12))
	}
}

// count has the database describe a table that is too large to read for that. checked says that it also counted what is
// invalid.
func (w *Work) count(ref *catalog.Ref, d *query.Dataset) (checked bool, err error) {
	w.Catalog.Report("Counting " + ref.Label)
	census, err := ref.Table.Census(context.Background())
	d.Rows = census.Rows
	if d.Geometry() != nil {
		d.Geometry().Extent, d.Geometry().Types, d.Geometry().Missing = census.Extent.Slice(), census.Types,
			census.Shapeless
		if checked = census.Invalid != nil; checked {
			d.Geometry().Invalid = *census.Invalid
		}
	}
	return checked, err
}

func (w *Work) summarise(d *query.Dataset) (*describeDataOut, error) {
	out := &describeDataOut{Dataset: d.Name, Kind: d.Kind(), Rows: &d.Rows, Notes: slices.Clone(d.Notes)}
	if g := d.Geometry(); g != nil {
		system, err := g.System()
		if err != nil {
			return nil, err
		}
		out.place(system, g.Bounds(), func() (geom.Box, error) { return w.Catalog.Engine.LonLatExtent(d) })
		out.GeometryTypes, out.Invalid, out.NoGeometry = g.Types, &g.Invalid, g.Missing+g.Empty
		if g.Invalid > 0 {
			out.Notes.Add(note.InvalidGeometry,
				"It has %s. Calculations repair those as they go; WHERE NOT ST_IsValid(geom) finds them.",
				note.Count(g.Invalid, "invalid geometry"))
		}
	}
	out.Notes = reply.FitNotes(out.Notes)
	return out, nil
}

func (out *describeDataOut) place(system *crs.CRS, extent geom.Box, inLonLat func() (geom.Box, error)) {
	out.Extent = extent.Slice()
	if system == nil {
		return
	}
	out.CRS, out.CRSName, out.CRSUnit = reply.Clip(system.String(), 200), reply.Clip(system.Name, 200),
		reply.Clip(system.Unit, 50)
	if system.IsLocal() || extent.IsEmpty() || system.IsLonLat() && !crs.IsOnEarth(extent) {
		return
	}
	// Stray coordinates, which have their own note, are no reason to fail.
	box, err := inLonLat()
	if err != nil || system.IsLonLat() && box == extent && geodesy.Fits(box) {
		return
	}
	out.ExtentLonLat = geodesy.BBox(box)
	for i, degrees := range out.ExtentLonLat {
		out.ExtentLonLat[i] = math.Round(degrees*1e4) / 1e4
	}
}

// addFields lists the fields from offset while they fit, and then the sample rows of those fields while they do.
func (out *describeDataOut) addFields(columns []query.Column, offset int, sample [][]any) {
	room := reply.MaxResultBytes - reply.Size(out) - 100
	for i, column := range columns[offset:] {
		f := field{
			Name:  reply.Clip(column.Name, 200),
			Type:  layer.Type(reply.Clip(string(column.Type), 200)),
			Alias: reply.Clip(column.Alias, 100),
		}
		if domain := column.Domain; domain != nil {
			for _, code := range domain.Codes[:min(len(domain.Codes), codesShown)] {
				f.Codes = append(f.Codes,
					duckdb.Entry{Key: reply.Clip(code.Code, 40), Value: reply.Clip(code.Label, 60)})
				if reply.Size(f) > 1500 {
					break
				}
			}
			f.MoreCodes = len(domain.Codes) - len(f.Codes)
		}
		room -= reply.Size(f) + 1
		if room < 0 {
			out.NextOffset = offset + i
			return
		}
		out.Fields = append(out.Fields, f)
	}
	c := reply.Cells{MaxLength: 100}
	for _, values := range sample {
		row := make(reply.Object, len(out.Fields))
		for i, f := range out.Fields {
			row[i] = duckdb.Entry{Key: f.Name, Value: c.Cell(values[offset+i])}
		}
		room -= reply.Size(row) + 1
		if room < 0 {
			return
		}
		out.Sample = append(out.Sample, row)
	}
}

func (w *Work) describeRaster(ref *catalog.Ref, offset int) (*describeDataOut, error) {
	info, notes, err := w.Catalog.Raster(ref)
	if err != nil {
		return nil, err
	}
	return summariseRaster(ref.Label, info, notes, offset), nil
}

func (w *Work) summariseSaved(saved *save.Result) (*describeDataOut, error) {
	if saved.Raster != nil {
		return summariseRaster(saved.Version.String(), *saved.Raster, nil, 0), nil
	}
	return w.summarise(saved.Dataset)
}

func summariseRaster(name string, info layer.RasterInfo, notes note.List, offset int) *describeDataOut {
	out := &describeDataOut{Dataset: name, Kind: layer.Raster, Raster: &info, Notes: notes}
	extent := (&query.Geometry{Extent: info.Extent}).Bounds()
	system, _ := (&query.Geometry{CRS: info.CRS}).System()
	out.place(system, extent, func() (geom.Box, error) { return query.BoxInLonLat(system, extent) })
	if system == nil {
		out.Notes.Add(note.CRSMissing, "The raster has no CRS that can be read.")
	} else if doubt := system.Doubt(extent.Expand(-info.CellSize[0]/2, -info.CellSize[1]/2)); doubt != "" {
		out.Notes.Add(note.CRSSuspect, "In this raster %s.", doubt)
	}
	all := info.Bands
	info.Bands = all[min(offset, len(all)):]
	for reply.Size(out) > reply.MaxResultBytes-500 && len(info.Bands) > 0 {
		info.Bands = info.Bands[:len(info.Bands)*3/4]
		out.NextOffset = offset + len(info.Bands)
	}
	if len(info.Bands) < len(all) {
		last := ""
		if name := all[len(all)-1].Description; name != "" {
			last = fmt.Sprintf(" The last is %.60q.", name)
		}
		out.Notes.Add(note.Shortened, "These are %d of its %d bands, from band %d on.%s",
			len(info.Bands), len(all), offset+1, last)
	}
	return out
}
