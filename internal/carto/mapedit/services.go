package mapedit

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/carto/tiles"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// The types of URL that are no kind of layer themselves.
const (
	fileType mapdoc.Kind = "file"
	cogType  mapdoc.Kind = "cog"
)

// URLTypes lists what a URL may serve.
func URLTypes() []mapdoc.Kind {
	return []mapdoc.Kind{
		fileType, cogType, mapdoc.XYZ, mapdoc.WMS, mapdoc.WMTS, mapdoc.VectorTiles, mapdoc.PMTiles, mapdoc.Image,
		mapdoc.Tiles3D, mapdoc.Lidar, mapdoc.CZML,
	}
}

func guessType(address string, parsed *url.URL) mapdoc.Kind {
	lower := strings.ToLower(address)
	name := strings.ToLower(path.Base(parsed.Path))
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	switch template := strings.Contains(address, "{"); {
	case ends(".pmtiles"):
		return mapdoc.PMTiles
	case template && ends(".pbf", ".mvt") || ends("tiles.json", "tilejson.json"):
		return mapdoc.VectorTiles
	case strings.Contains(lower, "service=wmts") || ends("wmts", "wmtscapabilities.xml") ||
		strings.Contains(lower, "{tilematrix}"):
		return mapdoc.WMTS
	case strings.Contains(lower, "service=wms") || ends("wms", "wmsserver"):
		return mapdoc.WMS
	case template:
		return mapdoc.XYZ
	case ends(".tif", ".tiff"):
		return cogType
	case ends(".png", ".jpg", ".jpeg", ".webp"):
		return mapdoc.Image
	case ends("tileset.json"):
		return mapdoc.Tiles3D
	case ends(".las", ".laz") || name == "ept.json":
		return mapdoc.Lidar
	case ends(".czml"):
		return mapdoc.CZML
	}
	return fileType
}

// connect makes a layer of what a URL serves.
func connect(s *mapsource.Session, l *mapdoc.Layer, in NewLayer) error {
	l.URL = strings.NewReplacer("{s}", "a", "{a-c}", "a", "{r}", "", "%7B", "{", "%7D", "}").
		Replace(in.URL)
	l.Altitude = in.Altitude
	parsed, err := fetch.Parse(l.URL)
	if err == nil {
		l.Kind, err = mapdoc.Choose("type", cmp.Or(in.Kind, guessType(l.URL, parsed)), URLTypes())
	}
	if err = cmp.Or(err, s.Remote.Fetcher.Check(l.URL)); err != nil {
		return err
	}
	if err := in.checkFor(l); err != nil {
		return err
	}
	switch l.Kind {
	case fileType:
		l.Selection = layer.Selection{Box: in.Box, Where: in.Where}
		return pinSource(s, l, l.URL)
	case cogType:
		l.Kind = mapdoc.Raster
	case mapdoc.XYZ:
		return checkTemplate(l.URL)
	case mapdoc.WMS:
		return connectWMS(l, parsed, in.Sublayers)
	case mapdoc.WMTS:
		return connectWMTS(s, l, parsed, in.Sublayers)
	case mapdoc.VectorTiles, mapdoc.PMTiles:
		return connectTiles(s, l, in.Sublayers)
	case mapdoc.Image:
		return connectPicture(s, l, in.Box)
	}
	return nil
}

// checkFor refuses an argument that the layer's type has no use for.
func (in NewLayer) checkFor(l *mapdoc.Layer) error {
	isTemplate := strings.Contains(l.URL, "{")
	hasSublayers := slices.Contains([]mapdoc.Kind{mapdoc.WMS, mapdoc.VectorTiles, mapdoc.PMTiles}, l.Kind) ||
		l.Kind == mapdoc.WMTS && !isTemplate
	switch {
	case len(in.Sublayers) > 0 && !hasSublayers:
		return unusedArgument("sublayers", l, "a WMS, the capabilities of a WMTS, or vector tiles. "+
			"A layer of a file or a feature service follows its URL after #")
	case len(in.Box) > 0 && l.Kind != mapdoc.Image && l.Kind != fileType:
		return unusedArgument("bbox", l, "an image, a file or a feature service. update_map sets the view")
	case in.Where != "" && l.Kind != fileType:
		return unusedArgument("where", l, "a file or a feature service")
	case in.Altitude != 0 && l.Kind != mapdoc.Tiles3D:
		return unusedArgument("altitude", l, "3d-tiles")
	}
	return nil
}

