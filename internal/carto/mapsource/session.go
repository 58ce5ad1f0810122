// Package mapsource reads what a map's layers show: features in longitude and latitude, raster images, live tables and
// other servers' tiles.
package mapsource

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// Session reads the data of a map's layers, for one call.
type Session struct {
	Catalog *catalog.Call
	Remote  *Remote
	// Notes gathers what the caller must be told, from all that is done with the maps.
	Notes note.List
	// LiveAge is how old the rows of a live layer may be.
	LiveAge time.Duration

	memory *Memory
	// downloads are by URL, so that a call fetches each file once.
	downloads map[string]*catalog.Ref
}

// New starts a session, which must be closed.
func New(c *catalog.Call, memory *Memory) (*Session, error) {
	remote, err := NewRemote(c.Project)
	return &Session{
		Catalog:   c,
		Remote:    remote,
		LiveAge:   catalog.CopyLife,
		memory:    memory,
		downloads: map[string]*catalog.Ref{},
	}, err
}

// Close ends the session, and leaves its call open.
func (s *Session) Close() {
	s.Remote.Close()
	s.memory.age()
}

// NeedsConsent is the code of a request that AskFirst has held back. It never reaches a caller.
const NeedsConsent fault.Code = "consent"

// AskFirst keeps the call from any origin but those that the viewer has allowed. The list that it gives grows with the
// others that were wanted.
func (s *Session) AskFirst(allowed []string) (wanted func() []string) {
	refused := make(chan string, 64)
	s.Remote.Fetcher.Permit = func(address *url.URL) error {
		origin := address.Scheme + "://" + address.Host
		if slices.Contains(allowed, origin) {
			return nil
		}
		select {
		case refused <- origin:
		default:
		}
		return fault.New(NeedsConsent, "%s has not been allowed.", origin)
	}
	return func() (origins []string) {
		for len(refused) > 0 {
			origins = append(origins, <-refused)
		}
		return slices.Compact(slices.Sorted(slices.Values(origins)))
	}
}

// findRef finds a layer's dataset. One that is not pinned is downloaded.
func (s *Session) findRef(l *mapdoc.Layer) (ref *catalog.Ref, err error) {
	if l.Data != nil {
		return s.Catalog.Find(l.Data.Version)
	}
	if s.downloads[l.URL] == nil {
		s.downloads[l.URL], err = s.Catalog.Download(s.Remote.Fetcher, l.URL, layer.Selection{})
	}
	return s.downloads[l.URL], err
}

// FindOrDownload finds a dataset by its name, or reads a selection from a URL.
func (s *Session) FindOrDownload(source string, selection layer.Selection) (*catalog.Ref, error) {
	if fetch.IsURL(source) {
		return s.Catalog.Download(s.Remote.Fetcher, source, selection)
	}
	return s.Catalog.Find(source)
}

// Dataset loads a vector layer's dataset under the layer's name. It refuses one that cannot be put on a map.
func (s *Session) Dataset(l *mapdoc.Layer) (*query.Dataset, error) {
	ref, err := s.findRef(l)
	if err != nil {
		return nil, err
	}
	d, err := s.Catalog.Load(ref)
	if err != nil {
		return nil, err
	}
	d.Name = l.Name
	switch {
	case d.Geometry() == nil && d.Rows > 0:
		return nil, fault.New(fault.InvalidArgument, "%s is a table without geometry.", l.Name).
			WithHint("Join it to a vector dataset with run_sql and save_as, or give import_data its x and y.")
	case d.Geometry() == nil:
		return d, nil
	}
	if system, err := d.Geometry().System(); err != nil ||
		(system == nil || system.IsLocal()) && d.Geometry().Extent != nil {
		return nil, cmp.Or[error](err, NoPlace(l))
	}
	return d, nil
}

// NoPlace is the error for a layer whose CRS is missing or local.
func NoPlace(l *mapdoc.Layer) *fault.Error {
	return fault.New(fault.CRSMissing, "%s has no CRS that places it on the earth.", l.Name).
		WithHint("Give it one with import_data's crs, and map the result.")
}

// ReadPicture gives the file of an image layer: the one that the map keeps, or else the one at its URL.
func (s *Session) ReadPicture(l *mapdoc.Layer) ([]byte, error) {
	if l.Picture != 0 {
		return s.Catalog.Attachment(l.Picture)
	}
	return s.Remote.Get(l.URL)
}
