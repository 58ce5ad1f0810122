package archive

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/geodatabase"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const geodatabaseCatalogue = "a00000001.gdbtable"

// member is a file, a geodatabase or an ArcInfo grid in an archive.
type member struct {
	format *driver.Format
	path   string
	isDir  bool
	// prefix is such a folder's path in the archive, which is "." when its files were zipped without it.
	prefix string
}

// zippedEntry is a dataset in an archive.
type zippedEntry struct {
	layer.Entry
	member member
	// inner is its name in the member.
	inner string
	err   error
}

func (a *archive) findMembers() (members []member) {
	owned := driver.NameSet{}
	for _, name := range a.names {
		if ext := driver.Extension(name); ext == ".shp" || ext == ".tab" {
			owned[strings.ToLower(driver.Stem(name))+".dbf"] = true
		}
	}
	isKMZ := driver.Extension(a.source.Path) == ".kmz"
	for _, name := range a.names {
		format := a.source.Formats.Lookup(name, false)
		switch {
		case isKMZ && driver.Extension(name) != ".kml":
		case path.Base(name) == geodatabaseCatalogue:
			folder := path.Dir(name)
			if driver.Extension(folder) != ".gdb" {
				folder = path.Join(folder, driver.Stem(filepath.Base(a.source.Path))+".gdb")
			}
			format = a.source.Formats.Lookup(".gdb", true)
			members = append(members, member{format: format, path: folder, isDir: true, prefix: path.Dir(name)})
		case strings.EqualFold(path.Base(name), rasterfile.ArcInfoHeader):
			folder := path.Dir(name)
			if folder == "." {
				folder = driver.Stem(filepath.Base(a.source.Path))
			}
			format = a.source.Formats.ReadBy(gdal.ArcInfoGrid)
			members = append(members, member{format: format, path: folder, isDir: true, prefix: path.Dir(name)})
		case a.isENVI(name):
			members = append(members, member{format: a.source.Formats.ReadBy(gdal.ENVI), path: name})
		case format == nil, format.SkipInArchive, owned.Has(name):
		default:
			members = append(members, member{format: format, path: name})
		}
	}
	// Beside other data, a text file is a description of it, unless this is a GTFS feed.
	isFeed := slices.ContainsFunc(a.names, func(name string) bool { return path.Base(name) == "stops.txt" })
	hasOthers := !isFeed && slices.ContainsFunc(members, func(m member) bool {
		return m.format.Unsupported == "" && driver.Extension(m.path) != ".txt" && driver.Extension(m.path) != ".json"
	})
	return slices.DeleteFunc(members, func(m member) bool {
		return driver.Extension(m.path) == ".txt" && (hasOthers || prose.MatchString(path.Base(m.path)))
	})
}

// isENVI reports whether a member is the cells that an ENVI header beside it describes.
func (a *archive) isENVI(name string) bool {
	if !slices.Contains(rasterfile.ENVIExtensions, driver.Extension(name)) {
		return false
	}
	return slices.ContainsFunc(rasterfile.HeaderNames(name), func(header string) bool {
		if a.members[header] == nil {
			return false
		}
		content, err := a.members[header].Open()
		if err != nil {
			return false
		}
		defer driver.CloseQuietly(content)
		return rasterfile.IsENVIHeader(content)
	})
}

var prose = regexp.MustCompile(`(?i)read.?me|licen[cs]e|copyright|说明`)

// entries lists the datasets. One that cannot be read is listed only where there is nothing else.
func (a *archive) entries() ([]zippedEntry, error) {
	var entries []zippedEntry
	var firstErr error
	for _, m := range a.findMembers() {
		inner, err := a.listMember(m)
		if firstErr == nil {
			firstErr = err
		}
		// Styles, notes in JSON and a KMZ's links to its other members come along with data, and are not data.
		incidental := m.format.Unsupported != "" || driver.Extension(m.path) == ".json" ||
			fault.Is(err, fault.Forbidden) && slices.Contains([]string{".kml", ".vrt"}, driver.Extension(m.path))
		if err != nil && !incidental {
			entries = append(entries,
				zippedEntry{Entry: layer.Entry{Kind: layer.Vector, Problem: problemOf(err)}, member: m, err: err})
		}
		for _, entry := range inner {
			entries = append(entries, zippedEntry{Entry: entry, member: m, inner: entry.Name})
		}
	}
	switch {
	case firstErr != nil && !slices.ContainsFunc(entries, func(e zippedEntry) bool { return e.err == nil }):
		return nil, firstErr
	case len(entries) == 0:
		return nil, fault.New(fault.Unreadable, "%s holds no GIS dataset.", a.source.Name).
			WithHint("Unpack it: Parquet files and other archives inside an archive are not read.")
	}
	// A table that comes along with a GIS file takes neither its place nor its name.
	slices.SortStableFunc(entries, func(a, b zippedEntry) int {
		return int(driver.BoolAsInt(a.member.format.Sheet) - driver.BoolAsInt(b.member.format.Sheet))
	})
	gis := entries[:countGIS(entries)]
	nameEntries(gis, nil)
	nameEntries(entries[len(gis):], gis)
	if len(entries) == 1 && driver.Extension(a.source.Path) == ".kmz" {
		entries[0].Name = ""
	}
	return entries, nil
}

