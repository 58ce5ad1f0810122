package reference

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// generatedTable matches a table between two comments, of which the first names it.
var generatedTable = regexp.MustCompile(`(?s)(<!-- The table of (\w+) formats is made by .*?-->\n).*?(<!-- End -->)`)

// Formats is docs/reference/formats.md, given that page, with its tables made anew from the registry.
func Formats(page string) string {
	tables := map[string]string{
		"readable":    "| Format | Extensions | Details |\n|---|---|---|\n",
		"writable":    "| Format | Keeps | Changes |\n|---|---|---|\n",
		"unsupported": "| Format | Extensions | Advice |\n|---|---|---|\n",
	}
	const row = "| %s | %s | %s |\n"
	for _, f := range formats.All() {
		extensions := "`" + strings.Join(f.Extensions, "`, `") + "`"
		extensions = strings.Replace(extensions, ", ``", " or none", 1)
		if f.Extensions == nil {
			extensions = "a folder"
		}
		switch {
		case f.Unsupported != "":
			tables["unsupported"] += fmt.Sprintf(row, f.Name, extensions, f.Unsupported)
		case f.List != nil || f.Open != nil || f.LocateRaster != nil:
			tables["readable"] += fmt.Sprintf(row, f.Name, extensions, readingDetails(f))
		}
		if f.Export != nil {
			tables["writable"] += fmt.Sprintf(row, "`"+f.Extensions[0]+"`", f.Export.Keeps, f.Export.Changes)
		}
	}
	return generatedTable.ReplaceAllStringFunc(page, func(old string) string {
		match := generatedTable.FindStringSubmatch(old)
		return match[1] + "\n" + tables[match[2]] + "\n" + match[3]
	})
}

func readingDetails(f *driver.Format) string {
	switch {
	case f.Kind != layer.Raster:
		return f.Details
	case f.ExportRaster != nil:
		return strings.TrimSpace("A [raster](../guides/rasters.md), which is also written. " + f.Details)
	}
	return strings.TrimSpace("A [raster](../guides/rasters.md). " + f.Details)
}
