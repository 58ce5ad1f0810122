package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/remote/postgis"
	"github.com/alidade-gis/alidade/internal/remote/sedona"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/translate"
)

// server can run a whole query whose tables are all its own.
type server interface {
	dialect() *translate.Dialect
	// add gives one of the query's tables as the server knows it.
	add(origin *liveOrigin) *translate.Table
	// run fills the answer, and gives notes.
	run(ctx context.Context, plan *translate.Plan, answer *query.Answer) (note.List, error)
	// refused gives the error for a query that cannot run there, or nil to have it run here.
	refused(*translate.Refusal) error
}

// serverFor gives nil unless one server has all the query's tables. A caller with an area never gets one, since its SQL
// may see only what the area filter has let through.
func (c *Call) serverFor(q *Query, keepAs string) server {
	if c.area != nil || len(q.inputs) == 0 {
		return nil
	}
	source := SourceOf(q.inputs[0].Label)
	for _, ref := range q.inputs {
		if ref.Table == nil || SourceOf(ref.Label) != source {
			return nil
		}
	}
	switch t := q.inputs[0].Table.(type) {
	case *postgis.Table:
		return &database{name: source, whole: t.Whole(), query: q}
	case *sedona.Table:
		return &cluster{call: c, session: t.Session, query: q, keepAs: keepAs}
	}
	return nil
}

// runOnServer gives a statement that reads the server's answer. With neither that nor an error, the query is still to
// be planned here.
func (c *Call) runOnServer(
	q *Query, compiled *query.Compiled, datasets map[string]*query.Dataset, keepAs string,
) (*query.Statement, error) {
	server := c.serverFor(q, keepAs)
	if server == nil {
		return nil, nil
	}
	// Only a result that is made here remembers its cut and repeated rows, which is worth fetching tables that are not
	// large.
	if _, isDatabase := server.(*database); isDatabase && compiled.IsTraced() && !anyLarge(datasets) {
		return nil, nil
	}
	answer, notes, err := ask(context.Background(), server, compiled, datasets)
	if err == nil {
		return answer.Statement(notes)
	}
	if refusal, ok := errors.AsType[*translate.Refusal](err); ok {
		err = server.refused(refusal)
	}
	if err != nil {
		return nil, compiled.Abandon(err)
	}
	return nil, nil
}

func anyLarge(datasets map[string]*query.Dataset) bool {
	for _, d := range datasets {
		if d.Live != nil && d.Live.Large {
			return true
		}
	}
	return false
}

// ask translates a query for a server, and runs it there.
func ask(
	ctx context.Context, s server, compiled *query.Compiled, datasets map[string]*query.Dataset,
) (*query.Answer, note.List, error) {
	tables := map[string]*translate.Table{}
	added := map[*query.Dataset]*translate.Table{}
	for name, d := range datasets {
		if added[d] == nil {
			added[d] = s.add(originOf(d))
		}
		tables[name] = added[d]
	}
	plan, err := compiled.Translate(s.dialect(), tables)
	if err != nil {
		return nil, nil, err
	}
	answer, err := compiled.NewAnswer(plan)
	if err != nil {
		return nil, nil, err
	}
	notes, err := s.run(ctx, plan, answer)
	if err != nil {
		answer.Discard()
		return nil, nil, err
	}
	return answer, notes, nil
}

// database is a PostGIS source as the server of one query.
type database struct {
	name  string
	whole *postgis.Whole
	query *Query
}

func (*database) dialect() *translate.Dialect { return translate.PostGIS }

func (*database) refused(*translate.Refusal) error { return nil }

func (d *database) add(origin *liveOrigin) *translate.Table {
	return d.whole.Add(origin.ref.Table.(*postgis.Table), origin.survey)
}

func (d *database) run(ctx context.Context, plan *translate.Plan, answer *query.Answer) (note.List, error) {
	hash := sha256.New()
	err := d.whole.Run(ctx, plan, func(cells [][]byte) error {
		_, _ = fmt.Fprintf(hash, "%x", cells)
		return answer.Add(cells)
	})
	if err != nil {
		return nil, err
	}
	for _, ref := range d.query.inputs {
		ref.readings = append(ref.readings, fmt.Sprintf("sha256:%x", hash.Sum(nil)))
	}
	var notes note.List
	notes.Add(note.RanOnSource, "The query ran in the PostGIS source %s.", d.name)
	return notes, nil
}

// cluster is a Sedona source as the server of one query.
type cluster struct {
	call    *Call
	session *sedona.Session
	query   *Query
	// keepAs, if set, names a result that is too large to come back.
	keepAs string
}

func (*cluster) dialect() *translate.Dialect { return translate.Sedona }

func (c *cluster) refused(r *translate.Refusal) error {
	return fault.New(fault.InvalidArgument, "The cluster %s cannot give the exact answer for %s.",
		c.session.Name, r.What).
		WithHint("%s Or first keep the rows that you need with a simpler query and save_as: "+
			"everything works on a saved dataset.", cmp.Or(r.Instead, "Say it another way."))
}

func (*cluster) add(origin *liveOrigin) *translate.Table {
	return origin.ref.Table.(*sedona.Table).Translated(origin.survey)
}

func (c *cluster) run(ctx context.Context, plan *translate.Plan, answer *query.Answer) (note.List, error) {
	c.call.Report("Running on " + c.session.Name)
	if err := plan.Verify(c.session.Asker(ctx)); err != nil {
		return nil, err
	}
	whole, err := c.session.Run(ctx, plan, answer.Add)
	if err != nil {
		return nil, err
	}
	if !whole && (c.keepAs == "" || !c.session.KeepsResults()) {
		return nil, fault.New(fault.Limit, "The result has over %s, which is the most that comes back from %s.",
			note.Count(c.session.MaxRows(), "row"), c.session.Name).
			WithHint("Aggregate, filter or add LIMIT. With save_as in run_sql it stays on the cluster, " +
				"if the source's settings name a folder for results.")
	}
	if !whole {
		c.call.Report("Writing on " + c.session.Name)
		c.query.kept, err = c.session.Keep(ctx, plan, answer.Names(), c.keepAs)
	}
	var notes note.List
	notes.Add(note.RanOnSource, "The query ran on the Sedona cluster %s.", c.session.Name)
	return notes, err
}
