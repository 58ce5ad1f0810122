package project

import (
	"cmp"
	"database/sql"
	"fmt"

	"github.com/alidade-gis/alidade/internal/fault"
)

// Whatever can change has immutable states and a head that points to one of them, or to 0 for none.
// A change moves a head, so undoing it is moving the head back.
const (
	datasetKind = "dataset"
	exportKind  = "export"
	mapKind     = "map"
)

type change struct {
	id            int64
	kind, target  string
	before, after int64
	summary       string
}

// A change's undone column is 0 while it stands, then counts up in the order of undoing.
// It is superseded once something else has happened to its target, and can then no longer be redone.
const superseded = -1

func head(db Reader, kind, target string) (int64, error) {
	return number(db, "SELECT current FROM heads WHERE kind = ? AND target = ?", kind, target)
}

func setHead(tx *sql.Tx, kind, target string, state int64) error {
	_, err := tx.Exec("INSERT OR REPLACE INTO heads VALUES (?, ?, ?)", kind, target, state)
	return err
}

// advance records a change and moves the head. before is filled in from the head.
func advance(tx *sql.Tx, c change, caller, reason string) (err error) {
	if c.before, err = head(tx, c.kind, c.target); err != nil {
		return err
	}
	if _, err := tx.Exec("UPDATE changes SET undone = ? WHERE kind = ? AND target = ? AND undone > 0", superseded, c.kind, c.target); err != nil {
		return err
	}
	_, err = tx.Exec("INSERT INTO changes (kind, target, before, after, summary, caller, reason, time) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		c.kind, c.target, c.before, c.after, c.summary, caller, reason, Now())
	return cmp.Or(err, setHead(tx, c.kind, c.target, c.after))
}

// Undone says what an undo or redo did.
type Undone struct {
	Target string
	// Change is what was undone or redone, such as "saving big@2".
	Change string
	// Now is the state that the target is in.
	Now string
}

// Undo reverses the last change to a saved dataset, map or exported file, or with no target the caller's own last change.
// With redo it repeats the change that was undone last.
func (p *Project) Undo(target, caller string, redo bool) (undone Undone, err error) {
	err = p.Write(func(tx *sql.Tx) error {
		c, err := p.lastChange(tx, target, caller, redo)
		if err != nil {
			return err
		}
		from, to, mark := c.after, c.before, "(SELECT max(0, max(undone)) + 1 FROM changes)"
		if redo {
			from, to, mark = to, from, "0"
		}
		if current, err := head(tx, c.kind, c.target); err != nil || current != from {
			return cmp.Or[error](err, fault.New(fault.Conflict, "%s has been changed by someone else since %s.", c.target, c.summary).
				WithHint("Pass it as target to undo its latest change, whoever made it."))
		}
		if _, err := tx.Exec("UPDATE changes SET undone = "+mark+" WHERE id = ?", c.id); err != nil {
			return err
		}
		if err := setHead(tx, c.kind, c.target, to); err != nil {
			return err
		}
		undone = Undone{Target: c.target, Change: c.summary}
		undone.Now, err = p.restore(tx, c, from, to)
		return err
	})
	return undone, err
}

func (p *Project) lastChange(tx *sql.Tx, target, caller string, redo bool) (*change, error) {
	whose, which, verb := "caller = ?3", "undone = 0 ORDER BY id", "undo"
	if target != "" {
		whose = "(kind <> '" + exportKind + "' AND target = ?1 OR kind = '" + exportKind + "' AND (target = ?2 OR substr(?2, 1, length(target) + 1) = target || '/'))"
	}
	if redo {
		which, verb = "undone > 0 ORDER BY undone", "redo"
	}
	c, err := First(tx, func(c *change) []any { return []any{&c.id, &c.kind, &c.target, &c.before, &c.after, &c.summary} },
		"SELECT id, kind, target, before, after, summary FROM changes WHERE ?3 = ?3 AND "+whose+" AND "+which+" DESC LIMIT 1",
		datasetKey(target), p.Show(p.Candidates(target)[0]), caller)
	if c != nil || err != nil {
		return c, err
	}
	if target == "" {
		return nil, fault.New(fault.NotFound, "You have no change to %s.", verb).WithHint("Pass target, a saved dataset, a map or an exported path, to %s another caller's change.", verb)
	}
	targets, err := Collect(tx, func(t *string) []any { return []any{t} }, "SELECT DISTINCT target FROM changes WHERE "+which+" DESC")
	return nil, cmp.Or[error](err, fault.New(fault.NotFound, "There is no change to %.200s to %s.", target, verb).WithHint("%s", fault.Suggest(target, targets)))
}

// restore puts what a head points to in place, and describes it.
func (p *Project) restore(tx *sql.Tx, c *change, from, to int64) (string, error) {
	if c.kind == exportKind {
		return p.restoreExport(tx, c.target, from, to)
	}
	if c.kind == mapKind {
		r, err := readRevision(tx, "id = ?", to)
		if r == nil {
			return "archived", err
		}
		return fmt.Sprintf("revision %d", r.Number), nil
	}
	versions, err := p.versions(tx, "''", "id = ?", to)
	if len(versions) == 0 {
		return "archived", err
	}
	return versions[0].String(), err
}
