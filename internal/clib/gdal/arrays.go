package gdal

// #include "bridge.h"
import "C"

import (
	"strings"
	"sync"
	"unsafe"
)

// HDFLock is held during every call into the HDF and NetCDF libraries, which are often built for one thread only.
var HDFLock sync.Mutex

// Arrays is an open NetCDF or HDF file, seen through GDAL's multidimensional API.
type Arrays struct {
	session
	handle C.GDALDatasetH
	// All has the arrays of every group.
	All []*Array
	// Attributes are those of the root group.
	Attributes map[string]Attribute
}

// Array is a variable of any number of dimensions.
type Array struct {
	// Path is its groups and its name, with slashes between them.
	Path string
	// Type is GDAL's name for that of its values, and is empty unless they are real numbers.
	Type       string
	Dimensions []Dimension
	Attributes map[string]Attribute
	file       *Arrays
	handle     C.GDALMDArrayH
}

// Dimension is an axis of an Array.
type Dimension struct {
	// Path is the same in all the arrays that share the dimension.
	Path string
	Size int
	// Block is the length of a stored chunk along it, or 0.
	Block int
}

// Attribute is text, or else numbers of a Type.
type Attribute struct {
	Text    string
	Numbers []float64
	Type    string
}

// maxGroupDepth ends the walk of an HDF5 group that is linked to from inside itself.
const maxGroupDepth = 8

// OpenArrays opens a file and describes its arrays.
func OpenArrays(source Source) (*Arrays, error) {
	a := &Arrays{session: session{config: source.Config}}
	err := a.locked(func(text *cStrings) bool {
		a.handle = C.GDALOpenEx(text.of(source.Path), C.GDAL_OF_MULTIDIM_RASTER|C.GDAL_OF_VERBOSE_ERROR,
			text.list(source.Driver), nil, nil)
		if a.handle == nil {
			return false
		}
		root := C.GDALDatasetGetRootGroup(a.handle)
		if root == nil {
			return false
		}
		defer C.GDALGroupRelease(root)
		var count C.size_t
		a.Attributes = takeAttributes(C.GDALGroupGetAttributes(root, &count, nil), &count)
		a.addGroup(root, "", text)
		// An array of a type that GDAL lacks is left out, and is no reason to refuse the others.
		C.reports_clear()
		return true
	})
	if err != nil {
		_ = a.Close()
		return nil, err
	}
	return a, nil
}

func (a *Arrays) locked(work func(text *cStrings) bool) error {
	HDFLock.Lock()
	defer HDFLock.Unlock()
	return a.call(work)
}

// Close releases the file and its arrays.
func (a *Arrays) Close() error {
	return a.locked(func(*cStrings) bool {
		for _, array := range a.All {
			C.GDALMDArrayRelease(array.handle)
		}
		if a.handle != nil {
			C.GDALClose(a.handle)
		}
		a.All, a.handle = nil, nil
		return true
	})
}

func takeStrings(list **C.char) []string {
	defer C.CSLDestroy(list)
	return goStrings(list)
}

func (a *Arrays) addGroup(group C.GDALGroupH, prefix string, text *cStrings) {
	for _, name := range takeStrings(C.GDALGroupGetMDArrayNames(group, text.list("SHOW_ALL=YES"))) {
		if handle := C.GDALGroupOpenMDArray(group, text.of(name), nil); handle != nil {
			array := &Array{Path: prefix + name, file: a, handle: handle}
			array.describe(text)
			a.All = append(a.All, array)
		}
	}
	if strings.Count(prefix, "/") >= maxGroupDepth {
		return
	}
	for _, name := range takeStrings(C.GDALGroupGetGroupNames(group, nil)) {
		if inner := C.GDALGroupOpenGroup(group, text.of(name), nil); inner != nil {
			a.addGroup(inner, prefix+name+"/", text)
			C.GDALGroupRelease(inner)
		}
	}
}

// takeTypeName gives "" for text and for structures.
func takeTypeName(t C.GDALExtendedDataTypeH) string {
	defer C.GDALExtendedDataTypeRelease(t)
	if C.GDALExtendedDataTypeGetClass(t) != C.GEDTC_NUMERIC {
		return ""
	}
	return C.GoString(C.GDALGetDataTypeName(C.GDALExtendedDataTypeGetNumericDataType(t)))
}

