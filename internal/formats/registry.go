package formats

import (
	"github.com/alidade-gis/alidade/internal/formats/cadastre"
	"github.com/alidade-gis/alidade/internal/formats/table"
	"math"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/archive"
	"github.com/alidade-gis/alidade/internal/formats/cad"
	"github.com/alidade-gis/alidade/internal/formats/dbf"
	"github.com/alidade-gis/alidade/internal/formats/driver"
	"github.com/alidade-gis/alidade/internal/formats/geodatabase"
	"github.com/alidade-gis/alidade/internal/formats/geojson"
	"github.com/alidade-gis/alidade/internal/formats/geopackage"
	"github.com/alidade-gis/alidade/internal/formats/grib"
	"github.com/alidade-gis/alidade/internal/formats/kml"
	"github.com/alidade-gis/alidade/internal/formats/las"
	"github.com/alidade-gis/alidade/internal/formats/mapinfo"
	"github.com/alidade-gis/alidade/internal/formats/mdb"
	"github.com/alidade-gis/alidade/internal/formats/netcdf"
	"github.com/alidade-gis/alidade/internal/formats/ogr"
	"github.com/alidade-gis/alidade/internal/formats/osm"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/formats/shapefile"
	"github.com/alidade-gis/alidade/internal/formats/vrt"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/geo/raster"
)

// registry has every format, in the order of the workbench's menu and of the docs. To add a format, add it to one of
// the lists below and run `make docs`. One that GDAL writes needs no other code: ogr.Open and ogr.Writer serve
// vectors, and rasterfile.Locate and rasterfile.Writer rasters. driver.Format explains the fields.
var registry = slices.Concat(vectorFormats, tableFormats, rasterFormats, scientificFormats, unsupportedFormats)

func init() {
	for _, f := range registry {
		gdal.Allow(f.OtherDrivers...)
		if f.GDALDriver != "" {
			gdal.Allow(f.GDALDriver)
		}
	}
}

