package ogr

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/zone"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// layerExport is an export with the layer that was planned for it.
type layerExport struct {
	*driver.Target
	Writer
	profile *driver.Profile
	plan    Plan
	// names holds each field's name in the file, and origins each planned field's position among the dataset's.
	names   []string
	origins []int
	// fidField is the field that serves as the feature number, or -1.
	fidField int
	// promoteTo is the multi type that single geometries become, or zero.
	promoteTo geom.Kind
}

// Write writes the target with its format's driver, reads it back, and notes every difference.
func (t Writer) Write(target *driver.Target) error {
	w := &layerExport{Target: target, Writer: t}
	err := w.write()
	if err != nil && t.Explain != nil {
		return t.Explain(target, err)
	}
	return err
}

func (w *layerExport) write() error {
	if !gdal.HasDriver(w.Format.GDALDriver) {
		return MissingDriver(w.Format.GDALDriver)
	}
	if err := w.planLayer(); err != nil {
		return err
	}
	dataset, err := w.openTarget()
	if err != nil {
		return err
	}
	if err := cmp.Or(w.fill(dataset), dataset.Close()); err != nil {
		return err
	}
	if w.Finish != nil {
		if err := w.Finish(&w.plan); err != nil {
			return err
		}
	}
	w.NoteRenamed(w.names)
	return w.verify()
}

func (w *layerExport) isContainer() bool { return w.Format.Export.TakesLayers }

func (w *layerExport) planLayer() (err error) {
	if !w.isContainer() {
		if err := w.RequireGeometry(); err != nil {
			return err
		}
	}
	if w.profile, err = w.Survey(); err != nil {
		return err
	}
	w.plan = Plan{Target: w.Target, Profile: w.profile}
	if err := w.planGeometry(); err != nil {
		return err
	}
	w.planFields()
	if w.Prepare == nil {
		return nil
	}
	return w.Prepare(&w.plan)
}

func (w *layerExport) planGeometry() error {
	p := w.profile
	w.plan.LayerPlan = gdal.LayerPlan{
		Name:        w.Name,
		HasGeometry: w.Schema.HasGeometry,
		CRS:         w.Schema.CRS,
		Kind:        p.CommonKind(),
		Options:     slices.Clone(w.Options),
	}
	for _, layout := range p.Layouts {
		w.plan.Layout |= layout
	}
	if len(p.Kinds) == 2 {
		w.promoteTo = w.plan.Kind
	}
	switch {
	case w.OneFamily && len(p.Kinds) == 0:
		w.plan.Kind = geom.Point
	case w.OneFamily && (w.plan.Kind == 0 || w.plan.Kind == geom.Collection):
		return p.MixedKindsError(w.FileName)
	case !w.OneLayout && len(p.Layouts) > 1:
		w.plan.Kind, w.plan.Layout = 0, geom.XY
	}
	return nil
}

func (w *layerExport) planFields() {
	w.names = w.UniqueNames(w.MaxNameBytes)
	w.fidField = slices.IndexFunc(w.names, func(name string) bool {
		return w.isContainer() && strings.EqualFold(name, w.FIDColumn)
	})
	// Rows are stored in the order of their numbers, so only a rising field can be the number.
	i := w.fidField
	if i >= 0 && (w.Schema.Fields[i].Type != layer.Int || w.profile.Fields[i].NotSerial ||
		w.profile.Fields[i].Max > w.MaxFID) {
		w.fidField = -1
	}
	taken := driver.NameSet{}
	for i, field := range w.Schema.Fields {
		if i == w.fidField {
			continue
		}
		planned := w.planField(field, w.profile.Fields[i])
		planned.Name = taken.Claim(w.names[i])
		w.plan.Fields, w.origins = append(w.plan.Fields, planned), append(w.origins, i)
	}
	if w.isContainer() {
		fid := w.FIDColumn
		if w.fidField >= 0 {
			fid = w.names[w.fidField]
		}
		w.plan.Options = append(w.plan.Options, "FID="+taken.Claim(fid),
			"GEOMETRY_NAME="+taken.Claim(w.GeometryColumn))
	}
}

func (w *layerExport) openTarget() (*gdal.Dataset, error) {
	// The caller syncs the finished file.
	to := gdal.Source{Path: w.Path, Driver: w.Format.GDALDriver, Config: []string{"OGR_SQLITE_SYNCHRONOUS=OFF"}}
	if _, err := os.Stat(w.Path); err == nil && w.isContainer() {
		return gdal.Update(to)
	}
	return gdal.Create(to)
}

func (w *layerExport) fill(dataset *gdal.Dataset) error {
	if w.isContainer() {
		if err := dataset.DeleteLayer(w.plan.Name); err != nil {
			return err
		}
	}
	if w.Domains {
		w.addDomains(dataset)
	}
	created, err := dataset.CreateLayer(w.plan.LayerPlan)
	if err != nil {
		return err
	}
	if w.isContainer() && created.Name != w.Name {
		w.Notes.Add(note.FieldsRenamed, "The layer %s is called %s in %s, which does not allow the first name.",
			w.Name, created.Name, w.FileName)
	}
	w.plan.Name = created.Name
	for i, field := range created.Fields {
		w.names[w.origins[i]] = field.Name
	}
	feature := gdal.Feature{FID: gdal.NoFID, Values: make([]any, len(w.origins))}
	return dataset.Transact(func() error {
		err := w.Each(func(row layer.Row) (err error) {
			if feature.WKB, err = w.storedGeometry(row.WKB); err != nil || w.plan.SkipBlank && feature.WKB == nil {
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
func (w *layerExport) addDomains(dataset *gdal.Dataset) {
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

func (w *layerExport) storedGeometry(wkb []byte) ([]byte, error) {
	if _, _, isPoint := geom.PointFromWKB(wkb); wkb == nil || isPoint && w.promoteTo == 0 && w.plan.Layout == geom.XY {
		return wkb, nil
	}
	g, err := geom.ParseWKB(wkb)
	switch {
	case err != nil:
		return nil, err
	case g.IsEmpty() && !w.EmptyGeometry:
		return nil, nil
	case g.IsEmpty() && w.plan.Kind != 0:
		return geom.Geometry{Kind: w.plan.Kind, Layout: w.plan.Layout}.WKB(), nil
	case w.promoteTo != 0 && !g.Kind.IsMulti() && !g.IsEmpty():
		g = geom.Geometry{Kind: w.promoteTo, Layout: g.Layout, Parts: []geom.Geometry{g}}
	}
	if w.OneLayout && g.Layout != w.plan.Layout {
		g = g.WithLayout(w.plan.Layout)
	}
	return g.WKB(), nil
}

func (w *layerExport) storedValue(value any, from layer.Type, to gdal.Field) any {
	if value != nil && w.AdaptValue != nil {
		value = w.AdaptValue(value, from, to)
	}
	switch {
	case value == nil:
		return nil
	case to.Type == gdal.Text && w.WidthInBytes:
		return w.Truncate(driver.TextOf(value, from), to.Width)
	case to.Type == gdal.Text:
		return driver.TextOf(value, from)
	}
	switch v := value.(type) {
	case bool:
		return driver.BoolAsInt(v)
	case time.Time:
		if w.LocalTimes {
			// GDAL would move the time to UTC.
			return TimestampOf(zone.Wall(v), false)
		}
		return TimestampOf(v, from == layer.TimestampTZ)
	}
	return value
}
