package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/base/settings"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/knowledge/embedding"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/toolbox"
	"github.com/alidade-gis/alidade/internal/ops/whitebox"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

type searchOperationsIn struct {
	Query string `json:"query,omitempty" jsonschema:"What you want done, in English or Chinese, or a name from ArcGIS or QGIS. Without it, every name is listed."`
	Limit int    `json:"limit,omitempty" jsonschema:"By default 4."`
}

type searchOperationsOut struct {
	Operations []operation         `json:"operations" jsonschema:"The best fit first."`
	Names      map[string][]string `json:"names,omitempty" jsonschema:"Every operation, by group, when nothing was asked or found."`
	Types      string              `json:"types,omitempty" jsonschema:"How to write the parameters."`
	Notes      note.List           `json:"notes,omitempty"`
}

type operation struct {
	Name    string          `json:"name"`
	Summary string          `json:"summary"`
	Chinese string          `json:"summary_zh"`
	Params  []ops.Param     `json:"params"`
	Example json.RawMessage `json:"example"`
}

var meanings embedding.Model

var needsWhitebox = regexp.MustCompile(
	`(?i)watershed|hydrolog|drainage|flow (dir|acc)|lidar|point cloud|whitebox|流域|水文|填洼|流向|汇流|点云`)

var searchOperations = inServer(Tool{
	Name:      "search_operations",
	Title:     "Find an operation",
	OfferedTo: Agents,
	Effect:    Reads,
	Description: "Find geoprocessing operations, with their parameters, from plain words. " +
		"They cover overlays (clip, intersect, erase, apportioning by area), buffers, nearest, " +
		"spatial and table joins, " +
		"counts in zones and grids, dissolve, fields, CRSs, " +
		"repair and topology, simplifying, clusters and hot spots, China's boundary-point TXT, " +
		"rasters (zonal statistics, band arithmetic), terrain, satellite imagery, routes and service areas, " +
		"charts, finding a place by name, OpenStreetMap downloads, and with WhiteboxTools hydrology and LiDAR.",
}, func(ctx context.Context, _ *ServerCall, in searchOperationsIn) (*searchOperationsOut, error) {
	if err := notNegative("limit", in.Limit); err != nil {
		return nil, err
	}
	out, query := &searchOperationsOut{Operations: []operation{}}, fmt.Sprintf("%.1000s", in.Query)
	var found []*ops.Operation
	if query != "" {
		var likeness []float64
		settings, err := settings.ReadUser()
		if err == nil {
			likeness, err = meanings.Likeness(ctx, settings, query, toolbox.Meanings())
		}
		if err != nil {
			out.Notes.Add(note.WordsOnly, "Ranked by words alone, since the embedding model failed. %s",
				fault.From(err).Message)
		}
		found = toolbox.Search(query, likeness)
	}
	found = found[:min(len(found), cmp.Or(in.Limit, 4))]
	for i, o := range found {
		out.Types = ops.TypesHelp(found[:i+1])
		out.Operations = append(out.Operations,
			operation{o.Name, o.Summary, o.Chinese, o.Params(), json.RawMessage(o.Example)})
		if reply.Size(out) > reply.MaxResultBytes-200 {
			out.Operations = out.Operations[:i]
			out.Notes.Add(note.Shortened, "Only the best %d fit in a reply.", i)
			break
		}
	}
	if further, _ := toolbox.Whitebox(); further == nil && needsWhitebox.MatchString(query) {
		out.Notes.Add(note.Advisory, "%s", whitebox.InstallHint)
	}
	if len(found) == 0 {
		out.Names = map[string][]string{}
		for _, group := range toolbox.Groups() {
			for _, o := range group.Operations {
				out.Names[group.Title] = append(out.Names[group.Title], o.Name)
			}
		}
	}
	return out, nil
})

type runOperationIn struct {
	Operation string          `json:"operation"`
	Params    json.RawMessage `json:"params" jsonschema:"As search_operations lists them. A distance is metres, or text such as '2 km'."`
	SaveAs    string          `json:"save_as,omitempty" jsonschema:"The result's name. By default one is made up."`
	Overwrite bool            `json:"overwrite,omitempty" jsonschema:"Allow save_as to add a version to an existing name."`
	Reason    string          `json:"reason,omitempty" jsonschema:"Why, in a sentence, for lineage."`
}

