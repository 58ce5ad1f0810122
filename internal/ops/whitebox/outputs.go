package whitebox

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/catalog/export"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
)

// collect takes whatever the tool wrote or changed. The first dataset is the result.
func (j *job) collect(declared []string, printed string) (ops.Output, error) {
	r := j.run
	written, err := j.writtenFiles(declared)
	if err != nil {
		return nil, err
	}
	var result ops.Output
	var published []string
	for _, name := range written {
		path := filepath.Join(j.folder, name)
		extension := formats.Extension(name)
		isKeptAsFile := slices.Contains(lidarExtensions, extension)
		if extension == ".html" {
			printed, err = reportText(path)
			if err != nil {
				return nil, err
			}
			r.Values["report"] = fmt.Sprintf("%.4000s", printed)
			// The page would show a table's text unescaped, so it is kept only where no table went in.
			isKeptAsFile = len(r.Inputs) == 0
			if !isKeptAsFile {
				r.Note(note.Lossy,
					"Only the first 4,000 characters of the tool's report are given, without its charts.")
			}
		}
		if isKeptAsFile {
			exported, err := j.publish(path)
			if err != nil {
				return nil, err
			}
			published = append(published, exported)
			continue
		}
		output, err := j.readOutput(path)
		if err != nil {
			return nil, err
		}
		if result == nil {
			result = output
		} else if output != nil {
			r.ExtraOutputs[ops.NameFromFile(name)] = output
		}
	}
	if published != nil {
		r.Values["files"] = published
	} else if result == nil {
		r.Values["report"] = fmt.Sprintf("%.4000s", printed)
	}
	return result, nil
}

// writtenFiles lists the declared outputs that exist, and then any other file that the tool made or changed.
func (j *job) writtenFiles(declared []string) ([]string, error) {
	written := slices.DeleteFunc(slices.Clone(declared), func(name string) bool {
		_, err := os.Stat(filepath.Join(j.folder, name))
		return err != nil
	})
	entries, err := os.ReadDir(j.folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		name := strings.Replace(entry.Name(), ".dbf", ".shp", 1)
		if !info.ModTime().Equal(copiedAt) && !slices.Contains(written, name) {
			written = append(written, name)
		}
	}
	if len(written) > 200 {
		return nil, fault.New(fault.Limit, "The tool wrote %d files, and at most 200 are kept.", len(written)).
			WithHint("Choose parameters that give fewer.")
	}
	return written, nil
}

// readOutput gives nil for a file that is no dataset.
func (j *job) readOutput(path string) (ops.Output, error) {
	switch extension := formats.Extension(path); {
	case extension == ".tif":
		return j.readRaster(path)
	case extension == ".csv", extension == ".shp" && j.system != nil:
		return j.run.FromFile(path, j.system)
	case extension == ".shp":
		reader, err := formats.Open(path, layer.ReadOptions{})
		if err != nil {
			return nil, err
		}
		d, err := j.run.FromReader(reader)
		return d, cmp.Or(err, reader.Close())
	}
	return nil, nil
}

func (j *job) readRaster(path string) (ops.Output, error) {
	file, err := formats.OpenRaster(path, layer.ReadOptions{})
	if err != nil {
		return nil, err
	}
	j.run.Catalog.Work.Defer(file.Close)
	file.Bands[0].Unit = ""
	result, notes, err := catalog.AssignRasterCRS("the result", file, j.system)
	if err != nil {
		return nil, err
	}
	if j.system == nil {
		j.run.Notes.Merge(notes...)
	}
	return ops.NewRasterOutput(result), nil
}

var markup = regexp.MustCompile(`(?s)<(script|style|head).*?</(script|style|head)>|<[^>]*>`)

// reportText gives the words of an HTML page, on one line.
func reportText(path string) (string, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text := markup.ReplaceAllString(strings.ToValidUTF8(string(page), "�"), " ")
	return strings.Join(strings.Fields(html.UnescapeString(text)), " "), nil
}

// publish exports a point cloud or a report, which cannot be a dataset, and gives its path in the project.
func (j *job) publish(file string) (string, error) {
	r := j.run
	path := "whitebox/" + r.OutputName() + "_" + filepath.Base(file)
	step := r.Step()
	write := func(to io.Writer) error {
		from, err := os.Open(file)
		if err != nil {
			return err
		}
		defer from.Close()
		_, err = io.Copy(to, from)
		return err
	}
	extensions := []string{formats.Extension(file)}
	return path, export.File(r.Catalog, path, extensions, r.Call.Overwrite, &step, r.Refs(), write)
}
