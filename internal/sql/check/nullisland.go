package check

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// atOrigin is the test of whether the point $1 is at 0, 0. It also takes a multipoint.
const atOrigin = "ST_XMin($1) = 0 AND ST_YMin($1) = 0"

var coordinateName = regexp.MustCompile(`(?i)^(x|y|lon|lng|long|lat|longitude|latitude|经度|纬度)$`)

// findNullIsland finds points at 0, 0 that a query uses as places. Geocoders and forms write that for "unknown".
func (c *checker) findNullIsland() (findings []finding) {
	var sources []*bind.Source
	use := func(t *bind.Term, field *bind.Field) {
		if source := t.Input.Source; !slices.Contains(sources, source) && c.straysIn(field).Rows > 0 {
			sources = append(sources, source)
			findings = append(findings, c.nullIslandFinding(source, field))
		}
	}
	for _, b := range c.Query.Blocks {
		b.Expressions(func(n node) {
			// Printing a point shows what it is.
			f := functions.Find(n.Function())
			if f == nil || strings.HasPrefix(f.Name, "ST_As") {
				return
			}
			for _, argument := range b.Rows().Term(n).Args {
				if field := argument.Bare().Field(); field != nil && field.Shape != nil {
					use(argument.Bare(), field)
				}
			}
		})
	}
	for _, q := range quantities(c.Query) {
		field := q.value.Field()
		if field != nil && len(q.limits) == 0 && coordinateName.MatchString(field.Name) &&
			field.Table.Field("geom") != nil {
			use(q.value, field.Table.Field("geom"))
		}
	}
	return findings
}

// strays counts the points of a dataset that are at 0, 0, far from all others.
type strays struct{ Rows, Of int64 }

func (c *checker) straysIn(field *bind.Field) strays {
	if !c.hasShape(field) || field.Shape.Dimensions != bind.Points || field.Table.Interim {
		return strays{}
	}
	// A point that lies apart is on the edge of the extent.
	box := field.Shape.Extent
	if !box.Covers(geom.Box{}) || box.MinX*box.MaxX != 0 && box.MinY*box.MaxY != 0 {
		return strays{}
	}
	found, _ := fact(c, "origin "+field.Name, func() (strays, error) {
		row, err := c.row(`SELECT count(*) FILTER (WHERE x = 0 AND y = 0), count(*),
				min(x) FILTER (WHERE x <> 0 OR y <> 0), min(y) FILTER (WHERE x <> 0 OR y <> 0),
				max(x) FILTER (WHERE x <> 0 OR y <> 0), max(y) FILTER (WHERE x <> 0 OR y <> 0)
			FROM (SELECT ST_XMin(v) AS x, ST_YMin(v) AS y FROM %s) points`, valuesOf(field, 0))
		if err != nil {
			return strays{}, err
		}
		var sides [4]float64
		for i := range sides {
			sides[i], _ = row[2+i].(float64)
		}
		gap := math.Hypot(max(sides[0], -sides[2], 0), max(sides[1], -sides[3], 0))
		spread := math.Hypot(sides[2]-sides[0], sides[3]-sides[1])
		// A site grid starts at 0, 0, and its next point may be a few hundred metres away.
		least := 1000.
		if field.Shape.LonLat {
			least = 2
		}
		if gap < least || gap < spread/2 {
			return strays{}, nil
		}
		return strays{whole(row[0]), whole(row[1])}, nil
	}, field.Table)
	if field.Table.Large && found.Rows == 0 {
		c.markSampled()
	}
	return found
}

func (c *checker) nullIslandFinding(source *bind.Source, field *bind.Field) finding {
	found := c.straysIn(field)
	rows := tally{hit: found.Rows, all: found.Of, known: true, partial: field.Table.Large}
	return finding{
		says: fmt.Sprintf("%s has %s at 0, 0, far from all the others. That stands for an unknown place.",
			field.Table.Name, rows.of("point")),
		advice: "It leaves those rows out.",
		proven: true,
		fix: func(e *bind.Edit) {
			e.Surround(source, nil, c.expression("("+atOrigin+") IS NOT TRUE", sqltree.Column(field.Name)))
		},
	}
}
