package reply

import (
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
)

// These keep the notes' messages, and their corrected queries, from crowding out the result.
const maxNoteBytes, maxSQLBytes = 5000, 4000

// FitNotes ranks a list and cuts it down to size. It drops repeats of a code before it drops a code.
func FitNotes(notes note.List) note.List { return FitNotesWithSQL(notes, maxSQLBytes) }

// FitNotesWithSQL is FitNotes with a given room for the corrected queries, in bytes. A query that was cut could still
// run and give another answer, so each is whole or left out.
func FitNotesWithSQL(notes note.List, room int) note.List {
	notes, dropped := fitMessages(notes.Ranked())
	var codes []string
	for i, n := range notes {
		if n.SQL == "" {
			continue
		}
		if size := Size(n.SQL); size <= room {
			room -= size
			continue
		}
		notes[i].SQL = ""
		if !slices.Contains(codes, string(n.Code)) {
			codes = append(codes, string(n.Code))
		}
	}
	if len(codes) > 0 {
		notes.Add(note.Shortened, "The corrected sql of a note (%s) did not fit in a reply, and is left out. "+
			"Run that part of the query alone, or run it with `alidade sql`, which prints it whole.",
			fault.List(codes, 10))
	}
	if dropped > 0 {
		notes.Add(note.Shortened, "%s of the same kinds did not fit. describe_data gives each dataset's own.",
			note.Count(dropped, "more note"))
	}
	return notes
}

// fitMessages works in place, from the end of the list.
func fitMessages(notes note.List) (_ note.List, dropped int) {
	clip := func(longest int) {
		for i := range notes {
			notes[i].Message = Clip(notes[i].Message, longest)
		}
	}
	clip(900)
	for i := len(notes) - 1; i > 0 && sizeWithoutSQL(notes) > maxNoteBytes; i-- {
		if notes[:i].Has(notes[i].Code) {
			notes = slices.Delete(notes, i, i+1)
			dropped++
		}
	}
	for longest := 400; sizeWithoutSQL(notes) > maxNoteBytes && longest > 10; longest /= 2 {
		clip(longest)
	}
	return notes, dropped
}

func sizeWithoutSQL(notes note.List) int {
	bare := slices.Clone([]note.Note(notes))
	for i := range bare {
		bare[i].SQL = ""
	}
	return Size(bare)
}
