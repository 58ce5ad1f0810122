package geopackage

import (
	"encoding/json"
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// An MBTiles file is an SQLite database of map tiles, and is checked as a GeoPackage is. Its most detailed level is read.

func (g *geoPackage) readTileLayers() error {
	metadata := map[string]string{}
	var name, value string
	err := g.each(`SELECT name, coalesce(value, '') FROM metadata`, func() error {
		metadata[name] = value
		return nil
	}, &name, &value)
	if metadata["format"] != "pbf" {
		g.entries = []layer.Entry{{Kind: layer.Raster}}
		return err
	}
	var described struct {
		Layers []struct{ ID string } `json:"vector_layers"`
	}
	err = json.Unmarshal([]byte(metadata["json"]), &described)
	for _, l := range described.Layers {
		g.entries = append(g.entries, layer.Entry{Name: l.ID, Kind: layer.Vector})
	}
	return err
}

// ListMBTiles names the layers of vector tiles. Pictures are one raster.
func ListMBTiles(s *driver.Source) ([]layer.Entry, error) {
	g, err := inspectWith(s, (*geoPackage).readTileLayers)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(g)
	return g.entries, nil
}

// LocateMBTiles gives GDAL a copy, since SQLite might write beside the original.
func LocateMBTiles(s *driver.Source, _ layer.Entry) (gdal.Source, error) {
	path, err := applyLog(s)
	if err != nil {
		return gdal.Source{}, err
	}
	dir, err := s.NewFolder()
	if err != nil {
		return gdal.Source{}, err
	}
	from := gdal.Source{
		Path: filepath.Join(dir, "tiles.mbtiles"), Driver: gdal.MBTiles, Config: []string{"GDAL_PAM_ENABLED=NO"},
	}
	return from, s.ReadError(copyFile(path, from.Path))
}

// OpenMBTiles reads a layer of vector tiles, each cut to its own square so that nothing is measured twice.
func OpenMBTiles(s *driver.Source) (layer.Reader, error) {
	entries, err := ListMBTiles(s)
	if err != nil {
		return nil, err
	}
	entry, err := s.SelectLayer(entries)
	if err != nil {
		return nil, err
	}
	from, err := LocateMBTiles(s, entry)
	if err != nil {
		return nil, err
	}
	from.Options = []string{"CLIP=YES"}
	s.Notes.Add(note.Lossy, "%s holds map tiles, whose shapes are simplified and cut at each tile's edge. "+
		"A feature has a row for each piece, with all of its values: dissolve by an id before counting or adding up.", s.Name)
	return ogr.OpenSelected(s, from, ogr.ReadRules{DropEmpty: true})
}
