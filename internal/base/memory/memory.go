// Package memory fits the use of memory to work on large arrays of coordinates.
package memory

import "unsafe"

// Array is make([]T, count) in huge pages, where the system gives those on request. Such an array is filled with few
// page faults, and read with few misses of the address cache. T must hold no pointer.
func Array[T any](count int) []T {
	array := make([]T, count)
	if count > 0 {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), uintptr(count)*unsafe.Sizeof(array[0])))
	}
	return array
}