type runOperationOut struct {
	Dataset string            `json:"dataset,omitempty"`
	Version int64             `json:"version,omitempty"`
	Rows    *int64            `json:"rows,omitempty"`
	Area    *float64          `json:"area_m2,omitempty" jsonschema:"The sum over the result's rows."`
	Length  *float64          `json:"length_m,omitempty"`
	CRS     string            `json:"crs,omitempty" jsonschema:"Of a raster."`
	Raster  *layer.RasterInfo `json:"raster,omitempty"`
	Inputs  []ops.Size        `json:"inputs,omitempty" jsonschema:"The same for what went in."`
	Values  map[string]any    `json:"values,omitempty" jsonschema:"Figures that are not in a dataset."`
	Picture string            `json:"picture,omitempty" jsonschema:"A chart's PNG in the project, for an hour. Over MCP it also comes as an image."`
	Notes   note.List         `json:"notes,omitempty"`
	Preview *preview          `json:"preview,omitempty"`
}

type preview struct {
	Columns   []string `json:"columns"`
	Rows      [][]any  `json:"rows"`
	Truncated bool     `json:"truncated" jsonschema:"Whether there are more rows, which run_sql reads."`
}

// A short result, such as a table of totals, is shown whole.
const (
	previewRows      = 5
	wholePreviewRows = 30
)

var runOperation = inWorker(Tool{
	Name:      "run_operation",
	Title:     "Run an operation",
	OfferedTo: Agents | Scripts,
	Effect:    Adds,
	Fetches:   true,
	Description: "Run an operation from search_operations, and save the result as a new dataset; " +
		"inputs never change. " +
		"Prefer it to SQL for overlays, joins and counts, since it avoids or reports double counting. " +
		"The reply has the rows and area in and out: check them, and read the notes.",
}, func(w *Work, in runOperationIn) (*runOperationOut, error) {
	o, err := toolbox.Find(in.Operation)
	if err != nil {
		return nil, err
	}
	call := ops.Call{SaveAs: in.SaveAs, Overwrite: in.Overwrite, Step: w.step(in.Reason)}
	if json.Unmarshal(in.Params, &call.Params) != nil {
		return nil, fault.New(fault.InvalidArgument, "params must be a JSON object.").
			WithHint("For %s it is like %s.", o.Name, o.Example)
	}
	// Lineage must not keep the key in a signed URL.
	if recorded, address := maps.Clone(call.Params), ""; json.Unmarshal(recorded["url"], &address) == nil {
		recorded["url"] = job.Encode(redact.URL(address))
		in.Params = job.Encode(recorded)
	}
	call.Step.Params = job.Encode(operationCall{o.Name, in.Params})
	result, err := o.Run(w.Catalog, call)
	if err != nil {
		return nil, err
	}
	out := &runOperationOut{
		Inputs: result.Inputs[:min(len(result.Inputs), inputsShown)],
		Values: result.Values,
		Notes:  reply.FitNotes(result.Notes),
	}
	for i := range out.Inputs {
		out.Inputs[i].Dataset = reply.Clip(out.Inputs[i].Dataset, 120)
	}
	if reply.Size(out) > reply.MaxResultBytes {
		out.Values = nil
	}
	if page := result.Picture; page != nil {
		page.Scale = pictureDots / max(page.Width, page.Height)
		if out.Picture, err = mapview.KeepPicture(w.Catalog.Project, page, w.Request.Holder); err != nil {
			return nil, err
		}
	}
	if result.Saved == nil {
		return out, nil
	}
	out.Dataset, out.Version = result.Saved.Version.Name, result.Saved.Version.Number
	if info := result.Saved.Raster; info != nil {
		info.Bands = info.Bands[:min(len(info.Bands), 12)]
		out.CRS, out.Raster = summariseRaster("", *info, nil, 0).CRS, info
		return out, nil
	}
	out.Rows, out.Area, out.Length = &result.Output.Rows, result.Output.Area, result.Output.Length
	limit := previewRows
	if *out.Rows <= wholePreviewRows {
		limit = wholePreviewRows
	}
	// The save has happened, so a preview that fails must not read as a failed call.
	shown := runSQLOut{RowCount: *out.Rows}
	if p, err := w.firstRows(result.Saved.Dataset, 0, limit); err == nil && shown.fill(p, 0) == nil {
		for out.Preview = (&preview{shown.Columns, shown.Rows, shown.Truncated}); reply.Size(
			out) > reply.MaxResultBytes; {
			if len(out.Preview.Rows) == 0 {
				out.Preview = nil
				break
			}
			out.Preview.Rows, out.Preview.Truncated = slices.Clip(out.Preview.Rows[:len(out.Preview.Rows)/2]), true
		}
	}
	return out, nil
})

// operationCall is what lineage keeps of a call.
type operationCall struct {
	Operation string          `json:"operation"`
	Params    json.RawMessage `json:"params"`
}
