package geopackage

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/alidade-gis/alidade/internal/base/fault"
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
	g, err := inspectWith(s, (*geoPackage).readTileLayers)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(g)
	if _, err := s.SelectLayer(g.entries); err != nil {
		return nil, err
	}
	dir, err := s.NewFolder()
	if err != nil {
		return nil, err
	}
	from := gdal.Source{Path: filepath.Join(dir, "tiles.mbtiles"), Driver: gdal.MBTiles, Options: []string{"CLIP=YES"}}
	if err := g.copyPlainTiles(s, from.Path); err != nil {
		return nil, s.ReadError(err)
	}
	s.Notes.Add(note.Lossy, "%s holds map tiles, whose shapes are simplified and cut at each tile's edge. "+
		"A feature has a row for each piece, with all of its values: dissolve by an id before counting or adding up.", s.Name)
	return ogr.OpenSelected(s, from, ogr.ReadRules{DropEmpty: true})
}

// copyPlainTiles writes the most detailed level to a new database, with each tile expanded and checked. GDAL passes
// over a tile that it cannot read without a word, and here it is not allowed to expand one.
func (g *geoPackage) copyPlainTiles(s *driver.Source, path string) error {
	original, err := os.Stat(g.path)
	if err != nil {
		return err
	}
	plain, err := openSQLite(path, "")
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(plain)
	copying, err := plain.Begin()
	if err != nil {
		return err
	}
	_, err = copying.Exec(`CREATE TABLE metadata (name, value);
		CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data, PRIMARY KEY (zoom_level, tile_column, tile_row))`)
	if err != nil {
		return err
	}
	// Without the levels and the bounds that it claims, GDAL goes by the tiles that it has.
	var name, value string
	err = g.each(`SELECT name, value FROM metadata WHERE name IN ('format', 'json')`, func() error {
		_, err := copying.Exec(`INSERT INTO metadata VALUES (?, ?)`, name, value)
		return err
	}, &name, &value)
	if err != nil {
		return err
	}
	var zoom, column, row int64
	var tile []byte
	room := driver.MaxExpanded(original.Size())
	err = g.each(`SELECT zoom_level, tile_column, tile_row, tile_data FROM tiles
		WHERE zoom_level = (SELECT max(zoom_level) FROM tiles)`, func() error {
		expanded, err := expandTile(tile)
		if err != nil {
			return fmt.Errorf("the tile %d/%d/%d is broken: %w", zoom, column, row, err)
		}
		room -= int64(len(expanded))
		if room < 0 || len(expanded) > maxTileBytes {
			return fault.New(fault.Limit, "The tiles of %s expand to more than is allowed.", s.Name).
				WithHint("Cut out the region that you need, or use the data that the tiles were made from.")
		}
		_, err = copying.Exec(`INSERT INTO tiles VALUES (?, ?, ?, ?)`, zoom, column, row, expanded)
		return err
	}, &zoom, &column, &row, &tile)
	if err != nil {
		return err
	}
	return copying.Commit()
}

// maxTileBytes is the most that GDAL reads of one tile.
const maxTileBytes = 10 << 20

// expandTile gives at most one byte past the limit.
func expandTile(tile []byte) ([]byte, error) {
	if content, err := gzip.NewReader(bytes.NewReader(tile)); err == nil {
		if tile, err = io.ReadAll(io.LimitReader(content, maxTileBytes+1)); err != nil {
			return nil, err
		}
	}
	for rest := tile; len(rest) > 0 && len(tile) <= maxTileBytes; {
		_, _, length := protowire.ConsumeField(rest)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		rest = rest[length:]
	}
	return tile, nil
}
