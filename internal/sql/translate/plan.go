package translate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Ask runs a statement on the server. Each cell is text, or EWKB, or nil for NULL, and lasts until visit returns.
type Ask func(sql string, visit func(cells [][]byte) error) error

// Select is the statement that gives the result in the form that Ask takes.
func (p *Plan) Select() string {
	items := make([]string, len(p.Columns))
	for i, column := range p.Columns {
		items[i] = fmt.Sprintf("CAST(%s AS %s)", column.SQL, p.dialect.text)
		if column.Kind == Geometry {
			items[i] = "ST_AsEWKB(" + column.SQL + ")"
		}
		items[i] += fmt.Sprintf(" AS out%d", i)
	}
	return "SELECT " + strings.Join(items, ", ") + " FROM " + p.From
}

// Limit cuts the result after some rows.
func (p *Plan) Limit(rows int64) {
	p.From = fmt.Sprintf("(SELECT * FROM %s LIMIT %d) result", p.From, rows)
}

// DryRun leaves with an evaluator the findings that running the query locally would have left.
func (p *Plan) DryRun(e *spatial.Evaluator) {
	for _, dryRun := range p.dryRuns {
		dryRun(e)
	}
}

// numbers gives NaN for NULL.
func (p *Plan) numbers(ask Ask, items []string) ([]float64, error) {
	texts, found := make([]string, len(items)), make([]float64, len(items))
	for i, item := range items {
		texts[i], found[i] = fmt.Sprintf("CAST(%s AS %s) AS out%d", item, p.dialect.text, i), math.NaN()
	}
	err := ask("SELECT "+strings.Join(texts, ", "), func(cells [][]byte) error {
		for i, cell := range cells {
			if x, err := strconv.ParseFloat(string(cell), 64); err == nil {
				found[i] = x
			}
		}
		return nil
	})
	return found, err
}

// probe is a transformation that the server must make as PROJ makes it here, over an extent.
type probe struct {
	from, to *crs.CRS
	extent   geom.Box
}

// agreement is how closely, in metres. It is spatial.Hairline, below which two borders are one.
const agreement = spatial.Hairline

func samples(box geom.Box) []float64 {
	x, y := box.Centre()
	return []float64{x, y, box.MinX, box.MinY, box.MinX, box.MaxY, box.MaxX, box.MinY, box.MaxX, box.MaxY}
}

func agree(got, want []float64, in *crs.CRS) bool {
	unit := in.MetresPerUnit
	if in.IsLonLat() {
		unit = 111_000
	}
	for i := range want {
		if off := math.Abs(got[i]-want[i]) * unit; off > agreement || math.IsNaN(off) {
			return false
		}
	}
	return true
}

// Verify has the server transform the middle and the corners of the data, and refuses the plan if they land elsewhere
// than here.
func (p *Plan) Verify(ask Ask) error {
	for _, probe := range p.probes {
		want := samples(probe.extent)
		var items []string
		for i := 0; i < len(want); i += 2 {
			point := fmt.Sprintf("ST_Point(CAST('%[2]v' AS %[1]s), CAST('%[3]v' AS %[1]s))",
				p.dialect.double, want[i], want[i+1])
			moved := fmt.Sprintf(p.dialect.transform, point, probe.from.SRID(), probe.to.SRID())
			items = append(items, "ST_X("+moved+")", "ST_Y("+moved+")")
		}
		got, err := p.numbers(ask, items)
		if err != nil {
			return err
		}
		probe.from.Move(want, probe.to)
		if !agree(got, want, probe.to) {
			return &Refusal{
				fmt.Sprintf("transforming %s to %s, which it does differently", probe.from, probe.to),
				"Store the tables in one CRS.",
			}
		}
	}
	return nil
}
