package tools_test

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

// relay passes requests on to a server. It keeps their queries, and a test may change them or answer in its place.
type relay struct {
	URL       string
	lock      sync.Mutex
	queries   []string
	intercept func(http.ResponseWriter, *http.Request) (answered bool)
}

func newRelay(t *testing.T, server http.Handler) *relay {
	r := &relay{}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.queries = append(r.queries, request.URL.RawQuery)
		if r.intercept == nil || !r.intercept(w, request) {
			server.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(front.Close)
	r.URL = front.URL
	return r
}

func (r *relay) set(intercept func(http.ResponseWriter, *http.Request) bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.intercept, r.queries = intercept, nil
}

// without takes parameters out of each request, as if the server knew nothing of them.
func without(names ...string) func(http.ResponseWriter, *http.Request) bool {
	return func(_ http.ResponseWriter, request *http.Request) bool {
		query := request.URL.Query()
		for _, name := range names {
			query.Del(name)
		}
		request.URL.RawQuery = query.Encode()
		return false
	}
}

const mapFile = `MAP
  NAME "county"
  EXTENT 400000 3300000 900000 3500000
  PROJECTION "init=epsg:4547" END
  OUTPUTFORMAT NAME "geojson" DRIVER "OGR/GEOJSON" MIMETYPE "application/json" FORMATOPTION "FORM=SIMPLE"
    FORMATOPTION "STORAGE=memory" END
  WEB METADATA
    "ows_enable_request" "*" "ows_title" "County" "wfs_srs" "EPSG:4547 EPSG:4326" "wfs_maxfeatures" "40"
    "wfs_onlineresource" "http://internal.invalid/wfs?" "oga_onlineresource" "%[1]s/county/ogcapi" "oga_max_limit" "40"
    "wfs_getfeature_formatlist" "geojson"
  END END
  LAYER
    NAME "wells" TYPE POINT DATA "served_wells" TEMPLATE "none"
    PROJECTION "init=epsg:4547" END
    METADATA "ows_title" "Water wells" "gml_include_items" "all" "gml_types" "auto" "gml_featureid" "well" END
  END
  LAYER
    NAME "zones" TYPE POLYGON DATA "served_zones" TEMPLATE "none"
    PROJECTION "init=epsg:4326" END
    METADATA "ows_title" "Zones" "gml_include_items" "all" "gml_types" "auto" "gml_featureid" "zone"
      "wfs_srs" "EPSG:4326" END
  END
END`

// mapServer is a real MapServer with 100 wells, 200 m apart from west to east, that it gives 40 at a time.
func mapServer(t *testing.T) (*apptest.App, *relay) {
	program, err := exec.LookPath("mapserv")
	if err != nil {
		t.Fatal("MapServer is not installed: run scripts/deps.sh test")
	}
	t.Parallel()
	app := apptest.New(t, nil)
	app.Save(
		"wells",
		`SELECT i AS well, lpad(i::text, 4, '0') AS code, ['井', 'O''Neill & <Co>', 'dry'][i % 3 + 1] AS kind,
		i / 4 AS depth, ST_Point(500000 + 200 * i, 3400000, 4547) AS geom FROM range(1, 101) t(i)`,
	)
	app.Save("zones", "SELECT i AS zone, ST_MakeEnvelope(114 + i, 30, 115 + i, 31, 4326) AS geom FROM range(1, 4) t(i)")
	for _, name := range []string{"wells", "zones"} {
		app.Call("export_data", args{"dataset": name, "path": "served_" + name + ".shp"})
	}
	server := newRelay(
		t,
		&cgi.Handler{Path: program, Env: []string{"MAPSERVER_CONFIG_FILE=" + app.Path("server.conf")}},
	)
	app.Write(
		"server.conf",
		fmt.Sprintf(`CONFIG ENV MS_MAPFILE %[1]q END MAPS county %[1]q END END`, app.Path("county.map")),
	)
	app.Write("county.map", fmt.Sprintf(mapFile, server.URL))
	return app, server
}

// differences counts the wells that a dataset lacks, has twice, or has in another place or with other values.
const differences = `SELECT (SELECT count(*) FROM got) - count(*), 100 - count(*) FROM got g JOIN wells w
	ON g.well = w.well AND g.code = w.code AND g.kind = w.kind AND g.depth = w.depth AND ST_DWithin(g.geom, w.geom, 0.2)`

func fetched(source string, more args) args {
	call := args{"source": source, "save_as": "got", "overwrite": true}
	for name, value := range more {
		call[name] = value
	}
	return call
}

func TestServicesOfMapServer(t *testing.T) {
	app, server := mapServer(t)
	wfs, api := server.URL+"/?service=WFS", server.URL+"/county/ogcapi"
	for _, source := range []string{
		wfs + "#wells", wfs + "#Water wells", wfs + "&version=1.1.0&request=GetCapabilities#ms:wells",
		wfs + "&version=2.0.0&request=GetFeature&typeNames=ms:wells&srsName=EPSG:4326",
		wfs + "&version=1.1.0&request=GetFeature&typeName=wells&bbox=29,113,32,116,urn:ogc:def:crs:EPSG::4326",
		wfs + "&version=1.0.0&request=GetFeature&typeName=wells&bbox=400000,3300000,900000,3500000",
		wfs + "&version=2.0.0&request=GetFeature&typeNames=wells&outputFormat=geojson&srsName=EPSG:4326",
		api + "#wells", api + "/collections#wells", api + "/collections/wells", api + "/collections/wells/items?f=html",
	} {
		t.Run(source[len(server.URL):], func(t *testing.T) {
			app := app.In(t)
			app.Call("import_data", fetched(source, nil)).Is(`{"rows": 100}`).Says("100 features in 3 pages")
			app.SQL(differences).Rows("[[0, 0]]")
		})
	}
	for _, source := range []string{wfs, api} {
		app.Refuse(fault.Ambiguous, "import_data", fetched(source, nil)).Says("wells (Water wells)", "zones")
		app.Refuse(fault.NotFound, "import_data", fetched(source+"#zon", nil)).Says("zones").Lacks("wells")
		app.Call("import_data", fetched(source+"#zones", nil))
		app.SQL("SELECT count(*) FROM got JOIN zones ON ST_Contains(got.geom, ST_Centroid(zones.geom))").Rows("[[3]]")

		// Wells 48 to 57 lie in the box.
		box := []float64{114.1, 30.7, 114.12, 30.74}
		app.Call("import_data", fetched(source+"#wells", args{"bbox": box})).Says("in 1 page")
		app.SQL("SELECT min(well), max(well), count(*) FROM got").Rows("[[48, 57, 10]]")
		for where, rows := range map[string]int{
			"kind = 'O''Neill & <Co>'": 34, "kind = 'DRY'": 0, "kind = '井' AND depth >= 24": 2, "kind <> 'dry'": 67,
			"well IN (1, 99) OR depth < 1": 4, "upper(kind) = 'DRY' AND well BETWEEN 1 AND 10": 3,
		} {
			reply := app.Try("import_data", fetched(source+"#wells", args{"where": where}))
			if rows > 0 {
				reply.Is(fmt.Sprintf(`{"rows": %d}`, rows))
			} else {
				reply.Says("where")
			}
		}
		app.Refuse(fault.NotFound, "import_data", fetched(source+"#wells", args{"bbox": []int{113, 29, 114, 30}}))
	}
	app.Call("import_data", fetched(wfs+"#wells", args{"where": "well > 95"})).Says("sent 5 features")
}

func TestServiceThatFailsSavesNothing(t *testing.T) {
	app, server := mapServer(t)
	wfs, api := server.URL+"/?service=WFS&key=s3cret#wells", server.URL+"/county/ogcapi/collections/wells?key=s3cret"
	isLater := func(r *http.Request) bool { return strings.Contains(r.URL.RawQuery, "=80") }
	for source, start := range map[string]string{wfs: `<wfs:FeatureCollection><wfs:member>`, api: `{"features": [{`} {
		server.set(func(w http.ResponseWriter, r *http.Request) bool {
			if isLater(r) {
				_, _ = fmt.Fprint(w, start)
			}
			return isLater(r)
		})
		app.Refuse(fault.Unreachable, "import_data", fetched(source, nil)).Says("cut short").Lacks("s3cret")
		server.set(without("STARTINDEX", "offset"))
		app.Try("import_data", fetched(source, nil)).Says(`"error"`)
		for _, query := range server.queries {
			if !strings.Contains(query, "key=s3cret") {
				t.Errorf("the key is not in %s", query)
			}
		}
	}
	app.Refuse(fault.NotFound, "describe_data", args{"dataset": "got"})

	server.set(func(w http.ResponseWriter, r *http.Request) bool {
		isFiltered := r.URL.Query().Has("FILTER")
		if isFiltered {
			w.WriteHeader(http.StatusBadRequest)
		}
		return isFiltered
	})
	app.Call("import_data", fetched(wfs, args{"where": "well > 95"})).Is(`{"rows": 5}`).Says("sent 100 features")
	app.Call("lineage", args{"dataset": "got"}).Lacks("s3cret")
}

func TestServiceOnAMap(t *testing.T) {
	app, server := mapServer(t)
	app.Call("create_map", args{"map": "m"})
	address := server.URL + "/?service=WFS#wells"
	app.Call("add_layer", args{"map": "m", "url": address, "where": "kind = '井'"})
	app.Call("add_layer", args{"map": "m", "url": address, "where": "kind <> '井'", "name": "others"})
	counts := func() {
		t.Helper()
		app.Call("style_layer", args{"map": "m", "layer": "Water wells", "column": "kind"}).
			Is(`{"legend": [{"label": "井", "count": 33}]}`)
		app.Call("style_layer", args{"map": "m", "layer": "others", "column": "kind"}).Says("dry").Lacks("井")
	}
	counts()
	app.Call("update_layer", args{"map": "m", "layer": "Water wells", "refresh": true})
	counts()
	app.Refuse(fault.InvalidArgument, "add_layer", args{"map": "m", "url": address, "bbox": []int{30, 114, 31, 115}})
	app.Refuse(fault.ReadOnly, "add_layer", args{"map": "m", "url": address, "where": "true; DROP TABLE t"})
	app.Refuse(fault.InvalidArgument, "add_layer", args{"map": "m", "dataset": "wells", "where": "well = 1"})
}