var vectorFormats = driver.Registry{
	{
		Name:         "GeoPackage",
		Extensions:   []string{".gpkg"},
		MediaType:    "application/geopackage+sqlite3",
		Sidecars:     []string{"-wal"},
		GDALDriver:   gdal.GeoPackage,
		Container:    true,
		List:         geopackage.List,
		Open:         geopackage.Open,
		Scan:         geopackage.Scan,
		LocateRaster: geopackage.LocateRaster,
		Details:      "Layers, tables, rasters, aliases, coded domains and `fid`. Edits still in the `-wal` are read.",
		Export: &driver.Export{
			Write: ogr.Writer{
				FIDColumn:      "fid",
				GeometryColumn: "geom",
				MaxFID:         math.MaxInt64 - 1,
				Aliases:        true,
				Domains:        true,
				EmptyGeometry:  true,
				AdaptField:     ogr.AdaptToGeoPackage,
				Prepare:        geopackage.CheckLayerName,
				Finish:         geopackage.StoreAliases,
			}.Write,
			TakesLayers: true,
			Remark:      "the best default",
			Keeps:       "several layers, tables, mixed geometry, aliases, domains, text widths, Z and M",
			Changes:     "times of day become text; timestamps keep milliseconds",
		},
		ExportRaster: rasterfile.Writer{
			Types:   []string{raster.Float32},
			Bands:   []int{1},
			NorthUp: true,
			NoNaN:   true,
		},
	},
	{
		Name:       "SQLite or SpatiaLite",
		Extensions: []string{".sqlite", ".sqlite3", ".spatialite"},
		Sidecars:   []string{"-wal"},
		GDALDriver: gdal.SQLite,
		Container:  true,
		List:       geopackage.ListSQLite,
		Open:       geopackage.OpenSQLite,
		Details:    "Tables, and no views. The values decide a field's type. Edits still in the `-wal` are read.",
	},
	{
		Name:          "Shapefile",
		Extensions:    []string{".shp"},
		StaleSidecars: ".shx .prj .qpj .cpg .qix .sbn .sbx .fbn .fbx .ain .aih .atx .ixs .mxs .idm .ind",
		Sidecars:      []string{".shx", ".dbf", ".prj", ".cpg"},
		GDALDriver:    gdal.Shapefile,
		Kind:          layer.Vector,
		Open:          shapefile.Open,
		Scan:          shapefile.Scan,
		Details:       "A missing `.shx` is rebuilt. Multipatches become multipolygons.",
		Export: &driver.Export{
			Write: ogr.Writer{
				Options:      []string{"2GB_LIMIT=YES"},
				WidthInBytes: true,
				MaxNameBytes: 10,
				OneFamily:    true,
				OneLayout:    true,
				AdaptField:   shapefile.AdaptField,
				AdaptValue:   shapefile.AdaptValue,
				Prepare:      shapefile.Prepare,
				Explain:      shapefile.ExplainSize,
			}.Write,
			TakesGBK: true,
			Keeps:    "text in UTF-8, or with `encoding` in GBK; widths, Z and M",
			Changes: "names have 10 bytes and text 254; booleans become 0 and 1, and times text; " +
				"empty text becomes NULL; past 2 GB or 255 fields is an error",
		},
	},
	{
		Name:       "dBASE",
		Extensions: []string{".dbf"},
		Sidecars:   []string{".cpg"},
		Kind:       layer.Table,
		Open:       dbf.Open,
		Details:    "One that belongs to no shapefile or MapInfo table.",
	},
	{
		Name:         "File Geodatabase",
		Chinese:      "文件地理数据库",
		Extensions:   []string{".gdb"},
		IsFolder:     true,
		GDALDriver:   gdal.Geodatabase,
		Container:    true,
		List:         geodatabase.List,
		Open:         geodatabase.Open,
		LocateRaster: geodatabase.LocateRaster,
		Details:      "Layers, tables, aliases, coded domains and `OBJECTID`. Rasters need GDAL 3.7.",
		Export: &driver.Export{
			Write: ogr.Writer{
				FIDColumn:      "OBJECTID",
				GeometryColumn: "SHAPE",
				MaxFID:         1 << 28, // object ids are positions in an index, so a sparse one is costly
				OneFamily:      true,
				OneLayout:      true,
				Aliases:        true,
				Domains:        true,
				LocalTimes:     true,
				AdaptField:     geodatabase.AdaptField,
				Prepare:        geodatabase.Prepare,
				Explain:        geodatabase.ExplainCRS,
			}.Write,
			TakesLayers:          true,
			TakesFeatureDatasets: true,
			Keeps:                "several layers, feature datasets, tables, aliases, domains, text widths, Z and M",
			Changes: "coordinates snap to about 0.1 mm; booleans become 0 and 1, dates timestamps, " +
				"and integers past 32 bits doubles or text; names keep letters, digits and `_`",
		},
	},
	{
		Name:       "Personal geodatabase or Access",
		Extensions: []string{".mdb", ".accdb"},
		Container:  true,
		List:       mdb.List,
		Open:       mdb.Open,
		Details:    "Layers, tables, aliases and coded domains, through [mdbtools](#converters).",
	},
	{
		Name:       "GeoJSON",
		Extensions: []string{".geojson", ".geojsonl", ".geojsons", ".geojsonseq"},
		MediaType:  "application/geo+json",
		Kind:       layer.Vector,
		Open:       geojson.Open,
		Details:    "Nested values are JSON text. A feature's id is `id`, or `feature_id` if that name is taken.",
		Export: &driver.Export{
			Write:   geojson.Write,
			CRS:     driver.DefaultWGS84,
			Keeps:   "exact coordinates, mixed geometry, Z; a `crs` member if a CRS is asked for",
			Changes: "no M; NaN becomes NULL; times and bytes become text",
		},
	},
	{
		Name:       "JSON",
		Extensions: []string{".json", ".jsonl", ".ndjson"},
		MediaType:  "application/json",
		GDALDriver: gdal.EsriJSON,
		List:       geojson.List,
		Open:       geojson.Open,
		Details: "GeoJSON, TopoJSON, or Esri JSON with its dates, curves and quantised coordinates. " +
			"A list of other objects is read as a [table](tables.md).",
	},
	{
		Name:       "TopoJSON",
		Extensions: []string{".topojson"},
		GDALDriver: gdal.TopoJSON,
		Container:  true,
		List:       geojson.List,
		Open:       geojson.Open,
		Details:    "Each object is a layer.",
	},
	{
		Name:       "FlatGeobuf",
		Extensions: []string{".fgb"},
		MediaType:  "application/flatgeobuf",
		GDALDriver: gdal.FlatGeobuf,
		Kind:       layer.Vector,
		Open:       ogr.OpenFlatGeobuf,
		Export: &driver.Export{
			Write: ogr.Writer{
				Options:    []string{"SPATIAL_INDEX=NO"}, // the index would reorder the rows
				OneLayout:  true,
				AdaptField: ogr.AdaptToFlatGeobuf,
				Prepare:    ogr.PrepareFlatGeobuf,
			}.Write,
			Keeps:   "row order (it has no index), mixed geometry, Z and M",
			Changes: "dates become timestamps; GDAL 3.6 leaves out rows with no geometry",
		},
	},
	geoParquet,
	parquetFolder,
	{
		Name:       "KML",
		Extensions: []string{".kml"},
		MediaType:  "application/vnd.google-earth.kml+xml",
		Container:  true,
		List:       kml.List,
		Open:       kml.Open,
		Details:    "Each folder with placemarks is a layer. Styles and overlays are not read.",
		Export: &driver.Export{
			Write:   kml.Write,
			CRS:     driver.OnlyWGS84,
			Keeps:   "exact coordinates in WGS 84, mixed geometry, aliases, Z",
			Changes: "as GeoJSON; dates and integers past 15 digits become text",
		},
	},
	{
		Name:          "KMZ",
		Extensions:    []string{".kmz"},
		Container:     true,
		SkipInArchive: true,
		List:          archive.List,
		Unpack:        archive.Unpack,
		Details:       "As KML.",
	},
	{
		Name:       "GPX",
		Extensions: []string{".gpx"},
		GDALDriver: gdal.GPX,
		Container:  true,
		List:       ogr.ListGPX,
		Open:       ogr.OpenGPX,
		Details:    "`waypoints`, `routes`, `tracks`, `route_points`, `track_points`, where present.",
	},
	{
		Name:       "GML",
		Extensions: []string{".gml"},
		Sidecars:   []string{".xsd", ".gfs"},
		GDALDriver: gdal.GML,
		Container:  true,
		List:       ogr.ListGML,
		Open:       ogr.OpenGML,
		Details: "Types come from the `.xsd`, or else from the values. A `.gfs` is ignored. " +
			"Germany's `urn:adv:crs` names of UTM and Gauss-Krüger zones are known.",
	},
	{
		Name:       "DXF",
		Extensions: []string{".dxf"},
		GDALDriver: gdal.DXF,
		Kind:       layer.Vector,
		Open:       cad.OpenDXF,
		Details:    "ASCII only. See [drawings](#drawings).",
		Export: &driver.Export{
			Write:  cad.WriteDXF,
			Remark: "fields Layer and Text give layers and labels",
			Keeps:  "exact coordinates and Z, a layer for each value of the field `Layer`, and the field `Text` as labels",
			Changes: "Release 12; no other fields, CRS or M; each ring is a closed polyline, holes too; " +
				"degrees are refused",
		},
	},
	{
		Name:       "DWG",
		Extensions: []string{".dwg"},
		List:       cad.ListDWG,
		Open:       cad.OpenDWG,
		Details:    "As DXF, through [LibreDWG](#converters).",
	},
	{
		Name:       "LAS or LAZ point cloud",
		Extensions: []string{".las", ".laz"},
		List:       las.List,
		Open:       las.Open,
		Details: "Points with Z, `z`, `classification`, intensity, returns, time and colour. " +
			"Withheld points are left out. LAZ needs [LASzip](#converters).",
	},
	{
		Name:         "MBTiles",
		Extensions:   []string{".mbtiles"},
		Sidecars:     []string{"-wal"},
		GDALDriver:   gdal.MBTiles,
		OtherDrivers: []string{gdal.VectorTiles},
		Container:    true,
		List:         geopackage.ListMBTiles,
		Open:         geopackage.OpenMBTiles,
		LocateRaster: geopackage.LocateMBTiles,
		Details:      "The most detailed level. Pictures are a raster. Vector tiles give a row for each piece of a feature.",
	},
	{
		Name:       "MapInfo TAB",
		Extensions: []string{".tab"},
		Sidecars:   []string{".dat", ".dbf", ".map", ".id", ".ind"},
		GDALDriver: gdal.MapInfo,
		List:       mapinfo.ListTAB,
		Open:       mapinfo.OpenTAB,
	},
	{
		Name:       "MapInfo MIF",
		Extensions: []string{".mif"},
		Sidecars:   []string{".mid"},
		GDALDriver: gdal.MapInfo,
		Kind:       layer.Vector,
		Open:       mapinfo.OpenMIF,
	},
	{
		Name:       "OSM PBF or XML",
		Extensions: []string{".pbf", ".osm"},
		GDALDriver: gdal.OSM,
		Container:  true,
		List:       osm.List,
		Open:       osm.Open,
		Details: "OpenStreetMap's `points`, `lines`, `multilinestrings`, `multipolygons` and `other_relations`. " +
			"`other_tags` is JSON.",
	},
	{
		Name:          "Zip archive",
		Extensions:    []string{".zip"},
		MediaType:     "application/zip",
		Container:     true,
		SkipInArchive: true,
		List:          archive.List,
		Unpack:        archive.Unpack,
		Details: "Any of these formats but GeoParquet, VRT and other archives, in any folder. " +
			"A `.txt` is read in a GTFS feed, or if there is no other data.",
	},
	{
		Name:          "Compressed file",
		Extensions:    []string{".gz", ".bz2"},
		Compresses:    true,
		SkipInArchive: true,
		List:          archive.ListCompressed,
		Unpack:        archive.Decompress,
		Details:       "One file that a zip archive may hold, such as `trips.csv.gz`. Its sidecars are not read.",
	},
}

