#include "bridge.h"

#include <cpl_http.h>
#include <cpl_vsi.h>
#include <string.h>

enum { BATCH_BYTES = 1 << 18 };

static _Thread_local reports current;

// These warnings lose no value. Rings are a matter of validity, which is judged later.
static int is_harmless(const char *warning) {
	return strstr(warning, "Non closed ring") || strstr(warning, "organizePolygons") || strstr(warning, "winding order") ||
	       strstr(warning, "successfully parsed");
}

static void CPL_STDCALL record(CPLErr severity, CPLErrorNum number, const char *message) {
	if (severity >= CE_Failure && current.failures++ == 0)
		CPLStrlcpy(current.failure, message, sizeof current.failure);
	if (severity == CE_Warning && !is_harmless(message) && current.warnings++ == 0)
		CPLStrlcpy(current.warning, message, sizeof current.warning);
}

static CPLHTTPResult *refuse_fetch(const char *url, CSLConstList options, GDALProgressFunc progress,
                                   void *progress_arg, CPLHTTPFetchWriteFunc write, void *write_arg, void *user) {
	CPLHTTPResult *result = CPLCalloc(1, sizeof *result);
	result->nStatus = 1;
	result->pszErrBuf = CPLStrdup("the network is not used");
	return result;
}

static int refuse_stat(void *user, const char *name, VSIStatBufL *stat, int flags) { return -1; }

static void *refuse_open(void *user, const char *name, const char *access) { return NULL; }

// GDAL 3.6 cannot remove a virtual file system, so the others are replaced by one that has no files.
static void keep_local_file_systems(void) {
	static const char *const local[] = {"/vsimem/", "/vsizip/", "/vsisubfile/", NULL};
	// GDAL keeps pointers to these names, so they are never freed.
	char **prefixes = CSLAddString(VSIGetFileSystemsPrefixes(), "/vsicurl?");
	VSIFilesystemPluginCallbacksStruct *nothing = VSIAllocFilesystemPluginCallbacksStruct();
	nothing->stat = refuse_stat;
	nothing->open = refuse_open;
	for (char **prefix = prefixes; *prefix; prefix++)
		if (CSLFindString((CSLConstList)local, *prefix) < 0) VSIInstallPluginHandler(*prefix, nothing);
}

void install_handlers(void) {
	CPLSetErrorHandler(record);
	CPLHTTPSetFetchCallback(refuse_fetch, NULL);
	keep_local_file_systems();
}

void reports_clear(void) {
	current.failures = current.warnings = 0;
	CPLErrorReset();
}

reports *reports_get(void) { return &current; }

static unsigned char *extend(batch *b, size_t size) {
	if (b->size + size > b->capacity) {
		b->capacity = b->size + size + BATCH_BYTES;
		b->data = CPLRealloc(b->data, b->capacity);
	}
	b->size += size;
	return b->data + b->size - size;
}

static void put(batch *b, unsigned char tag, const void *value, size_t size) {
	unsigned char *at = extend(b, 1 + size);
	at[0] = tag;
	if (size > 0) memcpy(at + 1, value, size);
}

static void put_int(batch *b, unsigned char tag, int64_t value) { put(b, tag, &value, 8); }

static void put_sized(batch *b, unsigned char tag, const void *value, size_t size) {
	put_int(b, tag, size);
	if (size > 0) memcpy(extend(b, size), value, size);
}

static void put_field(batch *b, OGRFeatureH feature, int i) {
	if (!OGR_F_IsFieldSetAndNotNull(feature, i)) {
		put(b, TAG_NULL, NULL, 0);
		return;
	}
	const OGRField *v = OGR_F_GetRawFieldRef(feature, i);
	switch (OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, i))) {
	case OFTInteger:
		put_int(b, TAG_INT, v->Integer);
		break;
	case OFTInteger64:
		put_int(b, TAG_INT, v->Integer64);
		break;
	case OFTReal:
		put(b, TAG_REAL, &v->Real, 8);
		break;
	case OFTBinary:
		put_sized(b, TAG_BYTES, v->Binary.paData, v->Binary.nCount);
		break;
	case OFTDate:
	case OFTTime:
	case OFTDateTime: {
		int32_t parts[7] = {v->Date.Year, v->Date.Month,  v->Date.Day, v->Date.Hour,
		                    v->Date.Minute, (int32_t)(v->Date.Second * 1000.0 + 0.5), v->Date.TZFlag};
		put(b, TAG_MOMENT, parts, sizeof parts);
		break;
	}
	case OFTIntegerList:
		put_int(b, TAG_LIST, v->IntegerList.nCount);
		for (int k = 0; k < v->IntegerList.nCount; k++) put_int(b, TAG_INT, v->IntegerList.paList[k]);
		break;
	case OFTInteger64List:
		put_int(b, TAG_LIST, v->Integer64List.nCount);
		for (int k = 0; k < v->Integer64List.nCount; k++) put_int(b, TAG_INT, v->Integer64List.paList[k]);
		break;
	case OFTRealList:
		put_int(b, TAG_LIST, v->RealList.nCount);
		for (int k = 0; k < v->RealList.nCount; k++) put(b, TAG_REAL, &v->RealList.paList[k], 8);
		break;
	case OFTStringList:
		put_int(b, TAG_LIST, v->StringList.nCount);
		for (int k = 0; k < v->StringList.nCount; k++)
			put_sized(b, TAG_TEXT, v->StringList.paList[k], strlen(v->StringList.paList[k]));
		break;
	default: {
		const char *text = OGR_F_GetFieldAsString(feature, i);
		put_sized(b, TAG_TEXT, text, strlen(text));
	}
	}
}

