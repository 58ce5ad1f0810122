package sedona

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/translate"
)

// Memory keeps a value under a key for as long as its stamp is the same.
type Memory interface {
	Recall(key, stamp string, into any) bool
	Remember(key, stamp string, value any)
}

// facts are what one scan of a table finds. They decide what can be calculated on it exactly.
type facts struct {
	Rows, Shapes, Empty, Invalid int64
	Extent                       []float64
	Types                        []string
	SRIDs                        []int
	// LongEdges and Jumps count the values with an edge of over 2 and over 180 units, if they could be degrees.
	LongEdges, Jumps int64
	// Misnested counts the values whose holes are larger than their shells.
	Misnested int64
	// LooksLonLat is the evidence of the first values, where the extent fits the globe.
	LooksLonLat bool
	// Narrow counts the values that are at most 180 units wide.
	Narrow int64
	// Declared is GeoParquet's CRS.
	Declared    string
	Fingerprint string
}

func (f *facts) box() geom.Box {
	if f.Shapes == 0 || len(f.Extent) != 4 {
		return geom.EmptyBox()
	}
	return geom.Box{MinX: f.Extent[0], MinY: f.Extent[1], MaxX: f.Extent[2], MaxY: f.Extent[3]}
}

// files says where a table's files are, and whether they are GeoParquet. A view has none.
func (t *Table) files(ctx context.Context) (folder string, geoParquet bool, err error) {
	if t.folder != "" {
		return t.folder, t.shape != "", nil
	}
	rows, err := t.Session.texts(ctx, "DESCRIBE TABLE EXTENDED "+t.table)
	details := map[string]string{}
	for _, row := range rows[slices.IndexFunc(rows, func(row []string) bool {
		return strings.HasPrefix(row[0], "# Detailed")
	})+1:] {
		details[row[0]] = row[1]
	}
	// Other formats can change without their folder changing.
	if provider := strings.ToLower(details["Provider"]); provider == "geoparquet" || provider == "parquet" {
		return details["Location"], provider == "geoparquet" && t.shape != "", err
	}
	return "", false, err
}

// Fingerprint is of the names, sizes and times of its files, and empty for a table that is not a folder of them.
func (t *Table) Fingerprint(ctx context.Context) (string, error) {
	f, err := t.examine(ctx)
	if err != nil {
		return "", err
	}
	return f.Fingerprint, nil
}

func (t *Table) examine(ctx context.Context) (*facts, error) {
	if t.facts != nil {
		return t.facts, nil
	}
	f := &facts{}
	folder, geoParquet, err := t.files(ctx)
	if err == nil && folder != "" {
		var listed [][]string
		listed, err = t.Session.texts(ctx,
			"SELECT concat_ws(' ', count(*), bit_xor(xxhash64(path, length, modificationTime))) FROM binaryFile."+
				quoteName(folder))
		f.Fingerprint = fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, listed)))
	}
	if err != nil {
		return nil, err
	}
	key, lasting := t.Label+" "+t.shape, t.Memory != nil && f.Fingerprint != ""
	if !lasting || !t.Memory.Recall(key, f.Fingerprint, f) {
		if err = t.scan(ctx, f); err == nil && geoParquet {
			f.Declared, err = t.declaredCRS(ctx, folder)
		}
		if err != nil {
			return nil, err
		}
		if lasting {
			t.Memory.Remember(key, f.Fingerprint, f)
		}
	}
	t.facts = f
	return f, nil
}

