package online

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/raster"
	"github.com/alidade-gis/alidade/internal/ops"
	"github.com/alidade-gis/alidade/internal/ops/online/stac"
)

func init() {
	ops.Define(ImageryAndPlaces, readImagery, ops.Operation{
		Name:   "read_imagery",
		Order:  2,
		ArcGIS: "Add Data From STAC",
		QGIS:   "Add raster layer (HTTP)",
		Summary: "Fetch just the needed part of a scene from stac_search, or of any cloud-optimised GeoTIFF, " +
			"as a raster of real values whose bands have names. For NDVI, " +
			"raster_calculator then takes (a['nir'] - a['red']) / (a['nir'] + a['red']).",
		Chinese: "读取影像：只下载 STAC 影像或远程 COG 中所需范围的波段，换算为真实值，并去除云。",
		Words: "download or load Sentinel or Landsat bands for a study area; remote COG window from a URL; 下载影像 " +
			"获取波段 遥感 哨兵",
		Example:  `{"scene": "S2B_T50RNS_20260704T025529_L2A", "bands": ["red", "nir"], "area": "project_boundary"}`,
		IsOnline: true,
	})
}

type readImageryParams struct {
	Scene string   `or:"" doc:"From stac_search."`
	URL   string   `or:"" doc:"Of a GeoTIFF, in place of scene."`
	Bands []string `or:"" doc:"Such as red, nir or B11; for a URL, numbers. By default red, green, blue and nir, or all that a URL has."`
	imageryOf
	MaskClouds bool `or:"true" doc:"Make nodata of what Sentinel-2's own classification calls cloud or its shadow."`
}

func readImagery(r *ops.Run, p *readImageryParams) (ops.Output, error) {
	if (p.Scene == "") == (p.URL == "") || len(p.Bands) > 20 {
		return nil, r.Refuse("", "read_imagery needs either scene or url, and takes up to 20 bands.")
	}
	box, err := p.box(r)
	if err != nil {
		return nil, err
	}
	r.NameStem = "imagery"
	if p.Scene != "" {
		return readScene(r, p, box)
	}
	fetcher, err := catalog.Fetcher()
	if err != nil {
		return nil, err
	}
	r.Catalog.Work.Defer(fetcher.Close)
	c, err := openRemoteWindow(r, fetcher, p.URL, box, func(int) stac.Packing { return stac.Packing{} })
	if err != nil {
		return nil, err
	}
	if len(p.Bands) == 0 {
		return ops.NewRasterOutput(c.Raster), nil
	}
	var bands []*raster.Raster
	for _, which := range p.Bands {
		band, err := r.Band(c, which)
		if err != nil {
			return nil, err
		}
		bands = append(bands, band.Raster)
	}
	return ops.NewRasterOutput(raster.Stack(bands)), nil
}

// openRemoteWindow opens the part of a GeoTIFF that a box of degrees meets. packing holds where the file does not say.
func openRemoteWindow(
	r *ops.Run, fetcher *fetch.Fetcher, address string, box geom.Box, packing func(band int) stac.Packing,
) (*ops.Raster, error) {
	file, ref, err := r.Catalog.OpenRemote(fetcher, address)
	if err != nil {
		return nil, err
	}
	r.Record(ref)
	for i := range file.Bands {
		band := &file.Bands[i]
		known := packing(i)
		if band.Scale == 1 && band.Offset == 0 && known.Scale != 0 {
			band.Scale = known.Scale
			band.Offset = known.Offset
		}
		if !band.HasNoData && known.NoData != nil {
			band.HasNoData = true
			band.NoData = *known.NoData
		}
		if band.Scale != 1 || band.Offset != 0 {
			r.Note(note.Measure, "Stored numbers were multiplied by %g, and %g was added.", band.Scale, band.Offset)
		}
	}
	whole, notes, err := catalog.AssignRasterCRS(ref.Label, file, nil)
	if err != nil {
		return nil, err
	}
	r.Notes.Merge(notes...)
	c := &ops.Raster{Raster: whole, Name: ref.Label}
	if err := c.CheckCRS(); err != nil {
		return nil, err
	}
	wanted, err := windowOf(c.Grid, box)
	if err != nil {
		return nil, err
	}
	window, meets := c.Within(wanted)
	if !meets {
		extent := c.Extent(crs.WGS84())
		hint := fmt.Sprintf(
			"It covers longitude %.3f to %.3f and latitude %.3f to %.3f.",
			extent.MinX, extent.MaxX, extent.MinY, extent.MaxY)
		return nil, r.Refuse(hint, "The image does not meet the area.")
	}
	if window != wanted {
		r.Note(note.NoData, "The image covers only a part of the area. mosaic joins several.")
	}
	// The file's own columns and rows, which are not those of c if that was turned upright.
	asStored := raster.Grid{Width: file.Width, Height: file.Height, Transform: file.Transform, CRS: c.CRS}
	wantedAsStored, err := windowOf(asStored, box)
	if err != nil {
		return nil, err
	}
	searched, _ := asStored.Within(wantedAsStored)
	if err := file.FindFills(searched); err != nil {
		return nil, err
	}
	r.Notes.Merge(file.Notes(ref.Label)...)
	return c.With(c.Crop(window)), nil
}

