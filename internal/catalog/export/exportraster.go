package export

import (
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/project/history"
)

func exportRaster(c *catalog.Call, ref *catalog.Ref, in Options, step history.Step) (*Result, error) {
	to, err := findDestination(c, in.Path, formats.WritableRasters(), in.Overwrite)
	if err != nil {
		return nil, err
	}
	if in.CRS != "" || in.Encoding != "" || to.label != c.Project.Roots.Show(to.file) {
		return nil, fault.New(fault.InvalidArgument, "A raster is exported in its own CRS, to a file of its own.").
			WithHint("Leave out crs, encoding and any layer. project_raster changes the CRS.")
	}
	r, notes, err := c.Cells(ref)
	if err != nil {
		return nil, err
	}
	staging, err := c.NewFolder()
	if err != nil {
		return nil, err
	}
	lost, err := formats.WriteRaster(filepath.Join(staging, filepath.Base(to.file)), c.Work, r)
	if err != nil {
		return nil, err
	}
	c.NoteIfDoubtful(ref, &notes)
	to.noteSidecars(&notes)
	step.Output = to.label
	step.Notes = append(notes, lost...)
	if err := c.CompleteStep(&step, history.NoRows, []*catalog.Ref{ref}); err != nil {
		return nil, err
	}
	return &Result{
		Path:  to.label,
		Rows:  history.NoRows,
		CRS:   r.CRS,
		Notes: step.Notes,
	}, c.History.Publish(staging, to.file, to.layer, to.earlier, false, step)
}
