package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/remote/featureservice"
	"github.com/alidade-gis/alidade/internal/sql/plan"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// downloadLayer reads a layer of a feature service. It may hold more than is wanted.
func (c *Call) downloadLayer(service featureservice.Service, shown, name string, wanted layer.Selection) (*Ref, error) {
	entry, err := featureservice.Choose(service, shown, name)
	if err != nil {
		return nil, err
	}
	ref := &Ref{Label: shown, Kind: layer.Vector, isSuperset: !wanted.IsZero()}
	if name != "" {
		ref.Label += "#" + entry.ID
	}
	served, err := service.Open(context.Background(), entry.ID)
	if err != nil {
		return nil, err
	}
	request := featureservice.Request{
		Conditions: c.conditionsOn(served.Fields(), wanted.Where),
		Progress: func(features, total int64) {
			share := min(1, float64(features)/float64(max(total, features)))
			c.progress(share, "Downloaded "+note.Count(features, "feature"))
		},
	}
	if box := wanted.Box; len(box) > 0 {
		request.Box = &geom.Box{MinX: box[0], MinY: box[1], MaxX: box[2], MaxY: box[3]}
		if box[0] > box[2] {
			request.Box.MinX, request.Box.MaxX = -180, 180
		}
	}
	folder, err := c.NewFolder()
	if err != nil {
		return nil, err
	}
	if ref.served, err = served.Download(context.Background(), request, folder); err != nil {
		return nil, err
	}
	if ref.served.Features == 0 {
		hint := "Choose another layer."
		if !wanted.IsZero() {
			hint = "Check bbox, whose longitudes come first, and the values in where."
		}
		return nil, fault.New(
			fault.NotFound,
			"%.200s has no features for this request.",
			ref.Label,
		).WithHint(
			"%s",
			hint,
		)
	}
	ref.File = ref.served.File
	ref.Title = fmt.Sprintf("%.150s", strings.TrimSpace(cmp.Or(ref.served.Title, entry.Title, entry.ID)))
	return ref, ref.markDownloaded()
}

// conditionsOn gives the parts of a condition that a server could test.
func (c *Call) conditionsOn(fields []layer.Field, where string) []layer.Condition {
	if where == "" || len(fields) == 0 {
		return nil
	}
	table := &query.Dataset{Name: "source", Live: &query.Live{Live: plan.Live{Fields: fields, Large: true}}}
	for _, field := range fields {
		table.Columns = append(table.Columns, query.Column{Field: field})
	}
	// A condition that is wrong gets its error when it is applied.
	pushdown, _ := c.pushdownOf(table, where)
	return pushdown.Conditions
}

// checkServed holds the rows that were read against the features that a service sent.
func (ref *Ref) checkServed(meta *query.Meta) error {
	served := ref.served
	if served == nil {
		return nil
	}
	if meta.Rows != served.Features {
		return fault.New(fault.Unreadable, "%.200s sent %d features, and they read as %d rows.",
			ref.Label, served.Features, meta.Rows).
			WithHint("Ask the service for another format, such as with outputFormat=application/json in a WFS's URL.")
	}
	sent := fmt.Sprintf("The service sent %s in %s", note.Count(served.Features, "feature"),
		note.Count(served.Pages, "page"))
	code, check := note.Advisory, ", which is all that it counts for the request."
	if !served.Counted {
		code, check = note.Unchecked, ". It gives no count to check that against."
	}
	if ref.isSuperset {
		check += " The request was wider than bbox and where, which were then applied exactly."
	}
	meta.Notes.Add(code, "%s%s", sent, check)
	return nil
}
