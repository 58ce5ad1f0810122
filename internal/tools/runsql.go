package tools

import (
	"cmp"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/save"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

// defaultRows is the length of a page of rows, unless the caller gives one.
const defaultRows = 50

type runSQLIn struct {
	SQL       string `json:"sql" jsonschema:"One SELECT, with WITH if needed."`
	SaveAs    string `json:"save_as,omitempty" jsonschema:"Keep the whole result under this name, for later queries and export."`
	Overwrite bool   `json:"overwrite,omitempty" jsonschema:"Allow save_as to add a version to an existing name."`
	Reason    string `json:"reason,omitempty" jsonschema:"Why it is saved, in a sentence, for lineage."`
	Limit     *int   `json:"limit,omitempty" jsonschema:"Rows to show: at most 1000, and by default 50, or 10 of a longer result that is saved. It does not limit what is counted or saved."`
	Offset    int    `json:"offset,omitempty" jsonschema:"Rows to skip. Page only with ORDER BY."`
}

type runSQLOut struct {
	Columns    []string  `json:"columns"`
	Rows       [][]any   `json:"rows"`
	RowCount   int64     `json:"row_count" jsonschema:"Rows in the whole result."`
	Truncated  bool      `json:"truncated" jsonschema:"Whether there are rows that are not shown."`
	NextOffset int       `json:"next_offset,omitempty"`
	Dataset    string    `json:"dataset,omitempty"`
	Version    int64     `json:"version,omitempty"`
	Notes      note.List `json:"notes,omitempty"`
}

var runSQL = inWorker(Tool{
	Name:            "run_sql",
	Title:           "Run SQL",
	OfferedTo:       Agents | Scripts,
	Effect:          Adds,
	ChangesOnlyWith: "save_as",
	Verb:            "queried",
	Description: `Answer a question with one read-only SELECT over datasets, and optionally save the result.

Name a dataset in FROM by its name, or by its path in double quotes: FROM "city.gdb/roads". The geometry column is always geom. Column names ignore case.

Functions are PostGIS's (ST_Area, ST_Length, ST_Perimeter, ST_Distance, ST_DWithin, ST_Intersects, ST_Contains, ST_Intersection, ST_Buffer, ST_Union, ST_Centroid, ST_Dump, ST_Transform, <->, && and over 100 more; status with functions: true lists them). Lengths, distances, buffers and tolerances are METRES and areas SQUARE METRES in every CRS, so do not transform or convert to measure. ::geography asks for the ellipsoid where a survey grid would be used. Different CRSs are reconciled, invalid polygons repaired and spatial joins indexed for you. ST_Point(lon, lat) is WGS 84.

- Count in each zone: SELECT z.name, count(p.geom) FROM zones z LEFT JOIN points p ON ST_Intersects(z.geom, p.geom) GROUP BY 1
- Several layers at once, since two joins would multiply each other: SELECT z.name, (SELECT count(*) FROM a WHERE ST_Intersects(z.geom, a.geom)), (SELECT ...) FROM zones z
- Near anything, each row once: ... FROM schools s WHERE EXISTS (SELECT 1 FROM roads r WHERE ST_DWithin(s.geom, r.geom, 500))
- Nearest: ... FROM schools s CROSS JOIN LATERAL (SELECT name, ST_Distance(s.geom, c.geom) AS m FROM clinics c ORDER BY m LIMIT 1) n
- Area inside a zone: sum(ST_Area(ST_Intersection(p.geom, z.geom))), joined ON ST_Intersects; ST_Union the zones first if they overlap.

Answers are checked for traps such as double counting: a note's sql and figure are the corrected query and answer.

The rest is DuckDB's dialect: 7/2 is 3.5 (7//2 is 3), 1/0 is Infinity, NULLs sort last, and strftime replaces to_char. Geometry is summarised in replies; use ST_X, ST_Y or ST_AsText for coordinates.`,
}, func(w *Work, in runSQLIn) (*runSQLOut, error) {
	limit := defaultRows
	if in.Limit != nil {
		limit = min(*in.Limit, reply.MaxRows)
	}
	if err := cmp.Or(notNegative("limit", limit), notNegative("offset", in.Offset)); err != nil {
		return nil, err
	}
	if in.SaveAs != "" {
		if err := w.Catalog.History.CheckSave(in.SaveAs, in.Overwrite); err != nil {
			return nil, err
		}
	}
	q, err := w.Catalog.PrepareToSave(in.SQL, in.SaveAs)
	if err != nil {
		return nil, err
	}
	defer q.Close()
	if q.KeptOnCluster() {
		return w.recordKeptOnCluster(q, in)
	} else if in.SaveAs != "" {
		return w.saveQuery(q, in, limit)
	}
	p, err := reply.ReadPage(q.Statement, in.Offset, limit)
	if err != nil {
		return nil, err
	}
	out := &runSQLOut{RowCount: p.Total, Notes: q.Close()}
	return out, out.fill(p, in.Offset)
})

func (w *Work) saveQuery(q *catalog.Query, in runSQLIn, limit int) (*runSQLOut, error) {
	step := w.step(in.Reason)
	step.SQL = in.SQL
	saved, err := save.Query(w.Catalog, q, in.SaveAs, in.Overwrite, step)
	if err != nil {
		return nil, err
	}
	if in.Limit == nil && saved.Dataset.Rows > defaultRows {
		limit = 10
	}
	out := &runSQLOut{
		Columns:   []string{},
		Rows:      [][]any{},
		RowCount:  saved.Dataset.Rows,
		Truncated: true,
		Dataset:   saved.Version.Name,
		Version:   saved.Version.Number,
		Notes:     reply.FitNotes(saved.Notes),
	}
	// The save has happened, so a preview that fails must not read as a failed call.
	if p, err := w.firstRows(saved.Dataset, in.Offset, limit); err == nil {
		if previewed := *out; previewed.fill(p, in.Offset) == nil {
			return &previewed, nil
		}
	}
	return out, nil
}

// recordKeptOnCluster shows no rows, since those that came back need not be the first that the cluster stored.
func (w *Work) recordKeptOnCluster(q *catalog.Query, in runSQLIn) (*runSQLOut, error) {
	step, names := w.step(in.Reason), q.StoredNames(new(note.List))
	step.SQL = in.SQL
	step, err := w.Catalog.RecordOnCluster(q, step)
	return &runSQLOut{
		Columns:   names[:min(len(names), 100)],
		Rows:      [][]any{},
		RowCount:  step.Rows,
		Truncated: true,
		Dataset:   step.Output,
		Notes:     reply.FitNotes(step.Notes),
	}, err
}

// fill adds as many rows as fit in a reply. Values are cut shorter only while not even one row fits.
func (out *runSQLOut) fill(p reply.Page, offset int) error {
	out.Columns = make([]string, len(p.Columns))
	for i, column := range p.Columns {
		out.Columns[i] = reply.Clip(column.Name, 120)
	}
	notes := out.Notes
	for longest := max(300, 4000/max(1, len(p.Rows))); longest >= 8; longest /= 2 {
		out.Rows, out.Notes = [][]any{}, reply.FitNotes(notes)
		c, room := reply.Cells{MaxLength: longest}, reply.MaxResultBytes-reply.Size(out)-400
		for _, values := range p.Rows {
			tried := c
			row := tried.Row(values)
			room -= reply.Size(row) + 1
			if room < 0 {
				break
			}
			c, out.Rows = tried, append(out.Rows, row)
		}
		if len(out.Rows) > 0 || len(p.Rows) == 0 && room >= 0 {
			c.AddNotes(&out.Notes)
			out.Truncated = int64(len(out.Rows)) < out.RowCount
			if next := offset + len(out.Rows); int64(next) < out.RowCount {
				out.NextOffset = next
			}
			return nil
		}
	}
	return fault.New(fault.Limit, "One row of these %d columns does not fit in a reply.", len(p.Columns)).
		WithHint("Select fewer columns, or keep the result with save_as and export it.")
}
