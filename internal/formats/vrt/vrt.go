// Package vrt reads GDAL's virtual rasters: mosaics and stacks of other files. GDAL's own driver stays switched off,
// since it would open any file or URL that is named, and run code. Here each source is confined and opened as any
// raster is.
package vrt

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const flattenHint = "Save it as one file, with `gdal_translate FILE out.tif`."

// document is the part of a VRT that is understood.
type document struct {
	XMLName      xml.Name
	Width        int    `xml:"rasterXSize,attr"`
	Height       int    `xml:"rasterYSize,attr"`
	SubClass     string `xml:"subClass,attr"`
	SRS          string
	GeoTransform string
	Bands        []band `xml:"VRTRasterBand"`
}

type band struct {
	Type                               string `xml:"dataType,attr"`
	SubClass                           string `xml:"subClass,attr"`
	Description, UnitType, ColorInterp string
	NoDataValue, Scale                 *float64
	Offset                             float64
	Categories                         []string `xml:"CategoryNames>Category"`
	Colors                             []struct {
		R uint8 `xml:"c1,attr"`
		G uint8 `xml:"c2,attr"`
		B uint8 `xml:"c3,attr"`
		A uint8 `xml:"c4,attr"`
	} `xml:"ColorTable>Entry"`
	// Sources has every other element too, until the document is checked.
	Sources []source `xml:",any"`
}

// source puts a rectangle of a file's band into a rectangle of the VRT's.
type source struct {
	XMLName                            xml.Name
	Resampling                         string `xml:"resampling,attr"`
	File                               string `xml:"SourceFilename"`
	SourceBand                         string
	SrcRect, DstRect                   *rectangle
	NODATA, ScaleRatio                 *float64
	ScaleOffset                        float64
	LUT, Exponent, ColorTableComponent string
	// path is File once it has been confined.
	path string
}

type rectangle struct {
	X      float64 `xml:"xOff,attr"`
	Y      float64 `xml:"yOff,attr"`
	Width  float64 `xml:"xSize,attr"`
	Height float64 `xml:"ySize,attr"`
}

func read(s *driver.Source) (*document, error) {
	head, _ := driver.ReadTextHead(s.Path, 1024)
	if s.Options.Confine == nil || strings.Contains(string(head), "<OGRVRTDataSource") {
		return nil, driver.RefersElsewhere(s.Name, "is a VRT of features, or from outside the roots")
	}
	path, _, err := s.AsPlainXML(s.Path)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	d := &document{}
	if err := xml.Unmarshal(text, d); err != nil {
		return nil, s.ReadError(err)
	}
	if d.XMLName.Local != "VRTDataset" || d.Width < 1 || d.Height < 1 || d.Bands == nil {
		return nil, s.Damaged("it describes no raster")
	}
	return d, d.check(s)
}

func (d *document) check(s *driver.Source) error {
	computes := d.SubClass != ""
	for i := range d.Bands {
		b := &d.Bands[i]
		computes = computes || b.SubClass != "" && b.SubClass != "VRTSourcedRasterBand"
		b.Sources = slices.DeleteFunc(b.Sources, func(from source) bool {
			return !strings.HasSuffix(from.XMLName.Local, "Source")
		})
		for j := range b.Sources {
			computes = computes || !b.Sources[j].isPlain()
			if err := b.Sources[j].confine(s); err != nil {
				return err
			}
		}
	}
	if computes {
		return fault.New(fault.Unreadable, "%s warps, blends or computes its cells, and is no plain mosaic or stack.",
			s.Name).WithHint(flattenHint)
	}
	return nil
}

// isPlain reports whether each cell is simply one of the source's.
func (from *source) isPlain() bool {
	a, b := from.SrcRect, from.DstRect
	isResized := a != nil && b != nil &&
		(int(a.Width+0.5) != int(b.Width+0.5) || int(a.Height+0.5) != int(b.Height+0.5))
	blends := isResized && from.Resampling != "" && !strings.HasPrefix(from.Resampling, "near")
	return slices.Contains([]string{"SimpleSource", "ComplexSource"}, from.XMLName.Local) && !blends &&
		from.LUT+from.Exponent+from.ColorTableComponent == ""
}

func (from *source) confine(s *driver.Source) error {
	name := strings.ReplaceAll(strings.TrimSpace(from.File), `\`, "/")
	// A path that is not marked as relative is still most often meant so.
	from.path = filepath.Join(filepath.Dir(s.Path), name)
	if filepath.IsAbs(name) {
		from.path = filepath.Clean(name)
	}
	if strings.Contains(name, "://") || strings.HasPrefix(name, "/vsi") || s.Options.Confine(from.path) != nil {
		return driver.RefersElsewhere(s.Name, "is a VRT with a source outside the roots")
	}
	if _, err := os.Stat(from.path); err != nil {
		return fault.New(fault.Unreadable, "%s is a VRT, and its source %.200s is missing.", s.Name, name).
			WithHint("Put the file there, or make the VRT again with `gdalbuildvrt`.")
	}
	if driver.Extension(from.path) == ".vrt" {
		return fault.New(fault.Unreadable, "%s is a VRT of other VRTs.", s.Name).WithHint(flattenHint)
	}
	return nil
}

// List checks the file and its sources.
func List(s *driver.Source) ([]layer.Entry, error) {
	if _, err := read(s); err != nil {
		return nil, err
	}
	return []layer.Entry{{Kind: layer.Raster}}, nil
}

// Parts lists the file, and the parts of its sources.
func Parts(s *driver.Source) ([]string, error) {
	d, err := read(s)
	if err != nil {
		return nil, err
	}
	parts, seen := []string{s.Path}, map[string]bool{}
	for _, b := range d.Bands {
		for _, from := range b.Sources {
			if seen[from.path] {
				continue
			}
			seen[from.path] = true
			own, err := s.Formats.Parts(from.path, layer.ReadOptions{})
			if err != nil {
				return nil, err
			}
			parts = append(parts, own...)
		}
	}
	return parts, nil
}
