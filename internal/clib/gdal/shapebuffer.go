package gdal

// #include "bridge.h"
import "C"

import "unsafe"

// ShapeBufferToWKB reads a geometry as a personal geodatabase stores it. The WKB may have curves, and is nil for none.
func ShapeBufferToWKB(shape []byte) (wkb []byte, err error) {
	var s session
	err = s.call(func(*cStrings) bool {
		var geometry C.OGRGeometryH
		status := C.read_shape_buffer((*C.uchar)(unsafe.SliceData(shape)), C.int(len(shape)), &geometry)
		if status != C.OGRERR_NONE || geometry == nil {
			return status == C.OGRERR_NONE
		}
		defer C.OGR_G_DestroyGeometry(geometry)
		wkb = make([]byte, C.OGR_G_WkbSizeEx(geometry))
		return C.OGR_G_ExportToIsoWkb(geometry, C.wkbNDR, (*C.uchar)(unsafe.SliceData(wkb))) == C.OGRERR_NONE
	})
	return wkb, err
}
