package plan

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// Stored is a dataset in a file, which never changes, so that what is worked out from it can be kept.
type Stored struct {
	// Columns are folded names.
	Columns []string
	// Frame, Extent and Points describe its main geometry.
	Frame  spatial.Frame
	Extent geom.Box
	Points bool
	// InPlace says that it is a user's file which has yet to be stored, as on the first query.
	InPlace bool
	Cache   Cache
}

// Cache is what is kept of a stored dataset from one query to the next. Both kinds cost too much to make for a query
// that will not use them, so the planner asks for them when it knows.
type Cache interface {
	// SortedView names a view of a Hilbert-sorted copy, with RowNumber and BoxColumns. It is "" while there is none.
	SortedView() string
	// IsLarge reports whether the dataset is large enough to get such a copy, and has a place on the earth.
	IsLarge() bool
	// PositionedView names a view of the dataset with RowNumber and Place.
	PositionedView() (string, error)
	// Window numbers a test of the main geometry against some boxes, for InWindow.
	Window(boxes []geom.Box) (int, error)
	// Points gives a column's points, if they are held in memory.
	Points(column string) (points join.Points, held bool)
	// CanKeep reports whether a column is geometry, and small enough to keep as a build side.
	CanKeep(column string) bool
	// BuildSide gives the values of such a column, by RowNumber.
	BuildSide(column string) (*join.BuildSide, error)
}

// MarshalJSON keeps it out of the tree that DuckDB prints.
func (*Stored) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// storedKey holds the Stored of a table node that still reads the whole of it.
const storedKey = "@stored"

// RowNumber is a row's position in its dataset's own file.
const RowNumber = functions.Prefix + "alidade_at"

// Place is a row's main geometry in the form that is quickest to read. InWindow takes that and the number of a Window,
// and says whether the row's BoxColumns would meet any of the boxes.
const (
	Place    = RowNumber + "_place"
	InWindow = functions.Prefix + "in_window"
)

// BoxColumns hold the west, south, east and north of all that a row's main geometry may be taken to cover.
var BoxColumns = [4]string{RowNumber + "_x0", RowNumber + "_y0", RowNumber + "_x1", RowNumber + "_y1"}

func (l *leaf) stored() *Stored {
	s, _ := l.table[storedKey].(*Stored)
	if l.table.Child("sample") == nil && len(l.table.List("column_name_alias")) == 0 {
		return s
	}
	return nil
}

func isStored(n node) bool { return n[storedKey] != nil }

// asScan is the leaf as boxesOf sees it.
func (l *leaf) asScan() *Scan {
	s := l.stored()
	return &Scan{Live: &Live{CRS: s.Frame.CRS, Points: s.Points}, table: l.table, leaf: l}
}

// isMain reports whether an expression lies where the main geometry of a stored leaf does.
func (l *leaf) isMain(expression node) bool {
	s := l.stored()
	// As geography, the edges of a projected line take another course.
	return s != nil && l.asScan().isGeometry(expression) && !expression.Any(isTransform) &&
		(s.Points || s.Frame.CRS.IsLonLat() || expression.Class() == "COLUMN_REF")
}

// pushDownBoxes gives each stored leaf the boxes of its conditions on constant geometry.
func (p *Planner) pushDownBoxes(b *block) {
	for _, l := range b.leaves {
		for _, c := range l.clauses() {
			for _, condition := range c.conditions {
				call, pred := spatialTest(condition)
				if call == nil {
					continue
				}
				own := slices.IndexFunc(call.Args()[:2], l.isMain)
				if own < 0 {
					continue
				}
				other := call.Args()[1-own]
				both := (node{"list": []any{other, pred.distance}})
				if !mayBeConstant(both) || !l.stored().Cache.IsLarge() {
					continue
				}
				probes, ok := p.probes(l.asScan(), other, pred.distance, c, 1)
				if ok && len(probes) == 1 && probes[0].value != nil {
					p.limit(l, call.Args()[own], pred.condition, probes)
				}
			}
		}
	}
}

// mayBeConstant reports whether an expression reads no column outside its subqueries.
func mayBeConstant(n node) bool {
	constant := true
	n.WalkOwn(func(n node) { constant = constant && n.Class() != "COLUMN_REF" })
	return constant
}

// limit says that a row of the leaf matters only if it meets a condition with one of the probes.
func (p *Planner) limit(l *leaf, geometry node, condition join.Condition, probes []probe) {
	s := l.stored()
	boxes, ok := l.asScan().reaches(condition, probes)
	if !ok || len(boxes) == 0 {
		return
	}
	box := geom.EmptyBox()
	for _, part := range boxes {
		box = box.Union(part)
	}
	if p.dryRun(spatial.New(geom.NewPoint(s.Extent.Centre()), s.Frame), geometry, condition, probes[0]) {
		l.boxes = append(l.boxes, box)
	}
}

