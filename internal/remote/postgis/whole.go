package postgis

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/translate"
)

const (
	// fewRows can be joined without an index.
	fewRows = 1000
	// checkedRows is the size up to which all of a table's geometry is checked for a query that may need only some.
	checkedRows = 10_000
)

// Whole runs one query in the database, if that is exact and saves reading rows.
type Whole struct {
	source *Source
	tables map[*translate.Table]surveyed
}

type surveyed struct {
	*Table
	survey *remote.Survey
}

// Whole starts a query on the table's source.
func (t *Table) Whole() *Whole { return &Whole{t.source, map[*translate.Table]surveyed{}} }

// Add gives a table as the query reads it. Its shape is what Run then has the database make sure of.
func (w *Whole) Add(t *Table, survey *remote.Survey) *translate.Table {
	out := &translate.Table{
		Label:      t.Label,
		From:       t.sql(),
		Fields:     t.Fields,
		Values:     t.values,
		Searchable: survey.Indexed || survey.Rows <= fewRows,
		Rows:       survey.Rows,
		RowID:      t.rowID(survey),
	}
	if t.shape != nil {
		out.Geometry = t.shape.sql()
		out.Shape = translate.Shape{
			Frame:    spatial.DatasetFrame(survey.CRS, survey.Extent),
			Extent:   survey.Extent,
			Points:   t.HasOnlyPoints(),
			Polygons: strings.Contains(t.shape.kind, "Polygon"),
			Wraps:    survey.CRS.IsLonLat() && !survey.Extent.IsEmpty() && !geodesy.Fits(survey.Extent),
		}
		out.Shape.Heights = t.shape.kind == "Geometry" || strings.Contains(t.shape.kind, "Z")
		// The guards fail the statement on a row that is not narrow.
		out.Shape.Narrow = true
	}
	w.tables[out] = surveyed{t, survey}
	return out
}

// rowID tells rows apart within one statement. A row's address leaves the table's indexes usable. Numbering the rows
// reads them all, so a large table without addresses has none.
func (t *Table) rowID(survey *remote.Survey) string {
	switch {
	case t.isStored() && t.wholeGrant && !t.hasChildren:
		return "CAST(CAST('x' || encode(tidsend(t.ctid), 'hex') AS bit(48)) AS bigint)"
	case survey.Large:
		return ""
	}
	return "row_number() OVER ()"
}

// guards are conditions that fail the statement, in its own snapshot, if a table has what Alidade would repair or treat
// apart.
func (w *Whole) guards(plan *translate.Plan) (string, error) {
	guards := []string{"1 / (getdatabaseencoding() = 'UTF8')::int = 1"}
	for table, on := range plan.Relies {
		t := w.tables[table]
		if t.survey.CRS == nil || t.survey.SRID != t.survey.CRS.SRID() || t.survey.SRID == 0 || t.shape.geography ||
			!t.survey.Searchable {
			return "", &translate.Refusal{What: "geometry whose SRID is not its EPSG code"}
		}
		if t.HasOnlyPoints() && t.shape.srid != 0 {
			continue
		}
		if t.survey.Rows > checkedRows && plan.Filters {
			return "", &translate.Refusal{What: "checking a large table for a few of its rows"}
		}
		odd := fmt.Sprintf("GeometryType(%[1]s) !~ '^(MULTI)?(POINT|LINESTRING|POLYGON)M?$' OR ST_SRID(%[1]s) <> "+
			"%[2]d OR NOT ST_IsValid(%[1]s, 0)", table.Geometry, t.survey.SRID)
		if on.NoPolygons {
			odd += " OR ST_Dimension(" + table.Geometry + ") = 2"
		}
		widest := 180
		if t.survey.CRS.IsLonLat() {
			if on.ShortEdges {
				widest = translate.LongEdge
			}
			odd += fmt.Sprintf(" OR ST_XMax(%[1]s) - ST_XMin(%[1]s) > %[2]d", table.Geometry, widest)
			odd += fmt.Sprintf(" OR ST_XMax(%[1]s) >= %[2]v OR ST_XMin(%[1]s) <= -%[2]v", table.Geometry, geodesy.Seam)
		}
		guards = append(guards, fmt.Sprintf("1 / (NOT EXISTS (SELECT FROM %s t WHERE %s))::int = 1", table.From, odd))
	}
	slices.Sort(guards)
	return " WHERE " + strings.Join(guards, " AND "), nil
}

// Run gives a *translate.Refusal for whatever is better left to Alidade, which then also words any error in the query.
func (w *Whole) Run(ctx context.Context, plan *translate.Plan, visit func(cells [][]byte) error) error {
	if !plan.Reduces {
		return &translate.Refusal{What: "a query that only picks rows"}
	}
	guards, err := w.guards(plan)
	if err != nil {
		return err
	}
	ask := w.asker(ctx, plan.Args)
	if err = plan.Verify(ask); err == nil {
		err = ask(plan.Select()+guards, func(cells [][]byte) error {
			for i, column := range plan.Columns {
				if column.Kind.IsDated() && bytes.ContainsAny(cells[i], "iB") {
					return &translate.Refusal{What: "a date that is infinite or BC"}
				}
			}
			return visit(cells)
		})
	}
	if fault.Is(err, fault.Unreadable) {
		return &translate.Refusal{What: err.Error()}
	}
	return err
}

func (w *Whole) asker(ctx context.Context, args []any) translate.Ask {
	// PostgreSQL must be told the type of every parameter, even of one that a statement does not use.
	declared := []string{"1"}
	for i, arg := range args {
		kind := "bytea"
		if _, isText := arg.(string); isText {
			kind = "text"
		}
		declared = append(declared, fmt.Sprintf("$%d::%s", i+1, kind))
	}
	return func(sql string, visit func([][]byte) error) error {
		if len(args) > 60_000 {
			return &translate.Refusal{What: "more values than can be bound"}
		}
		// Planned afresh each time, a statement gets the plan that its values call for.
		return w.source.each(ctx, "WITH bound AS (SELECT "+strings.Join(declared, ", ")+") "+sql,
			append([]any{pgx.QueryExecModeDescribeExec}, args...),
			func(row pgx.Rows) error { return visit(row.RawValues()) })
	}
}
