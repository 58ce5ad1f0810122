"""Writes the samples that no program of the tests can: HDF, GRIB 1 and LAS.

Run it in this folder, with eccodes, h5py, laspy, lazrs, numpy, pyhdf and pyproj installed.
"""

from pathlib import Path

import eccodes
import h5py
import laspy
import numpy as np
import pyproj
from pyhdf.HDF import HC, HDF
from pyhdf.SD import SD, SDC
from pyhdf.V import V

STRUCTURE = """GROUP=SwathStructure
END_GROUP=SwathStructure
GROUP=GridStructure
\tGROUP=GRID_1
\t\tGridName="tile"
\t\tXDim=3
\t\tYDim=2
\t\tUpperLeftPointMtrs=({})
\t\tLowerRightMtrs=({})
\t\tProjection={}
\t\tProjParams=(6371007.181000,0,0,0,0,0,0,0,0,0,0,0,0)
\t\tSphereCode=-1
\t\tGROUP=Dimension
\t\tEND_GROUP=Dimension
\t\tGROUP=DataField
\t\t\tOBJECT=DataField_1
\t\t\t\tDataFieldName="NDVI"
\t\t\t\tDataType=DFNT_INT16
\t\t\t\tDimList=("YDim","XDim")
\t\t\tEND_OBJECT=DataField_1
\t\tEND_GROUP=DataField
\t\tGROUP=MergedFields
\t\tEND_GROUP=MergedFields
\tEND_GROUP=GRID_1
END_GROUP=GridStructure
GROUP=PointStructure
END_GROUP=PointStructure
END
"""
CELLS = np.array([[1000, 2000, 3000], [4000, 5000, -3000]], dtype="int16")


def modis() -> None:
    """A sinusoidal tile whose scale is a divisor, as MOD13's is."""
    file, arrays = HDF("modis.hdf", HC.WRITE | HC.CREATE | HC.TRUNC), SD("modis.hdf", SDC.WRITE)
    arrays.HDFEOSVersion = "HDFEOS_V2.19"
    setattr(arrays, "StructMetadata.0", STRUCTURE.format("3000.0,5000.0", "6000.0,3000.0", "GCTP_SNSOID"))
    ndvi = arrays.create("NDVI", SDC.INT16, CELLS.shape)
    ndvi.dim(0).setname("YDim:tile")
    ndvi.dim(1).setname("XDim:tile")
    ndvi.setfillvalue(-3000)
    ndvi.setcal(10000.0, 0.0, 0.0, 0.0, SDC.FLOAT32)
    ndvi[:] = CELLS
    groups = V(file)
    grid = groups.create("tile")
    grid._class = "GRID"
    for name in ["Data Fields", "Grid Attributes"]:
        inner = groups.create(name)
        inner._class = "GRID Vgroup"
        if name == "Data Fields":
            inner.add(HC.DFTAG_NDG, ndvi.ref())
        grid.insert(inner)
        inner.detach()
    grid.detach()
    groups.end()
    ndvi.endaccess()
    arrays.end()
    file.close()


def viirs() -> None:
    """A geographic tile whose own vectors are the cells' corners, as Black Marble's are."""
    with h5py.File("viirs.h5", "w") as file:
        text = STRUCTURE.format("110000000.0,40000000.0", "111030000.0,39000000.0", "HE5_GCTP_GEO")
        file["HDFEOS INFORMATION/StructMetadata.0"] = np.bytes_(text)
        fields = file.create_group("HDFEOS/GRIDS/tile/Data Fields")
        fields["lon"], fields["lat"], fields["lights"] = [110, 110.5, 111], [40, 39.5], CELLS
        fields["lights"].attrs.update({"_FillValue": np.int16(-3000), "scale_factor": np.float32(0.1)})


def referring() -> None:
    """The four ways in which a file keeps its values in another."""
    with h5py.File("link.h5", "w") as file:
        file["a"] = h5py.ExternalLink("viirs.h5", "/HDFEOS")
    with h5py.File("storage.h5", "w") as file:
        file.create_group("g").create_dataset("a", (2, 3), "u1", external=[("secret.txt", 0, 6)])
    with h5py.File("virtual.h5", "w") as file:
        layout = h5py.VirtualLayout((2, 3), "i2")
        layout[:] = h5py.VirtualSource("viirs.h5", "HDFEOS/GRIDS/tile/Data Fields/lights", (2, 3))
        file.create_virtual_dataset("a", layout)
    arrays = SD("element.hdf", SDC.WRITE | SDC.CREATE | SDC.TRUNC)
    array = arrays.create("a", SDC.INT16, CELLS.shape)
    array.setexternalfile("element.bin", 0)
    array[:] = CELLS
    array.endaccess()
    arrays.end()


def gaussian() -> None:
    """A Gaussian grid in both editions, whose values are the cells' latitudes."""
    with Path("gaussian.grib").open("wb") as file:
        for edition in [1, 2]:
            message = eccodes.codes_grib_new_from_samples(f"GRIB{edition}")
            eccodes.codes_set(message, "gridType", "regular_gg")
            latitudes = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(8)[0]))[::-1]
            corners = {"latitudeOfFirst": latitudes[0], "latitudeOfLast": latitudes[-1]}
            corners |= {"longitudeOfFirst": 0.0, "longitudeOfLast": 337.5}
            for key, degrees in corners.items():
                eccodes.codes_set(message, key + "GridPointInDegrees", float(degrees))
            eccodes.codes_set_key_vals(message, {"N": 4, "Ni": 16, "Nj": 8, "bitsPerValue": 16})
            eccodes.codes_set(message, "iDirectionIncrementInDegrees", 22.5)
            eccodes.codes_set_values(message, np.repeat(latitudes, 16))
            eccodes.codes_write(message, file)


def clouds() -> None:
    """Three points, of which the last is withheld, in an old and a new layout."""
    for name, version, layout in [("old.las", "1.2", 3), ("new.las", "1.4", 6), ("new.laz", "1.4", 6)]:
        header = laspy.LasHeader(point_format=layout, version=version)
        header.scales, header.offsets = [0.01] * 3, [500000, 3400000, 0]
        header.add_crs(pyproj.CRS(32650))
        cloud = laspy.LasData(header)
        cloud.x, cloud.y, cloud.z = np.array(
            [[500000.07, 500010, 500020], [3400000.5, 3400010, 3400020], [12.34, 30, 99]]
        )
        cloud.classification, cloud.intensity, cloud.withheld = [2, 6, 2], [100, 200, 300], [0, 0, 1]
        cloud.return_number, cloud.number_of_returns, cloud.point_source_id = [1, 2, 1], [1, 3, 1], [7, 7, 7]
        cloud.write(name)


for write in [modis, viirs, referring, gaussian, clouds]:
    write()
