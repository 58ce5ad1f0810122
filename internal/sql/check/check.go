package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/bind"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

type node = sqltree.Node

// Engine is what the checks need of whoever ran the query.
type Engine interface {
	// Run answers SQL over the same datasets as the query's, with no checks.
	Run(sql string) (*Answer, error)
	// Check runs SQL over those datasets, and gives the notes of its Nested checks.
	Check(sql string) (note.List, error)
	// Remember gives what find says of the present state of some datasets. It calls find only if it has to.
	Remember(tables []*bind.Table, question string, find func() ([]byte, error)) ([]byte, error)
	// Ends gives the least and the greatest of a field's numbers, if they are known without reading it.
	Ends(field *bind.Field) (least, greatest float64, known bool)
}

// Seen is what the query's own run showed. Its zero value shows nothing.
type Seen struct {
	// Repeats has an entry for each spatial test that an index answered, by the test's place in the text. It says for
	// each of the two arguments whether any row matched more than once.
	Repeats map[string][2]bool
	// NoPointOnBorder and NoneMayTouch say that every spatial test was made here, and that none met such a pair.
	NoPointOnBorder, NoneMayTouch bool
	// NoLineOnBorder says the same of lines that were cut by a polygon along whose outline they run.
	NoLineOnBorder bool
	// NoStrayCentroid says that each centroid that was made lies in its own polygon.
	NoStrayCentroid bool
	// Unions has the geometries that ST_Union made of groups.
	Unions spatial.Unions
}

// Request is a query that has run.
type Request struct {
	Query  *bind.Query
	DB     *duckdb.DB
	Engine Engine
	Seen   Seen
	// Answer gives the rows that it gave.
	Answer func() (*Answer, error)
	// FieldsOnly is for an operation's own statement. That explains its joins itself, so only the faults in the fields
	// of the user's datasets are looked for.
	FieldsOnly bool
	// OnOverlap has such a statement's sums of areas checked too, and in full. It says what the operation makes of
	// polygons that overlap, and ends the note's sentence.
	OnOverlap string
	// Nested says that the query is itself a correction, whose own corrections are not checked in turn.
	Nested bool
}

// trap is one kind of mistake.
type trap struct {
	code note.Code
	// what completes "could not be checked for".
	what string
	find func(*checker) []finding
	// ofFields says that it can lie in a dataset's fields alone.
	ofFields bool
}

// traps are in the order of their notes.
var traps = []trap{
	{note.JoinFanout, "joins on being apart", (*checker).findApartJoins, false},
	{note.JoinFanout, "tests against each of several zones", (*checker).findCrossedZones, false},
	{note.JoinFanout, "pairs in both orders", (*checker).findPairsBothWays, false},
	{note.JoinFanout, "repeated rows", (*checker).findFanout, true},
	{note.OnBoundary, "points on borders", (*checker).findBorderPoints, false},
	{note.OnBoundary, "neighbours that only touch", (*checker).findTouching, false},
	{note.OnBoundary, "lines along borders", (*checker).findBorderLines, false},
	{note.Undivided, "features that lie partly in a zone", (*checker).findUndivided, true},
	{note.Overlap, "overlaps", (*checker).findOverlaps, false},
	{note.CentroidOutside, "centroids outside their polygons", (*checker).findStrayCentroids, false},
	{note.Unmatched, "empty groups", (*checker).findEmptyGroups, false},
	{note.Unmatched, "filters that undo an outer join", (*checker).findUndoneOuterJoins, false},
	{note.Unmatched, "zones that a join leaves out", (*checker).findLeftOutZones, false},
	{note.Unmatched, "zones that a saved join left out", (*checker).findSavedZeros, false},
	{note.Unmatched, "keys that do not match", (*checker).findLostKeys, false},
	{note.UnitSuspect, "units", (*checker).findFeet, false},
	{note.UnitSuspect, "fields in degrees", (*checker).findDegrees, false},
	{note.NoData, "codes for missing values", (*checker).findMissingCodes, true},
	{note.LayoutGuessed, "numbers held as text", (*checker).findTextNumbers, false},
	{note.LayoutGuessed, "rows that total others", (*checker).findParentRows, true},
	{note.CRSSuspect, "points at 0, 0", (*checker).findNullIsland, false},
}

