package duckdb

// #cgo LDFLAGS: -Wl,--wrap=open
import "C"

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

// lent has the open file that each stand-in stands for, by the stand-in's name.
var lent sync.Map

// Lend lets DuckDB read a file that is outside its folders, and never write it. DuckDB may write wherever it may
// read, so it is given the path of an empty stand-in, in one of its folders. Opening that gives a descriptor of the
// file that is open for reading only, and the system refuses any write through it. Nothing on the disk leads from the
// stand-in to the file, so replacing or removing it leaves the file alone.
func Lend(path, folder string) (standIn string, release func(), err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	name := rand.Text() + ".lent"
	standIn = filepath.Join(folder, name)
	release = func() {
		lent.Delete(name)
		_ = os.Remove(standIn)
		_ = file.Close()
	}
	if err := os.WriteFile(standIn, nil, 0o400); err != nil {
		release()
		return "", nil, err
	}
	lent.Store(name, file)
	return standIn, release, nil
}

//export alidadeBorrow
func alidadeBorrow(standIn *C.char) C.int {
	file, ok := lent.Load(filepath.Base(C.GoString(standIn)))
	if !ok {
		return -1
	}
	descriptor, err := unix.FcntlInt(file.(*os.File).Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return -1
	}
	return C.int(descriptor)
}
