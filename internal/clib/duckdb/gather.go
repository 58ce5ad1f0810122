package duckdb

/*
#include <stdint.h>
#include <stdlib.h>

// The Go bindings lack aggregates, so these are declared as duckdb.h has them.
void *duckdb_create_aggregate_function(void);
void duckdb_destroy_aggregate_function(void **function);
void duckdb_aggregate_function_set_name(void *function, const char *name);
void duckdb_aggregate_function_add_parameter(void *function, void *type);
void duckdb_aggregate_function_set_return_type(void *function, void *type);
void duckdb_aggregate_function_set_functions(
	void *function, void *size, void *init, void *update, void *combine, void *finalize);
void duckdb_aggregate_function_set_destructor(void *function, void *destroy);
void duckdb_aggregate_function_set_extra_info(void *function, void *info, void *destroy);
void *duckdb_aggregate_function_get_extra_info(void *info);
int duckdb_register_aggregate_function(void *connection, void *function);

uint64_t alidadeGatherSize(void *info);
void alidadeGatherInit(void *info, void *state);
void alidadeGatherUpdate(void *info, void *chunk, void *states);
void alidadeGatherCombine(void *info, void *sources, void *targets, uint64_t count);
void alidadeGatherFinalize(void *info, void *states, void *out, uint64_t count, uint64_t offset);
void alidadeGatherDestroy(void *states, uint64_t count);
*/
import "C"

import (
	"bytes"
	"fmt"
	"runtime/cgo"
	"unsafe"

	ddb "github.com/duckdb/duckdb-go-bindings"
)

// Gathered is a row that an aggregate of RegisterGather has seen.
type Gathered struct{ Geometry, Key []byte }

// RegisterGather adds an aggregate of a geometry and a blob. It hands the rows of a group that have a geometry to keep,
// in no particular order, and gives the number that keep returns. As a window function it thus costs each row of a
// partition one number, where list() would give each row a copy of the whole list.
func (d *DB) RegisterGather(name string, keep func(rows []Gathered) int64) error {
	function := C.duckdb_create_aggregate_function()
	defer C.duckdb_destroy_aggregate_function(&function)
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	C.duckdb_aggregate_function_set_name(function, text)
	withLogical([]Type{BigInt, Geometry, Blob}, func(types []ddb.LogicalType) {
		C.duckdb_aggregate_function_set_return_type(function, types[0].Ptr)
		C.duckdb_aggregate_function_add_parameter(function, types[1].Ptr)
		C.duckdb_aggregate_function_add_parameter(function, types[2].Ptr)
	})
	C.duckdb_aggregate_function_set_functions(function, C.alidadeGatherSize, C.alidadeGatherInit,
		C.alidadeGatherUpdate, C.alidadeGatherCombine, C.alidadeGatherFinalize)
	C.duckdb_aggregate_function_set_destructor(function, C.alidadeGatherDestroy)
	handle := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(handle) = cgo.NewHandle(keep)
	C.duckdb_aggregate_function_set_extra_info(function, handle, C.free)
	if C.duckdb_register_aggregate_function(d.conn.Ptr, function) != 0 {
		return fmt.Errorf("DuckDB refused the aggregate %s", name)
	}
	return nil
}

// gatherState is a group's state in DuckDB's memory. Its handle is 0 until the group has rows.
type gatherState struct{ handle cgo.Handle }

func (s *gatherState) rows() *[]Gathered {
	if s.handle == 0 {
		s.handle = cgo.NewHandle(new([]Gathered))
	}
	return s.handle.Value().(*[]Gathered)
}

func gatherStates(states unsafe.Pointer, count C.uint64_t) []*gatherState {
	return unsafe.Slice((**gatherState)(states), count)
}

//export alidadeGatherSize
func alidadeGatherSize(_ unsafe.Pointer) C.uint64_t { return C.uint64_t(unsafe.Sizeof(gatherState{})) }

//export alidadeGatherInit
func alidadeGatherInit(_, state unsafe.Pointer) { *(*gatherState)(state) = gatherState{} }

//export alidadeGatherUpdate
func alidadeGatherUpdate(_, chunk, states unsafe.Pointer) {
	in := readChunk(ddb.DataChunk{Ptr: chunk})
	for row, state := range gatherStates(states, C.uint64_t(in.Rows)) {
		if in.Vectors[0].IsNull(row) || in.Vectors[1].IsNull(row) {
			continue
		}
		rows := state.rows()
		*rows = append(*rows, Gathered{bytes.Clone(in.Vectors[0].Bytes(row)), bytes.Clone(in.Vectors[1].Bytes(row))})
	}
}

//export alidadeGatherCombine
func alidadeGatherCombine(_, sources, targets unsafe.Pointer, count C.uint64_t) {
	for i, source := range gatherStates(sources, count) {
		if source.handle != 0 {
			rows := gatherStates(targets, count)[i].rows()
			*rows = append(*rows, *source.rows()...)
		}
	}
}

//export alidadeGatherFinalize
func alidadeGatherFinalize(info, states, out unsafe.Pointer, count, offset C.uint64_t) {
	keep := (*cgo.Handle)(C.duckdb_aggregate_function_get_extra_info(info)).Value().(func([]Gathered) int64)
	result := newVector(ddb.Vector{Ptr: out})
	for i, state := range gatherStates(states, count) {
		*At[int64](&result, int(offset)+i) = keep(*state.rows())
	}
}

//export alidadeGatherDestroy
func alidadeGatherDestroy(states unsafe.Pointer, count C.uint64_t) {
	for _, state := range gatherStates(states, count) {
		if state.handle != 0 {
			state.handle.Delete()
			state.handle = 0
		}
	}
}
