package ops

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
)

// Note adds a note to the reply, worded as by [Sentence].
func (r *Run) Note(code note.Code, format string, args ...any) {
	r.Notes.Add(code, "%s", Sentence(format, args...))
}

// DropNotes drops the notes so far that have one of the codes.
func (r *Run) DropNotes(codes ...note.Code) {
	r.Notes = slices.DeleteFunc(r.Notes, func(n note.Note) bool { return slices.Contains(codes, n.Code) })
}

// NoteRepairs says which inputs have invalid geometry, which calculations repair.
func (r *Run) NoteRepairs() {
	for _, d := range r.Inputs {
		if g := d.Geometry(); g != nil && g.Invalid > 0 {
			r.Note(note.InvalidGeometry,
				"%s has %s, repaired here for calculation. check_geometry shows each fault.",
				d.Name, Plural(g.Invalid, "invalid geometry"))
		}
	}
}

// keepNotes takes the engine's notes. Each statement repairs the same rows again.
func (r *Run) keepNotes(notes note.List) {
	for _, n := range notes {
		if n.Code == note.InvalidGeometry {
			r.NoteRepairs()
		} else {
			r.Notes.Merge(n)
		}
	}
}

// Counted is a number of things in a sentence.
type Counted struct {
	n    int64
	noun string
}

// Plural prints as "1 row" or "2 rows", and decides the choices of a [Sentence].
func Plural[N int | int64](n N, noun string) Counted { return Counted{int64(n), noun} }

func (c Counted) String() string { return note.Count(c.n, c.noun) }

var agreement = regexp.MustCompile(`\{([\w ]*)\|([\w ]*)\}`)

// Sentence is fmt.Sprintf, in which a choice such as {is|are} agrees with the first [Plural] among the arguments.
func Sentence(format string, args ...any) string {
	choice := "$2"
	for _, arg := range args {
		if c, ok := arg.(Counted); ok {
			if c.n == 1 {
				choice = "$1"
			}
			break
		}
	}
	return fmt.Sprintf(agreement.ReplaceAllString(format, choice), args...)
}

// ShortList lists the first few of a user's names or values.
func ShortList(texts []string) string { return fmt.Sprintf("%.600s", fault.List(texts, 8)) }

// FormatNumber writes a measure for a sentence, to six digits or as a whole number.
func FormatNumber[N ~float64](value N) string {
	if math.Abs(float64(value)) >= 1e5 {
		return strconv.FormatFloat(float64(value), 'f', 0, 64)
	}
	return strconv.FormatFloat(float64(value), 'g', 6, 64)
}
