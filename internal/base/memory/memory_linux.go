package memory

import (
	"syscall"
	"unsafe"
)

const hugePage = 2 << 20

// adviseHuge asks for the whole huge pages that lie within some bytes.
func adviseHuge(bytes []byte) {
	skipped := int(-uintptr(unsafe.Pointer(&bytes[0])) % hugePage)
	if whole := (len(bytes) - skipped) / hugePage * hugePage; whole > 0 {
		// Only speed depends on it.
		_ = syscall.Madvise(bytes[skipped:skipped+whole], syscall.MADV_HUGEPAGE)
	}
}
