package duckdb

/*
void alidadeTableBind(void *info);
void alidadeTableStart(void *info);
void alidadeTableThread(void *info);
void alidadeTableFill(void *info, void *chunk);
void alidadeFreeHandle(void *handle);
#include <stdint.h>
#include <stdlib.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"unsafe"

	ddb "github.com/duckdb/duckdb-go-bindings"
)

const tableFunction = "__alidade_table"

// Table is rows that Go supplies when a query reads them. DuckDB reads it on one thread where the order of the rows
// matters, and otherwise on all.
type Table struct {
	Columns []Column
	Rows    int64
	// NewReader is called for each thread of a scan, with the positions of the columns that are wanted. The function
	// that it gives fills a chunk that has those columns, with the rows from first on.
	NewReader func(columns []int) func(first int64, out Chunk) error
}

var (
	tables    sync.Map // number → *Table
	lastTable atomic.Int64
)

// Mount gives the FROM item that reads a table, in any DB that has had RegisterTables.
func Mount(t *Table) (from string, release func()) {
	number := lastTable.Add(1)
	tables.Store(number, t)
	return fmt.Sprintf("%s(%d)", tableFunction, number), func() { tables.Delete(number) }
}

// RegisterTables adds the function that reads mounted tables.
func (d *DB) RegisterTables() error {
	function := ddb.CreateTableFunction()
	defer ddb.DestroyTableFunction(&function)
	ddb.TableFunctionSetName(function, tableFunction)
	withLogical([]Type{BigInt}, func(types []ddb.LogicalType) { ddb.TableFunctionAddParameter(function, types[0]) })
	ddb.TableFunctionSupportsProjectionPushdown(function, true)
	ddb.TableFunctionSetBind(function, C.alidadeTableBind)
	ddb.TableFunctionSetInit(function, C.alidadeTableStart)
	ddb.TableFunctionSetLocalInit(function, C.alidadeTableThread)
	ddb.TableFunctionSetFunction(function, C.alidadeTableFill)
	if ddb.RegisterTableFunction(d.conn, function) == ddb.StateError {
		return errors.New("DuckDB refused the function " + tableFunction)
	}
	return nil
}

// newHandle gives C a pointer that stands for a value, until alidadeFreeHandle.
func newHandle(value any) unsafe.Pointer {
	handle := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(handle) = cgo.NewHandle(value)
	return handle
}

func handled[T any](handle unsafe.Pointer) T { return (*cgo.Handle)(handle).Value().(T) }

//export alidadeFreeHandle
func alidadeFreeHandle(handle unsafe.Pointer) {
	(*cgo.Handle)(handle).Delete()
	C.free(handle)
}

//export alidadeTableBind
func alidadeTableBind(pointer unsafe.Pointer) {
	info := ddb.BindInfo{Ptr: pointer}
	number := ddb.BindGetParameter(info, 0)
	defer ddb.DestroyValue(&number)
	found, ok := tables.Load(ddb.GetInt64(number))
	if !ok {
		ddb.BindSetError(info, "the table is no longer mounted")
		return
	}
	t := found.(*Table)
	for _, column := range t.Columns {
		withLogical([]Type{column.Type}, func(types []ddb.LogicalType) {
			ddb.BindAddResultColumn(info, column.Name, types[0])
		})
	}
	ddb.BindSetCardinality(info, ddb.IdxT(t.Rows), true)
	ddb.BindSetBindData(info, newHandle(t), C.alidadeFreeHandle)
}

//export alidadeTableStart
func alidadeTableStart(pointer unsafe.Pointer) {
	info := ddb.InitInfo{Ptr: pointer}
	ddb.InitSetMaxThreads(info, ddb.IdxT(runtime.NumCPU()))
	// This counts the rows that the threads have taken.
	ddb.InitSetInitData(info, newHandle(&atomic.Int64{}), C.alidadeFreeHandle)
}

// tableThread is one thread's part in a scan.
type tableThread struct {
	rows int64
	read func(first int64, out Chunk) error
	// last is the previous chunk, whose buffers are used again.
	last Chunk
}

//export alidadeTableThread
func alidadeTableThread(pointer unsafe.Pointer) {
	info := ddb.InitInfo{Ptr: pointer}
	t := handled[*Table](ddb.InitGetBindData(info))
	columns := make([]int, ddb.InitGetColumnCount(info))
	for i := range columns {
		columns[i] = int(ddb.InitGetColumnIndex(info, ddb.IdxT(i)))
	}
	ddb.InitSetInitData(info, newHandle(&tableThread{rows: t.Rows, read: t.NewReader(columns)}), C.alidadeFreeHandle)
}

//export alidadeTableFill
func alidadeTableFill(pointer, chunk unsafe.Pointer) {
	info := ddb.FunctionInfo{Ptr: pointer}
	// A panic must not unwind through C++.
	defer func() {
		if problem := recover(); problem != nil {
			ddb.FunctionSetError(info, fmt.Sprint("panic: ", problem))
		}
	}()
	thread := handled[*tableThread](ddb.FunctionGetLocalInitData(info))
	size := int64(ddb.VectorSize())
	first := handled[*atomic.Int64](ddb.FunctionGetInitData(info)).Add(size) - size
	if first >= thread.rows {
		return
	}
	out := readChunk(ddb.DataChunk{Ptr: chunk})
	out.Rows = int(min(size, thread.rows-first))
	for i, used := range thread.last.Vectors {
		out.Vectors[i].heap, out.Vectors[i].long = used.heap, used.long
	}
	if err := thread.read(first, out); err != nil {
		ddb.FunctionSetError(info, err.Error())
		return
	}
	for i := range out.Vectors {
		out.Vectors[i].Flush()
	}
	thread.last = out
	ddb.DataChunkSetSize(ddb.DataChunk{Ptr: chunk}, ddb.IdxT(out.Rows))
}
