package las

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// header is what a file says before its points. The offsets are those of the ASPRS specification, 1.0 to 1.4.
type header struct {
	format, recordBytes int
	isCompressed        bool
	points, pointsAt    int64
	scale, offset       [3]float64
	// projection has the records that describe the CRS, by their numbers.
	projection map[uint16][]byte
}

// The numbers of those records. The first three are GeoTIFF's tags.
const geoKeys, geoDoubles, geoTexts, wktRecord = 34735, 34736, 34737, 2112

var little = binary.LittleEndian

func readHeader(file io.ReaderAt, size int64) (*header, error) {
	const shortest, longest = 227, 375
	raw := make([]byte, longest)
	if count, _ := file.ReadAt(raw, 0); count < shortest || string(raw[:4]) != "LASF" {
		return nil, errors.New("it does not begin as a LAS file does")
	}
	h := &header{
		format:       int(raw[104] & 0x3f),
		isCompressed: raw[104]&0xc0 != 0,
		recordBytes:  int(little.Uint16(raw[105:])),
		points: int64(
			little.Uint32(raw[107:]),
		),
		pointsAt:   int64(little.Uint32(raw[96:])),
		projection: map[uint16][]byte{},
	}
	for i := range h.scale {
		h.scale[i] = math.Float64frombits(little.Uint64(raw[131+8*i:]))
		h.offset[i] = math.Float64frombits(little.Uint64(raw[155+8*i:]))
	}
	if h.format >= len(layouts) || h.recordBytes < layouts[h.format].bytes || h.scale[0]*h.scale[1]*h.scale[2] == 0 {
		return nil, errors.New("its header describes no known kind of point")
	}
	headerBytes := int64(little.Uint16(raw[94:]))
	err := h.readRecords(file, size, headerBytes, little.Uint32(raw[100:]), 2)
	if raw[25] >= 4 && headerBytes >= longest && err == nil {
		h.points = max(h.points, int64(little.Uint64(raw[247:])))
		err = h.readRecords(file, size, int64(little.Uint64(raw[235:])), little.Uint32(raw[243:]), 8)
	}
	return h, err
}

// readRecords reads variable-length records. Those after the points give their lengths in more bytes.
func (h *header) readRecords(file io.ReaderAt, size, at int64, count uint32, lengthBytes int) error {
	const userAt, numberAt, lengthAt, descriptionBytes, maxProjectionBytes = 2, 18, 20, 32, 1 << 20
	head := make([]byte, lengthAt+lengthBytes+descriptionBytes)
	for range count {
		if _, err := file.ReadAt(head, at); err != nil {
			return err
		}
		var raw [8]byte
		copy(raw[:], head[lengthAt:lengthAt+lengthBytes])
		length := int64(little.Uint64(raw[:]))
		at += int64(len(head))
		if length < 0 || length > size-at {
			return io.ErrUnexpectedEOF
		}
		if bytes.HasPrefix(head[userAt:], []byte("LASF_Projection")) && length > 0 && length < maxProjectionBytes {
			content := make([]byte, length)
			if _, err := file.ReadAt(content, at); err != nil {
				return err
			}
			h.projection[little.Uint16(head[numberAt:])] = content
		}
		at += length
	}
	return nil
}

// crs gives "" if the file has none that can be read.
func (h *header) crs() string {
	if system, _ := gdal.NormaliseCRS(strings.Trim(string(h.projection[wktRecord]), "\x00 \r\n")); system != "" {
		return system
	}
	if h.projection[geoKeys] == nil {
		return ""
	}
	tiff := h.asGeoTIFF()
	path, release := gdal.Mount(bytes.NewReader(tiff), int64(len(tiff)))
	defer release()
	dataset, err := gdal.OpenRaster(gdal.Source{Path: path, Driver: gdal.GeoTIFF, Config: []string{
		"GDAL_DISABLE_READDIR_ON_OPEN=EMPTY_DIR", "GDAL_PAM_ENABLED=NO", "GTIFF_REPORT_COMPD_CS=YES",
	}})
	if err != nil {
		return ""
	}
	defer driver.CloseQuietly(dataset)
	grid, _ := dataset.Grid()
	return grid.CRS
}

// asGeoTIFF wraps the keys in a picture of one cell, so that GDAL reads them, with any projection of the user's own.
func (h *header) asGeoTIFF() []byte {
	const text, short, double = 2, 3, 12
	const width, height, bits, photometric, stripAt, stripBytes = 256, 257, 258, 262, 273, 279
	file, count := []byte("II*\x00\x00\x00\x00\x00\x00\x00"), uint16(0)
	var entries []byte
	add := func(tag, kind uint16, values, valueOrOffset int) {
		entries = little.AppendUint16(little.AppendUint16(entries, tag), kind)
		entries = little.AppendUint32(little.AppendUint32(entries, uint32(values)), uint32(valueOrOffset))
		count++
	}
	for _, entry := range [][2]int{{width, 1}, {height, 1}, {bits, 8}, {photometric, 1}, {stripAt, 8}, {stripBytes, 1}} {
		add(uint16(entry[0]), short, 1, entry[1])
	}
	for _, record := range []struct {
		tag, kind uint16
		bytes     int
	}{{geoKeys, short, 2}, {geoDoubles, double, 8}, {geoTexts, text, 1}} {
		// Content of four bytes or fewer would have to lie in its entry, and says nothing.
		if content := h.projection[record.tag]; len(content) > 4 {
			if record.tag == geoKeys {
				content = withoutBlankKeys(content)
			}
			add(record.tag, record.kind, len(content)/record.bytes, len(file))
			file = append(append(file, content...), make([]byte, 2-len(content)%2)...)
		}
	}
	little.PutUint32(file[4:], uint32(len(file)))
	return little.AppendUint32(append(little.AppendUint16(file, count), entries...), 0)
}

// withoutBlankKeys drops the zeros with which some programs end the list, and which GDAL takes for damage.
func withoutBlankKeys(directory []byte) []byte {
	const keyBytes, countAt = 8, 6
	if len(directory) < keyBytes {
		return directory
	}
	kept := bytes.Clone(directory[:keyBytes])
	for at := keyBytes; at+keyBytes <= len(directory); at += keyBytes {
		if little.Uint16(directory[at:]) != 0 {
			kept = append(kept, directory[at:at+keyBytes]...)
		}
	}
	little.PutUint16(kept[countAt:], uint16(len(kept)/keyBytes-1))
	return kept
}
