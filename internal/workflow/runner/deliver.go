package runner

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/export"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/workflow"
)

const defaultDeliverables = "deliverables"

// filePath is where a deliverable goes that is a file of its own.
func (r *run) filePath(name string) string {
	if export.IsContainer(r.deliverTo) {
		return path.Join(path.Dir(r.deliverTo), name)
	}
	return path.Join(r.deliverTo, name)
}

func (r *run) datasetPath(n *workflow.Node, ref *catalog.Ref) string {
	if export.IsContainer(r.deliverTo) && ref.Kind != layer.Raster && n.Format == "" {
		return path.Join(r.deliverTo, ref.Version.Name)
	}
	return r.filePath(ref.Version.Name + "." + cmp.Or(n.Format,
		map[layer.Kind]string{layer.Vector: "gpkg", layer.Table: "xlsx", layer.Raster: "tif"}[ref.Kind]))
}

// delivered gives the export by which a path holds that very version, if it does.
func (r *run) delivered(path string, ref *catalog.Ref) *history.Step {
	step := export.RecordedStep(r.catalog, path)
	isVersion := func(in history.Input) bool { return in.Producer == ref.Version.Step }
	if step == nil || !slices.ContainsFunc(step.Inputs, isVersion) {
		return nil
	}
	return step
}

// deliver stages the deliverables that are not in place already, and lists them all.
func (r *run) deliver() (paths []string, err error) {
	for _, n := range r.graph.Nodes {
		record := r.records[n]
		paths = append(paths, record.Files...)
		for _, output := range record.Outputs {
			if !n.Deliver || output.Dataset == "" {
				continue
			}
			ref, err := r.catalog.Find(output.Dataset)
			if err != nil {
				return nil, n.Fail(err)
			}
			path := r.datasetPath(n, ref)
			paths = append(paths, path)
			if earlier := r.delivered(path, ref); earlier != nil {
				// What was doubtful in the file still is.
				record.Notes.Merge(earlier.Notes...)
				continue
			}
			r.catalog.History.Label(history.Held, history.Origin{Workflow: r.graph.Name, Step: n.Name, Run: r.id})
			t := &task{
				run:     r,
				catalog: r.catalog,
				tools:   r.runner.Tools,
				node:    n,
				record:  record,
				own:     map[string]bool{},
			}
			if _, err := t.call("export_data", map[string]any{
				"dataset":   output.Dataset,
				"path":      path,
				"overwrite": true,
				"reason":    t.reason(),
			}); err != nil {
				return nil, n.Fail(fault.Within("In delivering "+strings.TrimPrefix(path, "./"), err))
			}
		}
	}
	return paths, nil
}
