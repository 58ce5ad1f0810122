package driver

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// List names the datasets in a file. It is empty for a picture that has no world file.
func (r Registry) List(path string, options layer.ReadOptions) ([]layer.Entry, error) {
	s, err := r.NewSource(path, options)
	if err != nil {
		return nil, err
	}
	defer s.CleanUp()
	return s.Entries()
}

// Entries names the datasets in the source.
func (s *Source) Entries() ([]layer.Entry, error) {
	if s.Format.List == nil {
		return []layer.Entry{{Kind: s.Format.Kind}}, nil
	}
	return s.Format.List(s)
}

// Open starts reading a vector or table dataset.
func (r Registry) Open(path string, opts layer.ReadOptions) (layer.Reader, error) {
	s, err := r.NewSource(path, opts)
	if err != nil {
		return nil, err
	}
	reader, err := s.reader()
	if err != nil {
		s.CleanUp()
		return nil, err
	}
	return sourceReader{reader, s}, nil
}

// Scan opens a vector or table dataset to be read in place, or gives layer.ErrIrregular if it needs Open.
func (r Registry) Scan(path string, opts layer.ReadOptions) (layer.Scanner, error) {
	s, err := r.NewSource(path, opts)
	if err != nil {
		return nil, err
	}
	defer s.CleanUp()
	if s.Format.Scan == nil {
		return nil, layer.ErrIrregular
	}
	if err := s.Unpack(); err != nil {
		return nil, err
	}
	return s.Format.Scan(s)
}

func (s *Source) reader() (layer.Reader, error) {
	if s.Format.Sheet {
		// The reader of tables names a disguised file's true format itself.
		return s.Format.Open(s)
	}
	if err := s.Unpack(); err != nil {
		return nil, err
	}
	if s.Format.Kind == layer.Raster || s.Format.Open == nil && s.Format.OpenCells != nil {
		return nil, notRows(s.Name)
	}
	if s.Format.Open == nil {
		return nil, fault.New(fault.Internal, "%s has no reader of rows.", s.Format.Name)
	}
	if s.Format.List == nil {
		if _, err := s.SelectEntry([]layer.Entry{{Kind: s.Format.Kind}}); err != nil {
			return nil, err
		}
	}
	return s.Format.Open(s)
}

// Unpack points s at the dataset that was asked for, if the file is an archive. It refuses a VRT under another name.
func (s *Source) Unpack() error {
	if Extension(s.Path) == ".vrt" {
		return nil
	}
	if err := RefuseVRT(s.Path, s.Name); err != nil || s.Format.Unpack == nil {
		return err
	}
	if err := s.Format.Unpack(s); err != nil {
		return err
	}
	return RefuseVRT(s.Path, s.Name)
}

// sourceReader adds what was noted while opening, and removes the temporary files at the end.
type sourceReader struct {
	layer.Reader
	source *Source
}

func (r sourceReader) Notes() note.List {
	notes := slices.Clone(r.source.Notes)
	notes.Merge(r.Reader.Notes()...)
	return notes
}

func (r sourceReader) Close() error {
	defer r.source.CleanUp()
	return r.Reader.Close()
}

// SelectEntry finds the position of the entry that was asked for. Without a name there must be only one.
func (s *Source) SelectEntry(entries []layer.Entry) (int, error) {
	want := s.Options.Layer
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	found := slices.Index(names, want)
	if found < 0 {
		found = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, want) })
	}
	switch {
	case len(entries) == 0:
		return 0, fault.New(fault.Unreadable, "%s holds no dataset.", s.Name).
			WithHint("Check that it is the right file, or export it again.")
	case want == "" && len(entries) > 1:
		return 0, fault.New(fault.Ambiguous, "%s holds %d datasets: %s.", s.Name, len(entries), fault.List(names, 20)).
			WithHint("Name one, such as %s/%s.", s.Name, names[0])
	case want == "":
		found = 0
	case found < 0 && slices.Equal(names, []string{""}):
		return 0, fault.New(fault.NotFound, "%s has no layer %q: it is one dataset.", s.Name, want).
			WithHint("Name the file alone.")
	case found < 0:
		return 0, fault.New(fault.NotFound, "%s has no layer %q.", s.Name, want).
			WithHint("%s", fault.Suggest(want, names))
	}
	if problem := entries[found].Problem; problem != "" {
		return found, fault.New(fault.Unreadable, "%s in %s cannot be read.", names[found], s.Name).
			WithHint("%s", problem)
	}
	return found, nil
}

// SelectLayer is pick for an entry that must not be a raster.
func (s *Source) SelectLayer(entries []layer.Entry) (layer.Entry, error) {
	i, err := s.SelectEntry(entries)
	if err != nil {
		return layer.Entry{}, err
	}
	if entries[i].Kind == layer.Raster {
		return layer.Entry{}, notRows(entries[i].Name + " in " + s.Name)
	}
	return entries[i], nil
}

func notRows(name string) error {
	return fault.New(fault.InvalidArgument, "%s is a raster, which has cells and no rows.", name).
		WithHint("Use describe_data on it.")
}
