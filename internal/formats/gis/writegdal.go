package gis

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/gdal"
	"github.com/alidade-gis/alidade/internal/geom"
	"github.com/alidade-gis/alidade/internal/note"
)

// gdalExport is an export with the layer that was planned for it.
type gdalExport struct {
	*export
	target
	profile *profile
	plan    gdal.LayerPlan
	// names holds each field's name in the file, and origins each planned field's position among the dataset's.
	names   []string
	origins []int
	// fidField is the field that serves as the feature number, or -1.
	fidField int
	// promoteTo is the multi type that single geometries become, or zero.
	promoteTo geom.Kind
	// skipsBlank says that rows without geometry are left out.
	skipsBlank bool
}

func (e *export) writeThroughGDAL(t target) (err error) {
	w := &gdalExport{export: e, target: t}
	if !gdal.HasDriver(t.driver) {
		return missingDriver(t.driver)
	}
	if !w.isContainer() {
		if err := e.needGeometry(); err != nil {
			return err
		}
	}
	if w.profile, err = e.profile(); err != nil {
		return err
	}
	if err := w.planGeometry(); err != nil {
		return err
	}
	if err := w.planFields(); err != nil {
		return err
	}
	dataset, err := w.openTarget()
	if err != nil {
		return err
	}
	if err := errors.Join(w.fill(dataset), dataset.Close()); err != nil {
		return err
	}
	if t.driver == gdal.GeoPackage {
		if err := w.storeAliases(); err != nil {
			return err
		}
	}
	e.noteRenamed(w.names)
	return w.verify()
}

func (w *gdalExport) isContainer() bool { return w.fidColumn != "" }

var notInGeodatabaseName = regexp.MustCompile(`[^\w\x{80}-\x{10ffff}]`)

func (w *gdalExport) planGeometry() error {
	p := w.profile
	w.plan = gdal.LayerPlan{Name: w.Name, HasGeometry: w.Schema.HasGeometry, CRS: w.Schema.CRS, Kind: p.commonKind(), Options: slices.Clone(w.options)}
	if w.driver == gdal.Geodatabase {
		w.plan.Name = notInGeodatabaseName.ReplaceAllString(w.Name, "_")
		if w.plan.Name[0] >= '0' && w.plan.Name[0] <= '9' {
			w.plan.Name = "_" + w.plan.Name
		}
	}
	if w.driver == gdal.GeoPackage && internalTable.MatchString(w.Name) {
		return fault.New(fault.InvalidArgument, "A GeoPackage keeps the name %q for its own use.", w.Name).WithHint("Give the layer another name.")
	}
	for _, layout := range p.layouts {
		w.plan.Layout |= layout
	}
	if len(p.kinds) == 2 {
		w.promoteTo = w.plan.Kind
	}
	switch {
	case w.oneFamily && len(p.kinds) == 0:
		w.plan.Kind = geom.Point
	case w.oneFamily && (w.plan.Kind == 0 || w.plan.Kind == geom.Collection):
		return p.mixedKindsError(w.file)
	case !w.oneLayout && len(p.layouts) > 1:
		w.plan.Kind, w.plan.Layout = 0, geom.XY
	}
	w.skipsBlank = w.driver == gdal.FlatGeobuf && !gdal.AtLeast(3, 7)
	return nil
}

func (w *gdalExport) planFields() error {
	w.names = w.uniqueNames(w.nameBytes)
	w.fidField = slices.IndexFunc(w.names, func(name string) bool { return w.isContainer() && strings.EqualFold(name, w.fidColumn) })
	// Rows are stored in the order of their numbers, so only a rising field can be the number.
	if i := w.fidField; i >= 0 && (w.Schema.Fields[i].Type != layer.Int || w.profile.fields[i].notSerial || w.profile.fields[i].high > w.largestFID) {
		w.fidField = -1
	}
	taken, recordBytes := nameSet{}, int64(1)
	for i, field := range w.Schema.Fields {
		if i == w.fidField {
			continue
		}
		planned := w.planField(field, w.profile.fields[i])
		planned.Name = taken.claim(w.names[i], 0)
		w.plan.Fields, w.origins = append(w.plan.Fields, planned), append(w.origins, i)
		recordBytes += int64(planned.Width)
	}
	if w.isContainer() {
		fid := w.fidColumn
		if w.fidField >= 0 {
			fid = w.names[w.fidField]
		}
		w.plan.Options = append(w.plan.Options, "FID="+taken.claim(fid, 0), "GEOMETRY_NAME="+taken.claim(w.geometryColumn, 0))
	}
	switch {
	case w.driver != gdal.Shapefile:
	case len(w.plan.Fields) > dbfMostFields:
		return fault.New(fault.Limit, "A shapefile holds %d fields, and the dataset has %d.", dbfMostFields, len(w.plan.Fields)).
			WithHint("Select fewer fields, or export to GeoPackage.")
	case recordBytes*w.profile.rows > math.MaxInt32:
		return tooLargeForShapefile(w.file)
	}
	return nil
}

