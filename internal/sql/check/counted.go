package check

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// A sum names the table whose rows it adds up, but count(*) does not say what it counts. The schools in each zone, and
// the pairs of neighbours, are counted rightly by a join that repeats rows. This file decides what a count is of.

// repeatedCount gives the grain of a count, unless the count is right for some natural reading.
func (c *checker) repeatedCount(t *total) (grain, repeats) {
	inputs := joined(t.rows)
	if c.FieldsOnly || len(inputs) == 0 || countsPairs(t) {
		return grain{}, repeats{}
	}
	if table := inputs[0].Table(); len(inputs) == 1 && table != nil && table.Counted.Key != "" {
		g := grain{inputs: inputs, stored: table.Counted}
		// Some rows for each of the things are what is asked for, if the groups are those things.
		if found := c.probeRepeats(t, g); len(t.keys) == 0 || !found.areTheGroups() {
			return g, found
		}
	}
	if len(inputs) == 1 {
		return grain{}, repeats{}
	}
	candidates := c.undetermined(t.rows, nil, t.keys)
	if len(candidates) < 2 || slices.ContainsFunc(candidates, (*bind.Input).Dependent) {
		return grain{}, repeats{}
	}
	s := &subjects{checker: c, total: t, found: map[*bind.Input]repeats{}}
	subject := s.choose(candidates)
	if subject == nil {
		return grain{}, repeats{}
	}
	return grain{inputs: []*bind.Input{subject}}, s.repeats(subject)
}

// areTheGroups reports whether there are about as many groups as things. A name that two of them share is no matter.
func (r repeats) areTheGroups() bool { return r.known && float64(r.groups) >= 0.9*float64(r.all) }

var pairsName = regexp.MustCompile(`(?i)pair|match|link|combin|rows|对数|配对`)

// countsPairs reports whether a count is evidently meant to be one of combinations.
func countsPairs(t *total) bool {
	for _, f := range t.rows.Frames {
		// The nearest few to each row are pairs that were asked for.
		if _, limited := f.Block.Limit(); limited && f.Parent != nil && f.Via.Lateral {
			return true
		}
	}
	isLink := func(condition bind.Condition) bool { return len(bind.Inputs(condition.Term)) > 1 }
	crossJoin := len(joined(t.rows)) > 1 && !slices.ContainsFunc(t.allConditions(), isLink)
	return crossJoin || pairsName.MatchString(t.call.Text("alias")) || isMeanCount(t)
}

var meanName = regexp.MustCompile(`(?i)(^|[_ ])per([_ ]|$)|avg|mean|average|平均|每`)

// isMeanCount reports whether a count is divided by a number of things, to give the matches that each has on average.
// Over a count of all rows it may as well be meant as a share, and the column's name decides.
func isMeanCount(t *total) bool {
	return slices.ContainsFunc(t.rows.Block.Columns, func(column *bind.Column) bool {
		if column.Expression == nil {
			return false
		}
		product := t.rows.Term(column.Expression).Product()
		if len(product.Factors) != 1 || !product.Factors[0].WrittenAs(t.call) || len(product.Divisors) != 1 {
			return false
		}
		things := product.Divisors[0]
		if inner := things.Subquery(); inner != nil && len(inner.Columns) == 1 && inner.Columns[0].Expression != nil {
			things = inner.Rows().Term(inner.Columns[0].Expression).Bare()
			return isCount(things) && meanName.MatchString(column.Name)
		}
		return things.Is("count") && things.Node.Flag("distinct") ||
			isCount(things) && meanName.MatchString(column.Name)
	})
}

var crossingsName = regexp.MustCompile(`(?i)crossings|intersections|junctions|bridges|culverts|交叉口|交点|桥`)

// countsCrossings reports whether a count over two sets of lines is named for the places where they meet.
func (s *subjects) countsCrossings(pair []*bind.Input) bool {
	return crossingsName.MatchString(s.call.Text("alias")) &&
		slices.ContainsFunc(s.linksOf(pair), func(link bind.Condition) bool {
			test := link.Test()
			return test != nil && test.A.Dimensions() == bind.Lines && test.B.Dimensions() == bind.Lines
		})
}

// subjects chooses among the inputs that a count may be of. It probes each at most once, and only if it must.
type subjects struct {
	*checker
	*total
	found map[*bind.Input]repeats
}

func (s *subjects) repeats(input *bind.Input) repeats {
	found, known := s.found[input]
	switch {
	case known:
	case s.onceEach(s.rows, []*bind.Input{input}, s.keys):
		found.known = true
	default:
		found = s.probeRepeats(s.total, grain{inputs: []*bind.Input{input}})
	}
	s.found[input] = found
	return found
}

