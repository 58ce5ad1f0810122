package netcdf

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/clib/hdf5"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

const keepsDataElsewhere = "keeps data in other files"

// checkFile refuses a file that is cut short or refers to others, and gives the driver that reads it.
func checkFile(s *driver.Source) (gdalDriver string, err error) {
	file, size, err := driver.OpenSized(s.Path)
	if err != nil {
		return "", s.ReadError(err)
	}
	defer driver.CloseQuietly(file)
	switch {
	case hasSignature(file, 0, "CDF"):
		return gdal.NetCDF, s.ReadError(checkClassic(file, size))
	case hasSignature(file, 0, "\x0e\x03\x13\x01"):
		return gdal.HDF4, s.ReadError(checkHDF4(s, file, size))
	case !isHDF5(file, size):
		return "", s.Damaged("it does not begin as a NetCDF or HDF file does")
	}
	gdal.HDFLock.Lock()
	defer gdal.HDFLock.Unlock()
	refers, err := hdf5.RefersElsewhere(s.Path)
	if refers {
		return "", driver.RefersElsewhere(s.Name, keepsDataElsewhere)
	}
	if strings.HasPrefix(driver.Extension(s.Path), ".nc") {
		return gdal.NetCDF, s.ReadError(err)
	}
	return gdal.HDF5, s.ReadError(err)
}

func hasSignature(file io.ReaderAt, offset int64, signature string) bool {
	found := make([]byte, len(signature))
	_, err := file.ReadAt(found, offset)
	return err == nil && string(found) == signature
}

// isHDF5 allows for a block of the user's own before the signature, of 512 bytes or a power of two more.
func isHDF5(file io.ReaderAt, size int64) bool {
	for offset := int64(0); offset < size; offset = max(512, 2*offset) {
		if hasSignature(file, offset, "\x89HDF\r\n\x1a\n") {
			return true
		}
	}
	return false
}

// checkHDF4 walks the blocks of descriptors, which say where each element lies.
func checkHDF4(s *driver.Source, file io.ReaderAt, size int64) error {
	const unusedTag, userBit, specialBit, external = 1, 0x8000, 0x4000, "\x00\x02"
	type descriptor struct {
		Tag, _         uint16
		Offset, Length int32
	}
	seen := map[int64]bool{}
	for offset := int64(4); offset != 0; {
		if seen[offset] {
			return errors.New("its list of contents runs in a circle")
		}
		seen[offset] = true
		block := io.NewSectionReader(file, offset, size)
		var head struct {
			Count uint16
			Next  uint32
		}
		if err := binary.Read(block, binary.BigEndian, &head); err != nil {
			return err
		}
		descriptors := make([]descriptor, head.Count)
		if err := binary.Read(block, binary.BigEndian, descriptors); err != nil {
			return err
		}
		for _, d := range descriptors {
			if d.Tag != unusedTag && int64(d.Offset)+int64(d.Length) > size {
				return io.ErrUnexpectedEOF
			}
			if d.Tag&(userBit|specialBit) == specialBit && hasSignature(file, int64(d.Offset), external) {
				return driver.RefersElsewhere(s.Name, keepsDataElsewhere)
			}
		}
		offset = int64(head.Next)
	}
	return nil
}

// classicHeader reads the header of a classic NetCDF file, and keeps the first error.
type classicHeader struct {
	*bufio.Reader
	// countBytes and offsetBytes are the widths of its numbers, which depend on its version.
	countBytes, offsetBytes int
	err                     error
}

// classicTypeBytes has the size of a value, by the number of its type.
var classicTypeBytes = map[uint64]uint64{1: 1, 2: 1, 3: 2, 4: 4, 5: 4, 6: 8, 7: 1, 8: 2, 9: 4, 10: 8, 11: 8}

func (h *classicHeader) number(bytes int) uint64 {
	var raw [8]byte
	if h.err == nil {
		_, h.err = io.ReadFull(h, raw[8-bytes:])
	}
	return binary.BigEndian.Uint64(raw[:])
}

func (h *classicHeader) count() uint64 { return h.number(h.countBytes) }

func padded(bytes uint64) uint64 { return (bytes + 3) &^ 3 }

func (h *classicHeader) skip(bytes uint64) {
	if h.err == nil {
		_, h.err = h.Discard(int(padded(bytes)))
	}
}

// eachNamed reads a list of dimensions, attributes or variables. visit reads what follows an item's name.
func (h *classicHeader) eachNamed(visit func()) {
	h.number(4) // the kind of list
	for left := h.count(); left > 0 && h.err == nil; left-- {
		h.skip(h.count())
		visit()
	}
}

func (h *classicHeader) skipAttributes() {
	h.eachNamed(func() {
		valueBytes := classicTypeBytes[h.number(4)]
		h.skip(valueBytes * h.count())
	})
}

// checkClassic works out where the last value ends. The library reads whatever is missing from a cut file as zeros.
func checkClassic(file io.Reader, size int64) error {
	h := &classicHeader{Reader: bufio.NewReader(file), countBytes: 4, offsetBytes: 8}
	switch h.number(4) & 0xff {
	case 1:
		h.offsetBytes = 4
	case 5:
		h.countBytes = 8
	}
	records := h.count()
	var lengths []uint64
	h.eachNamed(func() { lengths = append(lengths, h.count()) })
	h.skipAttributes()
	// Variables along the unlimited dimension, whose length is given as 0, take turns in each record.
	var fixedEnd, firstRecordEnd uint64
	var recordParts []uint64
	h.eachNamed(func() {
		values, isRecorded := uint64(1), false
		for left := h.count(); left > 0 && h.err == nil; left-- {
			if id := h.count(); id < uint64(len(lengths)) {
				values, isRecorded = values*max(1, lengths[id]), isRecorded || lengths[id] == 0
			}
		}
		h.skipAttributes()
		bytes := values * classicTypeBytes[h.number(4)]
		h.count() // the size again, which overflows for a large variable
		end := h.number(h.offsetBytes) + bytes
		if isRecorded {
			firstRecordEnd, recordParts = max(firstRecordEnd, end), append(recordParts, bytes)
		} else {
			fixedEnd = max(fixedEnd, end)
		}
	})
	var recordBytes uint64
	for _, bytes := range recordParts {
		recordBytes += padded(bytes)
	}
	if len(recordParts) == 1 {
		recordBytes = recordParts[0]
	}
	if fixedEnd > uint64(size) || records > 0 && firstRecordEnd+(records-1)*recordBytes > uint64(size) {
		return io.ErrUnexpectedEOF
	}
	return h.err
}