func (w *gdalExport) openTarget() (*gdal.Dataset, error) {
	// The caller syncs the finished file.
	to := gdal.Source{Path: w.path, Driver: w.driver, Config: []string{"OGR_SQLITE_SYNCHRONOUS=OFF"}}
	if _, err := os.Stat(w.path); err == nil && w.isContainer() {
		return gdal.Update(to)
	}
	return gdal.Create(to)
}

func (w *gdalExport) fill(dataset *gdal.Dataset) error {
	if w.isContainer() {
		if err := dataset.DeleteLayer(w.plan.Name); err != nil {
			return err
		}
	}
	if w.domains {
		w.addDomains(dataset)
	}
	created, err := dataset.CreateLayer(w.plan)
	if err != nil {
		return err
	}
	if w.isContainer() && created.Name != w.Name {
		w.notes.Add(note.FieldsRenamed, "The layer %s is called %s in %s, which does not allow the first name.", w.Name, created.Name, w.file)
	}
	w.plan.Name = created.Name
	for i, field := range created.Fields {
		w.names[w.origins[i]] = field.Name
	}
	feature := gdal.Feature{FID: gdal.NoFID, Values: make([]any, len(w.origins))}
	return dataset.Transact(func() error {
		err := w.each(func(row layer.Row) (err error) {
			if feature.WKB, err = w.storedGeometry(row.WKB); err != nil || w.skipsBlank && feature.WKB == nil {
				return err
			}
			if w.fidField >= 0 {
				feature.FID, _ = row.Values[w.fidField].(int64)
			}
			for i, origin := range w.origins {
				feature.Values[i] = w.storedValue(row.Values[origin], w.Schema.Fields[origin].Type, w.plan.Fields[i])
			}
			return created.Add(feature)
		})
		if err != nil {
			return err
		}
		return created.Flush()
	})
}

// addDomains reuses a domain that the file has, and numbers one that differs from it. verify reports any that is lost.
func (w *gdalExport) addDomains(dataset *gdal.Dataset) {
	for i, origin := range w.origins {
		domain, field := w.Schema.Fields[origin].Domain, &w.plan.Fields[i]
		if domain == nil {
			continue
		}
		var codes []gdal.Code
		for _, code := range domain.Codes {
			codes = append(codes, gdal.Code{Value: code.Code, Label: code.Label})
		}
		for n := 1; ; n++ {
			name := domain.Name
			if n > 1 {
				name += "_" + strconv.Itoa(n)
			}
			existing, found := dataset.Domain(name)
			if found && !sameCodes(domainOf(name, existing), domain) {
				continue
			}
			if found || dataset.AddDomain(name, field.Type, codes) == nil {
				field.Domain = name
			}
			break
		}
	}
}

func (w *gdalExport) storedGeometry(wkb []byte) ([]byte, error) {
	if _, _, isPoint := geom.PointFromWKB(wkb); wkb == nil || isPoint && w.promoteTo == 0 && w.plan.Layout == geom.XY {
		return wkb, nil
	}
	g, err := geom.ParseWKB(wkb)
	switch {
	case err != nil:
		return nil, err
	case g.IsEmpty() && w.driver != gdal.GeoPackage:
		return nil, nil
	case g.IsEmpty() && w.plan.Kind != 0:
		return geom.Geometry{Kind: w.plan.Kind, Layout: w.plan.Layout}.WKB(), nil
	case w.promoteTo != 0 && !g.Kind.IsMulti() && !g.IsEmpty():
		g = geom.Geometry{Kind: w.promoteTo, Layout: g.Layout, Parts: []geom.Geometry{g}}
	}
	if w.oneLayout && g.Layout != w.plan.Layout {
		g = g.WithLayout(w.plan.Layout)
	}
	return g.WKB(), nil
}

