// Package archive reads the datasets inside zip, KMZ, gzip and bzip2 files, within limits on how far they may expand.
package archive

import (
	"archive/zip"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// MaxArchiveMembers is the most files that an archive may hold.
const MaxArchiveMembers = 20_000

const unpackHint = "If you trust it, unpack it yourself and use the files inside."

// archive is an open zip file whose members have been checked.
type archive struct {
	*zip.ReadCloser
	source *driver.Source
	// members are keyed by their names in UTF-8, with forward slashes.
	members map[string]*zip.File
	names   []string
}

func openArchive(s *driver.Source) (*archive, error) {
	head, size, err := driver.ReadHead(s.Path, 4)
	if err != nil {
		return nil, s.ReadError(err)
	}
	reader, err := zip.OpenReader(s.Path)
	switch {
	case errors.Is(err, zip.ErrFormat) && strings.HasPrefix(string(head), "PK"):
		return nil, s.Damaged("the list of its members, which comes last, is missing")
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, s.ReadError(err)
	}
	a := &archive{ReadCloser: reader, source: s, members: map[string]*zip.File{}}
	if err = a.checkLimits(size); err == nil {
		err = a.nameMembers()
	}
	if err != nil {
		driver.CloseQuietly(reader)
		return nil, err
	}
	return a, nil
}

// checkLimits can trust the declared sizes, since archive/zip stops a member that outgrows its own.
func (a *archive) checkLimits(size int64) error {
	name := a.source.Name
	if len(a.File) > MaxArchiveMembers {
		return fault.New(fault.Limit, "%s holds %d files; the limit is %d.", name, len(a.File), MaxArchiveMembers).
			WithHint(unpackHint)
	}
	var total uint64
	for _, file := range a.File {
		total += min(file.UncompressedSize64, driver.MaxArchiveBytes+1)
	}
	switch {
	case total > driver.MaxArchiveBytes:
		return fault.New(fault.Limit, "%s expands to more than the limit of %d GB.", name, driver.MaxArchiveBytes>>30).
			WithHint(unpackHint)
	case total > driver.ArchiveRatioFloor && total > driver.MaxArchiveRatio*uint64(size):
		return fault.New(fault.Limit, "%s expands to %d times its size; the limit is %d.",
			name, total/uint64(size), driver.MaxArchiveRatio).
			WithHint(unpackHint)
	}
	return nil
}

// utf8Names is the flag by which a member declares that its name is in UTF-8.
const utf8Names = 0x800

func (a *archive) nameMembers() error {
	var sample charset.Sample
	for _, file := range a.File {
		if file.Flags&utf8Names == 0 {
			sample.Add([]byte(file.Name))
		}
	}
	// The encoding that the caller gave is that of the data, which the names need not share.
	from, err := charset.Resolve(a.source.Name, &sample, charset.Labels{Default: a.source.Options.DefaultEncoding})
	if err != nil {
		return err
	}
	if !from.IsUTF8() {
		a.source.Notes.Merge(from.Notes("The list of files in " + a.source.Name)...)
	}
	for _, file := range a.File {
		name := strings.ToValidUTF8(file.Name, "�")
		if file.Flags&utf8Names == 0 {
			name = from.Decode(file.Name)
		}
		name = strings.ReplaceAll(name, `\`, "/")
		steps := strings.Split(name, "/")
		if slices.Contains(steps, "..") || path.IsAbs(name) || file.Mode()&os.ModeSymlink != 0 {
			return driver.RefersElsewhere(a.source.Name,
				`has the member "`+driver.Truncate(name, 80)+`", which points outside it`)
		}
		if !strings.HasSuffix(name, "/") && !slices.Contains(steps, "__MACOSX") && a.members[path.Clean(name)] == nil {
			a.members[path.Clean(name)] = file
			a.names = append(a.names, path.Clean(name))
		}
	}
	slices.Sort(a.names)
	return nil
}

// unpack extracts a dataset's files, checking their checksums, and returns the dataset's path.
func (a *archive) unpack(m member) (string, error) {
	dir, err := a.source.NewFolder()
	if err != nil {
		return "", err
	}
	target := filepath.Join(dir, path.Base(m.path))
	if m.isDir {
		dir = target
		if err := os.Mkdir(dir, 0o700); err != nil {
			return "", a.source.ReadError(err)
		}
	}
	for _, name := range a.names {
		inside := m.isDir && path.Dir(name) == path.Clean(m.prefix)
		beside := !m.isDir && path.Dir(name) == path.Dir(m.path) &&
			m.format.SidecarSuffix(path.Base(m.path), path.Base(name)) != ""
		if !inside && !beside && name != m.path {
			continue
		}
		if err := a.extract(name, filepath.Join(dir, path.Base(name))); err != nil {
			return "", err
		}
	}
	return target, nil
}

func (a *archive) extract(name, target string) error {
	file := a.members[name]
	content, err := file.Open()
	if file.Flags&1 != 0 || errors.Is(err, zip.ErrAlgorithm) {
		return fault.New(fault.Unreadable, "%s is encrypted, or compressed in a way that cannot be read.",
			a.source.Name).
			WithHint("Unpack it yourself and use the files inside.")
	}
	if err != nil {
		return a.source.ReadError(err)
	}
	defer driver.CloseQuietly(content)
	return a.source.ReadError(driver.WriteFile(target, content))
}
