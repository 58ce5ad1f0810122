package symbology

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/geo/raster"
)

var elevation = regexp.MustCompile(`(?i)(^|[^a-z])(dem|dtm|dsm)([^a-z]|$)|elev|srtm|terrain|altitude|高程|地形`)

// derived has the ramps for what operations make, by the band's description.
var derived = map[string]string{
	"slope":     "ylorrd",
	"aspect":    "spectral",
	"hillshade": "gray",
	"observers": "greens",
	"density":   "ylorrd",
}

// defaultRasterStyle shows a picture in its colours, a colour table as its classes, and heights as shaded relief.
func defaultRasterStyle(r *mapsource.Raster, l *mapdoc.Layer) {
	style := &l.Style
	if style.Bands == nil {
		style.Bands = []int{1}
		var channels []int
		for _, names := range [][]string{{"red", "b4", "b04"}, {"green", "b3", "b03"}, {"blue", "b2", "b02"}} {
			channels = append(channels, 1+slices.IndexFunc(r.Bands, func(b gdal.Band) bool {
				return strings.EqualFold(b.Channel, names[0]) || slices.Contains(names, strings.ToLower(b.Description))
			}))
		}
		if !slices.Contains(channels, 0) {
			style.Bands = channels
		} else if (len(r.Bands) == 3 || len(r.Bands) == 4) && !raster.IsDated(r.Bands[0].Description) {
			style.Bands = []int{1, 2, 3}
		}
	}
	band := r.Bands[max(0, min(len(r.Bands), style.Bands[0])-1)]
	style.Scheme = mapdoc.Stretch
	if band.Palette != nil || band.Classes != nil && len(band.Classes) <= mapdoc.MaxClasses {
		// Classes that were cut at breaks have an order.
		style.Scheme = mapdoc.Categories
		if band.Palette == nil && strings.ContainsAny(band.Classes[1], "<≤") {
			style.Ramp = cmp.Or(style.Ramp, "ylorrd")
		}
	} else if ramp := derived[band.Description]; ramp != "" {
		style.Ramp = cmp.Or(style.Ramp, ramp)
	} else if source := cmp.Or(l.Data, &mapdoc.Data{Source: l.URL}).Source; len(r.Bands) == 1 && style.Ramp == "" &&
		!strings.Contains(source, "_wbt_") &&
		elevation.MatchString(l.Name+" "+band.Description+" "+mapsource.DefaultName(source)) {
		style.Ramp, style.Hillshade = "terrain", true
	}
}

// hasCollar reports whether heights seem to have been padded with zeros, as reprojected ones often are.
func hasCollar(r *mapsource.Raster, band int) bool {
	if band < 1 || band > len(r.Bands) || r.Bands[band-1].HasNoData {
		return false
	}
	for corner := range 4 {
		cell, err := r.Sample(band-1,
			gdal.Window{X: corner % 2 * (r.Width - 1), Y: corner / 2 * (r.Height - 1), Width: 1, Height: 1}, 1, 1)
		if err != nil || cell[0] != 0 {
			return false
		}
	}
	return true
}