func (t *Table) scan(ctx context.Context, f *facts) error {
	// What is scanned must be no older than the fingerprint under which it is kept.
	if err := t.mount(ctx); err != nil {
		return err
	}
	sql := "SELECT to_json(named_struct('Rows', count(*))) FROM " + t.from
	if t.shape != "" {
		longer := func(units int) string {
			return fmt.Sprintf("count_if(CASE WHEN ST_XMax(g) - ST_XMin(g) > %d AND ST_XMin(g) >= -360 AND "+
				"ST_XMax(g) <= 360 AND ST_YMin(g) >= -91 AND ST_YMax(g) <= 91 "+
				"THEN ST_NPoints(ST_Segmentize(ST_Scale(g, 1, 0.000001), "+
				"%[1]d)) > ST_NPoints(ST_Segmentize(ST_Scale(g, 1, 0.000001), 1000)) END)", units)
		}
		sql = fmt.Sprintf(`SELECT to_json(named_struct(
			'Rows', count(*),
			'Shapes', count(g),
			'Empty', count_if(empty),
			'Invalid', count_if(NOT ST_IsValid(g)),
			'Extent', array(min(ST_XMin(g)), min(ST_YMin(g)), max(ST_XMax(g)), max(ST_YMax(g))),
			'SRIDs', collect_set(ST_SRID(g)),
			'Types', collect_set(substr(ST_GeometryType(g), 4) || CASE WHEN ST_HasZ(g) THEN ' Z' ELSE '' END),
			'LongEdges', %s,
			'Jumps', %s,
			'Misnested', count_if(ST_Area(g) < 0),
			'Narrow', count_if(ST_XMax(g) - ST_XMin(g) <= 180)))
			FROM (SELECT CASE WHEN NOT ST_IsEmpty(%[3]s) THEN %[3]s END AS g, ST_IsEmpty(%[3]s) AS empty FROM %s t)`,
			longer(translate.LongEdge), longer(180), t.geometry(), t.from)
	}
	rows, err := t.Session.texts(ctx, sql)
	if err != nil {
		return err
	}
	if len(rows) != 1 || json.Unmarshal([]byte(rows[0][0]), f) != nil {
		return fault.New(fault.Unreadable, "%s has coordinates that are not finite.", t.Label).
			WithHint("Remove those rows on the cluster.")
	}
	slices.Sort(f.Types)
	if f.box().IsEmpty() || !geodesy.Fits(f.box()) ||
		slices.ContainsFunc(f.SRIDs, func(srid int) bool { return srid != 0 }) {
		return nil
	}
	sample, err := t.sample(ctx)
	f.LooksLonLat = crs.LooksLonLat(f.box(), sample)
	return err
}

// sample reads the first geometries, as evidence of the CRS.
func (t *Table) sample(ctx context.Context) (sample []geom.Geometry, err error) {
	const first = "SELECT hex(ST_AsEWKB(%s)) FROM %s t WHERE NOT ST_IsEmpty(%[1]s) LIMIT %[3]d"
	rows, err := t.Session.texts(ctx, fmt.Sprintf(first, t.geometry(), t.from, crs.SampleSize))
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		g, _, err := geom.ParseText(row[0])
		if err != nil {
			return nil, spatial.NotGeometry(err)
		}
		sample = append(sample, g)
	}
	return sample, nil
}

// declaredCRS gives "" where the files say that they do not know theirs.
func (t *Table) declaredCRS(ctx context.Context, folder string) (string, error) {
	footers, err := t.Session.view(ctx, "geoparquet.metadata", folder)
	if err != nil {
		return "", err
	}
	rows, err := t.Session.texts(ctx,
		fmt.Sprintf("SELECT DISTINCT coalesce(try_element_at(columns, %s).crs, '') FROM %s WHERE columns IS NOT NULL",
			translate.SparkText(t.shape), footers))
	var found []string
	for _, row := range rows {
		definition := cmp.Or(restoreKeys(row[0]), "EPSG:4326")
		if system, err := crs.Parse(definition); err == nil {
			definition = system.Definition
		} else {
			definition = ""
		}
		if !slices.Contains(found, definition) {
			found = append(found, definition)
		}
	}
	if len(found) > 1 {
		return "", t.mixed()
	}
	return cmp.Or(found...), err
}

var (
	jsonKey = regexp.MustCompile(`[{,]"[a-z]\w*":`)
	capital = regexp.MustCompile(`[A-Z]`)
)

// restoreKeys undoes Sedona's turning of PROJJSON's datum_ensemble and its like into datumEnsemble.
func restoreKeys(projJSON string) string {
	return jsonKey.ReplaceAllStringFunc(projJSON, func(key string) string {
		return strings.ToLower(capital.ReplaceAllString(key, "_$0"))
	})
}