// checker is the state of one query's checks.
type checker struct {
	Request
	totals []*total
	// trap is the one that is being looked for.
	trap trap
	// failed and sampled have the what of each trap that could not be checked, or only on some rows.
	failed, sampled []string
	// cause is the first reason why a check failed.
	cause error
	// facts has those that this query has asked for, as JSON.
	facts map[string][]byte
}

// Notes checks a query. It never fails: what could not be checked is a note too.
func Notes(request Request) (notes note.List) {
	c := &checker{Request: request, facts: map[string][]byte{}}
	defer func() {
		// The answer has been given, and may have been saved.
		if problem := recover(); problem != nil {
			notes.Add(note.Unchecked, "The checks failed on this query, which is worth reporting: %.200v", problem)
		}
	}()
	c.totals = totalsOf(request.Query)
	var reports []*report
	for _, c.trap = range traps {
		if c.looksFor(c.trap) {
			reports = append(reports, c.confirm(c.trap.find(c))...)
		}
	}
	if !c.FieldsOnly && !c.Nested {
		c.recheck(reports)
	}
	for _, r := range reports {
		notes.Merge(c.word(r))
	}
	if !c.FieldsOnly {
		c.checkPivots(&notes)
	}
	if !c.FieldsOnly || c.OnOverlap != "" {
		c.noteUnchecked(&notes)
	}
	return notes
}

func (c *checker) looksFor(t trap) bool {
	if c.OnOverlap != "" {
		return t.code == note.Overlap
	}
	return t.ofFields || !c.FieldsOnly
}

func (c *checker) fail(err error) {
	c.cause = cmp.Or(c.cause, err)
	if !slices.Contains(c.failed, c.trap.what) {
		c.failed = append(c.failed, c.trap.what)
	}
}

func (c *checker) markSampled() {
	if !slices.Contains(c.sampled, c.trap.what) {
		c.sampled = append(c.sampled, c.trap.what)
	}
}

func (c *checker) noteUnchecked(notes *note.List) {
	var sentences []string
	if c.Query.Exhausted() {
		sentences = append(sentences, "The query is too intricate to be checked in full. Keep a step with save_as.")
	}
	if len(c.failed) > 0 {
		sentences = append(sentences, fmt.Sprintf("The answer could not be checked for %s. %.300s",
			fault.List(c.failed, len(traps)), fault.From(c.cause).Message))
	}
	if len(c.sampled) > 0 {
		sentences = append(sentences, fmt.Sprintf("Only the first rows were checked for %s, and showed none.",
			fault.List(c.sampled, len(traps))))
	}
	if len(sentences) > 0 {
		notes.Add(note.Unchecked, "%s", strings.Join(sentences, " "))
	}
}

// template gives the tree of a query of ours. See sqltree.Template.
func template(db *duckdb.DB, sql string, args ...node) node {
	tree, err := sqltree.Template(db, sql, args...)
	if err != nil {
		// The text is a literal, so only an interrupted engine can fail to parse it. Running this fails in turn.
		return sqltree.Select([]node{sqltree.Call("error", sqltree.Constant("STRING", err.Error()))}, nil)
	}
	return tree
}

// expression is template for one expression.
func expression(db *duckdb.DB, sql string, args ...node) node {
	return template(db, "SELECT "+sql, args...).Children("select_list")[0]
}

func (c *checker) expression(sql string, args ...node) node { return expression(c.DB, sql, args...) }

func number(value float64) node {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return sqltree.Constant("INTEGER", strconv.FormatInt(int64(value), 10))
	}
	return sqltree.Constant("NUMERIC", strconv.FormatFloat(value, 'g', -1, 64))
}
