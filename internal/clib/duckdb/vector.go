package duckdb

import (
	"unsafe"

	ddb "github.com/duckdb/duckdb-go-bindings"
)

// ChunkRows is the most rows in a Chunk.
const ChunkRows = 2048

// Chunk is some rows, column by column, in DuckDB's memory.
type Chunk struct {
	Vectors []Vector
	Rows    int
}

func readChunk(chunk ddb.DataChunk) Chunk {
	c := Chunk{Vectors: make([]Vector, ddb.DataChunkGetColumnCount(chunk)), Rows: int(ddb.DataChunkGetSize(chunk))}
	for i := range c.Vectors {
		c.Vectors[i] = newVector(ddb.DataChunkGetVector(chunk, ddb.IdxT(i)))
	}
	return c
}

// Vector is one column of a chunk.
type Vector struct {
	handle   ddb.Vector
	data     unsafe.Pointer
	validity unsafe.Pointer
	// heap and long hold the strings written so far that are too long to inline, until Flush.
	heap []byte
	long []longString
}

func newVector(handle ddb.Vector) Vector {
	return Vector{handle: handle, data: ddb.VectorGetData(handle), validity: ddb.VectorGetValidity(handle)}
}

// At points to a row of a vector whose values have a fixed size.
func At[T any](v *Vector, row int) *T {
	var zero T
	return (*T)(unsafe.Add(v.data, uintptr(row)*unsafe.Sizeof(zero)))
}

func (v *Vector) validityWord(row int) *uint64 { return (*uint64)(unsafe.Add(v.validity, row/64*8)) }

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool {
	return v.validity != nil && *v.validityWord(row)&(1<<(row%64)) == 0
}

// SetNull makes a row NULL.
func (v *Vector) SetNull(row int) {
	if v.validity == nil {
		ddb.VectorEnsureValidityWritable(v.handle)
		v.validity = ddb.VectorGetValidity(v.handle)
	}
	*v.validityWord(row) &^= 1 << (row % 64)
}

// stringSlot is DuckDB's string: a length, then either the bytes themselves or their first four and a pointer.
type stringSlot struct {
	length uint32
	inline [12]byte
}

func (s *stringSlot) pointer() *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Pointer(&s.inline[4]))
}

type longString struct{ row, offset int }

// Bytes is a row of a text or blob vector. It points into DuckDB's memory, and must be copied to be kept.
func (v *Vector) Bytes(row int) []byte {
	slot := At[stringSlot](v, row)
	if int(slot.length) <= len(slot.inline) {
		return slot.inline[:slot.length:slot.length]
	}
	return unsafe.Slice((*byte)(*slot.pointer()), slot.length)
}

// SetBytes writes head followed by tail to a row of a text or blob vector. Flush must follow the last write.
func (v *Vector) SetBytes(row int, head, tail []byte) {
	slot, start := At[stringSlot](v, row), len(v.heap)
	*slot = (stringSlot{length: uint32(len(head) + len(tail))})
	if int(slot.length) <= len(slot.inline) {
		copy(slot.inline[copy(slot.inline[:], head):], tail)
		return
	}
	if len(head) == 4 {
		v.heap = append(v.heap, head[0], head[1], head[2], head[3])
	} else if head != nil {
		v.heap = append(v.heap, head...)
	}
	v.heap = append(v.heap, tail...)
	*(*[4]byte)(slot.inline[:]) = [4]byte(v.heap[start:])
	v.long = append(v.long, longString{row, start})
	if len(v.heap) > 1<<18 {
		v.Flush()
	}
}

// Repeat gives a row of a text or blob vector the bytes of an earlier one, without copying them.
func (v *Vector) Repeat(row, earlier int) {
	v.Flush()
	*At[stringSlot](v, row) = *At[stringSlot](v, earlier)
}

// Flush hands the pending strings to DuckDB in one block, since a call into C for each costs more than most functions.
func (v *Vector) Flush() {
	if len(v.long) == 0 {
		return
	}
	first := At[stringSlot](v, v.long[0].row)
	length := first.length
	ddb.UnsafeVectorAssignStringElementLen(v.handle, ddb.IdxT(v.long[0].row), v.heap)
	block := *first.pointer()
	first.length = length
	for _, s := range v.long {
		*At[stringSlot](v, s.row).pointer() = unsafe.Add(block, s.offset)
	}
	v.heap, v.long = v.heap[:0], v.long[:0]
}

// SetBlock gives each row of a text or blob vector its own stretch of a block. The stretches have one size, which is too
// long to inline.
func (v *Vector) SetBlock(block []byte, size int) {
	if len(block) == 0 {
		return
	}
	ddb.UnsafeVectorAssignStringElementLen(v.handle, 0, block)
	copied := *At[stringSlot](v, 0).pointer()
	for row := range len(block) / size {
		slot := At[stringSlot](v, row)
		slot.length, *(*[4]byte)(slot.inline[:]) = uint32(size), [4]byte(block[row*size:])
		*slot.pointer() = unsafe.Add(copied, row*size)
	}
}

// Span is a row of a list vector: where its elements lie in the child vector.
type Span struct{ Offset, Length uint64 }

// Elements is the child of a list vector.
func (v *Vector) Elements() Vector { return newVector(ddb.ListVectorGetChild(v.handle)) }

// GrowElements sizes the child of a list vector for writing.
func (v *Vector) GrowElements(count int) Vector {
	ddb.ListVectorReserve(v.handle, ddb.IdxT(count))
	ddb.ListVectorSetSize(v.handle, ddb.IdxT(count))
	return v.Elements()
}

// Field is a child of a struct vector.
func (v *Vector) Field(i int) Vector {
	return newVector(ddb.StructVectorGetChild(v.handle, ddb.IdxT(i)))
}