var geoParquet = &driver.Format{
	Name:          "GeoParquet",
	Extensions:    []string{".parquet", ".geoparquet"},
	MediaType:     "application/vnd.apache.parquet",
	SkipInArchive: true,
	List:          listParquet,
	Details:       "Versions 1.0 to 2.0, WKB and native encodings.",
	Export: &driver.Export{
		Keeps:   "GeoParquet 1.1: every type, several geometry columns, Z and M",
		Changes: "no aliases or domains",
	},
}

var parquetFolder = &driver.Format{
	Name:     "Folder of Parquet parts",
	IsFolder: true,
	Holds:    holdsParquetParts,
	Parts:    parquetParts,
	List:     listParquetFolder,
	Details: "One dataset, if its files are named as Spark, Dask, Arrow or DuckDB name parts, or the folder ends in " +
		"`.parquet`. Folders named `key=value` give fields.",
}

var tableFormats = driver.Registry{
	{
		Name:          "CSV",
		Extensions:    []string{".csv", ".tsv", ".txt"},
		StaleSidecars: ".csvt .prj",
		MediaType:     "text/csv",
		Sheet:         true,
		List:          listTable,
		Open:          openTable,
		Details:       "See [tables](tables.md).",
		Export: &driver.Export{
			Write: writeToPath(table.Write),
			Keeps: "see [tables](tables.md)",
		},
	},
	{
		Name:       "Excel",
		Extensions: []string{".xlsx", ".xlsm"},
		Container:  true,
		Sheet:      true,
		List:       listTable,
		Open:       openTable,
		Details:    "See [tables](tables.md).",
		Export: &driver.Export{
			Write: writeToPath(table.Write),
			Keeps: "see [tables](tables.md)",
		},
	},
	{
		Name:       "Excel 95 to 2003",
		Extensions: []string{".xls"},
		Container:  true,
		Sheet:      true,
		List:       listTable,
		Open:       openTable,
		Details:    "See [tables](tables.md).",
	},
	{
		Name:       "OpenDocument spreadsheet",
		Extensions: []string{".ods"},
		Container:  true,
		Sheet:      true,
		List:       listTable,
		Open:       openTable,
		Details:    "As Excel.",
	},
	{
		Name:       "Boundary points",
		Chinese:    "界址点坐标",
		Extensions: []string{".txt"},
		Sniff:      cadastre.Is,
		Kind:       layer.Vector,
		Open:       openBoundaryPoints,
		Details: "China's [boundary-point file](../tutorials/land.md#the-boundary-point-file), " +
			"as its content shows.",
		Export: &driver.Export{
			Write:  writeToPath(cadastre.Write),
			Remark: "China's boundary points",
			Keeps:  "see [the boundary-point file](../tutorials/land.md#the-boundary-point-file)",
		},
	},
}

