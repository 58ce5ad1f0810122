package catalog

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime moves on every write, even when a copy keeps the modification time.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
