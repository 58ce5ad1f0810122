package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// ends gives the least and the greatest of a column's numbers, if its Parquet file has them for every row group.
// DuckDB skips row groups by the same statistics. They leave NaN out, as the dataset does.
func (e *Engine) ends(d *Dataset, name string) (least, greatest float64, known bool) {
	at := slices.IndexFunc(d.Columns, func(c Column) bool { return c.Name == name })
	if at < 0 || d.Live != nil || d.validOnly {
		return 0, 0, false
	}
	file, column := d.File, d.Columns[at]
	if d.original != nil {
		file, column.Stored = d.original.standIn, d.original.drafts[at].Stored
	}
	isPlain := slices.Contains([]layer.Type{layer.Float, layer.Int, "INTEGER", "SMALLINT"}, column.Type)
	if file == "" || !isPlain || column.blank || column.decoding != "" || column.Subtype == layer.Spelled {
		return 0, 0, false
	}
	found, err := e.db.All(fmt.Sprintf(`SELECT min(least), max(greatest), bool_and(NOT isnan(least)
		AND NOT isnan(greatest))
		FROM (SELECT coalesce(TRY_CAST(stats_min_value AS DOUBLE), 'NaN') AS least,
			coalesce(TRY_CAST(stats_max_value AS DOUBLE), 'NaN') AS greatest
		FROM parquet_metadata(%s) WHERE path_in_schema = %s AND stats_null_count IS DISTINCT FROM num_values)`,
		duckdb.Text(file), duckdb.Text(cmp.Or(column.Stored, column.Name))))
	if err != nil || found[0][2] != true {
		return 0, 0, false
	}
	return found[0][0].(float64), found[0][1].(float64), true
}