// rasterSidecars adds those that a raster of any format may have to a format's own.
func rasterSidecars(own ...string) []string {
	return append(own, ".wld", ".prj", ".aux.xml", ".aux", ".ovr", ".msk", ".vat.dbf", ".vat.cpg")
}

var rasterFormats = driver.Registry{
	{
		Name:          "GeoTIFF",
		Extensions:    []string{".tif", ".tiff"},
		StaleSidecars: ".tfw .tfwx .tifw .tab .prj .wld .aux .rrd",
		MediaType:     "image/tiff",
		Sidecars:      rasterSidecars(".tfw", ".tifw", ".tiffw"),
		GDALDriver:    gdal.GeoTIFF,
		Kind:          layer.Raster,
		LocateRaster:  rasterfile.Locate,
		ExportRaster:  rasterfile.Writer{},
	},
	{
		Name:          "Erdas Imagine",
		Extensions:    []string{".img"},
		StaleSidecars: ".igw .igwx .imgw .ige .rde .prj .wld .aux .rrd",
		Sidecars:      rasterSidecars(".igw", ".ige", ".rrd"),
		GDALDriver:    gdal.Imagine,
		Kind:          layer.Raster,
		LocateRaster:  rasterfile.Locate,
		ExportRaster:  rasterfile.Writer{Options: []string{"COMPRESSED=YES"}},
	},
	{
		Name:          "ASCII grid",
		Extensions:    []string{".asc"},
		StaleSidecars: ".prj .wld .aux .rrd",
		Sidecars:      rasterSidecars(),
		GDALDriver:    gdal.ASCIIGrid,
		Kind:          layer.Raster,
		LocateRaster:  rasterfile.LocateASCIIGrid,
		Details:       "Esri's or GRASS's.",
		ExportRaster:  rasterfile.Writer{Bands: []int{1}, NorthUp: true, SquareCells: true, NoNaN: true},
	},
	{
		Name:         "Esri BIL, BIP, BSQ or float grid",
		Extensions:   []string{".bil", ".bip", ".bsq", ".flt"},
		Sidecars:     rasterSidecars(".hdr", ".blw", ".bpw", ".bqw", ".clr"),
		GDALDriver:   gdal.RawGrid,
		Kind:         layer.Raster,
		LocateRaster: rasterfile.LocateRaw,
		Details:      "With its `.hdr`.",
	},
	{
		Name:         "ENVI",
		Extensions:   rasterfile.ENVIExtensions,
		Sniff:        rasterfile.IsENVI,
		Sidecars:     rasterSidecars(".hdr"),
		GDALDriver:   gdal.ENVI,
		Kind:         layer.Raster,
		LocateRaster: rasterfile.LocateENVI,
		Details:      "With its `.hdr`.",
	},
	{
		Name:         "ArcInfo grid",
		IsFolder:     true,
		Holds:        rasterfile.HoldsFile(rasterfile.ArcInfoHeader),
		GDALDriver:   gdal.ArcInfoGrid,
		Kind:         layer.Raster,
		LocateRaster: rasterfile.LocateArcInfo,
		Details:      "The folder with `hdr.adf`. Its attribute table is not read.",
	},
	{
		Name:       "VRT",
		Extensions: []string{".vrt"},
		Parts:      vrt.Parts,
		Kind:       layer.Raster,
		List:       vrt.List,
		OpenCells:  vrt.OpenCells,
		Details:    "A mosaic or stack of files inside the roots. Where no source has data, it has none.",
	},
	{
		Name:         "SRTM tile",
		Extensions:   []string{".hgt"},
		GDALDriver:   gdal.SRTM,
		Kind:         layer.Raster,
		LocateRaster: rasterfile.Locate,
		Details:      "Its name, such as `N47E008.hgt`, says where it lies.",
	},
	{
		Name:          "PNG",
		Extensions:    []string{".png"},
		StaleSidecars: ".pgw .pgwx .pngw .prj .wld .aux .rrd",
		Sidecars:      rasterSidecars(".pgw", ".pngw"),
		GDALDriver:    gdal.PNG,
		Kind:          layer.Raster,
		List:          rasterfile.ListPicture,
		LocateRaster:  rasterfile.Locate,
		Details:       "With a world file.",
		ExportRaster: rasterfile.Writer{
			Options: []string{"WORLDFILE=YES"},
			Types:   []string{raster.Byte, "UInt16"},
			Bands:   []int{1, 3},
		},
	},
	{
		Name:         "JPEG",
		Extensions:   []string{".jpg", ".jpeg"},
		Sidecars:     rasterSidecars(".jgw", ".jpgw", ".jpegw"),
		GDALDriver:   gdal.JPEG,
		Kind:         layer.Raster,
		List:         rasterfile.ListPicture,
		LocateRaster: rasterfile.Locate,
		Details:      "With a world file.",
	},
	{
		Name:          "JPEG 2000",
		Extensions:    []string{".jp2"},
		StaleSidecars: ".j2w .j2wx .jp2w .prj .wld .aux .rrd",
		Sidecars:      rasterSidecars(".j2w", ".jp2w"),
		GDALDriver:    gdal.JPEG2000,
		Kind:          layer.Raster,
		LocateRaster:  rasterfile.Locate,
		ExportRaster: rasterfile.Writer{
			Options: []string{"REVERSIBLE=YES", "QUALITY=100", "YCBCR420=NO"},
			Types:   []string{raster.Byte, "UInt16", "Int16"},
		},
	},
}

