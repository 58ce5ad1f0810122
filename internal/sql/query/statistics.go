package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// statistics has the least and the greatest number in each column of one state of a file, by the column's name.
type statistics struct {
	of   string
	ends map[any][2]float64
}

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
	// One reading of the file's footer serves the other columns of a query too.
	if state := file + d.state(); e.statistics.of != state {
		all, err := e.db.All(fmt.Sprintf(`SELECT path_in_schema, min(least), max(greatest)
			FROM (SELECT path_in_schema, coalesce(TRY_CAST(stats_min_value AS DOUBLE), 'NaN') AS least,
				coalesce(TRY_CAST(stats_max_value AS DOUBLE), 'NaN') AS greatest
			FROM parquet_metadata(%s) WHERE stats_null_count IS DISTINCT FROM num_values)
			GROUP BY 1 HAVING bool_and(NOT isnan(least) AND NOT isnan(greatest))`, duckdb.Text(file)))
		if err != nil {
			return 0, 0, false
		}
		e.statistics = statistics{state, map[any][2]float64{}}
		for _, row := range all {
			e.statistics.ends[row[0]] = [2]float64{row[1].(float64), row[2].(float64)}
		}
	}
	ends, known := e.statistics.ends[cmp.Or(column.Stored, column.Name)]
	return ends[0], ends[1], known
}
