package catalog

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/remote/sedona"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Progress is told what is being done, and the share of it that is finished.
type Progress func(share float64, doing string)

// Request says who makes a call, what they may see, and who is told of its work.
type Request struct {
	// Caller is who asks, as the history names them.
	Caller string
	// Author decides whose undo takes back what the call changes.
	Author history.Author
	// Area, if set, is all that the call may see.
	Area *access.Area
	// Sources are the databases and clusters that the call may read.
	Sources remote.Allowed
	// Progress may be nil.
	Progress Progress
	// OnSession, if set, is told of each session on a cluster, which must be closed even if this process is killed.
	OnSession func(string)
}

// Call is the catalog as one request sees it. Begin fixes who is calling, and their area, for good. Step, Held and
// WithScope derive a new Call for a part of the work, and leave their receiver as it is.
//
// A Call and those derived from it are for one goroutine.
type Call struct {
	Project *project.Project
	// History is the project's history for this caller: within its area, by its author, and held if the call is.
	History *history.History
	Engine  *query.Engine
	// Work has the call's open rasters.
	Work *raster.Work

	catalog  *Catalog
	caller   string
	area     *access.Area
	allowed  remote.Allowed
	scope    Scope
	progress Progress
	// scratch is the folder of the call's temporary files.
	scratch string
	// isStep says that the cluster sessions belong to an outer call.
	isStep bool
	// stop is set for work between calls, and is closed when the next call comes.
	stop <-chan struct{}

	// These are made when first needed, and are shared by all the steps of a request.
	walk     func() *walk
	encoding func() string
	clusters *clusterSessions

	memo
}

// memo is what a call has found out about the project. A step begins with none, since earlier steps change it.
type memo struct {
	// claims gives the uploads and exports, which are read when a name first needs them.
	claims func() (*history.Claims, error)
	// asked has the label of each name that the call has asked for.
	asked map[string]string
	// stale has the answers of Stale.
	stale map[int64]string
	// silent has the sources that did not answer when Stale asked, and are not waited for again.
	silent map[string]bool
}

func newMemo(h *history.History) memo {
	return memo{
		claims: sync.OnceValues(h.Claims),
		asked:  map[string]string{},
		stale:  map[int64]string{},
		silent: map[string]bool{},
	}
}

// Begin starts a call, which must be ended with End.
func (c *Catalog) Begin(request Request) *Call {
	if len(c.inPlace) > maxInPlace {
		c.releaseAll()
	}
	h := history.Of(c.project).By(request.Author).Within(request.Area.Scope())
	call := &Call{
		Project:  c.project,
		History:  h,
		Engine:   c.engine,
		catalog:  c,
		caller:   request.Caller,
		area:     request.Area,
		allowed:  request.Sources,
		progress: request.Progress,
		walk:     sync.OnceValue(func() *walk { return walkRoots(c.project.Roots.Listed()) }),
		encoding: sync.OnceValue(func() string { return readDefaultEncoding(c.project.Roots) }),
		clusters: &clusterSessions{open: map[string]*sedona.Session{}, onOpen: request.OnSession},
		memo:     newMemo(h),
	}
	if call.progress == nil {
		call.progress = func(float64, string) {}
	}
	call.startScratch()
	return call
}

// Step derives a call for one of the parts that a run is made of. Its progress is told under a title, and it has
// temporary files and rasters of its own. It must be ended with End.
func (c *Call) Step(title string) *Call {
	step := *c
	step.isStep = true
	step.progress = func(share float64, doing string) { c.progress(share, title+doing) }
	step.memo = newMemo(c.History)
	step.startScratch()
	return &step
}

// Held derives a call whose changes only it can see, until its history releases them. It ends with its receiver.
func (c *Call) Held() *Call {
	held := *c
	held.History = c.History.Hold()
	held.memo = newMemo(held.History)
	return &held
}

// WithScope derives a call in which names have the scope's meaning. It ends with its receiver.
func (c *Call) WithScope(scope Scope) *Call {
	scoped := *c
	scoped.scope = scope
	return &scoped
}

// End closes the call's rasters and removes its temporary files. The end of a request also closes its cluster sessions.
func (c *Call) End() {
	c.Work.Close()
	_ = os.RemoveAll(c.scratch)
	if !c.isStep {
		c.clusters.close()
	}
}

// Caller is who asks, as the history names them.
func (c *Call) Caller() string { return c.caller }

// Area is all that the call may see, or nil if it may see everything.
func (c *Call) Area() *access.Area { return c.area }

// MayReadSource reports whether the caller is allowed a database or a cluster.
func (c *Call) MayReadSource(name string) bool { return c.allowed.Has(name) }

// Report says what the call is doing.
func (c *Call) Report(doing string) { c.progress(0, doing) }

// ReportShare says what the call is doing, and the share of it that is finished.
func (c *Call) ReportShare(share float64, doing string) { c.progress(share, doing) }

// startScratch gives a new call its own place for temporary files and rasters. The folder is made on first use.
func (c *Call) startScratch() {
	c.scratch = filepath.Join(c.Project.Scratch(), "call-"+project.NewID())
	c.Work = &raster.Work{
		Folder:   c.NewFolder,
		Progress: func(share float64) { c.progress(share, "Computing") },
	}
}

// NewFolder makes an empty folder that lasts until the end of the call.
func (c *Call) NewFolder() (string, error) {
	folder := filepath.Join(c.scratch, project.NewID())
	return folder, os.MkdirAll(folder, 0o755)
}

// isTemporary reports whether a file goes away with a call, so that nothing made from it is worth caching.
func (c *Call) isTemporary(file string) bool { return strings.HasPrefix(file, c.Project.Scratch()) }

// NewFile names a Parquet file that lasts until the end of the call, unless it is kept.
func (c *Call) NewFile() (string, error) {
	folder, err := c.NewFolder()
	return filepath.Join(folder, "result.parquet"), err
}