// windowOf gives the cells around a box of degrees, which may reach outside the grid.
func windowOf(grid raster.Grid, box geom.Box) (raster.Window, error) {
	inCells, err := grid.Placer(crs.WGS84())(box.Polygon())
	if err != nil {
		return raster.Window{}, err
	}
	return raster.Around(inCells.Bounds()), nil
}

// scene is the part of a catalogue's item that lies in a box.
type scene struct {
	catalogue *stac.Catalogue
	item      stac.Item
	box       geom.Box
}

func readScene(r *ops.Run, p *readImageryParams, box geom.Box) (ops.Output, error) {
	catalogue, err := p.openCatalogue(r)
	if err != nil {
		return nil, err
	}
	item, err := catalogue.Item(context.Background(), p.Scene)
	if err != nil {
		return nil, err
	}
	s := scene{catalogue: catalogue, item: item, box: box}
	wanted := p.Bands
	if wanted == nil {
		wanted = s.defaultBands()
	}
	result, err := s.stack(r, wanted)
	if err != nil {
		return nil, err
	}
	r.Values["scene"] = item.ID
	if !item.Time().IsZero() {
		r.Values["taken"] = item.Time()
	}
	applied := item.Properties.OffsetApplied
	if applied != nil && !*applied && item.Packing(item.Find(wanted[0]), 0).Offset != 0 {
		r.Note(note.Advisory,
			"This collection often misstates its offset. If many values are below 0, use sentinel-2-c1-l2a.")
	}
	cloudy := raster.Tally{}
	if p.MaskClouds && item.Find("scl") != "" {
		result, err = s.maskClouds(r, result, cloudy)
		if err != nil {
			return nil, err
		}
	} else if p.MaskClouds && item.Properties.Cloud != nil {
		r.Note(note.Advisory,
			"The scene has no classification by which to mask clouds, so look at it before trusting its values.")
	}
	r.WhyEmpty = "The area may be clouded, or beside the satellite's track. Try another scene."
	return ops.NewRasterOutput(result, func(stored *raster.Stored) {
		if all := float64(result.Width) * float64(result.Height); float64(stored.Cells) < all {
			r.Note(note.NoData,
				"%.1f %% of the cells are nodata, %.1f %% because of cloud or its shadow.",
				100-100*float64(stored.Cells)/all, 100*float64(cloudy.Sum())/all)
		}
	}), nil
}

func (s scene) defaultBands() []string {
	isAbsent := func(name string) bool { return s.item.Find(name) == "" }
	if present := slices.DeleteFunc([]string{"red", "green", "blue", "nir"}, isAbsent); len(present) > 0 {
		return present
	}
	return []string{cmp.Or(s.item.Find("data"), "red")}
}

func (s scene) openAsset(r *ops.Run, name string) (*ops.Raster, error) {
	key := s.item.Find(name)
	if key == "" {
		return nil, fault.New(fault.NotFound, "The scene has no GeoTIFF %.60q.", name).
			WithHint("It has %s.", fault.List(s.item.BandNames(), 40))
	}
	href := s.item.Assets[key].Href
	if !strings.HasPrefix(href, "http") {
		return nil, fault.New(fault.Unreachable, "This catalogue does not offer %s over HTTP.", name).
			WithHint("Search another, such as planetary-computer.")
	}
	signed, err := s.catalogue.Sign(context.Background(), href)
	if err != nil {
		return nil, err
	}
	packing := func(band int) stac.Packing { return s.item.Packing(key, band) }
	return openRemoteWindow(r, s.catalogue.Fetcher, signed, s.box, packing)
}

// stack gives the bands of some assets, on the finest of their grids.
func (s scene) stack(r *ops.Run, wanted []string) (*raster.Raster, error) {
	var assets []*ops.Raster
	for _, name := range wanted {
		asset, err := s.openAsset(r, name)
		if err != nil {
			return nil, err
		}
		assets = append(assets, asset)
	}
	finest := slices.MaxFunc(assets, func(a, b *ops.Raster) int { return cmp.Compare(a.Width, b.Width) })
	var bands []*raster.Raster
	for i, asset := range assets {
		for b := range asset.Bands {
			band, _, err := r.Catalog.Work.Align(asset.Band(b), finest.Grid, "")
			if err != nil {
				return nil, err
			}
			if len(asset.Bands) == 1 {
				band.Bands[0].Description = wanted[i]
			}
			bands = append(bands, band)
		}
	}
	return raster.Stack(bands), nil
}

// cloudClasses are shadow, two grades of cloud, and cirrus, in Sentinel-2's scene classification.
var cloudClasses = []float64{3, 8, 9, 10}

// maskClouds makes nodata of the cloudy cells of an image, and counts them as it is read.
func (s scene) maskClouds(r *ops.Run, image *raster.Raster, cloudy raster.Tally) (*raster.Raster, error) {
	asset, err := s.openAsset(r, "scl")
	if err != nil {
		return nil, err
	}
	classification, _, err := r.Catalog.Work.Align(asset.Raster, image.Grid, raster.Nearest)
	if err != nil {
		return nil, err
	}
	return image.Map(image.Bands, func(w raster.Window, values []float64) error {
		classes, err := classification.Read(0, w)
		if err != nil {
			return err
		}
		cloudy[w] = 0
		for i, class := range classes {
			if slices.Contains(cloudClasses, class) {
				values[i] = math.NaN()
				cloudy[w]++
			}
		}
		return nil
	}), nil
}
