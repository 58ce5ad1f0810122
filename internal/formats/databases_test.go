package formats

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

func TestSQLite(t *testing.T) {
	for _, spatiaLite := range []string{"SPATIALITE=YES", "SPATIALITE=NO"} {
		path := convert(t, places, "a.sqlite", "-f", "SQLite", "-dsco", spatiaLite)
		execSQL(path, `PRAGMA journal_mode = WAL; CREATE VIEW v AS SELECT 1; CREATE TABLE unused (n INTEGER);
			CREATE TABLE rents (id INTEGER PRIMARY KEY, amount NUMERIC, due DATE, paid DATE) WITHOUT ROWID;
			INSERT INTO rents VALUES (5000000000, 9007199254740993, 'unknown', '2020-03-02'), (6000000000, 2, 'May', NULL)`)
		equal(t, "entries", entryNames(t, path), "places:vector unused:table rents:table")
		got := mustRead(t, path, "places")
		equal(t, "CRS", got.schema.CRS, "EPSG:4326")
		wantRows(t, got, "1|"+placeRows[0], "2|"+placeRows[1])
		rents := mustRead(t, path, "rents")
		equal(t, "values of any type", rents.rows[0][:45], "5000000000|9007199254740993|unknown|2020-03-0")
		equal(t, "fields", rents.fields(), "id BIGINT, amount BIGINT, due VARCHAR, paid DATE")
		equal(t, "no rows", mustRead(t, path, "unused").schema.Fields[0].Name, "n")
		equal(t, "files", len(filesIn(filepath.Dir(path), "")), 1)

		_, err := read(put(t, "cut.sqlite", contentOf(path)[:5000]), layer.ReadOptions{Layer: "rents"})
		wantFault(t, err, fault.Unreadable)
		execSQL(path, `PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES
			('table', 'x', 'x', 0, 'CREATE VIRTUAL TABLE x USING VirtualOGR(''other.shp'')')`)
		_, err = read(path, layer.ReadOptions{Layer: "rents"})
		wantFault(t, err, fault.Forbidden)
	}
}

func TestJSONRecords(t *testing.T) {
	const first, second = `{"name":"a, \"b\"","lon":10.125,"lat":50,"code":"007"}`, `{"lat":51,"lon":11,"tags":[1]}`
	for name, content := range map[string]string{"a.json": "[" + first + "," + second + "]", "a.jsonl": first + "\n" + second} {
		path := put(t, name, content)
		equal(t, "entries", entryNames(t, path), ":vector")
		wantRows(
			t,
			mustRead(t, path, ""),
			`a, "b"|10.125|50|007|NULL|POINT(10.125 50)`,
			"NULL|11|51|NULL|[1]|POINT(11 51)",
		)
		_, err := read(put(t, name, content[:len(content)-4]), layer.ReadOptions{})
		wantFault(t, err, fault.Unreadable)
	}
}

func spreadsheet(rows string) string {
	const space = "urn:oasis:names:tc:opendocument:xmlns:"
	rows = strings.NewReplacer(
		"<r",
		"<t:table-row",
		"</r",
		"</t:table-row",
		"<c",
		"<t:table-cell",
		"</c",
		"</t:table-cell",
		"<p",
		"<x:p",
		"</p",
		"</x:p",
	).Replace(
		rows,
	)
	return zipOf(
		map[string]string{"content.xml": `<o:document-content xmlns:o="` + space + `office:1.0" xmlns:t="` + space +
			`table:1.0" xmlns:x="` + space + `text:1.0"><t:table t:name="empty"/><t:table t:name="plots">` + rows +
			`</t:table></o:document-content>`},
	)
}

func TestODS(t *testing.T) {
	written := convert(t, places, "a.ods")
	equal(t, "names", columnOf(mustRead(t, written, ""), "name"), []string{"Zürich", "Genève"})

	const header = `<r><c><p>town</p></c><c><p>code</p></c><c><p>a</p></c><c><p>b</p></c><c><p>day</p></c></r>`
	const values = `<c o:value-type="float" o:value="7"><p>007</p></c>` +
		`<c o:value-type="percentage" o:value="0.25" t:number-columns-repeated="2"><p>25 %</p></c>` +
		`<c o:value-type="date" o:date-value="2024-02-01"><p>01/02/24</p></c><c t:number-columns-repeated="16000"/>`
	path := put(t, "a.ods", spreadsheet(header+
		`<r><c t:number-rows-spanned="3"><o:annotation><p>Check</p></o:annotation><p>Old<x:s/>Mill</p></c>`+values+`</r>`+
		`<r t:number-rows-repeated="2"><t:covered-table-cell><p>hidden</p></t:covered-table-cell>`+values+`</r>`+
		`<r t:number-rows-repeated="1000000"><c/></r>`))
	equal(t, "entries", entryNames(t, path), "plots:table")
	got := mustRead(t, path, "plots")
	equal(t, "fields", got.fields(), "town VARCHAR, code VARCHAR, a DOUBLE, b DOUBLE, day DATE")
	equal(t, "towns", columnOf(got, "town"), []string{"Old Mill", "Old Mill", "Old Mill"})
	equal(t, "last row", got.rows[2][:len("Old Mill|007|0.25|0.25|2024-02-01")], "Old Mill|007|0.25|0.25|2024-02-01")

	_, err := read(put(t, "a.ods", spreadsheet(`<r t:number-rows-repeated="1000000">`+
		`<c t:number-columns-repeated="1000"><p>x</p></c></r>`)), layer.ReadOptions{Layer: "plots"})
	wantFault(t, err, fault.Limit)
	_, err = read(put(t, "a.ods", spreadsheet(header+"<r>")), layer.ReadOptions{Layer: "plots"})
	wantFault(t, err, fault.Unreadable)
}
