package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/remote/postgis"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// LiveTable is a table of a database or of a cluster.
type LiveTable interface {
	Columns() []layer.Field
	HasOnlyPoints() bool
	Survey(context.Context) (*remote.Survey, error)
	Census(context.Context) (remote.Census, error)
	Count(context.Context, *remote.Survey, layer.Pushdown) (int64, error)
	Read(context.Context, *remote.Survey, layer.Pushdown) (layer.Reader, error)
	Near(context.Context, *remote.Survey, layer.Pushdown, []geom.Geometry, int64) ([][]geom.Geometry, error)
}

// findLive gives nil unless the name starts with that of a source. One that the caller may not read is unknown to it.
func (c *Call) findLive(name string) (*Ref, error) {
	sourceName, tableName, ok := strings.Cut(name, "/")
	if !ok || remote.CheckName(sourceName) != nil || !c.allowed.Has(sourceName) {
		return nil, nil
	}
	if match := copyName.FindStringSubmatch(name); match != nil {
		return c.findCopy(match[1], match[2])
	}
	if configured, _ := remote.ReadSettings(); configured[sourceName].Kind() == remote.Sedona {
		return c.findOnCluster(sourceName, configured[sourceName], tableName)
	}
	source, err := c.catalog.sources.Find(sourceName)
	if source == nil {
		return nil, err
	}
	table, err := source.Table(context.Background(), tableName)
	if err != nil {
		return nil, err
	}
	return &Ref{Label: table.Label, Kind: table.Kind, Table: table}, nil
}

// liveItems lists the sources' tables whose name holds the filter, and the sources that cannot be reached.
func (c *Call) liveItems(filter string) (items []Item) {
	configured, err := c.allowed.Settings()
	if err != nil {
		return []Item{{Path: "sources.toml", Problem: fault.From(err).Message}}
	}
	wanted := func(label string) bool { return strings.Contains(strings.ToLower(label), strings.ToLower(filter)) }
	for _, name := range configured.Names() {
		var entries []postgis.Entry
		source, err := c.catalog.sources.Find(name)
		if source != nil {
			entries, err = source.List(context.Background())
		} else if configured[name].Kind() == remote.Sedona {
			var found []Item
			found, err = c.clusterItems(name, configured[name], wanted)
			items = append(items, found...)
		}
		if err != nil {
			items = append(items, Item{Path: name + "/", Problem: fault.From(err).Message + " " + fault.From(err).Hint})
		}
		for _, e := range entries {
			if label := name + "/" + e.Name; wanted(label) {
				items = append(items, Item{Name: label, Path: label, Kind: e.Kind, Live: true})
			}
		}
	}
	return items
}

// Open is Load that leaves a live table unread, until a query shows which part of it is needed.
func (c *Call) Open(ref *Ref) (*query.Dataset, error) {
	if ref.Table == nil {
		return c.Load(ref)
	}
	t := ref.Table
	survey, err := t.Survey(context.Background())
	if err != nil {
		return nil, err
	}
	d := &query.Dataset{Name: ref.Label, Meta: query.Meta{Rows: survey.Rows, Notes: slices.Clone(survey.Notes)}}
	query.FieldNames(t.Columns(), &d.Notes)
	for _, field := range t.Columns() {
		d.Columns = append(d.Columns, query.Column{Field: field})
	}
	if ref.Kind == layer.Vector {
		d.Columns = append(d.Columns, query.Column{
			Field:    layer.Field{Name: query.GeomColumn, Type: query.GeometryType},
			Geometry: &query.Geometry{},
		})
		describeWhole(d.Geometry(), survey)
	}
	d.Live = &query.Live{
		Live: plan.Live{
			Fields:     t.Columns(),
			Large:      survey.Large,
			Points:     t.HasOnlyPoints(),
			Unfiltered: c.area == nil,
		},
		Types:  survey.Types,
		Origin: &liveOrigin{ref: ref, survey: survey},
	}
	if survey.Searchable {
		d.Live.CRS = survey.CRS
	}
	if c.area != nil {
		d.Notes = nil
	}
	return d, nil
}

// liveOrigin is the Origin of every live dataset that Open gives.
type liveOrigin struct {
	ref    *Ref
	survey *remote.Survey
	// parts are what a query and its checks have read of it.
	parts []livePart
}

func originOf(d *query.Dataset) *liveOrigin { return d.Live.Origin.(*liveOrigin) }

// livePart is the rows that a pushdown gave, as far as the caller may see them.
type livePart struct {
	pushdown layer.Pushdown
	rows     *query.Dataset
}