var scientificFormats = driver.Registry{
	{
		Name:         "NetCDF or HDF",
		Extensions:   []string{".nc", ".nc4", ".cdf", ".hdf", ".hdf4", ".hdf5", ".h5", ".he5"},
		MediaType:    "application/x-netcdf",
		OtherDrivers: []string{gdal.NetCDF, gdal.HDF4, gdal.HDF5},
		Container:    true,
		List:         netcdf.List,
		Open:         netcdf.Open,
		OpenCells:    netcdf.OpenCells,
		Details:      "Each variable is a dataset. See [climate and weather grids](#climate-and-weather-grids).",
	},
	{
		Name:       "GRIB",
		Extensions: []string{".grib", ".grib1", ".grib2", ".grb", ".grb1", ".grb2"},
		GDALDriver: gdal.GRIB,
		Container:  true,
		List:       grib.List,
		OpenCells:  grib.OpenCells,
		Details:    "Each quantity is a raster. See [climate and weather grids](#climate-and-weather-grids).",
	},
}

var unsupportedFormats = driver.Registry{
	{
		Name:        "MicroStation DGN",
		Extensions:  []string{".dgn"},
		Unsupported: "Export it as DXF or as a shapefile.",
	},
	{
		Name:        "ArcInfo coverage",
		IsFolder:    true,
		Holds:       rasterfile.HoldsFile("arc.adf", "lab.adf"),
		Unsupported: "Convert it with `ogr2ogr out.gpkg FOLDER`.",
	},
	{
		Name:        "Zarr",
		Extensions:  []string{".zarr"},
		IsFolder:    true,
		Unsupported: "Save it as NetCDF, with xarray or `gdalmdimtranslate`.",
	},
	{
		Name:        "MapGIS",
		Extensions:  []string{".wp", ".wl", ".wt"},
		Unsupported: "Export it as a shapefile from MapGIS.",
	},
	{
		Name:        "SuperMap datasource",
		Extensions:  []string{".udb", ".udbx"},
		Unsupported: "Export its datasets as shapefiles or a File Geodatabase from iDesktop.",
	},
	{
		Name:        "ArcGIS package",
		Extensions:  []string{".lpk", ".lpkx", ".mpk", ".mpkx", ".ppkx"},
		Unsupported: "Unpack it with 7-Zip, and use the geodatabase inside.",
	},
	{
		Name:        "RAR or 7-Zip",
		Extensions:  []string{".rar", ".7z"},
		Unsupported: "Unpack it, or pack it again as a .zip.",
	},
	{
		Name:        "map project or layer style",
		Extensions:  []string{".lyr", ".lyrx", ".mxd", ".aprx", ".qgz", ".qgs"},
		Unsupported: "It holds styling and links but no data. Use the datasets that it points to.",
	},
	{
		Name:        "ArcInfo interchange",
		Extensions:  []string{".e00"},
		Unsupported: "Convert it with `ogr2ogr out.gpkg FILE`.",
	},
	{
		Name:        "ECW or MrSID",
		Extensions:  []string{".ecw", ".sid"},
		Unsupported: "Export it as GeoTIFF from a program that holds a licence for it.",
	},
	{
		Name:        "XYZ",
		Extensions:  []string{".xyz"},
		Unsupported: rasterfile.XYZHint,
	},
}
