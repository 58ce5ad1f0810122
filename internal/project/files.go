package project

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Fingerprint is the SHA-256 of the contents of files and folders, in the order of their paths.
// For one file it is what sha256sum prints.
func Fingerprint(paths ...string) (string, error) {
	hash := sha256.New()
	for _, path := range slices.Sorted(slices.Values(paths)) {
		err := filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			// ArcGIS leaves lock files in a geodatabase that it has only looked at.
			if err != nil || entry.IsDir() || strings.HasSuffix(path, ".lock") {
				return err
			}
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			_, err = io.Copy(hash, file)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), nil
}

// Copy copies a file or folder to a new path. The kernel shares the blocks where the file system can.
func Copy(from, to string) error { return CopyUntil(nil, from, to) }

// CopyUntil is Copy that gives up on a file soon after stop is closed.
func CopyUntil(stop <-chan struct{}, from, to string) error {
	if isFolder(from) {
		return os.CopyFS(to, os.DirFS(from))
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	const piece = 16 << 20
	for copied := int64(piece); copied == piece && err == nil; {
		select {
		case <-stop:
			err = context.Canceled
		default:
			copied, err = io.Copy(target, io.LimitReader(source, piece))
		}
	}
	return cmp.Or(err, target.Close())
}

// Flush puts a file, or a folder and all that is in it, on the disk.
func Flush(path string) error {
	return filepath.WalkDir(path, func(path string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, flushOne(path))
	})
}

func flushOne(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}

// MoveFile renames a file or folder for good, by way of a hidden copy if the two are on different disks.
func MoveFile(from, to string) error {
	err := os.Rename(from, to)
	if errors.Is(err, syscall.EXDEV) {
		hidden := filepath.Join(filepath.Dir(to), "."+NewID())
		defer os.RemoveAll(hidden)
		if err = Copy(from, hidden); err == nil {
			err = Flush(hidden)
		}
		if err == nil {
			err = os.Rename(hidden, to)
		}
		if err == nil {
			err = os.RemoveAll(from)
		}
	}
	if err != nil {
		return err
	}
	// Some network file systems cannot sync a folder, and the rename has happened either way.
	_ = flushOne(filepath.Dir(to))
	return nil
}

// Exists reports whether anything is at a path, even a dangling link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
