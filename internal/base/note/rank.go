package note

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
)

// MethodCodes are those of the notes that only describe how a result was made, in the order in which they are told.
func MethodCodes() []Code {
	return []Code{Measure, CRSTransformed, CRSAssumed, EncodingGuessed, CurvesLinearised, RanOnSource}
}

// IsMethod reports whether the note only describes how a result was made. Any other is a warning.
func (n Note) IsMethod() bool { return slices.Contains(MethodCodes(), n.Code) }

// IsCorrection reports whether the note offers a corrected query or figure.
func (n Note) IsCorrection() bool { return n.SQL != "" || n.Figure != nil }

// rank is low for what a reader must not miss.
func (n Note) rank() int {
	const correction, warning, unchecked, method = 0, 1, 2, 3
	switch {
	case n.IsMethod():
		return method + slices.Index(MethodCodes(), n.Code)
	case n.IsCorrection():
		return correction
	case n.Code == Unchecked:
		return unchecked
	}
	return warning
}

// Ranked gives the notes in the order in which they matter: corrections, other warnings, what was not checked, and then
// the method, in one note for each of its codes. Notes of one rank keep their order.
func (l List) Ranked() List {
	var ranked List
	for _, n := range l {
		// JSON has no such numbers, and one of them would cost the caller the whole reply.
		if n.Figure != nil && (math.IsNaN(*n.Figure) || math.IsInf(*n.Figure, 0)) {
			n.Figure = nil
		}
		at := slices.IndexFunc(ranked, func(known Note) bool { return known.Code == n.Code })
		if at >= 0 && n.IsMethod() {
			ranked[at].Message = withNewSentences(ranked[at].Message, n.Message)
		} else {
			ranked = append(ranked, n)
		}
	}
	slices.SortStableFunc(ranked, func(a, b Note) int { return cmp.Compare(a.rank(), b.rank()) })
	return ranked
}

// Warnings gives the ranked notes without those about the method.
func (l List) Warnings() List { return slices.DeleteFunc(l.Ranked(), Note.IsMethod) }

// MarshalJSON writes the notes ranked. Every reply and every stored record is JSON, so none can hold them otherwise.
func (l List) MarshalJSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	// Whether a query's < and > are escaped is left to the caller's encoder.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode([]Note(l.Ranked()))
	return text.Bytes(), err
}
