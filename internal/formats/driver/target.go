package driver

import (
	"bufio"
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Target is a file being written, with the dataset that goes into it and the notes that come of it.
type Target struct {
	layer.Output
	Format *Format
	// Formats is there to read the file back.
	Formats Registry
	Path    string
	// FileName is what messages call the file.
	FileName string
	Notes    note.List
	// rowErr is what Each itself failed with, which is the caller's own error.
	rowErr error
}

// Exporter gives the format that vectors and tables are exported in under this name, or nil.
func (r Registry) Exporter(path string) *Format {
	for _, f := range r {
		if f.Export != nil && f.Extensions[0] == Extension(path) {
			return f
		}
	}
	return nil
}

// Write stores a dataset in the format of the path's extension, and reports all that the format changed.
// In an existing file that takes layers it adds the layer, replacing one of that name.
// After an error the file is not usable, and the caller discards it.
func (r Registry) Write(path string, out layer.Output) (note.List, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fault.From(err)
	}
	target := &Target{Output: out, Format: r.Exporter(path), Formats: r, Path: path, FileName: filepath.Base(path)}
	if target.Format == nil || target.Format.Export.Write == nil {
		return nil, fault.New(fault.InvalidArgument, "%s is not a format that can be written.", target.FileName).
			WithHint("Export to GeoPackage.")
	}
	if target.Name == "" {
		target.Name = Stem(target.FileName)
	}
	target.Each = func(visit func(layer.Row) error) error { return target.eachRow(out, visit) }
	if err := target.Format.Export.Write(target); err != nil {
		return nil, target.writeError(err)
	}
	return target.Notes, nil
}

// eachRow tells the errors of the rows' source from those of visit.
func (target *Target) eachRow(rows layer.Output, visit func(layer.Row) error) error {
	var visitErr error
	err := rows.Each(func(row layer.Row) error {
		visitErr = visit(row)
		return visitErr
	})
	if visitErr != nil {
		return visitErr
	}
	target.rowErr = err
	return err
}

func (target *Target) writeError(err error) error {
	var known *fault.Error
	message := CleanMessage(err.Error(), filepath.Dir(target.Path))
	switch {
	case target.rowErr != nil:
		return target.rowErr
	case errors.As(err, &known):
		return known
	case errors.Is(err, syscall.ENOSPC), strings.Contains(message, "disk is full"),
		strings.Contains(message, "No space left"), hasNoRoom(filepath.Dir(target.Path)):
		return fault.New(fault.Limit, "The disk is too full to write %s.", target.FileName).
			WithHint("Free some space and repeat the call.")
	}
	return fault.New(fault.Internal, "%s could not be written: %s.", target.FileName, message).
		WithHint("Check the free space and the permissions of the folder, or export to GeoPackage.")
}

// hasNoRoom tells a full disk, which GDAL often reports as a corrupt file.
func hasNoRoom(folder string) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(folder, &disk) == nil && disk.Bavail < 256
}

// WriteText creates the file, and has write fill it through a buffer.
func (target *Target) WriteText(write func(*bufio.Writer) error) error {
	file, err := os.Create(target.Path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Close())
}

// RequireGeometry refuses a table, for a format that cannot hold one.
func (target *Target) RequireGeometry() error {
	if target.Schema.HasGeometry {
		return nil
	}
	return fault.New(fault.InvalidArgument, "%s needs geometry, and the dataset has none.", target.FileName).
		WithHint("Export the table to .gpkg, .gdb, .csv or .xlsx.")
}

// NoteFields adds a Lossy note about the fields that match, if any do. what follows "FILE".
func (target *Target) NoteFields(what string, matches func(i int, field layer.Field) bool) {
	var names []string
	for i, field := range target.Schema.Fields {
		if matches(i, field) {
			names = append(names, field.Name)
		}
	}
	if len(names) > 0 {
		target.Notes.Add(note.Lossy, "%s %s: %s.", target.FileName, what, fault.List(names, 20))
	}
}

// NoteNoAliases notes the fields whose aliases are lost.
func (target *Target) NoteNoAliases() {
	target.NoteFields("cannot hold the aliases of", func(_ int, f layer.Field) bool { return f.Alias != "" })
}

func (target *Target) noteNoDomains() {
	target.NoteFields("holds the codes but not the coded domains of",
		func(_ int, f layer.Field) bool { return f.Domain != nil })
}

// UniqueNames gives each field a name of at most limit bytes. Those that can keep their own choose first.
func (target *Target) UniqueNames(limit int) []string {
	names, taken := make([]string, len(target.Schema.Fields)), NameSet{}
	limit = cmp.Or(limit, math.MaxInt)
	for _, keeping := range []bool{true, false} {
		for i, field := range target.Schema.Fields {
			canKeep := field.Name != "" && target.storedBytes(field.Name) <= limit && !taken.Has(field.Name)
			if names[i] == "" && (canKeep || !keeping) {
				names[i] = taken.claimWithin(cmp.Or(field.Name, "field"), limit, target.Truncate)
			}
		}
	}
	return names
}

// NoteRenamed notes the fields whose names in the file differ from their own.
func (target *Target) NoteRenamed(names []string) {
	var changes []string
	for i, field := range target.Schema.Fields {
		if names[i] != field.Name {
			changes = append(changes, field.Name+" → "+names[i])
		}
	}
	if len(changes) > 0 {
		advice := "To choose short names yourself, rename them in SQL first."
		if target.Format.Export.TakesGBK && !target.InGBK && slices.ContainsFunc(changes, HasChinese) {
			advice = "Pass encoding: GBK, in which a name holds five Chinese characters."
		}
		target.Notes.Add(note.FieldsRenamed, "Fields were renamed to suit %s: %s. %s",
			target.FileName, fault.List(changes, 255), advice)
	}
}
