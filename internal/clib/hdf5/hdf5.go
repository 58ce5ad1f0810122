// Package hdf5 asks the HDF5 library the one thing that GDAL does not tell: whether a file keeps data in other files.
package hdf5

/*
#cgo pkg-config: hdf5
#include <stdlib.h>
#include <hdf5.h>

// check_link stops the walk with 1 at a link to another file, and at a dataset that is stored in or made of others.
static herr_t check_link(hid_t group, const char *name, const H5L_info_t *link, void *unused) {
	if (link->type == H5L_TYPE_SOFT) return 0; // its target is in this file, and is visited by its own name
	if (link->type != H5L_TYPE_HARD) return 1;
	hid_t object = H5Oopen(group, name, H5P_DEFAULT);
	if (object < 0) return -1;
	herr_t found = 0;
	if (H5Iget_type(object) == H5I_DATASET) {
		hid_t properties = H5Dget_create_plist(object);
		found = properties < 0 ? -1 : H5Pget_external_count(properties) != 0 || H5Pget_layout(properties) == H5D_VIRTUAL;
		H5Pclose(properties);
	}
	H5Oclose(object);
	return found;
}

static herr_t check_file(const char *path) {
	H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
	hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
	if (file < 0) return -1;
	herr_t found = H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, check_link, NULL);
	H5Fclose(file);
	return found;
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// RefersElsewhere reports whether a file has external links, external storage or virtual datasets. It follows none.
// The caller holds gdal.HDFLock.
func RefersElsewhere(path string) (bool, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	found := C.check_file(name)
	if found < 0 {
		return false, errors.New("its HDF5 structure is cut short or broken, or a program is still writing it")
	}
	return found > 0, nil
}
