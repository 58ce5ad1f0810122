package postgis

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/remote"
)

// hugeRows is the size from which even the server does not scan a table for what its statistics can tell.
const hugeRows = 10_000_000

func extentSQL(box string) string {
	return fmt.Sprintf("ARRAY[ST_XMin(%s), ST_YMin(%[1]s), ST_XMax(%[1]s), ST_YMax(%[1]s)]", box)
}

// Along an edge of up to shortEdge degrees, a geodesic leaves the edge's box by less than bow.
const shortEdge, bow = 0.9, 0.001

// hasLongEdge is true of a geometry g in degrees that has an edge longer than shortEdge. ST_Segmentize also drops
// repeated vertices, so both counts are of its results.
var hasLongEdge = fmt.Sprintf(`
	CASE WHEN ST_XMax(g) - ST_XMin(g) > %g
		AND ST_XMin(g) >= -360 AND ST_XMax(g) <= 360 AND ST_YMin(g) >= -91 AND ST_YMax(g) <= 91
	THEN ST_NPoints(ST_Segmentize(g, %[1]g)) > ST_NPoints(ST_Segmentize(g, 1000)) END`, shortEdge)

// dimensionBits has a bit for each dimension among the geometries g. A collection may have all three.
const dimensionBits = `coalesce(bit_or(CASE WHEN ST_IsEmpty(g) THEN 0
	WHEN GeometryType(g) LIKE 'GEOMETRYCOLLECTION%' THEN 7 ELSE 1 << least(ST_Dimension(g), 2) END)
	FILTER (WHERE g IS NOT NULL), 0)`

func boxOf(sides []*float64) geom.Box {
	if len(sides) != 4 || slices.Contains(sides, nil) {
		return geom.EmptyBox()
	}
	return geom.Box{MinX: *sides[0], MinY: *sides[1], MaxX: *sides[2], MaxY: *sides[3]}
}

// Survey looks at every row, since any may be the one with a long edge or far from the rest.
func (t *Table) Survey(ctx context.Context) (*remote.Survey, error) {
	return remember(t.source, t.Entry, fmt.Sprint(t.shape), func() (*remote.Survey, error) { return t.survey(ctx) })
}

// estimate surveys a huge table from its statistics. It gives nil where those could hide a row from a search: a box
// finds no row of another SRID, nor one whose long edge bows out of its own box.
func (t *Table) estimate(ctx context.Context) (*remote.Survey, error) {
	if t.estimatedRows <= hugeRows || !t.isStored() {
		return nil, nil
	}
	s := &remote.Survey{Rows: int64(t.estimatedRows), Extent: geom.EmptyBox(), Estimated: true}
	if t.shape == nil {
		return s, nil
	}
	if t.shape.srid == 0 || t.shape.geography {
		return nil, nil
	}
	system, err := t.source.system(ctx, t.shape.srid)
	if err != nil || system.IsLonLat() && !t.HasOnlyPoints() {
		return nil, err
	}
	var sides []*float64
	sql := "SELECT " + extentSQL("e") + " FROM ST_EstimatedExtent($1, $2, $3) e"
	// A table without statistics is scanned.
	_ = t.source.scan(ctx, sql, []any{t.schema, t.table, t.shape.name}, &sides)
	if s.Extent = boxOf(sides); s.Extent.IsEmpty() {
		return nil, nil
	}
	return s, nil
}

// measure scans a table, and also gives its SRIDs.
func (t *Table) measure(ctx context.Context) (s *remote.Survey, srids []int, err error) {
	shape, sridsSQL := "NULL::geometry", "NULL::int[]"
	if t.shape != nil {
		shape = t.shape.sql()
	}
	if t.shape != nil && t.shape.srid == 0 {
		sridsSQL = "array_agg(DISTINCT ST_SRID(g)) FILTER (WHERE NOT ST_IsEmpty(g))"
	}
	longEdges := hasLongEdge
	if t.HasOnlyPoints() {
		longEdges = "false"
	}
	dimensions := "0"
	if t.shape != nil && !t.shape.isPlain() {
		dimensions = dimensionBits
	}
	sql := fmt.Sprintf(`SELECT count(*), count(*) FILTER (WHERE g IS NULL OR ST_IsEmpty(g)), %s, %s, %s,
		coalesce(bool_or(%s), false) FROM (SELECT %s AS g FROM %s t OFFSET 0) t`,
		extentSQL("ST_Extent(g)"), sridsSQL, dimensions, longEdges, shape, t.sql())
	s = &remote.Survey{}
	var sides []*float64
	var bits int
	err = t.source.scan(ctx, sql, nil, &s.Rows, &s.Shapeless, &sides, &srids, &bits, &s.LongEdges)
	for dimension, kind := range []string{"MultiPoint", "MultiLineString", "MultiPolygon"} {
		if bits&(1<<dimension) != 0 {
			s.Types = append(s.Types, kind)
		}
	}
	s.Extent = boxOf(sides)
	return s, srids, err
}

func (t *Table) survey(ctx context.Context) (*remote.Survey, error) {
	var srids []int
	s, err := t.estimate(ctx)
	if s == nil && err == nil {
		s, srids, err = t.measure(ctx)
	}
	if err != nil {
		return nil, err
	}
	s.Large = s.Rows > remote.LargeRows
	s.Stamp = rand.Text()
	if t.shape == nil {
		return s, nil
	}
	if t.shape.isPlain() {
		s.Types = []string{t.shape.kind}
	}
	s.SRID = t.shape.srid
	if len(srids) > 1 {
		return nil, t.mixed(srids)
	} else if len(srids) == 1 {
		s.SRID = srids[0]
	}
	if s.Indexed, err = t.hasIndex(ctx); err != nil {
		return nil, err
	}
	return s, t.findCRS(ctx, s)
}

