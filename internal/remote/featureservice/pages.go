package featureservice

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// page is one answer, taken apart.
type page struct {
	// head and tail are what stands before and after the features in a file of them, and between what parts two.
	head, between, tail string
	features            []feature
	// matched is the size of the whole answer, or unknownCount.
	matched int64
}

type feature struct {
	text []byte
	// hasID says that no other feature can have the same text.
	hasID bool
}

// jsonPage makes a page of a collection's features, and of its members that are to be kept.
func jsonPage(members map[string]json.RawMessage, features []feature) *page {
	head := "{"
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name] != nil {
			head += fmt.Sprintf("%q:%s,", name, members[name])
		}
	}
	return &page{head: head + `"features":[`, between: ",", tail: "]}", features: features, matched: unknownCount}
}

// collector joins pages into one file.
type collector struct {
	host    string
	request Request
	file    *os.File
	// out keeps an error for its Flush.
	out *bufio.Writer
	// tail is that of the page whose head was written.
	tail string
	seen map[[sha256.Size / 2]byte]bool
	// expected is the service's count, or unknownCount.
	expected, features, bytes int64
	pages                     int
}

// collect runs a download into a file of the folder, and checks its count.
func (c *client) collect(request Request, folder, name string, download func(*collector) error) (*Result, error) {
	file, err := os.Create(filepath.Join(folder, name))
	if err != nil {
		return nil, err
	}
	all := &collector{
		host: c.base.Host, request: request, file: file, out: bufio.NewWriter(file),
		seen: map[[sha256.Size / 2]byte]bool{}, expected: unknownCount,
	}
	if err = download(all); err == nil {
		err = all.finish()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return &Result{File: file.Name(), Features: all.features, Pages: all.pages, Counted: all.expected >= 0}, nil
}

// expect takes the service's count, and refuses one that is past the limit.
func (all *collector) expect(count int64) error {
	all.expected = max(all.expected, count)
	if count > MaxFeatures {
		return tooMuch("%s has %d features for this request, and the limit is %d.", all.host, count, MaxFeatures)
	}
	return nil
}

func tooMuch(format string, args ...any) error {
	return fault.New(fault.Limit, format, args...).
		WithHint("Ask for a part with bbox, or with a where that compares fields with numbers or ASCII text.")
}

// add appends the features that no earlier page had, and counts them.
func (all *collector) add(p *page) (added int, err error) {
	if err := all.expect(p.matched); err != nil {
		return 0, err
	}
	for _, f := range all.unseen(p.features) {
		if all.features == 0 {
			_, _ = all.out.WriteString(p.head)
			all.tail = p.tail
		} else {
			_, _ = all.out.WriteString(p.between)
		}
		_, _ = all.out.Write(f.text)
		all.features++
		all.bytes += int64(len(f.text))
		added++
	}
	if added > 0 {
		all.pages++
		all.request.Progress(all.features, all.expected)
	}
	if all.features > MaxFeatures || all.bytes > MaxBytes {
		return 0, tooMuch("%s sent more than the limit of %d features or %d GB.", all.host, MaxFeatures, MaxBytes>>30)
	}
	return added, nil
}

// unseen drops what a server sent again, as when it sorts each page anew or takes no notice of an offset. Features
// without ids may be alike by right, so those are dropped only if their whole page has been seen.
func (all *collector) unseen(features []feature) []feature {
	var fresh []feature
	var keys [][sha256.Size / 2]byte
	isNewPage := false
	for _, f := range features {
		sum := sha256.Sum256(f.text)
		key := [sha256.Size / 2]byte(sum[:])
		keys = append(keys, key)
		isNewPage = isNewPage || !all.seen[key]
		if !f.hasID || !all.seen[key] {
			fresh = append(fresh, f)
		}
	}
	for _, key := range keys {
		all.seen[key] = true
	}
	if !isNewPage {
		return nil
	}
	return fresh
}

func (all *collector) isShort() bool { return all.features < all.expected }

func (all *collector) finish() error {
	if all.isShort() {
		return fault.New(fault.Unreachable, "%s counts %d features, and sent only %d of them.",
			all.host, all.expected, all.features).
			WithHint("Nothing was saved. Try again, in case the layer was being edited. " +
				"If the server limits its answers, ask for smaller parts with bbox or where.")
	}
	_, _ = all.out.WriteString(all.tail)
	return all.out.Flush()
}