func (s *subjects) isUnique(input *bind.Input) bool { return s.repeats(input).clears() }

// choose gives the input that is counted, or nil if the count is right whichever it is.
func (s *subjects) choose(candidates []*bind.Input) *bind.Input {
	// What the query groups by is not what it counts.
	grouped := bind.Inputs(s.keys...)
	candidates = slices.DeleteFunc(candidates, func(input *bind.Input) bool {
		return slices.Contains(grouped, input) && !s.isUnique(input) && s.repeats(input).areTheGroups()
	})
	if len(candidates) < 2 ||
		len(candidates) == 2 && candidates[0].Source.SameRows(candidates[1].Source) && s.areLinked(candidates) {
		return nil
	}
	if named := s.named(candidates); named != nil {
		// After a left join, count(z.id) is the usual way to count the rows that found a match.
		if named.Nullable && slices.ContainsFunc(candidates, func(input *bind.Input) bool {
			return !input.Nullable && s.isUnique(input)
		}) {
			return nil
		}
		return named
	}
	if len(candidates) == 2 {
		if s.countsCrossings(candidates) {
			return nil
		}
		if implied := cmp.Or(s.points(candidates), s.leadingTable(candidates)); implied != nil {
			return implied
		}
	}
	if slices.ContainsFunc(candidates, s.isUnique) {
		return nil
	}
	// No table has a row for each row that is counted. People name first what they count, unless that is a few zones.
	most := slices.MaxFunc(candidates, func(a, b *bind.Input) int {
		return cmp.Compare(s.repeats(a).all, s.repeats(b).all)
	})
	shape := candidates[0].Column("geom")
	if shape != nil && shape.Dimensions() == bind.Polygons && s.repeats(most).all >= 2*s.repeats(candidates[0]).all {
		return most
	}
	return candidates[0]
}

// linksOf lists the conditions that read both of two inputs.
func (s *subjects) linksOf(pair []*bind.Input) []bind.Condition {
	return slices.DeleteFunc(s.allConditions(), func(condition bind.Condition) bool {
		read := bind.Inputs(condition.Term)
		return !slices.Contains(read, pair[0]) || !slices.Contains(read, pair[1])
	})
}

func (s *subjects) areLinked(pair []*bind.Input) bool { return len(s.linksOf(pair)) > 0 }

// named gives the input that the count's argument reads, or that its alias mentions.
func (s *subjects) named(candidates []*bind.Input) *bind.Input {
	if input := s.input(); slices.Contains(candidates, input) {
		return input
	}
	alias := sqltree.Fold(s.call.Text("alias"))
	mentioned := slices.DeleteFunc(slices.Clone(candidates), func(input *bind.Input) bool {
		name := path.Base(sqltree.Fold(input.Label()))
		if table := input.Table(); table != nil && table.Live {
			// It is schema.table.
			name = name[strings.LastIndex(name, ".")+1:]
		}
		name, _, _ = strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "@")
		return len(name) < 4 || !strings.Contains(alias, strings.TrimSuffix(name, "s"))
	})
	if len(mentioned) == 1 {
		return mentioned[0]
	}
	return nil
}

// points gives the one of two inputs that is points, if it is joined by place to the other's lines or polygons.
func (s *subjects) points(pair []*bind.Input) *bind.Input {
	for _, link := range s.linksOf(pair) {
		if points := pointsIn(link.Test()); points != nil && slices.Contains(pair, points.Only()) {
			return points.Only()
		}
	}
	return nil
}

// pointsIn gives the side of a test that is points, if the other is not.
func pointsIn(test *bind.Test) *bind.Term {
	if test == nil {
		return nil
	}
	switch a, b := test.A.Dimensions(), test.B.Dimensions(); {
	case a == bind.Points && b != bind.Points:
		return test.A
	case b == bind.Points && a != bind.Points:
		return test.B
	}
	return nil
}

// leadingTable gives the first of two inputs in a count such as "FROM tracts JOIN owners USING (tract)": it is
// features, the other is a table that is only looked up, and nothing else says which is meant.
func (s *subjects) leadingTable(pair []*bind.Input) *bind.Input {
	hasGeometry := func(input *bind.Input) bool { return input.Column("geom") != nil }
	if len(s.keys) > 0 || !hasGeometry(pair[0]) || hasGeometry(pair[1]) {
		return nil
	}
	for _, condition := range s.allConditions() {
		if read := bind.Inputs(condition.Term); len(read) == 1 && read[0] == pair[0] {
			return nil
		}
	}
	for _, other := range s.rows.Block.Aggregates {
		if slices.Contains(bind.Inputs(s.rows.Terms(other.Args())...), pair[1]) {
			return nil
		}
	}
	return pair[0]
}
