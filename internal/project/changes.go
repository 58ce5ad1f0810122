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
	datasetKind  = "dataset"
	exportKind   = "export"
	mapKind      = "map"
	workflowKind = "workflow"
)

type change struct {
	id            int64
	kind, target  string
	before, after int64
	summary       string
	batch         string
}

const selectChanges = "SELECT id, kind, target, before, after, summary, batch FROM changes WHERE "

func (c *change) fields() []any {
	return []any{&c.id, &c.kind, &c.target, &c.before, &c.after, &c.summary, &c.batch}
}

// ends gives the states that undoing or redoing it goes from and to.
func (c *change) ends(redo bool) (from, to int64) {
	if redo {
		return c.before, c.after
	}
	return c.after, c.before
}

// A change's undone column is 0 while it stands, then counts up in the order of undoing.
// It is superseded once something else has happened to its target, and can then no longer be redone.
const superseded = -1

func (p *Project) head(db Reader, kind, target string) (int64, error) {
	if m := p.held.find(kind, target); m != nil {
		return m.State, nil
	}
	return storedHead(db, kind, target)
}

func storedHead(db Reader, kind, target string) (int64, error) {
	return number(db, "SELECT current FROM heads WHERE kind = ? AND target = ?", kind, target)
}

func setHead(tx *sql.Tx, kind, target string, state int64) error {
	_, err := tx.Exec("INSERT OR REPLACE INTO heads VALUES (?, ?, ?)", kind, target, state)
	return err
}

func (p *Project) checkScope(db Reader, kind, target string) error {
	if p.scope == "" {
		return nil
	}
	others, err := number(db, "SELECT count(*) FROM changes WHERE kind = ? AND target = ? AND scope <> ?", kind, target, p.scope)
	if others > 0 {
		return fault.New(fault.Forbidden, "%.200s belongs to the whole project or to another area, and this token is limited to its own.", target).
			WithHint("Use another name. create_map with source copies a map.")
	}
	return err
}

// advance records a change and moves the head. before is filled in from the head.
func (p *Project) advance(tx *sql.Tx, c change, caller, reason string) (err error) {
	c.before, err = p.head(tx, c.kind, c.target)
	if err = cmp.Or(err, p.checkScope(tx, c.kind, c.target)); err != nil {
		return err
	}
	if p.held != nil {
		p.held.add(c)
		return nil
	}
	if _, err := tx.Exec("UPDATE changes SET undone = ? WHERE kind = ? AND target = ? AND undone > 0", superseded, c.kind, c.target); err != nil {
		return err
	}
	_, err = tx.Exec("INSERT INTO changes (kind, target, before, after, summary, caller, reason, time, scope, batch) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		c.kind, c.target, c.before, c.after, c.summary, caller, reason, Now(), p.scope, p.batch)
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

// Undo reverses the last change to a saved dataset, map, workflow or exported file. With no target it reverses the caller's own
// last change, and those that were released with it. With redo it repeats what was undone last.
func (p *Project) Undo(target, caller string, redo bool) (all []Undone, err error) {
	err = p.Write(func(tx *sql.Tx) error {
		last, err := p.lastChange(tx, target, caller, redo)
		if err != nil {
			return err
		}
		changes := []change{*last}
		if target == "" && last.batch != "" {
			changes, err = Collect(tx, (*change).fields, selectChanges+"batch = ? AND "+nextInLine(redo), last.batch)
		}
		if err == nil {
			all, err = p.shiftAll(tx, changes, redo)
		}
		return err
	})
	return all, err
}

func (p *Project) shiftAll(tx *sql.Tx, changes []change, redo bool) (all []Undone, err error) {
	mark, err := undoneMark(tx, redo)
	for i := 0; err == nil && i < len(changes); i++ {
		var done Undone
		done, err = p.shift(tx, &changes[i], mark)
		all = append(all, done)
	}
	if fault.Is(err, fault.Conflict) && len(changes) > 1 {
		err = fault.From(err).WithHint("Nothing was taken back. That later change must be undone first, or else undo the others one by one, by name.")
	}
	return all, err
}

func undoneMark(tx *sql.Tx, redo bool) (int64, error) {
	if redo {
		return 0, nil
	}
	return number(tx, "SELECT max(0, max(undone)) + 1 FROM changes")
}

// shift undoes a change, or with the mark 0 redoes it.
func (p *Project) shift(tx *sql.Tx, c *change, mark int64) (Undone, error) {
	if err := p.checkScope(tx, c.kind, c.target); err != nil {
		return Undone{}, err
	}
	from, to := c.ends(mark == 0)
	if current, err := p.head(tx, c.kind, c.target); err != nil || current != from {
		return Undone{}, cmp.Or[error](err, fault.New(fault.Conflict, "%s has been changed by someone else since %s.", c.target, c.summary).
			WithHint("Pass it as target to undo its latest change, whoever made it."))
	}
	_, err := tx.Exec("UPDATE changes SET undone = ?, shifted = ? WHERE id = ?", mark, Now(), c.id)
	if err = cmp.Or(err, setHead(tx, c.kind, c.target, to)); err != nil {
		return Undone{}, err
	}
	now, err := p.restore(tx, c, from, to)
	return Undone{c.target, c.summary, now}, err
}

// nextInLine orders the changes that can be undone, or redone. Those of one turn share their mark.
func nextInLine(redo bool) string {
	if redo {
		return "undone > 0 ORDER BY undone DESC, id"
	}
	return "undone = 0 ORDER BY id DESC"
}

func verbOf(redo bool) string {
	if redo {
		return "redo"
	}
	return "undo"
}

func (p *Project) lastChange(tx *sql.Tx, target, caller string, redo bool) (*change, error) {
	whose, which, verb := "caller = ?3", nextInLine(redo), verbOf(redo)
	if target != "" {
		whose = "(kind <> '" + exportKind + "' AND target = ?1 OR kind = '" + exportKind + "' AND (target = ?2 OR substr(?2, 1, length(target) + 1) = target || '/'))"
	}
	c, err := First(tx, (*change).fields, selectChanges+"?3 = ?3 AND "+whose+" AND "+which+" LIMIT 1", datasetKey(target), p.Show(p.Candidates(target)[0]), caller)
	if c != nil || err != nil {
		return c, err
	}
	if target == "" {
		return nil, fault.New(fault.NotFound, "You have no change to %s.", verb).WithHint("Pass target, a saved dataset, a map or an exported path, to %s another caller's change.", verb)
	}
	targets, err := Collect(tx, func(t *string) []any { return []any{t} }, "SELECT DISTINCT target FROM changes WHERE "+which)
	return nil, cmp.Or[error](err, fault.New(fault.NotFound, "There is no change to %.200s to %s.", target, verb).WithHint("%s", fault.Suggest(target, targets)))
}

// restore puts what a head points to in place, and describes it.
func (p *Project) restore(tx *sql.Tx, c *change, from, to int64) (string, error) {
	if c.kind == exportKind {
		return p.restoreExport(tx, c.target, from, to)
	}
	if c.kind == templateKind {
		return describeTemplate(tx, to)
	}
	if c.kind == workflowKind {
		found, err := readDefinitions(tx, "id = ?", to)
		if len(found) == 0 {
			return "archived", err
		}
		return fmt.Sprintf("revision %d", found[0].Number), nil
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
	if versions[0].Stage == Cleared {
		return "", fault.New(fault.NotFound, "The data of %s has been cleared away.", &versions[0]).WithHint("Make it again: lineage shows how.")
	}
	return versions[0].String(), err
}
