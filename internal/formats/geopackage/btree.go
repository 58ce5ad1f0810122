package geopackage

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"slices"

	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// This file reads the rows of a table from SQLite's pages, as https://www.sqlite.org/fileformat2.html lays them out.
// Whatever is not as expected is layer.ErrIrregular, which leaves the file to SQLite itself.

const (
	interiorPage, leafPage             = 0x05, 0x0d
	interiorHeaderSize, leafHeaderSize = 12, 8
	// maxDepth is SQLite's own limit on a b-tree.
	maxDepth = 20
	// runBytes is how much is read at once where leaves follow each other in the file.
	runBytes     = 256 << 10
	utf8Encoding = 1
)

// btree is a table that has rowids.
type btree struct {
	file *os.File
	// usable is the part of a page that is not reserved for extensions.
	pageSize, usable int
	pages            int64
	// leaves are the numbers of the pages that hold the rows, in the order of their rowids.
	leaves []uint32
}

func openBtree(file *os.File, size int64, root uint32) (*btree, error) {
	var header [sqliteHeaderSize]byte
	if _, err := file.ReadAt(header[:], 0); err != nil {
		return nil, err
	}
	t := &btree{file: file, pageSize: pageSizeOf(header[:])}
	t.usable = t.pageSize - int(header[20])
	if t.usable < 480 || binary.BigEndian.Uint32(header[56:]) != utf8Encoding {
		return nil, layer.ErrIrregular
	}
	t.pages = size / int64(t.pageSize)
	return t, t.findLeaves(root)
}

func pageSizeOf(header []byte) int {
	if size := int(binary.BigEndian.Uint16(header[16:])); size != 1 {
		return size
	}
	return 1 << 16
}

// read fills a buffer from the start of a page. Page 1 holds the schema, and is no part of any other table.
func (t *btree) read(buffer []byte, page uint32) error {
	if page < 2 {
		return layer.ErrIrregular
	}
	_, err := t.file.ReadAt(buffer, int64(page-1)*int64(t.pageSize))
	if errors.Is(err, io.EOF) {
		return layer.ErrIrregular
	}
	return err
}

// findLeaves goes down a level at a time. All leaves are at one depth, so it reads only the first.
func (t *btree) findLeaves(root uint32) error {
	level, buffer := []uint32{root}, make([]byte, t.pageSize)
	for range maxDepth {
		if err := t.read(buffer, level[0]); err != nil {
			return err
		}
		if buffer[0] == leafPage {
			t.leaves = level
			return nil
		}
		var below []uint32
		for _, number := range level {
			err := t.read(buffer, number)
			if err == nil {
				below, err = appendChildren(below, buffer[:t.usable])
			}
			if err != nil {
				return err
			}
			if int64(len(below)) > t.pages {
				return layer.ErrIrregular
			}
		}
		level = below
	}
	return layer.ErrIrregular
}

func appendChildren(children []uint32, page []byte) ([]uint32, error) {
	cells := cellCount(page)
	if page[0] != interiorPage || interiorHeaderSize+2*cells > len(page) {
		return nil, layer.ErrIrregular
	}
	for i := range cells {
		at := int(binary.BigEndian.Uint16(page[interiorHeaderSize+2*i:]))
		if at+4 > len(page) {
			return nil, layer.ErrIrregular
		}
		children = append(children, binary.BigEndian.Uint32(page[at:]))
	}
	return append(children, binary.BigEndian.Uint32(page[8:])), nil
}

func cellCount(page []byte) int { return int(binary.BigEndian.Uint16(page[3:])) }

// leafReader has one goroutine's buffers.
type leafReader struct {
	*btree
	// run holds the leaves from the position runStart on.
	run      []byte
	runStart int
	// spilled holds a record that does not fit in its leaf.
	spilled, overflow []byte
}

