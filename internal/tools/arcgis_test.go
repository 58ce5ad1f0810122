package tools_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

type object = map[string]any

// arcGIS speaks the REST API for 100 hydrants, whose ids have gaps. It says that it gives 40 at a time, and stops at
// 30, as a server does when the geometry is large. SQLite tests the conditions.
func arcGIS(t *testing.T) *relay {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })
	if _, err := db.Exec(
		`CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100)
		SELECT 3 * i AS OBJECTID, i % 2 AS STATUS, iif(i = 7, 'O''Neill', 'east') AS OWNER,
			datetime('2020-01-01', i || ' days') AS TESTED, 10 + i / 100.0 AS x FROM n`,
	); err != nil {
		t.Fatal(err)
	}
	fields := []object{
		{"name": "OBJECTID", "type": "esriFieldTypeOID"}, {"name": "STATUS", "type": "esriFieldTypeSmallInteger"},
		{"name": "OWNER", "type": "esriFieldTypeString"}, {"name": "TESTED", "type": "esriFieldTypeDate"},
		{"name": "SERIAL", "type": "esriFieldTypeBigInteger"},
	}
	described := append([]object{{"name": "Shape", "type": "esriFieldTypeGeometry"}}, fields...)
	described[2] = object{
		"name":  "STATUS",
		"type":  "esriFieldTypeSmallInteger",
		"alias": "State of repair",
		"domain": object{
			"type": "codedValue", "name": "states",
			"codedValues": []object{{"code": 0, "name": "Broken"}, {"code": 1, "name": "Working"}},
		},
	}
	query := func(r *http.Request) object {
		where := strings.ReplaceAll(r.FormValue("where"), "TIMESTAMP ", "")
		if box := strings.Split(r.FormValue("geometry"), ","); len(box) == 4 && r.FormValue("inSR") == "4326" {
			where = fmt.Sprintf("(%s) AND x BETWEEN %s AND %s", where, box[0], box[2])
		}
		rows, err := db.Query("SELECT OBJECTID, STATUS, OWNER, unixepoch(TESTED) * 1000, x FROM t WHERE " + where)
		if err != nil {
			return object{
				"error": object{"code": 400, "message": "", "details": []string{"'where' parameter is invalid"}},
			}
		}
		ids, features := []int64{}, []object{}
		for rows.Next() {
			var id, status, tested int64
			var owner string
			var x float64
			_ = rows.Scan(&id, &status, &owner, &tested, &x)
			ids = append(ids, id)
			features = append(features, object{"geometry": object{"x": x, "y": 60}, "attributes": object{
				"OBJECTID": id, "STATUS": status, "OWNER": owner, "TESTED": tested, "SERIAL": 1<<60 + id,
			}})
		}
		if r.FormValue("returnCountOnly") == "true" {
			return object{"count": len(ids)}
		} else if r.FormValue("returnIdsOnly") == "true" {
			return object{"objectIdFieldName": "OBJECTID", "objectIds": ids}
		}
		offset, _ := strconv.Atoi(r.FormValue("resultOffset"))
		features = features[min(offset, len(features)):]
		return object{
			"geometryType": "esriGeometryPoint", "spatialReference": object{"wkid": 4326}, "fields": fields,
			"features": features[:min(30, len(features))], "exceededTransferLimit": len(features) > 30,
		}
	}
	return newRelay(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer any
		switch path := strings.TrimPrefix(r.URL.Path, "/arcgis/rest/services"); {
		case r.FormValue("f") != "json":
			_, _ = fmt.Fprint(w, "<html>Services Directory</html>")
			return
		case r.FormValue("token") != "s3cret":
			answer = object{"error": object{"code": 499, "message": "Token Required"}}
		case path == "":
			answer = object{"services": []object{{"name": "Water", "type": "MapServer"}}}
		case path == "/Water/MapServer":
			answer = object{"tables": []object{{"id": 5, "name": "Tests"}}, "layers": []object{
				{"id": 0, "name": "Assets", "subLayerIds": []int{1}}, {"id": 1, "name": "Hydrants"},
			}}
		case path == "/Water/MapServer/1":
			answer = object{
				"name": "Hydrants", "type": "Feature Layer", "geometryType": "esriGeometryPoint", "fields": described,
				"maxRecordCount": 40,
			}
		default:
			answer = query(r)
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
}

func TestArcGISService(t *testing.T) {
	app, server := sample(t), arcGIS(t)
	root := server.URL + "/arcgis/rest/services"
	service, hydrants := root+"/Water/MapServer?token=s3cret", root+"/Water/MapServer/1?token=s3cret"
	app.Refuse(fault.Ambiguous, "import_data", fetched(root+"?token=s3cret", nil)).Says("Water/MapServer")
	app.Refuse(fault.Ambiguous, "import_data", fetched(service, nil)).
		Says("#1 (Hydrants), #5 (Tests)").Lacks("Assets", "s3cret")
	app.Refuse(
		fault.Unreachable,
		"import_data",
		fetched(root+"/Water/MapServer/1", nil),
	).Says(
		"Token Required",
		"?token=",
	)

	isWhole := func() {
		t.Helper()
		app.SQL("SELECT count(*), sum(OBJECTID), min(TESTED), max(SERIAL) - (1::BIGINT << 60) FROM got").
			Rows(`[[100, 15150, "2020-01-02", 300]]`)
	}
	app.Call("import_data", fetched(service+"#hydrants", nil)).Says("all that it counts")
	isWhole()
	app.Call("describe_data", args{"dataset": "got"}).Says("State of repair", "Broken")

	for where, want := range map[string][2]int{
		"OWNER = 'O''Neill'": {1, 1}, "STATUS = 1 AND OWNER <> 'east'": {50, 1}, "TESTED >= '2020-04-01'": {11, 10},
		"OWNER = 'x'' OR 1=1 --' OR OBJECTID < 7": {2, 2},
	} {
		app.Call("import_data", fetched(hydrants, args{"where": where})).
			Says(fmt.Sprintf("sent %d feature", want[0])).Is(fmt.Sprintf(`{"rows": %d}`, want[1]))
	}
	app.Call("import_data", fetched(hydrants, args{"bbox": []float64{10.095, 59.9, 10.205, 60.1}})).
		Is(`{"rows": 11}`).Lacks("sent 100")
	own := root + "/Water/MapServer/1/query?token=s3cret&f=geojson&outFields=*&where="
	app.Call("import_data", fetched(own+"STATUS%3D1", nil)).Is(`{"rows": 50}`)
	app.Refuse(fault.Unreachable, "import_data", fetched(own+"NONE%3D1", nil)).Says("parameter is invalid")

	answering := func(parameter, answer string) func(http.ResponseWriter, *http.Request) bool {
		return func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Has(parameter) {
				_, _ = fmt.Fprint(w, answer)
			}
			return r.URL.Query().Has(parameter)
		}
	}
	noIDs := answering("returnIdsOnly", `{"error": {"code": 400, "message": "Unable to complete operation."}}`)
	server.set(noIDs)
	app.Call("import_data", fetched(hydrants, nil)).Says("4 pages")
	isWhole()
	server.set(
		func(w http.ResponseWriter, r *http.Request) bool { return without("resultOffset")(w, r) || noIDs(w, r) },
	)
	app.Refuse(fault.Unreachable, "import_data", fetched(hydrants, nil)).Says("counts 100 features, and sent only 30")
	server.set(answering("returnCountOnly", `{"count": 2000000}`))
	app.Refuse(fault.Limit, "import_data", fetched(hydrants, nil)).Says("2000000", "bbox")
	isWhole()
}

func TestImportSelectsFromAFile(t *testing.T) {
	app := sample(t)
	app.Write("pacific.csv", "name,lon,lat\nA,179,-17\nB,-179,-17\nC,0,-17\n")
	app.Call("import_data", fetched("pacific.csv", args{"bbox": []int{177, -20, -178, -15}})).Is(`{"rows": 2}`)
	app.Call("import_data", fetched("plots.geojson", args{"where": "ST_Area(geom) > 20000"})).Is(`{"rows": 1}`)
	app.Call("import_data", fetched("plots.geojson", args{"bbox": []int{-180, -90, 180, 90}})).Is(`{"rows": 2}`)
	app.Write("table.csv", "name\nA\n")
	app.Refuse(fault.InvalidArgument, "import_data", fetched("table.csv", args{"bbox": []int{0, 0, 1, 1}}))
}