static void put_feature(batch *b, OGRFeatureH feature) {
	put_int(b, TAG_INT, OGR_F_GetFID(feature));
	for (int i = 0, n = OGR_F_GetFieldCount(feature); i < n; i++) put_field(b, feature, i);
	OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
	if (!geometry) {
		put(b, TAG_NULL, NULL, 0);
		return;
	}
	size_t size = OGR_G_WkbSizeEx(geometry);
	put_int(b, TAG_BYTES, size);
	if (OGR_G_ExportToIsoWkb(geometry, wkbNDR, extend(b, size)) != OGRERR_NONE)
		CPLError(CE_Failure, CPLE_AppDefined, "a geometry cannot be encoded");
}

void read_batch(GDALDatasetH interleaved, OGRLayerH layer, batch *out) {
	out->size = 0;
	while (out->size < BATCH_BYTES && current.failures == 0) {
		OGRLayerH owner = layer;
		OGRFeatureH feature = interleaved ? GDALDatasetGetNextFeature(interleaved, &owner, &out->progress, NULL, NULL)
		                                  : OGR_L_GetNextFeature(layer);
		if (!feature) {
			out->finished = 1;
			return;
		}
		if (owner == layer) put_feature(out, feature);
		OGR_F_Destroy(feature);
	}
}

void read_feature(OGRLayerH layer, GIntBig fid, batch *out) {
	out->size = 0;
	OGRFeatureH feature = OGR_L_GetFeature(layer, fid);
	if (!feature) return;
	put_feature(out, feature);
	OGR_F_Destroy(feature);
}

static void take(const unsigned char **at, void *value, size_t size) {
	memcpy(value, *at, size);
	*at += size;
}

static int64_t take_int(const unsigned char **at) {
	int64_t value;
	take(at, &value, 8);
	return value;
}

static void take_field(const unsigned char **at, OGRFeatureH feature, int i) {
	switch (*(*at)++) {
	case TAG_INT:
		OGR_F_SetFieldInteger64(feature, i, take_int(at));
		break;
	case TAG_REAL: {
		double value;
		take(at, &value, 8);
		OGR_F_SetFieldDouble(feature, i, value);
		break;
	}
	case TAG_TEXT: { // its size counts a closing NUL
		int64_t size = take_int(at);
		OGR_F_SetFieldString(feature, i, (const char *)*at);
		*at += size;
		break;
	}
	case TAG_BYTES: {
		int64_t size = take_int(at);
		OGR_F_SetFieldBinary(feature, i, (int)size, *at);
		*at += size;
		break;
	}
	case TAG_MOMENT: {
		int32_t p[7];
		take(at, p, sizeof p);
		OGR_F_SetFieldDateTimeEx(feature, i, p[0], p[1], p[2], p[3], p[4], p[5] / 1000.0f, p[6]);
		break;
	}
	default:
		OGR_F_SetFieldNull(feature, i);
	}
}

OGRErr write_batch(OGRLayerH layer, const unsigned char *at, size_t size) {
	const unsigned char *end = at + size;
	OGRErr status = OGRERR_NONE;
	while (at < end && status == OGRERR_NONE && current.failures == 0) {
		OGRFeatureH feature = OGR_F_Create(OGR_L_GetLayerDefn(layer));
		at++;
		OGR_F_SetFID(feature, take_int(&at));
		for (int i = 0, n = OGR_F_GetFieldCount(feature); i < n; i++) take_field(&at, feature, i);
		if (*at++ == TAG_BYTES) {
			int64_t length = take_int(&at);
			OGRGeometryH geometry = NULL;
			status = OGR_G_CreateFromWkbEx(at, NULL, &geometry, length);
			OGR_F_SetGeometryDirectly(feature, geometry);
			at += length;
		}
		if (status == OGRERR_NONE) status = OGR_L_CreateFeature(layer, feature);
		OGR_F_Destroy(feature);
	}
	return status;
}
