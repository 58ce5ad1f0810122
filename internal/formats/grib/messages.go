package grib

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sort"
)

// messages are those of a file that share one grid. They read as a file of their own.
type messages struct {
	file       io.ReaderAt
	definition string
	// offsets are where each lies in the file, and ends where each ends among these.
	offsets, ends []int64
}

func (m *messages) size() int64 { return m.ends[len(m.ends)-1] }

func (m *messages) add(offset, length int64) {
	if len(m.ends) > 0 {
		length += m.size()
	}
	m.offsets, m.ends = append(m.offsets, offset), append(m.ends, length)
}

// ReadAt implements io.ReaderAt.
func (m *messages) ReadAt(into []byte, at int64) (done int, err error) {
	for i := sort.Search(len(m.ends), func(i int) bool { return m.ends[i] > at }); done < len(into); i++ {
		if i == len(m.ends) {
			return done, io.EOF
		}
		var start int64
		if i > 0 {
			start = m.ends[i-1]
		}
		part := into[done:min(int64(len(into)), int64(done)+m.ends[i]-at)]
		if _, err := m.file.ReadAt(part, m.offsets[i]+at-start); err != nil {
			return done, err
		}
		done, at = done+len(part), m.ends[i]
	}
	return done, nil
}

// splitByGrid finds a file's messages, and checks that each is whole. GDAL would put all on the grid of the first, and
// pass over one that is cut short.
func splitByGrid(file io.ReaderAt, size int64) (grids []*messages, err error) {
	byDefinition := map[string]*messages{}
	for offset := int64(0); ; {
		if offset, err = findMessage(file, offset, size); offset < 0 {
			break
		}
		length, definition, err := readMessage(io.NewSectionReader(file, offset, size-offset))
		if err != nil {
			return nil, err
		}
		if byDefinition[definition] == nil {
			byDefinition[definition] = &messages{file: file, definition: definition}
			grids = append(grids, byDefinition[definition])
		}
		byDefinition[definition].add(offset, length)
		offset += length
	}
	if err == nil && grids == nil {
		err = errors.New("it has no GRIB message")
	}
	return grids, err
}

// findMessage passes over padding and bulletin headings. It gives -1 at the end.
func findMessage(file io.ReaderAt, offset, size int64) (int64, error) {
	rest := bufio.NewReader(io.NewSectionReader(file, offset, size-offset))
	for ; ; offset++ {
		head, err := rest.Peek(4)
		if string(head) == "GRIB" {
			return offset, nil
		}
		if errors.Is(err, io.EOF) {
			return -1, nil
		}
		if err != nil {
			return -1, err
		}
		_, _ = rest.Discard(1)
	}
}

// grib1PlacingBytes is how much of a GRIB 1 grid description places it. Five bytes about vertical levels come first.
const grib1PlacingBytes = 23

// readMessage gives a message's length, and the start of the section that defines its grid.
func readMessage(message *io.SectionReader) (length int64, definition string, err error) {
	read := func(offset, count int64) []byte {
		part := make([]byte, count)
		if _, failure := message.ReadAt(part, offset); failure != nil {
			err = io.ErrUnexpectedEOF
		}
		return part
	}
	number := func(offset, count int64) int64 {
		return int64(binary.BigEndian.Uint64(append(make([]byte, 8-count), read(offset, count)...)))
	}
	switch edition := number(7, 1); edition {
	case 1:
		const productAt, hasGridSection = 8, 0x80
		length, definition = number(4, 3), string(read(productAt+6, 1))
		if number(productAt+7, 1)&hasGridSection != 0 {
			definition = string(read(productAt+number(productAt, 3)+5, grib1PlacingBytes))
		}
	case 2:
		const gridSection, maxCompared = 3, 256
		length = number(8, 8)
		for at := int64(16); at < length && err == nil && definition == ""; at += max(1, number(at, 4)) {
			if number(at+4, 1) == gridSection {
				definition = string(read(at, min(maxCompared, number(at, 4))))
			}
		}
	default:
		return 0, "", errors.New("it has a message that is of neither GRIB 1 nor GRIB 2")
	}
	if length < 12 || !bytes.Equal(read(length-4, 4), []byte("7777")) && err == nil {
		return 0, "", errors.New("one of its messages does not end where it says")
	}
	return length, definition, err
}
