// Package shapefile reads shapefiles, with the shapes from GDAL and the attributes from dbf, and fits data to their
// limits.
package shapefile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/dbf"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const (
	shpHeaderSize = 100
	shpMagic      = 9994
	shxEntrySize  = 8
)

// reader pairs GDAL's shapes with the records of the .dbf.
type reader struct {
	shapes *ogr.Reader
	table  *dbf.Reader
	schema layer.Schema
	// index is the path of the .shx, or of the one that was made in its place.
	index string
}

// Open reads a shapefile, leaving out the records that its .dbf marks as deleted.
func Open(s *driver.Source) (layer.Reader, error) {
	sidecars, err := s.FindSidecars()
	if err != nil {
		return nil, err
	}
	index, count, err := shapeIndex(s, sidecars[".shx"])
	if err != nil {
		return nil, err
	}
	// Without the .dbf in sight, GDAL gives every shape, the deleted ones too.
	dir, err := s.StageFiles(map[string]string{
		"shapes.shp": s.Path,
		"shapes.shx": index,
		"shapes.prj": sidecars[".prj"],
	})
	if err != nil {
		return nil, err
	}
	// By default the first shape decides whether M is kept.
	from := gdal.Source{
		Path:    filepath.Join(dir, "shapes.shp"),
		Driver:  gdal.Shapefile,
		Options: []string{"ADJUST_GEOM_TYPE=ALL_SHAPES"},
	}
	shapes, err := ogr.OpenLayer(s, from, "shapes", ogr.ReadRules{Counted: true})
	if err != nil {
		return nil, err
	}
	if sidecars[".prj"] != "" && shapes.Schema().CRS == "" {
		s.Notes.Add(note.CRSMissing, "The .prj of %s does not describe a CRS on the Earth.", s.Name)
	}
	if sidecars[".dbf"] == "" {
		s.Notes.Add(note.ValuesUnread, "%s has no .dbf beside it, so it has no attributes.", s.Name)
		return shapes, nil
	}
	table, err := dbf.OpenFile(s, sidecars[".dbf"], sidecars[".cpg"])
	if err == nil && table.Count != count {
		driver.CloseQuietly(table)
		err = s.Damaged("it has %s but its .dbf has %s", note.Count(count, "shape"), note.Count(table.Count, "record"))
	}
	if err != nil {
		driver.CloseQuietly(shapes)
		return nil, err
	}
	schema := shapes.Schema()
	schema.Fields = table.Schema().Fields
	return reader{shapes: shapes, table: table, schema: schema, index: index}, nil
}

// shapeIndex checks the .shp's length, and returns the path of a whole index and the number of shapes.
func shapeIndex(s *driver.Source, shxPath string) (string, int64, error) {
	header, size, err := driver.ReadHead(s.Path, shpHeaderSize)
	if err != nil {
		return "", 0, s.ReadError(err)
	}
	if len(header) < shpHeaderSize || binary.BigEndian.Uint32(header) != shpMagic {
		return "", 0, s.Damaged("it has no shapefile header")
	}
	if declared := declaredShapeBytes(header); declared > size {
		return "", 0, s.Damaged("it declares %d bytes but has %d", declared, size)
	}
	shx, shxSize, err := driver.ReadHead(shxPath, shpHeaderSize)
	if err == nil && len(shx) == shpHeaderSize && declaredShapeBytes(shx) == shxSize {
		return shxPath, (shxSize - shpHeaderSize) / shxEntrySize, nil
	}
	index, err := rebuildIndex(s, header)
	if err != nil {
		return "", 0, err
	}
	s.Notes.Add(note.LayoutGuessed,
		"%s has no complete .shx, so its shapes were read in the order in which they are stored.", s.Name)
	path, err := s.WriteTemp("shapes.shx", bytes.NewReader(index))
	return path, int64(len(index)-shpHeaderSize) / shxEntrySize, err
}

func declaredShapeBytes(header []byte) int64 { return 2 * int64(binary.BigEndian.Uint32(header[24:])) }

func rebuildIndex(s *driver.Source, header []byte) ([]byte, error) {
	file, _, err := driver.OpenSized(s.Path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	defer driver.CloseQuietly(file)
	end := declaredShapeBytes(header)
	records := bufio.NewReader(io.NewSectionReader(file, shpHeaderSize, end-shpHeaderSize))
	index := slices.Clone(header)
	var record [8]byte
	var last uint32
	for offset := int64(shpHeaderSize); offset < end; {
		if _, err := io.ReadFull(records, record[:]); err != nil {
			return nil, s.ReadError(err)
		}
		// Editing moves shapes, and then only the .shx says which record each belongs to.
		number, words := binary.BigEndian.Uint32(record[:]), binary.BigEndian.Uint32(record[4:])
		if offset > shpHeaderSize && number != last+1 {
			return nil, s.Damaged("its .shx is missing, and its shapes are not stored in order")
		}
		if _, err := records.Discard(2 * int(words)); err != nil {
			return nil, s.ReadError(err)
		}
		index = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(index, uint32(offset/2)), words)
		offset, last = offset+8+2*int64(words), number
	}
	binary.BigEndian.PutUint32(index[24:], uint32(len(index)/2))
	return index, nil
}

func (r reader) Next() (layer.Row, error) {
	for {
		row, err := r.shapes.Next()
		if err != nil {
			return layer.Row{}, err
		}
		deleted, err := r.table.Advance()
		if err != nil {
			return layer.Row{}, err
		}
		if !deleted {
			row.Values = r.table.Parse()
			return row, nil
		}
	}
}

func (r reader) Schema() layer.Schema { return r.schema }

func (r reader) Progress() float64 { return r.shapes.Progress() }

func (r reader) Notes() note.List { return append(r.shapes.Notes(), r.table.Notes()...) }

func (r reader) Close() error { return errors.Join(r.shapes.Close(), r.table.Close()) }
