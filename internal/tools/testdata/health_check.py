"""Prints the health check's indicators for the demo, worked out with GeoPandas and pyproj alone."""

import json
import sys

import geopandas
import pandas

root = sys.argv[1]
GRID = 4548


def read(file, layer=None):
    return geopandas.read_file(f"{root}/{file}", layer=layer).to_crs(GRID)


districts = read("land_survey.gdb", "townships").set_index("name")
table = pandas.read_csv(f"{root}/schools.csv", encoding="gbk").query("kind == 'primary'")
schools = geopandas.GeoSeries(geopandas.points_from_xy(table.lon, table.lat), crs=4326).to_crs(GRID)
parks, roads = read("community.gpkg", "parks").union_all(), read("roads.shp")
homes, parcels = read("community.gpkg", "homes"), read("land_survey.gdb", "parcels")
sheet = geopandas.read_file(f"{root}/population.xlsx")
residents = {row[1]: float(row[3]) for row in sheet.to_numpy() if row[1] in districts.index}
reaches = {
    "Primary school within reach": homes.distance(schools.union_all()) <= 500,
    "Clinic within reach": homes.distance(read("places.gpkg", "clinics").union_all()) <= 1000,
    "Park within reach": homes.distance(parks) <= 500,
}

found = {}
for name, ground in [*districts.geometry.items(), ("Whole area", districts.union_all())]:
    dwellings = homes.dwellings[homes.intersects(ground)]
    values = {label: 100 * (dwellings * near).sum() / dwellings.sum() for label, near in reaches.items()}
    values["Park area per person"] = parks.intersection(ground).area / residents.get(name, sum(residents.values()))
    values["Road density"] = roads.intersection(ground).length.sum() / 1000 / (ground.area / 1e6)
    for label, value in values.items():
        found.setdefault(label, {})[name] = value
shares = 100 * parcels.area.groupby(parcels.land_use).sum() / districts.area.sum()
found["Land use"] = {"Forest 乔木林地": shares["0301"], "Industry 工业用地": shares["0601"]}
json.dump(found, sys.stdout)
