SELECT parcel_id, land_use, geom
FROM parcels p
WHERE land_use IN ('0103', '0201', '0305', '0404')
  AND EXISTS (FROM roads r WHERE r.class IN ('highway', 'county') AND ST_DWithin(p.geom, r.geom, $road_m))