func unusedArgument(name string, l *mapdoc.Layer, use string) error {
	return fault.New(fault.InvalidArgument, "%s would have no effect on this layer, which is %s.", name, l.Kind).
		WithHint("Leave it out: it is for %s.", use)
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

func checkTemplate(template string) error {
	filled := tiles.ID{}.URL(strings.ReplaceAll(template, "{-y}", "{y}"), "")
	has := func(part string) bool { return strings.Contains(template, part) }
	if placeholder.MatchString(filled) ||
		!has("{quadkey}") && !has("{bbox-epsg-3857}") && (!has("{z}") || !has("{x}") || !has("y}")) {
		return fault.New(fault.InvalidArgument, "%.200s is not a template of tiles.", redact.URL(template)).
			WithHint("It needs {z}, {x} and {y} (or {-y} for TMS), and no other part in braces.")
	}
	return nil
}

// withParameters sets parameters in a service's URL, whatever their case was. It leaves braces as they are.
func withParameters(address *url.URL, defaults, fixed map[string]string) string {
	query := url.Values{}
	for name, value := range defaults {
		query.Set(name, value)
	}
	for name, values := range address.Query() {
		upper := strings.ToUpper(name)
		if _, isDefault := defaults[upper]; isDefault {
			query[upper] = values
		} else if _, isFixed := fixed[upper]; !isFixed {
			query[name] = values
		}
	}
	for name, value := range fixed {
		if value != "" {
			query.Set(name, value)
		}
	}
	out := *address
	out.RawQuery = strings.NewReplacer("%7B", "{", "%7D", "}").Replace(query.Encode())
	out.Fragment = ""
	return out.String()
}

func parameter(address *url.URL, name string) string {
	for key, values := range address.Query() {
		if strings.EqualFold(key, name) {
			return values[0]
		}
	}
	return ""
}

func connectWMS(l *mapdoc.Layer, address *url.URL, sublayers []string) error {
	names := cmp.Or(strings.Join(sublayers, ","), parameter(address, "layers"))
	version := cmp.Or(parameter(address, "version"), "1.1.1")
	if names == "" {
		return fault.New(fault.InvalidArgument, "A WMS needs the names of its layers.").
			WithHint("Give them as sublayers.")
	}
	fixed := map[string]string{
		"SERVICE": "WMS",
		"REQUEST": "GetMap",
		"VERSION": version,
		"LAYERS":  names,
		"SRS":     "EPSG:3857",
		"CRS":     "",
		"BBOX":    "{bbox-epsg-3857}",
		"WIDTH":   "512",
		"HEIGHT":  "512",
	}
	if version >= "1.3" {
		fixed["SRS"], fixed["CRS"] = "", "EPSG:3857"
	}
	l.URL = withParameters(address,
		map[string]string{"STYLES": "", "FORMAT": "image/png", "TRANSPARENT": "TRUE"}, fixed)
	l.TileSize = 512
	return nil
}

func connectTiles(s *mapsource.Session, l *mapdoc.Layer, sublayers []string) (err error) {
	var described mapsource.TileJSON
	switch {
	case l.Kind == mapdoc.PMTiles:
		archive, err := s.Remote.OpenArchive(l.URL)
		if err != nil {
			return err
		}
		l.Bounds = archive.Bounds
		if !archive.Vector && len(sublayers) > 0 {
			return unusedArgument("sublayers", l, "an archive of vector tiles, and this one holds pictures")
		}
		if !archive.Vector {
			return nil
		}
		metadata, _ := archive.Metadata()
		_ = json.Unmarshal(metadata, &described)
	case strings.Contains(l.URL, "{"):
		l.MaxZoom = new(14.0)
		err = checkTemplate(l.URL)
	default:
		described, err = s.Remote.ReadTileJSON(l.URL)
	}
	if err != nil {
		return err
	}
	for _, known := range described.Layers {
		l.Sublayers = append(l.Sublayers, known.ID)
	}
	for i := 0; i < len(sublayers) && l.Sublayers != nil; i++ {
		if sublayers[i], err = mapdoc.Choose("sublayer", sublayers[i], l.Sublayers); err != nil {
			return err
		}
	}
	if len(sublayers) > 0 {
		l.Sublayers = sublayers
	}
	if len(l.Sublayers) == 0 || len(l.Sublayers) > mapdoc.MaxLayers {
		return fault.New(fault.InvalidArgument, "These vector tiles do not say which of their layers to draw.").
			WithHint("Name up to %d as sublayers.", mapdoc.MaxLayers)
	}
	return nil
}

func connectPicture(s *mapsource.Session, l *mapdoc.Layer, box []float64) error {
	if len(box) != 4 || (&mapdoc.Map{}).CheckView(&mapdoc.View{Box: box}) != nil || box[0] > box[2] {
		return fault.New(fault.InvalidArgument, "A picture needs its place.").
			WithHint("Give bbox: [west, south, east, north] in degrees.")
	}
	l.Corners = [][2]float64{{box[0], box[3]}, {box[2], box[3]}, {box[2], box[1]}, {box[0], box[1]}}
	data, err := s.Remote.Fetcher.Get(context.Background(), l.URL)
	if err == nil {
		_, err = mapsource.DecodePicture(data)
	}
	if err == nil {
		l.Picture, err = s.Catalog.Attach(redact.URL(l.URL), data)
	}
	return err
}
