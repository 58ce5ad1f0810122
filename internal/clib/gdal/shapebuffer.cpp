#include <ogr_api.h>

// GDAL exports this for its geodatabase plug-ins, but installs no header that declares it.
class OGRGeometry;
OGRErr OGRCreateFromShapeBin(GByte *shape, OGRGeometry **geometry, int size);

extern "C" OGRErr read_shape_buffer(unsigned char *shape, int size, OGRGeometryH *geometry) {
	return OGRCreateFromShapeBin(shape, reinterpret_cast<OGRGeometry **>(geometry), size);
}
