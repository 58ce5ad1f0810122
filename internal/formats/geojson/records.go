package geojson

import (
	"cmp"
	"encoding/csv"
	"errors"
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/table"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// A list of plain objects is a table. It is read as CSV, so that its coordinates are found as in any other table.

// isRecords reports whether JSON begins as a list of objects, or as objects on lines of their own.
func isRecords(d *decoder) bool {
	if d.peek() == '[' {
		d.token()
	} else if d.peek() == '{' {
		d.skip()
	}
	return d.peek() == '{'
}

// eachRecord calls member before each value of each record, and then done.
func eachRecord(path string, member func(d *decoder, key string), done func() error) error {
	file, _, err := driver.OpenSized(path)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(file)
	d := newDecoder(file)
	record := func() {
		d.object(func(key string) { member(d, key) })
		d.fail(done())
	}
	for !d.atEnd() {
		if d.peek() == '[' {
			d.array(record)
		} else {
			record()
		}
	}
	return d.err
}

// recordsAsCSV gives the path of the CSV file, and the options to read it with.
func recordsAsCSV(s *driver.Source) (string, layer.ReadOptions, error) {
	options := s.Options
	options.Encoding, options.Separator, options.HeaderRow = charset.UTF8, ",", 1
	options.Decimal = cmp.Or(options.Decimal, ".")
	path, err := s.AsUTF8(s.Path, charset.UTF8)
	if err != nil {
		return "", options, err
	}
	var names []string
	columns := map[string]int{}
	err = eachRecord(path, func(d *decoder, key string) {
		if _, known := columns[key]; !known {
			columns[key], names = len(names), append(names, key)
		}
		if len(names) > table.MaxColumns {
			d.fail(fault.New(fault.Limit, "%s has more than %d different keys.", s.Name, table.MaxColumns).
				WithHint("Export it again with only the keys that you need."))
		}
		d.skip()
	}, func() error { return nil })
	if err != nil {
		return "", options, s.ReadError(err)
	}
	// The table's messages name its file.
	file, err := s.CreateTemp(filepath.Base(s.Path))
	if err != nil {
		return "", options, err
	}
	out, row := csv.NewWriter(file), make([]string, len(names))
	if err = out.Write(names); err == nil {
		err = eachRecord(path, func(d *decoder, key string) { row[columns[key]] = d.cell().String() }, func() error {
			defer clear(row)
			return out.Write(row)
		})
	}
	out.Flush()
	return file.Name(), options, s.ReadError(errors.Join(err, out.Error(), file.Close()))
}
