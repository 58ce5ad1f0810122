// Package proj binds the PROJ library: CRS definitions, transformations and geodesics.
package proj

/*
#cgo pkg-config: proj
#include <stdlib.h>
#include <proj.h>
#include <proj_experimental.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"unsafe"

	"github.com/alidade-gis/alidade/internal/geo/geom"
)

// Version is the version of the linked library.
func Version() string { return C.GoString(C.proj_info().version) }

// Kind says how a CRS's coordinates relate to the earth.
type Kind int

// The kinds of CRS.
const (
	// LonLat is longitude and latitude in degrees.
	LonLat Kind = iota
	// Projected is a map grid.
	Projected
	// Angular is longitude and latitude in another unit, such as grads.
	Angular
	// Local is a site grid that is not tied to the earth.
	Local
)

// Info describes the horizontal part of a CRS, and the unit of its heights.
type Info struct {
	Kind Kind
	Name string
	// Code is the authority's identifier, such as "EPSG:4326", where the definition has or equals one.
	Code string
	// Definition is Code when that says everything, and otherwise WKT.
	Definition string
	// MetresPerUnit is set for projected and local CRSs.
	MetresPerUnit float64
	Unit          string
	// Base is the definition of the lon/lat CRS beneath a projected or angular one.
	Base                  string
	SemiMajor, Flattening float64
	// AreaOfUse is in degrees, with MinX > MaxX over the antimeridian; nil when unknown.
	AreaOfUse *geom.Box
	Heights   Heights
}

func newContext() *C.PJ_CONTEXT {
	ctx := C.proj_context_create()
	C.proj_log_level(ctx, C.PJ_LOG_NONE)
	C.proj_context_set_enable_network(ctx, 0)
	return ctx
}

var (
	lookupMutex   sync.Mutex
	lookupContext = sync.OnceValue(newContext)
)

// lookup is a locked use of the shared context that frees its objects at the end.
type lookup struct {
	ctx     *C.PJ_CONTEXT
	objects []*C.PJ
}

func beginLookup() *lookup {
	lookupMutex.Lock()
	return &lookup{ctx: lookupContext()}
}

func (l *lookup) end() {
	l.free()
	lookupMutex.Unlock()
}

func (l *lookup) free() {
	for _, object := range l.objects {
		C.proj_destroy(object)
	}
}

func (l *lookup) keep(object *C.PJ) *C.PJ {
	l.objects = append(l.objects, object)
	return object
}

func (l *lookup) create(definition string) (*C.PJ, error) {
	text := C.CString(definition)
	defer C.free(unsafe.Pointer(text))
	object := l.keep(C.proj_create(l.ctx, text))
	if object == nil || C.proj_is_crs(object) == 0 {
		return nil, errors.New("PROJ does not know it")
	}
	return object, nil
}

func (l *lookup) wkt(object *C.PJ) string {
	return strings.Join(strings.Fields(C.GoString(C.proj_as_wkt(l.ctx, object, C.PJ_WKT2_2019, nil))), " ")
}

// OldWKT gives a definition as WKT 1, which PDF readers and sidecars expect. It is "" for a CRS that has no such form.
func OldWKT(definition string) string {
	l := beginLookup()
	defer l.end()
	object, err := l.create(definition)
	if err != nil {
		return ""
	}
	return strings.Join(strings.Fields(C.GoString(C.proj_as_wkt(l.ctx, object, C.PJ_WKT1_GDAL, nil))), " ")
}

// JSON gives a definition in the form that GeoParquet stores.
func JSON(definition string) (string, error) {
	l := beginLookup()
	defer l.end()
	object, err := l.create(definition)
	if err != nil {
		return "", err
	}
	return C.GoString(C.proj_as_projjson(l.ctx, object, nil)), nil
}

// Describe reads an authority code, WKT, PROJJSON or a PROJ string.
func Describe(definition string) (Info, error) {
	l := beginLookup()
	defer l.end()
	whole, err := l.create(definition)
	if err != nil {
		return Info{}, err
	}
	horizontal, vertical := l.split(whole)
	info, err := l.describeHorizontal(horizontal)
	if err != nil {
		return Info{}, err
	}
	l.describeHeights(whole, vertical, &info)
	return info, nil
}

func (l *lookup) describeHorizontal(whole *C.PJ) (Info, error) {
	// A bound CRS brings its own datum shift, which its code alone would lose.
	plain, bound := whole, C.proj_get_type(whole) == C.PJ_TYPE_BOUND_CRS
	if bound {
		plain = l.keep(C.proj_get_source_crs(l.ctx, whole))
	}
	info := Info{Definition: l.wkt(whole)}
	if known := l.identify(plain); known != nil {
		plain, info.Code = known, code(known)
		if !bound {
			whole, info.Definition = known, info.Code
		}
	}
	info.Name = C.GoString(C.proj_get_name(plain))
	var west, south, east, north C.double
	if C.proj_get_area_of_use(l.ctx, plain, &west, &south, &east, &north, nil) != 0 && west > -999 {
		info.AreaOfUse = &geom.Box{MinX: float64(west), MinY: float64(south), MaxX: float64(east), MaxY: float64(north)}
	}
	if err := l.describeAxes(plain, &info); err != nil || info.Kind == Local {
		return info, err
	}
	var a, b C.double
	C.proj_ellipsoid_get_parameters(l.ctx, l.keep(C.proj_get_ellipsoid(l.ctx, plain)), &a, &b, nil, nil)
	info.SemiMajor, info.Flattening = float64(a), float64((a-b)/a)
	if info.Kind != LonLat {
		info.Base = l.base(whole, plain, bound)
	}
	return info, nil
}

const radiansPerDegree = math.Pi / 180

// axis is one axis of a CRS. factor is its unit in metres or radians.
type axis struct {
	name, direction, unit string
	factor                float64
}

func (l *lookup) axis(object *C.PJ, index int) axis {
	var toSI C.double
	var name, direction, unit *C.char
	axes := l.keep(C.proj_crs_get_coordinate_system(l.ctx, object))
	C.proj_cs_get_axis_info(l.ctx, axes, C.int(index), &name, nil, &direction, &toSI, &unit, nil, nil)
	return axis{C.GoString(name), C.GoString(direction), C.GoString(unit), float64(toSI)}
}

func isDegree(radians float64) bool { return math.Abs(radians/radiansPerDegree-1) < 1e-9 }

func (l *lookup) describeAxes(object *C.PJ, info *Info) error {
	first := l.axis(object, 0)
	factor := first.factor
	info.Unit = first.unit
	switch C.proj_get_type(object) {
	case C.PJ_TYPE_GEOGRAPHIC_2D_CRS, C.PJ_TYPE_GEOGRAPHIC_3D_CRS:
		if !isDegree(factor) || C.proj_crs_is_derived(l.ctx, object) != 0 {
			info.Kind = Angular
		}
	case C.PJ_TYPE_PROJECTED_CRS:
		info.Kind, info.MetresPerUnit = Projected, factor
	case C.PJ_TYPE_ENGINEERING_CRS:
		info.Kind, info.MetresPerUnit = Local, factor
	default:
		return fmt.Errorf("%s is not a horizontal CRS", info.Name)
	}
	return nil
}

func (l *lookup) base(whole, plain *C.PJ, bound bool) string {
	degree := C.CString("degree")
	defer C.free(unsafe.Pointer(degree))
	base := l.keep(C.proj_crs_get_geodetic_crs(l.ctx, plain))
	if !isDegree(l.axis(base, 0).factor) || C.proj_crs_is_derived(l.ctx, base) != 0 {
		axes := l.keep(
			C.proj_create_ellipsoidal_2D_cs(l.ctx, C.PJ_ELLPS2D_LONGITUDE_LATITUDE, degree, radiansPerDegree))
		datum := l.keep(C.proj_crs_get_datum_forced(l.ctx, base))
		base = l.keep(C.proj_create_geographic_crs_from_datum(l.ctx, C.proj_get_name(datum), datum, axes))
	}
	if bound {
		hub, shift := l.keep(C.proj_get_target_crs(l.ctx, whole)), l.keep(C.proj_crs_get_coordoperation(l.ctx, whole))
		base = l.keep(C.proj_crs_create_bound_crs(l.ctx, base, hub, shift))
	}
	return l.wkt(base)
}

func code(object *C.PJ) string {
	if C.proj_get_id_auth_name(object, 0) == nil {
		return ""
	}
	return C.GoString(C.proj_get_id_auth_name(object, 0)) + ":" + C.GoString(C.proj_get_id_code(object, 0))
}

// identify finds the registered CRS that equals object, whatever their names and axis order.
func (l *lookup) identify(object *C.PJ) *C.PJ {
	for _, claimed := range []string{"EPSG:4326", code(object)} {
		if known, err := l.create(claimed); err == nil && l.equal(object, known) {
			return known
		}
	}
	if C.proj_get_type(object) == C.PJ_TYPE_ENGINEERING_CRS {
		return nil
	}
	epsg := C.CString("EPSG")
	defer C.free(unsafe.Pointer(epsg))
	var confidence *C.int
	candidates := C.proj_identify(l.ctx, object, epsg, nil, &confidence)
	if candidates == nil {
		return nil
	}
	defer C.proj_list_destroy(candidates)
	defer C.proj_int_list_destroy(confidence)
	for i, sure := range unsafe.Slice(confidence, C.proj_list_get_count(candidates)) {
		known := l.keep(C.proj_list_get(l.ctx, candidates, C.int(i)))
		// PROJ gives 70 to a PROJ string that matches only the ellipsoid, which would invent a datum.
		if sure >= 90 || l.equal(object, known) {
			return known
		}
	}
	return nil
}

func (l *lookup) equal(a, b *C.PJ) bool {
	a, b = l.keep(C.proj_normalize_for_visualization(l.ctx, a)), l.keep(C.proj_normalize_for_visualization(l.ctx, b))
	return a != nil && b != nil &&
		C.proj_is_equivalent_to_with_ctx(l.ctx, a, b, C.PJ_COMP_EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS) != 0
}
