package gis

import (
	"bytes"
	"encoding/binary"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/fault"
	"github.com/alidade-gis/alidade/internal/formats/layer"
	"github.com/alidade-gis/alidade/internal/gdal"
)

const (
	mostBlobHeaderBytes = 1 << 16
	blobSizeField       = 3
	// GDAL's fast index needs sorted ids, which large extracts have and edited files may not.
	smallestSortedPBF = 50 << 20
)

var (
	osmLayers      = []string{"points", "lines", "multilinestrings", "multipolygons", "other_relations"}
	hstorePair     = regexp.MustCompile(`(?s)"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"`)
	unescapeHstore = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

func listOSM(s *source) ([]layer.Entry, error) {
	head, _, err := readHead(s.path, 64)
	if err != nil {
		return nil, s.failed(err)
	}
	if !bytes.Contains(head, []byte("OSMHeader")) {
		return nil, fault.New(fault.Unreadable, "%s is not an OpenStreetMap PBF file.", s.name).
			WithHint("If it is a vector tile, convert it with `ogr2ogr out.gpkg FILE`.")
	}
	entries := make([]layer.Entry, len(osmLayers))
	for i, name := range osmLayers {
		entries[i] = layer.Entry{Name: name, Kind: layer.Vector}
	}
	return entries, nil
}

func openOSM(s *source) (layer.Reader, error) {
	entries, err := listOSM(s)
	if err != nil {
		return nil, err
	}
	entry, err := s.pickRows(entries)
	if err != nil {
		return nil, err
	}
	size, err := checkBlobs(s.path)
	if err != nil {
		return nil, s.failed(err)
	}
	dir, err := s.newFolder()
	if err != nil {
		return nil, err
	}
	from := gdal.Source{Path: s.path, Driver: gdal.OSM, Config: []string{"CPL_TMPDIR=" + dir}}
	if size < smallestSortedPBF {
		from.Options = []string{"USE_CUSTOM_INDEXING=NO"}
	}
	r, err := s.openLayer(from, entry.Name, readRules{localTimes: true})
	if err != nil {
		return nil, err
	}
	if err := r.dataset.Execute("SET interest_layers = " + entry.Name); err != nil {
		closeQuietly(r)
		return nil, s.failed(err)
	}
	tagsAt := slices.IndexFunc(r.layer.Fields, func(f gdal.Field) bool { return f.Name == "other_tags" })
	if tagsAt >= 0 {
		r.rules.mend = func(feature *gdal.Feature) {
			if tags, ok := feature.Values[tagsAt].(string); ok && strings.HasPrefix(tags, `"`) {
				feature.Values[tagsAt] = hstoreToJSON(tags)
			}
		}
	}
	return r, nil
}

// hstoreToJSON makes the tags something that SQL can look into.
func hstoreToJSON(tags string) string {
	text := []byte{'{'}
	for i, pair := range hstorePair.FindAllStringSubmatch(tags, -1) {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(appendJSONString(text, unescapeHstore.Replace(pair[1])), ':')
		text = appendJSONString(text, unescapeHstore.Replace(pair[2]))
	}
	return string(append(text, '}'))
}

// checkBlobs follows the chain of blocks, which must end where the file does, and returns the file's size.
func checkBlobs(path string) (int64, error) {
	file, size, err := openSized(path)
	if err != nil {
		return 0, err
	}
	defer closeQuietly(file)
	var offset int64
	for offset < size {
		var length [4]byte
		if _, err := file.ReadAt(length[:], offset); err != nil {
			return 0, err
		}
		header := make([]byte, min(binary.BigEndian.Uint32(length[:]), mostBlobHeaderBytes))
		if _, err := file.ReadAt(header, offset+4); err != nil {
			return 0, err
		}
		blob, ok := blobSize(header)
		if !ok {
			break
		}
		offset += 4 + int64(len(header)) + blob
	}
	if offset != size {
		return 0, io.ErrUnexpectedEOF
	}
	return size, nil
}

// blobSize reads one field of a protocol buffer whose other fields are all strings.
func blobSize(header []byte) (int64, bool) {
	for len(header) > 1 {
		value, n := binary.Uvarint(header[1:])
		if n <= 0 || value > 1<<31 {
			break
		}
		if header[0]>>3 == blobSizeField {
			return int64(value), true
		}
		header = header[min(1+n+int(value), len(header)):]
	}
	return 0, false
}
