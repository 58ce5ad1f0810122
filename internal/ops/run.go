package ops

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
)

// Run is one call of an operation.
//
// Each step of the work goes to a temporary Parquet file, because DuckDB scans those in parallel with stable row
// numbers. The last file becomes the saved version.
type Run struct {
	Operation *Operation
	Catalog   *catalog.Call
	Call      Call
	// Inputs are the datasets that were read.
	Inputs []*Dataset

	// Notes and Values go into the reply.
	Notes  note.List
	Values map[string]any
	// WhyEmpty explains the result, should it have no rows or cells.
	WhyEmpty string
	// NameStem starts the name of a result that the caller did not name. It is at first whatever was read first.
	NameStem string
	// ExtraOutputs are saved beside the main one, under names that end in their keys.
	ExtraOutputs map[string]Output
	// Picture is shown to the caller. It may be nil.
	Picture *paint.Page
	// Unlabelled says that geometry which is made without a CRS is lon/lat only on the evidence of its detail.
	Unlabelled bool

	// refs has the origin of each of Inputs, and otherRefs those of the rasters and the rest that were read.
	refs      []*catalog.Ref
	otherRefs []*catalog.Ref
	// given has the datasets by their parameters, and tables every dataset by its name in SQL.
	given  map[string]*Dataset
	tables map[string]*Dataset
	// origins says which field each name of a result stands for.
	origins map[string]layer.Field
}

// Refuse gives the error for a call that cannot be done as it is. Its hint ends with how to call the operation.
func (r *Run) Refuse(hint, format string, args ...any) error {
	return r.withUsage(fault.New(fault.InvalidArgument, format, args...).WithHint("%s", hint))
}

func (r *Run) withUsage(problem *fault.Error) error {
	o := r.Operation
	quoted, _ := json.Marshal(o.Name)
	hint := fmt.Sprintf(
		`%s %s takes %s. For example: {"operation": %s, "params": %s}`,
		problem.Hint, o.Name, o.Usage(), quoted, o.Example)
	return problem.WithHint("%s", strings.TrimSpace(hint))
}

// Refs lists everything that was read, for lineage.
func (r *Run) Refs() []*catalog.Ref { return slices.Concat(r.otherRefs, r.refs) }

// Record adds to the lineage an input that was not opened as a dataset.
func (r *Run) Record(ref *catalog.Ref) {
	r.Catalog.NoteIfDoubtful(ref, &r.Notes)
	r.NameStem = cmp.Or(r.NameStem, ref.Label)
	if indexOfRef(r.otherRefs, ref) < 0 {
		r.otherRefs = append(r.otherRefs, ref)
	}
}

func indexOfRef(refs []*catalog.Ref, ref *catalog.Ref) int {
	return slices.IndexFunc(refs, func(known *catalog.Ref) bool { return known.Label == ref.Label })
}
