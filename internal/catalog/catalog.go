// Package catalog finds datasets by name, and loads as much of them as the caller may see.
//
// A [Catalog] lasts as long as its worker. Each request gets a [Call], which fixes the caller and their area. Call.Find
// turns a name into a [Ref], and Call.Load turns that into a dataset that the engine reads. A user's file is converted
// once and kept in the cache; until then, SQL reads a large one in place. Every way to a dataset's rows goes through
// the area filter in area.go.
package catalog

import (
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/base/version"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/clib/geos"
	"github.com/alidade-gis/alidade/internal/clib/proj"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/remote/postgis"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Catalog is what lasts as long as a worker: the project, the engine, the connections to databases, and what is known
// of the files. It holds nothing of any caller. Data is reached only through a Call: see Begin.
type Catalog struct {
	project  *project.Project
	engine   *query.Engine
	sources  postgis.Sources
	listings listings
	// facts has what the checks have found of live tables, for each area apart.
	facts map[string]liveFact
	// inPlace has the files that are open for SQL and have yet to be converted, by label.
	inPlace map[string]*inPlace
}

// engineShare is the part of a worker's memory cap that DuckDB may plan with. The rest is for geometry, indexes and
// what DuckDB does not count.
const engineShare = 0.4

// sortFrom is the number of vertices from which reading a whole dataset takes long enough to notice.
const sortFrom = 200_000

// Open opens the project at the roots.
func Open(roots project.Roots, limits project.Limits) (*Catalog, error) {
	// Nearly every call needs PROJ's database, which opens while DuckDB starts.
	go crs.WGS84()
	p, err := project.Open(roots)
	if err != nil {
		return nil, err
	}
	engine, err := query.Open(query.Config{
		Folders:  p.EngineFolders(),
		Cache:    p.Cache(),
		SortFrom: sortFrom,
		// A smaller index stays in the processor's cache, however it is probed.
		AheadFrom: 1000,
		Spill:     filepath.Join(p.Scratch(), "spill"),
		MaxSpill:  limits.SpillMB << 20,
		Memory:    int64(float64(limits.MemoryMB<<20) * engineShare),
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	return &Catalog{project: p, engine: engine, facts: map[string]liveFact{}, inPlace: map[string]*inPlace{}}, nil
}

// Close frees the connections, the engine and the project.
func (c *Catalog) Close() {
	c.sources.Close()
	c.releaseAll()
	c.engine.Close()
	c.project.Close()
}

// Engine gives the engine, to watch its progress.
func (c *Catalog) Engine() *query.Engine { return c.engine }

// Libraries gives the versions of the code that results depend on.
func Libraries() map[string]string {
	return map[string]string{
		"alidade": version.Number,
		"duckdb":  duckdb.Version(),
		"gdal":    gdal.Version(),
		"geos":    geos.Version(),
		"proj":    proj.Version(),
	}
}