// ReadLive is ReadPart for a live dataset that Open gave, which may since have been put behind a field map.
func (c *Call) ReadLive(d *query.Dataset, pushdown layer.Pushdown) (*query.Dataset, error) {
	origin := originOf(d)
	pushdown = d.Live.TablePushdown(pushdown)
	part, err := c.ReadPart(origin.ref, pushdown)
	if err != nil {
		return nil, err
	}
	origin.parts = append(origin.parts, livePart{pushdown, part})
	return d.Live.Shown(part), nil
}

// readWanted reads what a query wants of a live table.
func (c *Call) readWanted(read *query.Read) (*query.Dataset, error) {
	pushdown, err := narrowed(context.Background(), read)
	if err != nil {
		return nil, err
	}
	return c.ReadLive(read.Dataset, pushdown)
}

// narrowed gives a read's pushdown, after the search for the nearest rows if it has one.
func narrowed(ctx context.Context, read *query.Read) (layer.Pushdown, error) {
	search := read.Nearest
	if search == nil {
		return read.Pushdown, nil
	}
	origin := originOf(read.Dataset)
	found, err := origin.ref.Table.Near(ctx, origin.survey, read.Pushdown, search.Places, search.K)
	if err != nil {
		return layer.Pushdown{}, err
	}
	return search.Narrow(read.Pushdown, found), nil
}

// pushdownOf gives what a live table must supply for a condition on it, without reading it.
func (c *Call) pushdownOf(d *query.Dataset, condition string) (pushdown layer.Pushdown, err error) {
	if condition, err = c.Engine.Expression(condition); err != nil {
		return pushdown, err
	}
	parsed, err := c.Parse("SELECT * FROM source WHERE "+condition, nil)
	if err != nil {
		return pushdown, err
	}
	compiled, err := c.compile(parsed, parsed.Only(d))
	if err != nil {
		return pushdown, err
	}
	for read := compiled.NextRead(); read != nil && err == nil; read = compiled.NextRead() {
		pushdown = read.Pushdown
		// A live dataset stands for a part with no rows.
		err = compiled.Supply(d)
	}
	return pushdown, compiled.Abandon(err)
}

// describeWhole makes a part of a table measure as any other part does.
func describeWhole(g *query.Geometry, survey *remote.Survey) {
	g.CRS, g.Whole = "", survey.Extent.Slice()
	if survey.CRS != nil {
		g.CRS = survey.CRS.Definition
	}
}

// ReadPart reads from a live table what is demanded and the caller may see. It lasts until the end of the call.
func (c *Call) ReadPart(ref *Ref, demand layer.Pushdown) (*query.Dataset, error) {
	d, err := c.fetch(ref, demand)
	if err != nil {
		return nil, err
	}
	return c.filterToArea(d)
}

// aroundArea spares reading what the caller's area would drop.
func (c *Call) aroundArea(survey *remote.Survey, demand layer.Pushdown) layer.Pushdown {
	if c.area == nil {
		return demand
	}
	demand.Geometry = true
	if ground, err := AreaGeometry(c.area); err == nil && survey.Searchable {
		if box, ok := ground.CRS.Reach(ground.Bounds, 0, survey.CRS); ok {
			demand.Boxes = append(slices.Clip(demand.Boxes), []geom.Box{box})
		}
	}
	return demand
}

// fetch reads a part of a live table, and records it for lineage.
func (c *Call) fetch(ref *Ref, demand layer.Pushdown) (*query.Dataset, error) {
	if c.area != nil && ref.Kind != layer.Vector {
		return nil, c.refuseInArea(ref.Label, "has no geometry")
	}
	ctx := context.Background()
	survey, err := ref.Table.Survey(ctx)
	if err != nil {
		return nil, err
	}
	d, err := c.readRows(ctx, ref, survey, c.aroundArea(survey, demand))
	if err != nil {
		return nil, err
	}
	fingerprint, err := project.Fingerprint(d.File)
	ref.readings = append(ref.readings, fingerprint)
	return d, err
}

// readRows stores a part of a live table. It has yet to pass the area filter.
func (c *Call) readRows(
	ctx context.Context, ref *Ref, survey *remote.Survey, demand layer.Pushdown,
) (*query.Dataset, error) {
	file, err := c.NewFile()
	if err != nil {
		return nil, err
	}
	d := &query.Dataset{Name: ref.Label, File: file}
	c.progress(0, "Reading "+ref.Label)
	reader, err := ref.Table.Read(ctx, survey, demand)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	d.Meta, err = c.Engine.Ingest(reader, d.File, func(share float64) { c.progress(share, "Reading "+ref.Label) })
	if err != nil {
		return nil, err
	}
	if g := d.Geometry(); g != nil {
		describeWhole(g, survey)
		d.Notes = append(filter(d.Notes, func(n note.Note) bool { return !IsAboutCRS(n) }), survey.Notes...)
	}
	return d, nil
}