func (t *Table) hasIndex(ctx context.Context) (indexed bool, err error) {
	err = t.source.scan(ctx, `SELECT EXISTS (SELECT FROM pg_index i JOIN pg_class c ON c.oid = indexrelid
		JOIN pg_am a ON a.oid = relam
		WHERE indrelid = $1 AND $2 = ANY(indkey) AND indisvalid AND indpred IS NULL
		AND amname IN ('gist', 'spgist', 'brin'))`, []any{t.oid, t.shape.number}, &indexed)
	return indexed, err
}

func (t *Table) mixed(srids []int) error {
	return fault.New(fault.CRSMissing, "The geometry of %s has the SRIDs %s, and a dataset has one CRS.",
		t.Label, strings.Trim(fmt.Sprint(srids), "[]")).
		WithHint("`alidade source set-srid` labels the rows whose SRID is 0. For others, " +
			"read a view that has ST_Transform to one SRID.")
}

// findCRS looks up the table's SRID, and checks it against the whole table.
func (t *Table) findCRS(ctx context.Context, s *remote.Survey) (err error) {
	if s.SRID != 0 {
		if s.CRS, err = t.source.system(ctx, s.SRID); err != nil {
			return err
		}
	}
	// An estimate is a little wider than the data.
	inner := s.Extent.Expand((s.Extent.MinX-s.Extent.MaxX)/50, (s.Extent.MinY-s.Extent.MaxY)/50)
	if !s.Estimated {
		inner = s.Extent
	}
	assumed := s.SRID == 0 && !s.Extent.IsEmpty() && geodesy.Fits(inner)
	if assumed {
		sample, err := t.sample(ctx)
		if err != nil {
			return err
		}
		assumed = crs.LooksLonLat(s.Extent, sample)
	}
	s.CheckCRS(remote.CRSEvidence{
		Extent:      inner,
		LooksLonLat: assumed,
		OffEarth:    !inner.Intersects(geom.Box{MinX: -360, MinY: -360, MaxX: 360, MaxY: 360}),
		Assumed: "Its SRID is 0, and the coordinates fit longitude and latitude, so WGS 84 was assumed. " +
			"`alidade source set-srid` records the real one.",
		Missing: fmt.Sprintf("Its SRID, %d, names no CRS. It cannot be measured or joined until import_data "+
			"is given its crs, or `alidade source set-srid` records one.", s.SRID),
		Suspect: "Measures and joins may be wrong until the table is corrected, or import_data is given the right crs.",
	})
	return nil
}

// sample reads the first geometries, as evidence of the CRS.
func (t *Table) sample(ctx context.Context) (sample []geom.Geometry, err error) {
	sql := fmt.Sprintf("SELECT ST_AsEWKB(%s, 'NDR') FROM %s t WHERE %s IS NOT NULL LIMIT %d",
		t.plainShape(), t.sql(), t.shape.sql(), crs.SampleSize)
	err = t.source.each(ctx, sql, nil, func(row pgx.Rows) error {
		var ewkb []byte
		if err := row.Scan(&ewkb); err != nil {
			return err
		}
		g, err := geom.ParseWKB(ewkb)
		sample = append(sample, g)
		return err
	})
	return sample, err
}

// system gives nil for an SRID that means nothing. A database may define numbers of its own.
func (s *Source) system(ctx context.Context, srid int) (*crs.CRS, error) {
	var definitions []string
	err := s.scan(ctx, `
		SELECT array_remove(ARRAY[
			CASE WHEN upper(auth_name) IN ('EPSG', 'ESRI') THEN upper(auth_name) || ':' || auth_srid END,
			srtext,
			proj4text]::text[], NULL)
		FROM spatial_ref_sys WHERE srid = $1`, []any{srid}, &definitions)
	if fault.Is(err, fault.Forbidden) {
		definitions, err = []string{fmt.Sprint(srid)}, nil
	}
	for _, definition := range definitions {
		if system, err := crs.Parse(definition); err == nil {
			return system, nil
		}
	}
	return nil, err
}

// Census scans the whole table, and reads none of it.
func (t *Table) Census(ctx context.Context) (remote.Census, error) {
	c := remote.Census{Extent: geom.EmptyBox()}
	if t.shape == nil {
		err := t.source.scan(ctx, "SELECT count(*) FROM "+t.sql(), nil, &c.Rows)
		return c, err
	}
	g := t.shape.sql()
	// Finding the kinds takes several times as long as the rest, and most columns admit only one.
	kinds := fmt.Sprintf("array_agg(DISTINCT substr(ST_GeometryType(%s), 4) || (ARRAY['', ' M', ' Z', "+
		"' ZM'])[ST_Zmflag(%[1]s) + 1]) FILTER (WHERE NOT ST_IsEmpty(%[1]s))", g)
	fixed := strings.TrimRight(t.shape.kind, "ZM")
	if fixed != "Geometry" {
		kinds = "NULL::text[]"
	}
	var sides []*float64
	var shapes int64
	err := t.source.scan(ctx,
		fmt.Sprintf("SELECT count(*), count(*) FILTER (WHERE NOT ST_IsEmpty(%s)), %s, %s FROM %s t",
			g, extentSQL("ST_Extent("+g+")"), kinds, t.sql()),
		nil, &c.Rows, &shapes, &sides, &c.Types)
	c.Shapeless, c.Extent = c.Rows-shapes, boxOf(sides)
	if fixed != "Geometry" && shapes > 0 {
		c.Types = []string{strings.TrimSpace(fixed + " " + t.shape.kind[len(fixed):])}
	}
	return c, err
}
