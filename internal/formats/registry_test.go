package formats

import (
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
)

func TestRegistryIsConsistent(t *testing.T) {
	for _, f := range registry {
		t.Run(f.Name, func(t *testing.T) {
			for _, extension := range f.Extensions {
				if f.Sniff == nil && Lookup("a.csv"+strings.ToUpper(extension), f.IsFolder) != f {
					t.Errorf("%s is not in lower case, or belongs to another format", extension)
				}
			}
			if f.GDALDriver != "" && !gdal.HasDriver(f.GDALDriver) {
				t.Errorf("GDAL %s has no driver %q", gdal.Version(), f.GDALDriver)
			}
			if f.Export != nil && (Exporter(f.Extensions[0]) != f || f.Export.Keeps == "") {
				t.Error("its export has another's extension, or does not say what it keeps")
			}
		})
	}
}

func TestDriversThatReachOtherFilesStayOut(t *testing.T) {
	for name := range strings.FieldsSeq("VRT OGR_VRT HTTP WFS WMS PostgreSQL GPSBabel") {
		if gdal.HasDriver(name) {
			t.Errorf("%s can be used", name)
		}
	}
}
