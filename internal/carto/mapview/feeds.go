package mapview

import (
	"bytes"
	"cmp"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/carto/render"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/project"
)

const (
	storeFolder = "stores"
	storeLife   = 14 * 24 * time.Hour
	// pictureTile is the pixels across a tile.
	pictureTile = 512
)

// Land is the offline basemap.
var Land = sync.OnceValue(func() *tiles.Store { return tiles.NewStore(mapsource.LandFeatures(), nil) })

// StorePath is where in the cache a feed's store is kept.
func StorePath(p *project.Project, feed Feed) string {
	return filepath.Join(p.Cache(), storeFolder, filepath.Base(feed.Key))
}

// WriteStore reads a layer once, for all its tiles.
func WriteStore(s *mapsource.Session, feed Feed) error {
	l := feed.Layer
	t, err := s.Table(l)
	if err != nil {
		return err
	}
	features := t.Features
	if strings.HasSuffix(feed.Source, mapdoc.LabelPointSuffix) {
		features = t.LabelPoints()
	} else if strings.HasSuffix(feed.Source, mapdoc.DotSuffix) {
		features = t.Dots(l.Style.Diagram)
	}
	number := func(f *glstyle.Feature, column string) float64 { n, _ := f.Get(column).(float64); return max(0, n) }
	var weight func(*glstyle.Feature) float64
	by := l.Style.SizeBy
	if l.Style.Scheme == mapdoc.HeatMap {
		weight = func(f *glstyle.Feature) float64 {
			if l.Style.Column == "" {
				return 1
			}
			return number(f, l.Style.Column)
		}
	} else if by != nil {
		// Thinning keeps the last, which must be the largest.
		features = slices.Clone(features)
		slices.SortStableFunc(features, func(a, b glstyle.Feature) int {
			return cmp.Compare(number(&a, by.Column), number(&b, by.Column))
		})
	}
	var data bytes.Buffer
	return cmp.Or(tiles.NewStore(features, weight).Write(&data),
		keepInCache(s, StorePath(s.Catalog.Project, feed), data.Bytes()))
}

func keepInCache(s *mapsource.Session, path string, data []byte) error {
	project.Prune(filepath.Dir(path), storeLife)
	staged := filepath.Join(s.Catalog.Project.Scratch(), project.NewID())
	defer os.Remove(staged)
	if err := os.WriteFile(staged, data, 0o644); err != nil {
		return err
	}
	return os.Rename(staged, path)
}

// PictureTile draws one tile of a raster or a picture, or of heights. It is empty where there is nothing.
func PictureTile(s *mapsource.Session, feed Feed, id tiles.ID) ([]byte, error) {
	d, err := mapstore.Open(s.Catalog.History, feed.Map)
	if err != nil {
		return nil, err
	}
	l, err := d.Layer(mapdoc.Owner(feed.Source))
	if err != nil {
		return nil, err
	}
	src := NewSupplier(s, d.Map, []*mapdoc.Layer{l})
	defer src.Close()
	var picture image.Image
	if feed.Kind == TerrainFeed {
		r, err := src.OpenedRaster(l)
		if err != nil {
			return nil, err
		}
		if picture, err = r.Terrain(id); err != nil {
			return nil, err
		}
	} else {
		box := id.Box().Polygon().MapVertices(tiles.FromMercator).Bounds()
		// The shading at an edge needs the cells beyond it.
		around := box.Expand((box.MaxX-box.MinX)/50, (box.MaxY-box.MinY)/50)
		located, err := src.readImage(l.ID, l.Source(), render.Window{Box: around, Zoom: float64(id.Z), Scale: 1})
		if located == nil {
			return nil, err
		}
		picture = render.Tile(located, id, pictureTile, !l.Style.IsClassed())
	}
	var file bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	return file.Bytes(), err
}
