// Package toolbox gathers the operations of every group, and finds them by name or from plain words.
package toolbox

import (
	"slices"
	"strings"
	"sync"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/textsearch"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/charts"
	"github.com/alidade-gis/alidade/internal/ops/land"
	"github.com/alidade-gis/alidade/internal/ops/online"
	"github.com/alidade-gis/alidade/internal/ops/rasters"
	"github.com/alidade-gis/alidade/internal/ops/routing"
	"github.com/alidade-gis/alidade/internal/ops/stats"
	"github.com/alidade-gis/alidade/internal/ops/vector"
	"github.com/alidade-gis/alidade/internal/ops/whitebox"
)

// Groups lists the sections of the reference, with their operations.
func Groups() []*ops.Group {
	return []*ops.Group{
		vector.Overlay,
		vector.Proximity,
		vector.Rows,
		vector.Tables,
		vector.Coordinates,
		vector.Quality,
		vector.Shapes,
		vector.Generalisation,
		stats.Statistics,
		charts.Charts,
		rasters.Analysis,
		rasters.Terrain,
		routing.Networks,
		online.ImageryAndPlaces,
		land.Administration,
	}
}

// All lists every built-in operation, in the order of the reference.
func All() []*ops.Operation {
	var all []*ops.Operation
	for _, group := range Groups() {
		all = append(all, group.Operations...)
	}
	return all
}

// Find gives the operation with a name, in any case.
func Find(name string) (*ops.Operation, error) {
	candidates := All()
	if strings.HasPrefix(strings.ToLower(name), whitebox.Prefix) {
		tools, err := Whitebox()
		if err != nil {
			return nil, err
		}
		if tools == nil {
			return nil, fault.New(fault.Unavailable, "WhiteboxTools is not installed.").
				WithHint("%s", whitebox.InstallHint)
		}
		candidates = tools
	}
	var known []string
	for _, o := range candidates {
		if strings.EqualFold(o.Name, name) {
			return o, nil
		}
		known = append(known, o.Name)
	}
	near := fault.Nearest(name, known)
	for _, hit := range Search(name, nil) {
		if len(near) < 3 && !slices.Contains(near, hit.Name) {
			near = append(near, hit.Name)
		}
	}
	hint := "search_operations finds one from plain words, and lists them all without a query."
	if len(near) > 0 {
		hint = "Did you mean " + strings.Join(near, ", ") + "? " + hint
	}
	return nil, fault.New(fault.NotFound, "There is no operation %.80q.", name).WithHint("%s", hint)
}

// Whitebox lists the tools of WhiteboxTools as operations. There are none if it is not installed.
func Whitebox() ([]*ops.Operation, error) {
	installed := installedWhitebox()
	return installed.operations, installed.err
}

// installation is the operations of one copy of WhiteboxTools.
type installation struct {
	stamp      string
	operations []*ops.Operation
	// index has the built-in operations, followed by these.
	index *textsearch.Index
	err   error
}

var (
	installationLock sync.Mutex
	lastInstallation = &installation{}
)

// installedWhitebox reads the tools again whenever the program has changed.
func installedWhitebox() *installation {
	path, stamp := whitebox.Locate()
	installationLock.Lock()
	defer installationLock.Unlock()
	if stamp == lastInstallation.stamp {
		return lastInstallation
	}
	found := &installation{stamp: stamp}
	if path != "" {
		found.operations, found.err = whitebox.Operations(path, stamp, All())
		found.index = indexOf(append(All(), found.operations...))
	}
	lastInstallation = found
	return found
}