// countGIS counts the entries before the first of a CSV file or a workbook.
func countGIS(entries []zippedEntry) int {
	if at := slices.IndexFunc(entries, func(e zippedEntry) bool { return e.member.format.Sheet }); at >= 0 {
		return at
	}
	return len(entries)
}

// nameEntries gives each dataset the shortest name that no other has: its layer or stem, its file's name, or its path.
func nameEntries(entries, named []zippedEntry) {
	candidates := make([][]string, len(entries))
	uses := map[string]int{}
	for _, e := range named {
		uses[strings.ToLower(e.Name)]++
	}
	for i, e := range entries {
		base := path.Base(e.member.path)
		candidates[i] = []string{e.inner, path.Join(base, e.inner), path.Join(e.member.path, e.inner)}
		if e.inner == "" {
			candidates[i][0] = driver.Stem(base)
		}
		for _, name := range slices.Compact(slices.Clone(candidates[i])) {
			uses[strings.ToLower(name)]++
		}
	}
	for i, names := range candidates {
		entries[i].Name = names[len(names)-1]
		unique := slices.IndexFunc(names, func(name string) bool { return uses[strings.ToLower(name)] == 1 })
		if unique >= 0 {
			entries[i].Name = names[unique]
		}
	}
}

func (a *archive) listMember(m member) ([]layer.Entry, error) {
	s := a.source
	inner := &driver.Source{Formats: s.Formats, Name: path.Base(m.path) + " in " + s.Name, Options: s.Options}
	defer inner.CleanUp()
	if m.format.Sheet {
		// Its content decides its format.
		unpacked, err := a.unpack(m)
		if err == nil {
			err = inner.SwitchTo(unpacked, false)
		}
		if err != nil {
			return nil, err
		}
		return inner.Entries()
	}
	if m.format.List == nil && m.format.Unsupported == "" {
		return []layer.Entry{{Kind: m.format.Kind}}, nil
	}
	if err := inner.SwitchTo(m.path, m.isDir); err != nil {
		return nil, err
	}
	if m.format.Kind == layer.Raster &&
		!slices.ContainsFunc(a.names, func(name string) bool {
			return driver.IsWorldFile(m.format.SidecarSuffix(m.path, name))
		}) {
		return nil, nil
	}
	// GDAL can list a geodatabase where it lies, which spares unpacking a large one.
	if m.isDir && m.prefix == m.path && driver.IsASCII(m.path) && !strings.ContainsAny(s.Path, "{}") {
		inner.Path = s.Path
		if entries, err := geodatabase.ListAt(inner, "/vsizip/{"+s.Path+"}/"+m.path); err == nil {
			return entries, nil
		}
	}
	var err error
	if inner.Path, err = a.unpack(m); err != nil {
		return nil, err
	}
	return inner.Entries()
}

// List names the datasets in all of an archive's members.
func List(s *driver.Source) ([]layer.Entry, error) {
	a, err := openArchive(s)
	if err != nil {
		return nil, err
	}
	defer driver.CloseQuietly(a)
	entries, err := a.entries()
	return plainEntries(entries), err
}

func plainEntries(zipped []zippedEntry) (entries []layer.Entry) {
	for _, e := range zipped {
		entries = append(entries, e.Entry)
	}
	return entries
}

// Unpack turns s into the source of the dataset that was asked for, unpacked.
func Unpack(s *driver.Source) error {
	a, err := openArchive(s)
	if err != nil {
		return err
	}
	defer driver.CloseQuietly(a)
	entries, err := a.entries()
	if err != nil {
		return err
	}
	if s.Options.Layer == "" && countGIS(entries) == 1 {
		entries = entries[:1]
	}
	i, err := s.SelectEntry(plainEntries(entries))
	if fault.Is(err, fault.Unreadable) && entries[i].err != nil {
		return entries[i].err
	}
	if err != nil {
		return err
	}
	m := entries[i].member
	unpacked, err := a.unpack(m)
	if err != nil {
		return err
	}
	s.Name, s.Options.Layer = path.Base(m.path)+" in "+s.Name, entries[i].inner
	return s.SwitchTo(unpacked, m.isDir)
}

// problemOf words an error for an Entry.
func problemOf(err error) string {
	var known *fault.Error
	if errors.As(err, &known) {
		return known.Message + " " + known.Hint
	}
	return err.Error()
}
