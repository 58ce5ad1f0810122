package query

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
)

// Part is a private copy of one Parquet file of a dataset.
type Part struct {
	// Name is its path in the dataset's folder, such as year=2024/part-0.parquet. It is empty for a single file.
	Name string
	File string
}

// scanOf gives the SQL that reads the parts as one table. Their columns are matched by name.
func (e *Engine) scanOf(parts []Part) (string, error) {
	// Most writers leave NaN out of a column's statistics, from which DuckDB would conclude that there is none.
	const options = "hive_partitioning = false, can_have_nan = true"
	if parts[0].Name == "" {
		return fmt.Sprintf("read_parquet(%s, %s)", duckdb.Text(parts[0].File), options), nil
	}
	if err := e.checkSameGeometry(parts); err != nil {
		return "", err
	}
	var files []string
	for _, part := range parts {
		files = append(files, duckdb.Text(part.File))
	}
	scan := fmt.Sprintf("read_parquet([%s], union_by_name = true, %s)", strings.Join(files, ", "), options)
	stored, err := e.db.Describe("SELECT * FROM " + scan)
	if err != nil {
		return "", err
	}
	items := []string{"*"}
	partitions := partitionsOf(parts)
	for _, key := range slices.Sorted(maps.Keys(partitions)) {
		if !slices.ContainsFunc(stored, func(c duckdb.Column) bool { return strings.EqualFold(c.Name, key) }) {
			items = append(items, fmt.Sprintf("[%s][file_index::BIGINT + 1]::VARCHAR AS %s",
				strings.Join(partitions[key], ", "), duckdb.Name(key)))
		}
	}
	return fmt.Sprintf("(SELECT %s FROM %s)", strings.Join(items, ", "), scan), nil
}

// partitionsOf reads the folders that are named key=value. For each key it gives each part's value, as SQL.
func partitionsOf(parts []Part) map[string][]string {
	partitions := map[string][]string{}
	for i, part := range parts {
		for folder := range strings.SplitSeq(path.Dir(part.Name), "/") {
			key, value, isPartition := strings.Cut(folder, "=")
			if !isPartition {
				continue
			}
			if partitions[key] == nil {
				partitions[key] = slices.Repeat([]string{"NULL"}, len(parts))
			}
			if plain, err := url.PathUnescape(value); err == nil {
				value = plain
			}
			if value != "__HIVE_DEFAULT_PARTITION__" {
				partitions[key][i] = duckdb.Text(strings.ToValidUTF8(value, "�"))
			}
		}
	}
	return partitions
}

// checkSameGeometry refuses parts whose coordinates would be mixed although they are in different CRSs.
func (e *Engine) checkSameGeometry(parts []Part) error {
	var first geoFile
	for i, part := range parts {
		columns, err := e.db.Describe(
			fmt.Sprintf("FROM read_parquet(%s, hive_partitioning = false)", duckdb.Text(part.File)),
		)
		if err != nil {
			return err
		}
		pairs, err := e.readMetadata(part.File)
		if err != nil {
			return err
		}
		geo, err := e.readGeo(part.File, columns, pairs)
		if err != nil {
			return err
		}
		if i == 0 {
			first = geo
		}
		// Spark writes an empty part without describing its geometry.
		if len(geo.Columns) > 0 && !maps.EqualFunc(first.Columns, geo.Columns, isSameGeoColumn) {
			return fault.New(fault.Unreadable, "%s and %s differ in their geometry columns or their CRS.",
				parts[0].Name, part.Name).
				WithHint("Name the parts one by one, and join them with the operation merge.")
		}
	}
	return nil
}

func isSameGeoColumn(a, b geoColumn) bool {
	if a.Encoding != b.Encoding || a.definition() == b.definition() {
		return a.Encoding == b.Encoding
	}
	one, _ := crs.Parse(a.definition())
	other, _ := crs.Parse(b.definition())
	return one != nil && one == other
}