// leaf gives the leaf at a position. Those up to end will be wanted next.
func (r *leafReader) leaf(position, end int) ([]byte, error) {
	if position < r.runStart || (position-r.runStart)*r.pageSize >= len(r.run) {
		count := 1
		for position+count < end && count*r.pageSize < runBytes &&
			r.leaves[position+count] == r.leaves[position]+uint32(count) {
			count++
		}
		r.run, r.runStart = slices.Grow(r.run[:0], count*r.pageSize)[:count*r.pageSize], position
		if err := r.read(r.run, r.leaves[position]); err != nil {
			r.run = nil
			return nil, err
		}
	}
	page := r.run[(position-r.runStart)*r.pageSize:][:r.usable]
	if page[0] != leafPage || leafHeaderSize+2*cellCount(page) > len(page) {
		return nil, layer.ErrIrregular
	}
	return page, nil
}

// cell gives a row of a leaf. The record lasts until the next call.
func (r *leafReader) cell(page []byte, i int) (rowid int64, record []byte, err error) {
	rest := page[min(len(page), int(binary.BigEndian.Uint16(page[leafHeaderSize+2*i:]))):]
	size, rest := varint(rest)
	rowid, rest = varint(rest)
	if rest == nil || size < 0 || size > math.MaxInt32 || size > r.pages*int64(r.usable) {
		return 0, nil, layer.ErrIrregular
	}
	most := r.usable - 35
	if int(size) <= min(most, len(rest)) {
		return rowid, rest[:size], nil
	}
	// The leaf keeps what does not fill an overflow page, or else the least that it may.
	least := (r.usable-12)*32/255 - 23
	local := least + (int(size)-least)%(r.usable-4)
	if local > most {
		local = least
	}
	if int(size) <= most || local+4 > len(rest) {
		return 0, nil, layer.ErrIrregular
	}
	record, err = r.gather(rest[:local], binary.BigEndian.Uint32(rest[local:]), int(size))
	return rowid, record, err
}

// gather follows a record through its overflow pages, each of which starts with the number of the next.
func (r *leafReader) gather(start []byte, next uint32, size int) ([]byte, error) {
	r.spilled = append(r.spilled[:0], start...)
	r.overflow = slices.Grow(r.overflow[:0], r.usable)
	for len(r.spilled) < size {
		page := r.overflow[:min(r.usable, 4+size-len(r.spilled))]
		if err := r.read(page, next); err != nil {
			return nil, err
		}
		r.spilled, next = append(r.spilled, page[4:]...), binary.BigEndian.Uint32(page)
	}
	return r.spilled, nil
}

// varint reads up to eight bytes of seven bits, and a ninth of eight. rest is nil if the bytes end too soon.
func varint(from []byte) (value int64, rest []byte) {
	if len(from) > 0 && from[0] < 0x80 {
		return int64(from[0]), from[1:]
	}
	for i, b := range from {
		if i == 8 {
			return value<<8 | int64(b), from[9:]
		}
		value = value<<7 | int64(b&0x7f)
		if b < 0x80 {
			return value, from[i+1:]
		}
	}
	return 0, nil
}

// A serialType says what a value of a record is, and how long.
type serialType int64

const (
	serialNull, serialFloat, serialZero, serialOne serialType = 0, 7, 8, 9
	// From firstBlob on, the even types are blobs and the odd ones text.
	firstBlob serialType = 12
)

var fixedSizes = [firstBlob]int64{0, 1, 2, 3, 4, 6, 8, 8}

func (t serialType) size() int64 {
	if t >= firstBlob {
		return int64(t-firstBlob) >> 1
	}
	return fixedSizes[t]
}

func (t serialType) isInteger() bool { return t > serialNull && t <= serialOne && t != serialFloat }
func (t serialType) isBlob() bool    { return t >= firstBlob && t&1 == 0 }
func (t serialType) isText() bool    { return t >= firstBlob && t&1 == 1 }

func (t serialType) integer(value []byte) int64 {
	if t >= serialZero {
		return int64(t - serialZero)
	}
	n := int64(int8(value[0]))
	for _, b := range value[1:] {
		n = n<<8 | int64(b)
	}
	return n
}