// UpdateRaster is Update for a raster layer. One without a scheme gets its default style.
func UpdateRaster(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, reclass bool) error {
	r, err := s.OpenRaster(l)
	if err != nil {
		return err
	}
	defer r.Close()
	style := &l.Style
	if style.Scheme == "" {
		defaultRasterStyle(r, l)
		if shown := r.Bands[0]; len(r.Bands) > 1 && slices.Equal(style.Bands, []int{1}) &&
			raster.IsDated(shown.Description) {
			s.Notes.Add(note.NotDrawn, "%s shows the first of its %d bands, %s. style_layer's bands chooses another.",
				l.Name, len(r.Bands), shown.Description)
		}
		if style.Hillshade && hasCollar(r, style.Bands[0]) {
			style.NoData = []float64{0}
			s.Notes.Add(note.NotDrawn, "%s declares no nodata, and has 0 in every corner, "+
				"so cells of 0 are left out. style_layer with nodata: [] draws them.", l.Name)
		}
	}
	if len(style.Bands) != 1 && len(style.Bands) != 3 || slices.Min(style.Bands) < 1 ||
		slices.Max(style.Bands) > len(r.Bands) {
		return fault.New(fault.InvalidArgument, "bands is %v, and %s has %s.",
			style.Bands, l.Name, note.Count(len(r.Bands), "band")).
			WithHint("Give one band, or three for red, green and blue, counting from 1.")
	}
	if len(style.Bands) == 3 && (style.Scheme != mapdoc.Stretch || style.Hillshade) {
		return fault.New(fault.InvalidArgument, "%s is shown as red, green and blue.", l.Name).
			WithHint("Give bands: [1] to classify or shade one band.")
	}
	band := r.Bands[style.Bands[0]-1]
	style.Caption = band.Description
	if band.Unit != "" {
		style.Caption = strings.TrimSpace(style.Caption + " (" + band.Unit + ")")
	}
	if style.Scheme == mapdoc.Stretch {
		return stretch(r, style)
	}
	if !reclass || style.Scheme == mapdoc.Palette {
		return nil
	}
	numbers, weight, err := r.Numbers(style.Bands[0])
	style.Sampled = weight > 1
	if err == nil {
		err = classifyCells(s, m, l, band, numbers)
	}
	if err != nil || style.Scheme == mapdoc.Palette {
		return err
	}
	if style.Sampled {
		s.Notes.Add(note.Shortened, "The classes of %s come from one cell in %.0f, so their counts are estimates.",
			l.Name, weight)
	}
	return style.Tally(func(add func(*glstyle.Feature, int64)) {
		cell := &glstyle.Feature{Keys: []string{""}, Values: []any{nil}}
		for i, v := range numbers.Values {
			cell.Values[0] = v
			add(cell, int64(math.Round(float64(numbers.Count(i))*weight)))
		}
	})
}

// stretch leaves out the extremes of a picture, which would make the rest grey, and keeps those of heights.
func stretch(r *mapsource.Raster, style *mapdoc.Style) error {
	style.Ramp = cmp.Or(style.Ramp, "viridis")
	if len(style.Ranges) == len(style.Bands) {
		return nil
	}
	style.Ranges = nil
	for _, band := range style.Bands {
		if b := r.Bands[band-1]; len(style.Bands) == 3 && b.Type == "Byte" && b.Scale == 1 {
			style.Ranges = append(style.Ranges, [2]float64{0, 255})
			continue
		}
		numbers, _, err := r.Numbers(band)
		if err != nil {
			return err
		}
		ends, cut := [2]float64{0, 1}, 0.02
		if len(style.Bands) == 1 {
			cut = 0
		}
		if len(numbers.Values) > 0 {
			ends = [2]float64{numbers.Quantile(cut), numbers.Quantile(1 - cut)}
			if ends[0] == ends[1] {
				ends = [2]float64{numbers.Min(), numbers.Max()}
			}
		}
		style.Ranges = append(style.Ranges, ends)
	}
	style.Ranges[0] = style.Stretcher(0).Balanced()
	return nil
}

func classifyCells(s *mapsource.Session, m *mapdoc.Map, l *mapdoc.Layer, band gdal.Band, numbers mapdoc.Numbers) error {
	if l.Style.Scheme != mapdoc.Categories {
		return graduate(s, m, l, numbers)
	}
	if len(numbers.Values) > 10_000 {
		return fault.New(fault.InvalidArgument,
			"%s has %d different values, which are measurements and not categories.",
			l.Name, len(numbers.Values)).
			WithHint("Use the scheme stretch, or breaks.")
	}
	counts := map[string]int64{}
	var palette []mapdoc.Category
	for i, v := range numbers.Values {
		class := mapdoc.Category{Value: glstyle.Text(v), Label: band.Classes[int64(v)]}
		counts[class.Value] = numbers.Count(i)
		if v >= 0 && int(v) < len(band.Palette) && l.Style.Ramp == "" {
			class.Color = mapdoc.Hex(band.Palette[int(v)])
		}
		if class.Label != "" || class.Color != "" {
			palette = append(palette, class)
		}
	}
	// A colour table with so many entries is a scanned picture's, and needs no legend.
	if len(palette) > mapdoc.MaxClasses && band.Palette != nil && l.Style.Preset == "" && l.Style.Categories == nil {
		l.Style.Scheme = mapdoc.Palette
		return nil
	}
	return categorise(m, l, counts, palette)
}
