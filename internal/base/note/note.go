// Package note carries the assumptions and warnings that go with a result.
package note

import (
	"fmt"
	"slices"
	"strings"
)

// Code is the stable, machine-readable kind of a note.
type Code string

// The codes that clients may rely on. docs/reference/notes.md explains each.
const (
	Measure            Code = "measure"
	CRSTransformed     Code = "crs_transformed"
	CRSAssumed         Code = "crs_assumed"
	CRSSuspect         Code = "crs_suspect"
	CRSMissing         Code = "crs_missing"
	DatumUnknown       Code = "datum_unknown"
	DegreesSuspect     Code = "degrees_suspect"
	InvalidGeometry    Code = "invalid_geometry"
	CurvesLinearised   Code = "curves_linearised"
	EncodingGuessed    Code = "encoding_guessed"
	FieldsRenamed      Code = "fields_renamed"
	JoinFanout         Code = "join_fanout"
	Overlap            Code = "overlap"
	OnBoundary         Code = "on_boundary"
	Unmatched          Code = "unmatched"
	Undivided          Code = "undivided"
	CentroidOutside    Code = "centroid_outside"
	UnitSuspect        Code = "unit_suspect"
	Unchecked          Code = "unchecked"
	AreaDiffers        Code = "area_differs"
	WordsOnly          Code = "words_only"
	Slivers            Code = "slivers"
	LongEdges          Code = "long_edges"
	LayoutGuessed      Code = "layout_guessed"
	ValuesUnread       Code = "values_unread"
	Lossy              Code = "lossy"
	NotFinite          Code = "not_finite"
	Unindexed          Code = "unindexed"
	RanOnSource        Code = "ran_on_source"
	Shortened          Code = "shortened"
	SourceChanged      Code = "source_changed"
	Empty              Code = "empty"
	NotDrawn           Code = "not_drawn"
	Review             Code = "review"
	CredentialsRemoved Code = "credentials_removed"
	NameShadowed       Code = "name_shadowed"
	AreaLimited        Code = "area_limited"
	Sampled            Code = "sampled"
	Advisory           Code = "advisory"
	Confirm            Code = "confirm"
	Resampled          Code = "resampled"
	NoData             Code = "nodata"
	UnitAssumed        Code = "unit_assumed"
	SpeedAssumed       Code = "speed_assumed"
	Snapped            Code = "snapped"
	Disconnected       Code = "disconnected"
	Cleared            Code = "cleared"
	Status             Code = "status"

	// These are about a turn of the assistant.
	UncheckedFigures Code = "unchecked_figures"
	Retrying         Code = "retrying"
	Compacted        Code = "compacted"
	PromptCut        Code = "prompt_cut"
	LeftOut          Code = "left_out"
)

// Note is one assumption or warning.
type Note struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// SQL is the query without the trap that the note is about, and Figure its answer where that is one number.
	SQL    string   `json:"sql,omitempty"`
	Figure *float64 `json:"figure,omitempty"`
	// Step is the workflow's step that it is from, in the notes of a whole run. Names in SQL mean what they do there.
	Step string `json:"step,omitempty"`
	// Subject lets code pick out a note without reading its words: the CRS that geometry went to, or a layer's name.
	// Most notes have none, and it is neither sent nor stored.
	Subject string `json:"-"`
	// Approximate marks a transformation whose datum shift has a stated accuracy. It is not sent or stored either.
	Approximate bool `json:"-"`
}

// About says which dataset the note is about, unless its message starts with that already.
func (n Note) About(dataset string) Note {
	if !strings.HasPrefix(n.Message, dataset+" ") {
		n.Message = dataset + ": " + n.Message
	}
	return n
}

// List holds notes in the order in which they were found, each once. As JSON they are ranked.
type List []Note

// Add appends a note unless the same one is there.
func (l *List) Add(code Code, format string, args ...any) {
	l.Merge(Note{Code: code, Message: fmt.Sprintf(format, args...)})
}

// AddAbout is Add for a note with a Subject.
func (l *List) AddAbout(subject string, code Code, format string, args ...any) {
	l.Merge(Note{Code: code, Message: fmt.Sprintf(format, args...), Subject: subject})
}

// Merge appends the notes that are not there yet.
func (l *List) Merge(notes ...Note) {
	for _, n := range notes {
		isSame := func(known Note) bool {
			return known.Code == n.Code && known.Message == n.Message && known.SQL == n.SQL
		}
		if !slices.ContainsFunc(*l, isSame) {
			*l = append(*l, n)
		}
	}
}

// Has reports whether a note with the code is there.
func (l List) Has(code Code) bool {
	return slices.ContainsFunc(l, func(n Note) bool { return n.Code == code })
}

// Count words a number of things, such as "1 row" or "2 rows".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := cutConsonantY(noun); ok {
		return fmt.Sprintf("%d %sies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func cutConsonantY(noun string) (string, bool) {
	last := len(noun) - 1
	if last < 1 || noun[last] != 'y' || slices.Contains([]byte("aeiou"), noun[last-1]) {
		return noun, false
	}
	return noun[:last], true
}