func (a *Array) describe(text *cStrings) {
	a.Type = takeTypeName(C.GDALMDArrayGetDataType(a.handle))
	var count, blockCount C.size_t
	a.Attributes = takeAttributes(C.GDALMDArrayGetAttributes(a.handle, &count, text.list("SHOW_ALL=YES")), &count)
	dimensions := C.GDALMDArrayGetDimensions(a.handle, &count)
	defer C.GDALReleaseDimensions(dimensions, count)
	blocks := C.GDALMDArrayGetBlockSize(a.handle, &blockCount)
	defer C.VSIFree(unsafe.Pointer(blocks))
	for i, handle := range unsafe.Slice(dimensions, count) {
		a.Dimensions = append(a.Dimensions, Dimension{
			Path:  strings.TrimPrefix(C.GoString(C.GDALDimensionGetFullName(handle)), "/"),
			Size:  int(C.GDALDimensionGetSize(handle)),
			Block: int(unsafe.Slice(blocks, blockCount)[i]),
		})
	}
}

func takeAttributes(list *C.GDALAttributeH, count *C.size_t) map[string]Attribute {
	defer C.GDALReleaseAttributes(list, *count)
	attributes := map[string]Attribute{}
	for _, handle := range unsafe.Slice(list, *count) {
		attribute := Attribute{Type: takeTypeName(C.GDALAttributeGetDataType(handle))}
		if attribute.Type == "" {
			attribute.Text = strings.ToValidUTF8(C.GoString(C.GDALAttributeReadAsString(handle)), "�")
		} else {
			var length C.size_t
			numbers := C.GDALAttributeReadAsDoubleArray(handle, &length)
			attribute.Numbers = append(attribute.Numbers, unsafe.Slice((*float64)(unsafe.Pointer(numbers)), length)...)
			C.VSIFree(unsafe.Pointer(numbers))
		}
		attributes[C.GoString(C.GDALAttributeGetName(handle))] = attribute
	}
	return attributes
}

// CRS is that of the array's grid mapping, as for a Layer.
func (a *Array) CRS() (crs string) {
	_ = a.file.locked(func(text *cStrings) bool {
		if srs := C.GDALMDArrayGetSpatialRef(a.handle); srs != nil {
			defer C.OSRRelease(srs)
			crs = describeCRS(srs, text)
		}
		return true
	})
	return crs
}

// Read gives the stored values in a box, which has a start and a count for each dimension. The last varies fastest.
func (a *Array) Read(start, count []int) ([]float64, error) {
	// A scalar has no dimension, and C still needs an address.
	starts, counts := make([]C.GUInt64, len(start)+1), make([]C.size_t, len(count)+1)
	total := 1
	for i := range start {
		starts[i], counts[i] = C.GUInt64(start[i]), C.size_t(count[i])
		total *= count[i]
	}
	values := make([]float64, total)
	if total == 0 {
		return values, nil
	}
	return values, a.file.locked(func(*cStrings) bool {
		as := C.GDALExtendedDataTypeCreate(C.GDT_Float64)
		defer C.GDALExtendedDataTypeRelease(as)
		return C.GDALMDArrayRead(
			a.handle,
			&starts[0],
			&counts[0],
			nil,
			nil,
			as,
			unsafe.Pointer(&values[0]),
			nil,
			0,
		) != 0
	})
}

// Texts gives the values of an array of text that has one dimension or none.
func (a *Array) Texts() (texts []string, err error) {
	if len(a.Dimensions) > 1 {
		return nil, nil
	}
	start, count := C.GUInt64(0), C.size_t(C.GDALMDArrayGetTotalElementsCount(a.handle))
	err = a.file.locked(func(*cStrings) bool {
		as := C.GDALExtendedDataTypeCreateString(0)
		defer C.GDALExtendedDataTypeRelease(as)
		buffer := C.VSICalloc(count+1, C.size_t(unsafe.Sizeof(uintptr(0))))
		defer C.VSIFree(buffer)
		if buffer == nil || C.GDALMDArrayRead(a.handle, &start, &count, nil, nil, as, buffer, nil, 0) == 0 {
			return false
		}
		for _, item := range unsafe.Slice((**C.char)(buffer), count) {
			texts = append(texts, strings.ToValidUTF8(C.GoString(item), "�"))
			C.VSIFree(unsafe.Pointer(item))
		}
		return true
	})
	return texts, err
}
