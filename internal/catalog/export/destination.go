package export

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// destination is where an export goes.
type destination struct {
	file, layer, label string
	// featureDataset is the group that a geodatabase's layer is in, or "".
	featureDataset string
	earlier        *history.Export
	// adds says that the other layers of the earlier export stay.
	adds bool
}

var (
	// layered matches the extension of a format that takes layers.
	layered     = layeredExtensions()
	layerInFile = regexp.MustCompile(`(?i)^(.*?(?:` + layered + `))/+([^/]*|[^/.]+/[^/.]+)/*$`)
	insideData  = regexp.MustCompile(`(?i)(` + layered + `|\.zip|\.xlsx)/|(^|/)\.[^./]|[\x00-\x1f]`)
)

func layeredExtensions() string {
	var patterns []string
	for _, extension := range formats.Writable() {
		if formats.TakesLayers(extension) {
			patterns = append(patterns, regexp.QuoteMeta(extension))
		}
	}
	return strings.Join(patterns, "|")
}

// The history archives an export's sidecars with it, and lies below the formats, so it is told of them here.
func init() {
	for _, format := range formats.Exportable() {
		history.DeclareFormat(format.Extensions[0], format.StaleSidecars)
	}
}

// splitLayer takes apart a path such as out/plan.gpkg/roads. The layer is empty if none is named, and may follow a
// feature dataset.
func splitLayer(path string) (file, layerName string) {
	file = project.FromWindows(path)
	if match := layerInFile.FindStringSubmatch(file); match != nil {
		return match[1], match[2]
	}
	return file, ""
}

func findDestination(c *catalog.Call, path string, extensions []string, overwrite bool) (to destination, err error) {
	file, layerName := splitLayer(path)
	to.layer = layerName
	if group, name, isGrouped := strings.Cut(layerName, "/"); isGrouped {
		to.featureDataset, to.layer = group, name
		if !formats.Exporter(file).Export.TakesFeatureDatasets {
			return to, fault.New(fault.InvalidArgument, "Only a File Geodatabase has feature datasets.").
				WithHint("Name just the layer, as in %.200s/%.100s.", file, name)
		}
	}
	if to.file, err = c.Project.Roots.Writable(file); err != nil {
		return to, err
	}
	to.label = c.Project.Roots.Show(to.file)
	known := slices.ContainsFunc(extensions, func(extension string) bool {
		return strings.HasSuffix(strings.ToLower(to.file), extension)
	})
	if !known || insideData.MatchString(to.label) || len(filepath.Base(to.file)) > 200 {
		return to, fault.New(fault.InvalidArgument, "Nothing can be exported to %.200q.", path).
			WithHint("Give a path in an ordinary folder of the project that ends in one of %s.",
				strings.Join(extensions, " "))
	}
	refusal := fault.Exists
	if overwrite {
		refusal = fault.Forbidden
	}
	if to.earlier, err = c.History.EarlierExport(to.file, refusal); err != nil {
		return to, err
	}
	named := to.layer != ""
	if named {
		to.label += "/" + layerName
	} else {
		to.layer = baseName(to.file)
	}
	if to.earlier == nil {
		return to, nil
	}
	_, taken := to.earlier.Layers[strings.ToLower(to.layer)]
	to.adds = named
	if !named && len(to.earlier.Layers) > 1 {
		return to, fault.New(fault.Exists, "%s holds %d layers from earlier exports.",
			to.label, len(to.earlier.Layers)).
			WithHint("Name the layer to add or replace, as in %s/roads.", to.label)
	}
	if (taken || !named) && !overwrite {
		hint := "Pass overwrite: true to replace it (the old one is archived), or choose another path."
		if formats.TakesLayers(to.file) {
			hint += fmt.Sprintf(" To add a layer, name it: %s/new_layer.", c.Project.Roots.Show(to.file))
		}
		return to, fault.New(fault.Exists, "%s was exported earlier.", to.label).WithHint("%s", hint)
	}
	return to, nil
}

// noteSidecars names the files of other programs that publishing will move to the archive.
func (to destination) noteSidecars(notes *note.List) {
	if names := history.Sidecars(to.file, to.earlier); len(names) > 0 {
		const message = "The sidecars of earlier data at this path were archived, and undo brings them back: %s."
		notes.Add(note.Advisory, message, fault.List(names, 12))
	}
}

// awaitTurn keeps other exports from the file of a path, once those that are under way have ended.
func awaitTurn(c *catalog.Call, path string) (unlock func(), err error) {
	file, _ := splitLayer(path)
	real, err := c.Project.Roots.Writable(file)
	if err != nil {
		return nil, err
	}
	return c.History.LockExport(real, func() {
		c.Report("Waiting for another export to " + c.Project.Roots.Show(real))
	})
}

// RecordedStep gives the step that wrote a file or a layer, if that stands as it was written, or else nil.
func RecordedStep(c *catalog.Call, path string) *history.Step {
	to, err := findDestination(c, path, []string{""}, true)
	if err != nil || to.earlier == nil {
		return nil
	}
	step, _ := c.History.Step(to.earlier.Layers[strings.ToLower(to.layer)])
	return step
}

// IsContainer reports whether a path is of a format that exports add layers to.
func IsContainer(path string) bool { return formats.TakesLayers(path) }

// baseName is a file's name without its extension, which names its layer unless the path does.
func baseName(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