func (t *Table) mixed() error {
	return fault.New(fault.CRSMissing, "The geometry of %s is in several CRSs, and a dataset has one.", t.Label).
		WithHint("Keep each CRS in a folder or a table of its own.")
}

// Survey describes the table as a whole. All its figures are exact.
func (t *Table) Survey(ctx context.Context) (*remote.Survey, error) {
	f, err := t.examine(ctx)
	if err != nil {
		return nil, err
	}
	s := &remote.Survey{
		Large:     f.Rows > min(remote.LargeRows, t.Session.MaxRows()),
		Rows:      f.Rows,
		Extent:    f.box(),
		Shapeless: f.Rows - f.Shapes,
		Types:     f.Types,
		Stamp:     f.Fingerprint,
	}
	if f.Declared != "" {
		s.CRS, _ = crs.Parse(f.Declared)
	} else if len(f.SRIDs) > 1 {
		return nil, t.mixed()
	} else if len(f.SRIDs) == 1 && f.SRIDs[0] != 0 {
		s.CRS, _ = crs.FromSRID(f.SRIDs[0])
	}
	if s.Extent.IsEmpty() {
		return s, nil
	}
	s.CheckCRS(remote.CRSEvidence{
		Extent:      s.Extent,
		LooksLonLat: f.LooksLonLat,
		OffEarth:    !crs.IsOnEarth(s.Extent),
		Assumed:     "It records no CRS, and the coordinates fit longitude and latitude, so WGS 84 was assumed.",
		Missing: "It records no CRS. It cannot be measured or joined until its files record one, " +
			"or import_data is given its crs.",
		Suspect: "Measures and joins may be wrong until it is corrected, or import_data is given the right crs.",
	})
	// An edge that crosses the antimeridian lies outside its row's box.
	if s.CRS.IsLonLat() && f.Jumps > 0 {
		s.Searchable = false
	}
	return s, nil
}

// Census comes from the survey.
func (t *Table) Census(ctx context.Context) (remote.Census, error) {
	f, err := t.examine(ctx)
	if err != nil {
		return remote.Census{}, err
	}
	return remote.Census{
		Rows:      f.Rows,
		Shapeless: f.Rows - f.Shapes,
		Extent:    f.box(),
		Types:     f.Types,
		Invalid:   &f.Invalid,
	}, nil
}

func (t *Table) hasType(part string) bool {
	return slices.ContainsFunc(t.facts.Types, func(name string) bool { return strings.Contains(name, part) })
}

// HasOnlyPoints is known once the table has been surveyed.
func (t *Table) HasOnlyPoints() bool {
	return t.shape != "" && !t.hasType("Multi") && !t.hasType("Line") && !t.hasType("Polygon") &&
		!t.hasType("Collection")
}

// Translated is the table as a query on the cluster reads it.
func (t *Table) Translated(survey *remote.Survey) *translate.Table {
	f, lonLat := t.facts, survey.CRS.IsLonLat()
	return &translate.Table{
		Label:    t.Label,
		From:     t.from,
		Fields:   t.Fields,
		Values:   t.values,
		Geometry: t.geometry(),
		Rows:     survey.Rows,
		RowID:    "monotonically_increasing_id()",
		Shape: translate.Shape{
			Frame:       spatial.DatasetFrame(survey.CRS, survey.Extent),
			Extent:      survey.Extent,
			Points:      t.HasOnlyPoints(),
			Polygons:    t.hasType("Polygon"),
			Empties:     f.Empty > 0,
			Collections: t.hasType("Collection"),
			Invalid:     f.Invalid,
			Heights:     t.hasType(" Z"),
			Misnested:   f.Misnested > 0,
			Narrow:      f.Narrow == f.Shapes,
			LongEdges:   lonLat && f.LongEdges > 0,
			Wraps:       lonLat && f.Shapes > 0 && (f.Jumps > 0 || !geodesy.Fits(survey.Extent)),
		},
	}
}
