package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/project"
)

type deleteDataIn struct {
	Dataset string `json:"dataset" jsonschema:"The name of a saved dataset."`
	Confirm bool   `json:"confirm" jsonschema:"Must be true."`
	Reason  string `json:"reason,omitempty" jsonschema:"Why, in a sentence, for the history."`
}

type deleteDataOut struct {
	Dataset  string `json:"dataset"`
	Archived string `json:"archived" jsonschema:"The version that was current. It can still be read under this name."`
}

var deleteData = inWorker(Tool{Name: "delete_data", Title: "Delete a saved dataset", Effect: Removes,
	Description: "Take a saved dataset out of the list. It is archived, so undo brings it back and lineage through it stays whole. Files are never deleted."},
	func(w *work, in deleteDataIn) (*deleteDataOut, error) {
		ref, err := w.Find(in.Dataset)
		switch {
		case err != nil:
			return nil, err
		case ref.Version == nil:
			return nil, fault.New(fault.ReadOnly, "%s is an original, and Alidade deletes none.", ref.Label).
				WithHint("Only saved datasets can be deleted. To take back an export, call undo with its path as target.")
		case strings.Contains(in.Dataset, "@"):
			return nil, fault.New(fault.InvalidArgument, "A single version cannot be deleted.").WithHint("Delete %s as a whole, or call undo to go back a version.", ref.Version.Name)
		case !in.Confirm:
			return nil, fault.New(fault.InvalidArgument, "Deleting %s needs confirm: true.", ref.Version.Name).WithHint("Repeat the call with it, once the user agrees.")
		}
		return &deleteDataOut{ref.Version.Name, ref.Label}, w.Archive(ref.Version, w.request.Caller, fmt.Sprintf("%.2000s", in.Reason))
	})

type undoIn struct {
	Target string `json:"target,omitempty" jsonschema:"A saved dataset, map, workflow or exported path. By default, whatever you changed last."`
	Redo   bool   `json:"redo,omitempty" jsonschema:"Repeat the change that was undone last."`
}

type undoOut struct {
	Undone string `json:"undone,omitempty"`
	Redone string `json:"redone,omitempty"`
	Target string `json:"target"`
	Now    string `json:"now" jsonschema:"The state that the target is in now."`
}

var undo = inServer(Tool{Name: "undo", Title: "Undo or redo", Effect: Removes,
	Description: "Take back the last save, overwrite, delete, map edit, export or run. Call it again to go further back. Nothing is lost: redo repeats the change."},
	func(_ context.Context, c *serverCall, in undoIn) (*undoOut, error) {
		done, err := c.undo(in)
		if in.Redo {
			return &undoOut{Redone: done.Change, Target: done.Target, Now: done.Now}, err
		}
		return &undoOut{Undone: done.Change, Target: done.Target, Now: done.Now}, err
	})

func (c *serverCall) undo(in undoIn) (project.Undone, error) {
	p, caller, whole := c.Within(c.Grant.Limit().Scope()), c.Caller, c.WholeTurn
	if c.Anyones && in.Target == "" {
		next, err := p.NextChange(in.Redo)
		if next == nil {
			return project.Undone{}, cmp.Or[error](err, fault.New(fault.NotFound, "There is no such change.").WithHint("An undone change can be redone only until the next one is made."))
		}
		// What was undone together is redone together, and one's own last action may have been several changes.
		caller, whole = next.Caller, in.Redo || next.Caller == c.Caller
	}
	undo := func() ([]project.Undone, error) { return p.Undo(in.Target, caller, in.Redo) }
	if whole {
		undo = func() ([]project.Undone, error) { return p.UndoTurn(caller, in.Redo) }
	}
	all, err := undo()
	if err != nil {
		return project.Undone{}, err
	}
	var changes []string
	for _, done := range all {
		changes = append(changes, done.Change)
	}
	last := all[len(all)-1]
	last.Change = clip(strings.Join(changes, "; "), 4000)
	return last, nil
}
