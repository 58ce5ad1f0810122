package driver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
)

// Damaged is the error for a broken or truncated file.
func (s *Source) Damaged(format string, args ...any) error {
	return fault.New(fault.Unreadable, "%s is damaged or incomplete: %s.",
		s.Name, s.CleanMessage(fmt.Sprintf(format, args...))).
		WithHint(damagedHint)
}

// ReadError classifies an error met while reading. It passes nil on.
func (s *Source) ReadError(err error) error {
	var known *fault.Error
	var system *fs.PathError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &known):
		return known
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return s.Damaged("it ends too early")
	case !errors.As(err, &system):
		return s.Damaged("%v", err)
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.NotFound, "%s does not exist.", filepath.Base(system.Path)).
			WithHint("Use list_data to see what there is.")
	}
	return fault.From(fmt.Errorf("%s: %w", filepath.Base(system.Path), system.Err))
}

// CleanMessage makes a library's message fit into a sentence, without this machine's folders.
func (s *Source) CleanMessage(message string) string {
	for s.tempDir != "" {
		before, after, found := strings.Cut(message, s.tempDir+"/")
		if !found {
			break
		}
		_, after, _ = strings.Cut(after, "/")
		message = before + after
	}
	return CleanMessage(message, filepath.Dir(s.Path))
}

// CleanMessage makes a library's message fit into a sentence, without the folder dir.
func CleanMessage(message, dir string) string {
	if len(dir) > 1 {
		message = strings.ReplaceAll(message, dir+"/", "")
	}
	message = strings.Join(strings.Fields(strings.ToValidUTF8(message, "?")), " ")
	return strings.TrimRight(fmt.Sprintf("%.300s", message), ". ")
}

// RefersElsewhere is the error for a file that links to others. how follows the file's name.
func RefersElsewhere(name, how string) error {
	return fault.New(fault.Forbidden, "%s %s, and such references are never followed.", name, how).WithHint(LinkHint)
}

// RefuseVRT gives the true reason for a VRT under another name, which no allowed driver would open.
func RefuseVRT(path, name string) error {
	head, _ := ReadTextHead(path, 1024)
	head = bytes.TrimSpace(head)
	if bytes.HasPrefix(head, []byte("<")) &&
		(bytes.Contains(head, []byte("<VRTDataset")) || bytes.Contains(head, []byte("<OGRVRTDataSource"))) {
		return RefersElsewhere(name, "is a VRT, which refers to other files")
	}
	return nil
}

const damagedHint = "Get a complete copy of the file, or export it again from the program that made it."

// LinkHint is the advice for a file that only refers to others.
const LinkHint = "Use the files that it refers to directly, or save them as one self-contained file."

// CurveNotes says so if any features had curves.
func (s *Source) CurveNotes(curved int64) (notes note.List) {
	if curved > 0 {
		notes.Add(note.CurvesLinearised, "%s has curve geometry in %s. "+
			"Its arcs were replaced by short straight edges, which keep lengths and areas within 0.01 %%.",
			s.Name, note.Count(curved, "feature"))
	}
	return notes
}

// NotePage says that a file is one page of a service's answer. matched is 0 if the size of the whole is not known.
func (s *Source) NotePage(features, matched int64) {
	size := "the service has more features than the file"
	if matched > features {
		size = fmt.Sprintf("it has %d of %d features", features, matched)
	}
	s.Notes.Add(note.ValuesUnread, "%s is only one page of a service's answer: %s. "+
		"import_data with the layer's URL follows every page.", s.Name, size)
}
