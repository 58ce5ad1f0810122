package formats

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// dataset is a dataset read whole. Each row is its values and its WKT, joined by "|".
type dataset struct {
	schema layer.Schema
	rows   []string
	notes  note.List
}

func (t dataset) fields() string {
	var fields []string
	for _, f := range t.schema.Fields {
		fields = append(fields, f.Name+" "+string(f.Type))
	}
	return strings.Join(fields, ", ")
}

func read(path string, opts layer.ReadOptions) (dataset, error) {
	r, err := Open(path, opts)
	if err != nil {
		return dataset{}, err
	}
	defer driver.CloseQuietly(r)
	got := dataset{schema: r.Schema()}
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			got.notes = r.Notes()
			return got, nil
		}
		if err != nil {
			return dataset{}, err
		}
		var cells []string
		for i, value := range row.Values {
			cells = append(cells, "NULL")
			if value != nil {
				cells[i] = driver.TextOf(value, got.schema.Fields[i].Type)
			}
		}
		if row.WKB != nil {
			cells = append(cells, must(geom.ParseWKB(row.WKB)).WKT())
		}
		got.rows = append(got.rows, strings.Join(cells, "|"))
	}
}

func mustRead(t *testing.T, path, layerName string) dataset {
	t.Helper()
	got, err := read(path, layer.ReadOptions{Layer: layerName})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want); g != w {
		t.Errorf("%s:\n got %.900s\nwant %.900s", what, g, w)
	}
}

func wantRows(t *testing.T, got dataset, want ...string) {
	t.Helper()
	equal(t, "rows", got.rows, want)
}

// wantNotes checks which codes the notes have.
func wantNotes(t *testing.T, notes note.List, want ...note.Code) {
	t.Helper()
	var got []note.Code
	for _, n := range notes {
		got = driver.AppendUnique(got, n.Code)
	}
	if !slices.Equal(got, want) {
		t.Errorf("notes are %v, want the codes %v", notes, want)
	}
}

func wantSaid(t *testing.T, notes note.List, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(notes), phrase) {
			t.Errorf("no note says %q: %v", phrase, notes)
		}
	}
}

func wantFault(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("the error is %#v, want %s", err, code)
	}
	if f := fault.From(err); f.Hint == "" || strings.Contains(f.Message, os.TempDir()) {
		t.Errorf("the error lacks a hint or shows a folder: %+v", *f)
	}
}

func put(t *testing.T, path, content string) string {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.TempDir(), path)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func contentOf(path string) string { return string(must(os.ReadFile(path))) }

func encode(text, encoding string) string {
	return must(must(charset.Lookup(encoding)).NewEncoder().String(text))
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s (`make test` installs it): %v\n%s", program, err, output)
	}
	return string(output)
}

// convert makes a file from GeoJSON with ogr2ogr, so that reading is tested against another writer.
func convert(t *testing.T, geoJSON, name string, options ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	run(t, "ogr2ogr", append([]string{path, put(t, "places.geojson", geoJSON)}, options...)...)
	return path
}

// filesIn maps the relative path of every file under dir, with a prefix, to its content.
func filesIn(dir, prefix string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[prefix+must(filepath.Rel(dir, path))] = contentOf(path)
		}
		return nil
	})
	return files
}

func zipOf(sets ...map[string]string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, files := range sets {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			must(io.WriteString(must(w.Create(name)), files[name]))
		}
	}
	must(0, w.Close())
	return packed.String()
}

func entryNames(t *testing.T, path string) string {
	t.Helper()
	entries, err := List(path, layer.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name+":"+string(entry.Kind))
	}
	return strings.Join(names, " ")
}

// output builds a dataset in WGS 84 from rows whose last value is WKT, or "" for no geometry.
func output(fields []layer.Field, rows ...[]any) layer.Output {
	return layer.Output{
		Name: "out", Rows: int64(len(rows)), Geographic: true,
		Schema: layer.Schema{Fields: fields, HasGeometry: true, CRS: driver.WGS84},
		Each: func(yield func(layer.Row) error) error {
			for _, values := range rows {
				row := layer.Row{Values: values[:len(fields)]}
				if wkt, _ := values[len(fields)].(string); wkt != "" {
					g, _, err := geom.ParseText(wkt)
					row.WKB = must(g, err).WKB()
				}
				if err := yield(row); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func shapes(wkts ...string) layer.Output {
	var rows [][]any
	for i, wkt := range wkts {
		rows = append(rows, []any{int64(i), wkt})
	}
	return output([]layer.Field{{Name: "n", Type: layer.Int}}, rows...)
}

func mustWrite(t *testing.T, path string, out layer.Output) (string, note.List) {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.TempDir(), path)
	}
	notes, err := Write(path, out)
	if err != nil {
		t.Fatal(err)
	}
	return path, notes
}

func execSQL(path, script string) {
	db := must(sql.Open("sqlite", path))
	defer driver.CloseQuietly(db)
	must(db.Exec(script))
}

const places = `{"type":"FeatureCollection","features":[
{"type":"Feature","properties":{"name":"Zürich","code":"007","pop":12},"geometry":{"type":"Point","coordinates":[8.5,47.25]}},
{"type":"Feature","properties":{"name":"Genève","code":"012","pop":30},"geometry":{"type":"Point","coordinates":[6,46]}}]}`

var placeRows = []string{"Zürich|007|12|POINT(8.5 47.25)", "Genève|012|30|POINT(6 46)"}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }
