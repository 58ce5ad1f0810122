// Package reply turns results into JSON that is small enough for a model to read, and notes what it had to cut.
package reply

import (
	"fmt"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project/job"
)

// MaxBytes is the most that a reply's text may be.
const MaxBytes = 16 << 10

// MaxResultBytes is what a tool may fill. The rest is room for get_job to wrap the result.
const MaxResultBytes = MaxBytes - 1500

// Size is the length of a value's JSON, in bytes.
func Size(value any) int { return len(job.Encode(value)) }

// Clip cuts a text to a number of characters, and marks the cut.
func Clip(text string, characters int) string {
	if short := fmt.Sprintf("%.*s", characters, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// Shrink drops the end of a list until the reply fits, and says so.
func Shrink[T any](out any, list *[]T, notes *note.List, what string) {
	all := len(*list)
	for Size(out) > MaxResultBytes-200 && len(*list) > 0 {
		*list = (*list)[:len(*list)*7/8]
	}
	if len(*list) < all {
		notes.Add(note.Shortened, "Only %d of the %d %s fit in a reply.", len(*list), all, what)
	}
}
