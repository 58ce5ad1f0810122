package cad

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// A DXF file is a list of groups, each of which is a line with a code and a line with a value.
type group struct {
	code  int
	value string
}

// The group codes that are read here.
const (
	codeType        = 0
	codeText        = 1
	codeName        = 2
	codeMoreText    = 3
	codeHandle      = 5
	codeVariable    = 9
	codeX           = 10
	codeBulge       = 42
	codeHasAttribs  = 66
	codePaperSpace  = 67
	codeColumnCount = 70
	codeRowCount    = 71
)

// record is the groups from one of codeType up to the next, such as an entity, a vertex or the whole header.
type record []group

func (r record) kind() string { return strings.TrimSpace(r[0].value) }

// text gives the first value with a code, or "".
func (r record) text(code int) string {
	if at := slices.IndexFunc(r, func(g group) bool { return g.code == code }); at >= 0 {
		return strings.TrimSpace(r[at].value)
	}
	return ""
}

func (r record) number(code int) float64 {
	value, _ := strconv.ParseFloat(r.text(code), 64)
	return value
}

// variable gives the value of a header's whole number, or 0.
func (r record) variable(name string) int {
	at := slices.IndexFunc(
		r,
		func(g group) bool { return g.code == codeVariable && strings.TrimSpace(g.value) == name },
	)
	if at < 0 || at+1 == len(r) {
		return 0
	}
	value, _ := strconv.Atoi(strings.TrimSpace(r[at+1].value))
	return value
}

func (r record) writeTo(out io.Writer) {
	for _, g := range r {
		// The buffered writer keeps the error for its Flush.
		_, _ = fmt.Fprintf(out, "%d\n%s\n", g.code, g.value)
	}
}

// eachRecord passes on every record up to and including EOF, with the name of its section. A record is valid only
// during the call.
func eachRecord(s *driver.Source, path string, visit func(section string, r record)) error {
	file, _, err := driver.OpenSized(path)
	if err != nil {
		return s.ReadError(err)
	}
	defer driver.CloseQuietly(file)
	lines := bufio.NewScanner(file)
	var section string
	var current record
	for line := 1; lines.Scan(); line += 2 {
		code, err := strconv.Atoi(strings.TrimSpace(lines.Text()))
		if !lines.Scan() {
			break
		}
		if err != nil {
			return s.Damaged("line %d is not a group code", line)
		}
		if code == codeType && len(current) > 0 {
			if current.kind() == "SECTION" {
				section = current.text(codeName)
			}
			visit(section, current)
			current = current[:0]
		}
		// Some programs pad every line, and GDAL would take that for a part of each name. A long text goes on after a blank.
		value := lines.Text()
		if code != codeMoreText {
			value = strings.TrimRight(value, " \t")
		}
		// Only comments come before the first record.
		if code == codeType || len(current) > 0 {
			current = append(current, group{code, value})
		}
		if code == codeType && current.kind() == "EOF" {
			visit("", current)
			return nil
		}
	}
	if lines.Err() != nil {
		return s.ReadError(lines.Err())
	}
	return s.Damaged("it does not end with EOF")
}