func (w *gdalExport) storedValue(value any, from layer.Type, to gdal.Field) any {
	switch {
	case value == nil:
		return nil
	case w.driver == gdal.Shapefile && to.Type == gdal.Text:
		return cutText(textOf(value, from), to.Width)
	case w.driver == gdal.Shapefile && !fitsDBF(value, to):
		return nil
	case to.Type == gdal.Text:
		return textOf(value, from)
	}
	switch v := value.(type) {
	case bool:
		return boolAsInt(v)
	case time.Time:
		v = v.UTC()
		return gdal.Moment{
			Year: v.Year(), Month: int(v.Month()), Day: v.Day(), Hour: v.Hour(), Minute: v.Minute(),
			Millisecond: v.Second()*1000 + v.Nanosecond()/1e6, Zoned: from == layer.TimestampTZ,
		}
	}
	return value
}

// fitsDBF is false for a number whose digits would be cut, making it another number.
func fitsDBF(value any, to gdal.Field) bool {
	v, isFloat := value.(float64)
	return !isFloat || math.Abs(v) < math.Pow10(dbfTextBytes-to.Precision-2)
}

func boolAsInt(v bool) int64 {
	if v {
		return 1
	}
	return 0
}

// storeAliases writes what GDAL writes only from 3.7 on.
func (w *gdalExport) storeAliases() error {
	if gdal.AtLeast(3, 7) || !slices.ContainsFunc(w.plan.Fields, func(f gdal.Field) bool { return f.Alias != "" }) {
		return nil
	}
	script := geoPackageSchemaExtension
	for _, field := range w.plan.Fields {
		if field.Alias != "" {
			script += fmt.Sprintf(`INSERT OR IGNORE INTO gpkg_data_columns (table_name, column_name) VALUES (%s, %s);
				UPDATE OR IGNORE gpkg_data_columns SET name = %s WHERE table_name = %[1]s AND column_name = %[2]s;`,
				quote(w.plan.Name, "'"), quote(field.Name, "'"), quote(field.Alias, "'"))
		}
	}
	db, err := openSQLite(w.path, "")
	if err != nil {
		return err
	}
	_, err = db.Exec("BEGIN;" + script + "COMMIT;")
	return errors.Join(err, db.Close())
}

const geoPackageSchemaExtension = `
CREATE TABLE IF NOT EXISTS gpkg_data_columns (table_name TEXT NOT NULL, column_name TEXT NOT NULL, name TEXT, title TEXT,
	description TEXT, mime_type TEXT, constraint_name TEXT,
	CONSTRAINT pk_gdc PRIMARY KEY (table_name, column_name), CONSTRAINT gdc_tn UNIQUE (table_name, name));
CREATE TABLE IF NOT EXISTS gpkg_data_column_constraints (constraint_name TEXT NOT NULL, constraint_type TEXT NOT NULL,
	value TEXT, min NUMERIC, min_is_inclusive BOOLEAN, max NUMERIC, max_is_inclusive BOOLEAN, description TEXT,
	CONSTRAINT gdcc_ntv UNIQUE (constraint_name, constraint_type, value));
CREATE TABLE IF NOT EXISTS gpkg_extensions (table_name TEXT, column_name TEXT, extension_name TEXT NOT NULL,
	definition TEXT NOT NULL, scope TEXT NOT NULL, CONSTRAINT ge_tce UNIQUE (table_name, column_name, extension_name));
INSERT INTO gpkg_extensions SELECT column1, NULL, 'gpkg_schema', 'http://www.geopackage.org/spec121/#extension_schema', 'read-write'
	FROM (VALUES ('gpkg_data_columns'), ('gpkg_data_column_constraints'))
	WHERE NOT EXISTS (SELECT 1 FROM gpkg_extensions WHERE table_name = column1);
`
