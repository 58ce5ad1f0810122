package catalog

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/translate"
)

// checkRows is the most rows of a large table that one probe or correction may bring back from its server.
const checkRows = remote.LargeRows / 10

// factsFolder is where the cache keeps what has been found out about whole datasets.
const factsFolder = "facts"

// Checks has a statement look for traps. Its probes go to a server wherever a query could.
func (c *Call) Checks() *query.Checks {
	checks := &query.Checks{Remember: c.remember}
	checks.Prepare = func(
		ctx context.Context, parsed *query.Parsed, datasets map[string]*query.Dataset,
	) (*query.Statement, error) {
		if !checks.FieldsOnly {
			c.Report("Checking the answer")
		}
		return c.prepareProbe(ctx, parsed, datasets)
	}
	return checks
}

// prepareProbe readies a probe or a corrected query. What it reads is no input of the result, and is not recorded.
func (c *Call) prepareProbe(
	ctx context.Context, parsed *query.Parsed, all map[string]*query.Dataset,
) (*query.Statement, error) {
	datasets := map[string]*query.Dataset{}
	for _, name := range parsed.Datasets {
		d := all[name]
		datasets[name] = d
		// A probe may use geometry that the user's query did not.
		if d != nil && d.Unchanged != nil {
			if err := c.survey(d, parsed.Uses(name)); err != nil {
				return nil, err
			}
		}
	}
	compiled, err := c.Engine.Compile(parsed, datasets)
	if err != nil {
		return nil, err
	}
	if server := c.serverForProbe(datasets); server != nil {
		answer, notes, err := ask(ctx, server, compiled, datasets)
		if err == nil {
			return answer.Statement(notes)
		}
		if _, refused := errors.AsType[*translate.Refusal](err); !refused {
			return nil, compiled.Abandon(err)
		}
	}
	return planWith(compiled, func(read *query.Read) (*query.Dataset, error) { return c.readForProbe(ctx, read) })
}

// serverForProbe gives nil unless one server has all the datasets just as the probe sees them.
func (c *Call) serverForProbe(datasets map[string]*query.Dataset) server {
	probe := &Query{}
	for _, d := range datasets {
		if d.Live == nil || d.Live.IsMapped() {
			return nil
		}
		// The server records its reading in the copy, and lineage has only those of the original.
		ref := *originOf(d).ref
		ref.readings = nil
		probe.inputs = append(probe.inputs, &ref)
	}
	found := c.serverFor(probe, "")
	if found == nil || !anyLarge(datasets) {
		return found
	}
	return sparing{found}
}

// sparing is a server as the checks may use it for a large table.
type sparing struct{ server }

func (s sparing) run(ctx context.Context, plan *translate.Plan, answer *query.Answer) (note.List, error) {
	if plan.Unites {
		return nil, &translate.Refusal{What: "uniting the geometry of a large table"}
	}
	plan.Limit(checkRows + 1)
	notes, err := s.server.run(ctx, plan, answer)
	if err == nil && answer.Rows() > checkRows {
		return nil, fault.New(fault.Limit, "That would fetch over %d rows from the server.", checkRows)
	}
	return notes, err
}

// readForProbe reads what a probe wants of a live table, unless that has been read already.
func (c *Call) readForProbe(ctx context.Context, read *query.Read) (*query.Dataset, error) {
	live, origin := read.Dataset.Live, originOf(read.Dataset)
	pushdown, err := narrowed(ctx, read)
	if err != nil {
		return nil, err
	}
	pushdown = live.TablePushdown(pushdown)
	for _, known := range origin.parts {
		if covers(known.pushdown, pushdown) {
			return live.Shown(known.rows), nil
		}
	}
	demand := c.aroundArea(origin.survey, pushdown)
	if err := refuseMany(ctx, origin, demand); err != nil {
		return nil, err
	}
	part, err := c.readRows(ctx, origin.ref, origin.survey, demand)
	if err == nil {
		part, err = c.filterToArea(part)
	}
	if err != nil {
		return nil, err
	}
	origin.parts = append(origin.parts, livePart{pushdown, part})
	return live.Shown(part), nil
}

// covers reports whether what one pushdown gave has all that another asks for.
func covers(had, wanted layer.Pushdown) bool {
	lacksField := slices.ContainsFunc(wanted.Fields, func(at int) bool { return !slices.Contains(had.Fields, at) })
	if had.Only && (!wanted.Only || lacksField || wanted.Geometry && !had.Geometry) || had.Scattered {
		return false
	}
	sameRows := reflect.DeepEqual(had.Conditions, wanted.Conditions) && reflect.DeepEqual(had.Boxes, wanted.Boxes)
	if had.Limit > 0 {
		return sameRows && wanted.Limit > 0 && wanted.Limit <= had.Limit
	}
	return sameRows || takesAll(had)
}

func takesAll(pushdown layer.Pushdown) bool { return len(pushdown.Conditions)+len(pushdown.Boxes) == 0 }

// refuseMany gives an error if a check would fetch more than checkRows of a large table. The server counts them first.
func refuseMany(ctx context.Context, origin *liveOrigin, demand layer.Pushdown) error {
	if !origin.survey.Large || demand.Limit > 0 && demand.Limit <= checkRows {
		return nil
	}
	if !takesAll(demand) {
		demand.Limit = checkRows + 1
		rows, err := origin.ref.Table.Count(ctx, origin.survey, demand)
		if err != nil || rows <= checkRows {
			return err
		}
	}
	return fault.New(fault.Limit, "That would fetch much of %s from its server. A saved part of it is checked in full.",
		origin.ref.Label)
}

// liveFact is what the checks have found of some live tables, with the stamps that their surveys had.
type liveFact struct {
	stamps string
	value  []byte
}

// maxLiveFacts bounds those that a worker keeps.
const maxLiveFacts = 10_000

// remember keeps a fact about some datasets for as long as they are in their present state.
func (c *Call) remember(datasets []*query.Dataset, question string, find func() ([]byte, error)) ([]byte, error) {
	var stamps string
	for _, d := range datasets {
		if c.isTemporary(d.File) || d.Live != nil && originOf(d).survey.Stamp == "" {
			return find()
		}
		question += d.Identity()
		if d.Live != nil {
			question += fmt.Sprintf("%q %v", d.Name, d.Live.Unfiltered)
			stamps += originOf(d).survey.Stamp
		}
	}
	if stamps == "" {
		return derivedIn(c, factsFolder, datasets[0], question, find)
	}
	// A file's part in an area is a file of its own, but a live table is filtered as it is read.
	key := fmt.Sprintf("%q %s", c.area.Scope(), question)
	facts := c.catalog.facts
	if known := facts[key]; known.stamps == stamps {
		return known.value, nil
	}
	value, err := find()
	if err != nil {
		return nil, err
	}
	if len(facts) >= maxLiveFacts {
		clear(facts)
	}
	facts[key] = liveFact{stamps, value}
	return value, nil
}
