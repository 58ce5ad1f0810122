package catalog

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/version"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/project"
)

// clockTick is how long a file's times may stand still, so that a second write within it would go unseen.
const clockTick = 15 * time.Millisecond

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:20] }

// Build identifies the program, so that what an older reader made of a file is never used.
var Build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(version.Number, info.Size(), info.ModTime().Unix())
	}
	return version.Number
})

// stamp checks that every part of a file is a plain file inside the roots, and gives a text that changes when any does.
func (c *Call) stamp(path string) (stamp string, parts []string, err error) {
	if _, err := c.Project.Roots.Confine(path); err != nil {
		return "", nil, err
	}
	if parts, err = formats.Parts(path, c.readOptions()); err != nil {
		return "", nil, err
	}
	// The same bytes read differently in another build, or with another default encoding.
	state := Build() + c.DefaultEncoding()
	for _, part := range parts {
		info, err := os.Lstat(part)
		if err == nil && info.Mode()&os.ModeSymlink != 0 {
			if _, err := c.Project.Roots.Confine(part); err != nil {
				return "", nil, err
			}
			info, err = os.Stat(part)
		}
		if err != nil || !info.Mode().IsRegular() {
			return "", nil, fault.New(fault.Unreadable, "%s is gone, or is not a plain file.",
				c.Project.Roots.Show(part)).
				WithHint("Check the folder with list_data.")
		}
		changed := changeTime(info)
		if age := time.Since(changed); age >= 0 && age < clockTick {
			time.Sleep(clockTick - age)
		}
		state += fmt.Sprint(
			"\x00",
			strings.TrimPrefix(part, filepath.Dir(path)),
			info.Size(),
			info.ModTime().UnixNano(),
			changed.UnixNano(),
		)
	}
	return digest(state), parts, nil
}

// fingerprint is the hash of a file's content. It is worked out only for lineage, and once for each stamp.
func (c *Call) fingerprint(path string) (fingerprint, stamp string, err error) {
	stamp, parts, err := c.stamp(path)
	if err != nil {
		return "", "", err
	}
	key := digest(c.Project.Roots.Show(path) + "\x00fingerprint")
	if c.readCache(key, stamp, &fingerprint) {
		return fingerprint, stamp, nil
	}
	c.progress(0, "Fingerprinting "+c.Project.Roots.Show(path))
	if fingerprint, err = project.Fingerprint(parts...); err != nil {
		return "", "", err
	}
	if err := c.unchanged(path, stamp); err != nil {
		return "", "", err
	}
	return fingerprint, stamp, c.writeCache(key, stamp, fingerprint)
}

func (c *Call) unchanged(path, stamp string) error {
	now, _, err := c.stamp(path)
	if err == nil && now != stamp {
		return fault.New(fault.Conflict, "%s changed while it was being read.", c.Project.Roots.Show(path)).
			WithHint("Wait until the program that is writing it has finished, and repeat the call.")
	}
	return err
}