// probeWith notes that a leaf will probe an index. If only its matches matter, it need not be read beyond them.
func (p *Planner) probeWith(
	l *leaf, geometry, distance node, condition join.Condition, ix *join.Index, onlyMatches bool,
) {
	if !l.isMain(geometry) {
		return
	}
	l.probes = true
	extents, metres, placed := ix.Extents()
	known := condition.RowDistances
	if !known {
		metres, known = numberOf(distance)
	}
	if !onlyMatches || !placed || !known || !l.stored().Cache.IsLarge() {
		return
	}
	var probes []probe
	for _, extent := range extents {
		probes = append(probes, probe{extent, metres})
	}
	limited := len(l.boxes)
	p.limit(l, geometry, condition, probes)
	// A few scattered points have a large extent, and still meet few shapes. Only the first query checks those.
	const fewPoints = 5000
	if s := l.stored(); len(l.boxes) > limited && s.InPlace && !s.Points && ix.Size() <= fewPoints {
		l.spots, _ = ix.PointBoxes(metres, s.Frame.CRS)
	}
}

// smallShare is the part of a dataset's extent under which it is faster to sort the rows there than to read them all.
const smallShare = 1. / 8

// useSortedCopy makes a leaf read its dataset's Hilbert-sorted copy, where that reads less or brings neighbours
// together. The rows keep their order wherever it could be seen.
func (p *Planner) useSortedCopy(l *leaf) {
	s := l.stored()
	if s == nil || !l.probes && l.boxes == nil {
		return
	}
	var conditions []node
	share, anyOrder := 1.0, l.block.ignoresOrder()
	for _, box := range l.boxes {
		if box.Covers(s.Extent) {
			continue
		}
		for i, bound := range []float64{box.MaxX, box.MaxY, box.MinX, box.MinY} {
			test := sqltree.Equal(sqltree.Column(BoxColumns[i]), double(bound))
			test["type"] = []string{"COMPARE_LESSTHANOREQUALTO", "COMPARE_GREATERTHANOREQUALTO"}[i/2]
			conditions = append(conditions, test)
		}
		share = min(share, shareOf(box, s.Extent))
	}
	view := ""
	if (anyOrder || share < smallShare) && (l.probes || conditions != nil) {
		view = s.Cache.SortedView()
	}
	if view == "" {
		p.skipBeyondBoxes(l)
		return
	}
	query := sqltree.Select([]node{starWithout(append(BoxColumns[:], RowNumber)...)}, sqltree.Table(view, ""),
		conditions...)
	if !anyOrder {
		query["modifiers"] = []any{
			node{
				"type": "ORDER_MODIFIER",
				"orders": []any{
					node{"type": "ASCENDING", "null_order": "ORDER_DEFAULT", "expression": sqltree.Column(RowNumber)},
				},
			},
		}
	}
	l.become(sqltree.Derived(query, ""))
	p.SortedCopies++
}

func areaOf(b geom.Box) float64 { return max(0, b.MaxX-b.MinX) * max(0, b.MaxY-b.MinY) }

func starWithout(columns ...string) node {
	star := sqltree.Star()
	for _, column := range columns {
		star["exclude_list"] = append(star.List("exclude_list"), column)
	}
	return star
}

var (
	// orderless are the aggregates whose results do not depend on the order of rows, but for rounding.
	orderless = strings.Fields(
		`count count_star count_if sum fsum kahan_sum avg mean min max median quantile_cont stddev stddev_pop stddev_samp
		variance var_pop var_samp corr bool_and bool_or`,
	)
	// scalars are some functions that are known to be no aggregates.
	scalars = strings.Fields("round floor ceil abs sqrt date_trunc date_part year month day hour strftime lower " +
		"upper left substr substring concat nullif")
)

// ignoresOrder reports whether the block only sums up its rows.
func (b *block) ignoresOrder() bool {
	isOrderless := func(n node) bool { return n.Class() == "FUNCTION" && slices.Contains(orderless, n.Function()) }
	sums, doubtful := len(b.query.List("group_sets")) > 0, false
	node{
		"list":    b.query.List("select_list"),
		"having":  b.query["having"],
		"qualify": b.query["qualify"],
		"order":   b.query.List("modifiers"),
	}.Walk(func(n node) bool {
		if isOrderless(n) {
			sums = true
			return false
		}
		known := n.Flag("is_operator") || functions.Find(n.Function()) != nil || slices.Contains(scalars, n.Function())
		doubtful = doubtful || n.Class() == "SUBQUERY" || n.Class() == "FUNCTION" && !known
		return true
	})
	return sums && !doubtful
}

// keptColumn names the column that a geometry is, if that is all of a stored leaf and can be kept as a build side.
// Otherwise it gives "".
func (l *leaf) keptColumn(geometry node) string {
	s := l.stored()
	if s == nil || l.boxes != nil || geometry.Class() != "COLUMN_REF" {
		return ""
	}
	if found, column, _ := l.block.resolve(geometry); found == l && s.Cache.CanKeep(column) {
		return column
	}
	return ""
}

// looksLikePoints guesses whether a leaf's geometry is points. Only speed depends on it.
func (l *leaf) looksLikePoints() bool {
	whole := l.block.scope.Enclose(sqltree.SelectAll(l.table))
	return whole != nil && whole.Any(isStored) && !whole.Any(func(n node) bool {
		s, _ := n[storedKey].(*Stored)
		return s != nil && !s.Points || functions.Find(n.Function()) != nil
	})
}
