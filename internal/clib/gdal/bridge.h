#include <stdint.h>
#include <stdlib.h>

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

// A batch packs features so that one cgo call moves many. Each feature is its FID, then a tagged value for
// each field, then its geometry as TAG_BYTES or TAG_NULL. Numbers are in the machine's byte order.
enum { TAG_NULL, TAG_INT, TAG_REAL, TAG_TEXT, TAG_BYTES, TAG_MOMENT, TAG_LIST };

typedef struct {
	unsigned char *data;
	size_t size, capacity;
	int finished;
	double progress;
} batch;

// What GDAL has reported on this thread since reports_clear.
typedef struct {
	int failures, warnings;
	char failure[1024], warning[1024];
} reports;

void install_handlers(void);
void install_reader(void);
void reports_clear(void);
reports *reports_get(void);

// With a dataset, features come from its interleaved stream.
void read_batch(GDALDatasetH interleaved, OGRLayerH layer, batch *out);
void read_feature(OGRLayerH layer, GIntBig fid, batch *out);
OGRErr write_batch(OGRLayerH layer, const unsigned char *data, size_t size);
OGRErr read_shape_buffer(unsigned char *shape, int size, OGRGeometryH *geometry);
