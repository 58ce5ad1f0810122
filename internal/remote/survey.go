package remote

import (
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geodesy"
	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// LargeRows is the size from which a table is not read whole just to be looked at.
const LargeRows = 100_000

// Survey is what holds for a table as a whole, whichever of its rows are read.
type Survey struct {
	// Large says that it has more than LargeRows.
	Large  bool
	Rows   int64
	Extent geom.Box
	// Shapeless counts the rows without geometry, unless Rows is an estimate.
	Shapeless int64
	// CRS is nil if it has none, or one that its coordinates cannot be in.
	CRS *crs.CRS
	// Searchable says that a box in CRS finds the rows that are there.
	Searchable bool
	// Types has the kinds of geometry that it may hold, such as Point or MultiPolygon. It is empty if it may hold any.
	Types []string
	// Stamp is the same for as long as the table is taken to be unchanged. It is empty if that cannot be told.
	Stamp string
	Notes note.List

	// The rest is set only by a database.

	// SRID is the database's own number for the CRS.
	SRID int
	// Indexed says that the geometry has a spatial index.
	Indexed bool
	// LongEdges says that a geodesic may bow out of its row's box by more than a search allows for.
	LongEdges bool
	// Estimated says that Rows and Extent come from statistics, as they do for a huge table.
	Estimated bool
}

// CRSEvidence is what a server has found out about a table's coordinates, and how its notes are worded.
type CRSEvidence struct {
	// Extent is one that the data surely reaches.
	Extent geom.Box
	// LooksLonLat says that a table without a CRS seems to be in degrees.
	LooksLonLat bool
	// OffEarth says that the coordinates cannot be degrees.
	OffEarth bool
	// Assumed and Missing are the notes for a table without a CRS. Suspect follows the doubt about a recorded one.
	Assumed, Missing, Suspect string
}

// CheckCRS decides the CRS by the rules for a file, starting from the recorded one, and sets Searchable.
func (s *Survey) CheckCRS(e CRSEvidence) {
	switch {
	case s.CRS == nil && s.Extent.IsEmpty():
	case s.CRS == nil && e.LooksLonLat:
		s.CRS = crs.WGS84()
		s.Searchable = true
		s.Notes.Add(note.CRSAssumed, "%s", e.Assumed)
	case s.CRS == nil:
		s.Notes.Add(note.CRSMissing, "%s", e.Missing)
	case s.CRS.Doubt(e.Extent) != "":
		s.Notes.Add(note.CRSSuspect, "In its geometry, %s. %s", s.CRS.Doubt(e.Extent), e.Suspect)
		// Kept as degrees, a grid's coordinates would silently match nothing.
		if s.CRS.IsLonLat() && e.OffEarth {
			s.CRS = nil
		}
	default:
		s.Searchable = !s.CRS.IsLonLat() || geodesy.Fits(e.Extent)
	}
}

// Census counts a table's geometry on the server.
type Census struct {
	Rows, Shapeless int64
	Extent          geom.Box
	Types           []string
	// Invalid is nil unless validity was checked.
	Invalid *int64
}
