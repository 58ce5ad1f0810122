package catalog

import (
	"os"
	"path/filepath"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/sql/query"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

const (
	areaFolder   = "areas"
	areaPartLife = 24 * time.Hour
)

// AreaGeometry is an area as a value.
func AreaGeometry(area *access.Area) (*spatial.Value, error) {
	system, err := crs.Parse(area.CRS)
	if err != nil {
		return nil, err
	}
	g, err := geom.ParseWKB(area.WKB)
	v := spatial.New(g, spatial.Frame{CRS: system})
	v.Validity = spatial.Valid
	return v, err
}

func (c *Call) refuseInArea(label, why string) error {
	return fault.New(fault.Forbidden, "%s %s, and this token is limited to what lies in %s.", label, why, c.area.Name).
		WithHint("Use a vector dataset. Someone without that limit can join a table to one, and save the result.")
}

// filterToArea leaves of a dataset what lies in the caller's area. No SQL of the caller's ever runs on the rest.
func (c *Call) filterToArea(d *query.Dataset) (*query.Dataset, error) {
	if c.area == nil || d.Area == c.area.ID {
		return d, nil
	}
	if d.Geometry() == nil || d.Geometry().CRS == "" && d.Geometry().Extent != nil {
		return nil, c.refuseInArea(d.Name, "has no geometry in a known CRS")
	}
	key := filepath.Join(areaFolder, digest(d.File+c.area.ID+c.area.Name+Build()))
	folder := filepath.Join(c.Project.Cache(), areaFolder)
	part := &query.Dataset{Name: d.Name, File: filepath.Join(c.Project.Cache(), key+".parquet")}
	if now := time.Now(); os.Chtimes(part.File, now, now) == nil && c.readCache(key, "", &part.Meta) {
		return part, nil
	}
	staged, err := c.NewFile()
	if err == nil {
		part.Meta, err = c.writeAreaPart(d, staged)
	}
	if err != nil || c.isTemporary(d.File) {
		part.File = staged
		return part, err
	}
	project.Prune(folder, areaPartLife)
	if err := os.Rename(staged, part.File); err != nil {
		return nil, err
	}
	return part, c.writeCache(key, "", part.Meta)
}

func (c *Call) writeAreaPart(d *query.Dataset, file string) (query.Meta, error) {
	ground, err := AreaGeometry(c.area)
	if err != nil {
		return query.Meta{}, err
	}
	meta, cut, err := c.Engine.FilterToArea(d, ground, file)
	if err != nil {
		return meta, err
	}
	meta.Area = c.area.ID
	meta.Notes = RedactNotes(d.Notes)
	if cut {
		meta.Notes.Add(note.AreaLimited,
			"Features that cross the border of %s are cut there, and their fields still describe the whole.",
			c.area.Name)
	}
	// Of a live table only the surroundings were read, so there may be more.
	if meta.Rows < d.Rows || d.Geometry().Whole != nil {
		meta.Notes.Add(note.AreaLimited, "Only what lies in %s is seen with this token. "+
			"Counts and totals leave out the rest, and something outside may be nearer.", c.area.Name)
	}
	return meta, nil
}

// IsOwn reports whether a dataset was stored within the caller's area.
func (c *Call) IsOwn(ref *Ref) bool {
	d, err := c.loadWhole(ref)
	return err == nil && d.Area == c.area.Scope()
}

// RedactNotes gives a dataset's notes without the words, queries and figures that may tell of its rows.
func RedactNotes(notes note.List) (kept note.List) {
	for _, n := range notes {
		n.SQL, n.Figure = "", nil
		switch n.Code {
		case note.CRSAssumed, note.EncodingGuessed, note.FieldsRenamed, note.CurvesLinearised, note.AreaLimited,
			note.Sampled:
		default:
			n.Message = "The whole dataset has a warning of this kind. Its words may quote rows from elsewhere, " +
				"so ask someone whose token has no area."
		}
		kept.Merge(n)
	}
	return kept
}
