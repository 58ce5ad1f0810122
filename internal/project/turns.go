package project

import (
	"database/sql"

	"github.com/alidade-gis/alidade/internal/fault"
)

// A turn's changes are those by its conversation's caller between its mark in the table turns and the next.
const sinceMark = "caller = ?1 AND id > (SELECT coalesce(max(after), 0) FROM turns WHERE caller = ?1 AND after < ?2)"

// Mark starts a turn of a caller that is not a conversation, so that its next changes are undone together.
func (p *Project) Mark(caller string) error {
	return p.Write(func(tx *sql.Tx) error { return mark(tx, caller) })
}

func mark(tx *sql.Tx, caller string) error {
	_, err := tx.Exec("INSERT OR IGNORE INTO turns SELECT ?, coalesce(max(id), 0) FROM changes", caller)
	return err
}

// TurnChanges describes what the running turn has changed and not undone.
func (p *Project) TurnChanges(c *Conversation) ([]string, error) {
	return Collect(p.DB, func(summary *string) []any { return []any{summary} }, "SELECT summary FROM changes WHERE undone = 0 AND "+sinceMark+" ORDER BY id", c.Caller(), 1<<62)
}

// HasChanged reports whether the conversation has ever changed anything.
func (p *Project) HasChanged(c *Conversation) (bool, error) {
	id, err := number(p.DB, "SELECT id FROM changes WHERE caller = ? LIMIT 1", c.Caller())
	return id != 0, err
}

// LastCaller names the conversation of the project's own user that has the latest change to undo, or to redo. It is empty if none has.
func (p *Project) LastCaller(redo bool) (string, error) {
	caller, err := First(p.DB, func(caller *string) []any { return []any{caller} },
		"SELECT caller FROM changes WHERE caller IN (SELECT 'assistant:' || number FROM conversations WHERE audience = '') AND "+nextInLine(redo)+" LIMIT 1")
	if caller == nil {
		return "", err
	}
	return *caller, nil
}

// UndoTurn reverses every change of the caller's last turn that made any, or none of them. With redo it repeats those undone last.
func (p *Project) UndoTurn(caller string, redo bool) (all []Undone, err error) {
	err = p.Write(func(tx *sql.Tx) error {
		last, err := p.lastChange(tx, "", caller, redo)
		if fault.Is(err, fault.NotFound) {
			return fault.New(fault.NotFound, "The conversation has no change to %s.", verbOf(redo)).WithHint("Name the dataset, map or file, if it was changed elsewhere.")
		} else if err != nil {
			return err
		}
		which := "undone = 0 AND " + sinceMark + " ORDER BY id DESC"
		if redo {
			which = "caller = ?1 AND undone = (SELECT undone FROM changes WHERE id = ?2) ORDER BY id"
		}
		changes, err := Collect(tx, (*change).fields, selectChanges+which, caller, last.id)
		if err != nil {
			return err
		}
		all, err = p.shiftAll(tx, changes, redo)
		return err
	})
	return all, err
}
