name: site-selection
title: Sites for a logistics park
description: >-
  Finds blocks of land that are large and flat, are neither paddy, forest, water nor built on, lie near a main road, and keep clear of rivers and schools.
parameters:
  road_m: { default: 1500, min: 100, max: 10000, description: "The furthest that a site may be from a main road, in metres." }
  river_m: { default: 100, min: 1, max: 2000, description: "The setback from rivers, in metres." }
  school_m: { default: 400, min: 1, max: 5000, description: "The distance to keep from schools, in metres." }
  min_ha: { default: 8, min: 0, max: 1000, description: "The smallest site, in hectares." }
  max_slope: { default: 6, min: 0, max: 45, description: "The steepest mean slope, in degrees." }
steps:
  - name: usable
    description: Keep the dry farmland, orchards, shrubland and grassland that lie near a main road.
    reason: Paddy and forest are protected, and lorries need a main road.
    checks:
      - name: Each parcel is listed once
        sql: SELECT count(*) = count(DISTINCT parcel_id), count(*) AS parcels FROM result
  - name: keep_clear
    description: Mark the ground near rivers and schools.
    reason: Floods, and children's way to school.
    checks:
      - name: Every school lies inside it
        sql: SELECT bool_and(EXISTS (FROM result r WHERE ST_Intersects(r.geom, s.geom))), count(*) AS schools FROM schools s
  - name: open_land
    description: Take that ground out of the usable parcels.
    reason: A parcel may be partly usable.
    inputs: { parcels_in: "@usable", zones: "@keep_clear" }
    operation: erase
    params: { input: parcels_in, overlay: zones }
    checks:
      - name: Area is conserved within 0.1 %
        sql: |-
          SELECT abs(kept + cut - whole) <= whole * 0.001, round(whole / 1e4, 1) AS whole_ha, round(kept / 1e4, 1) AS kept_ha, round(cut / 1e4, 1) AS cut_ha
          FROM (SELECT (SELECT sum(ST_Area(geom)) FROM parcels_in) AS whole, (SELECT sum(ST_Area(geom)) FROM result) AS kept,
            (SELECT coalesce(sum(ST_Area(ST_Intersection(p.geom, z.geom))), 0) FROM parcels_in p JOIN zones z ON ST_Intersects(p.geom, z.geom)) AS cut)
  - name: blocks
    description: Join neighbouring pieces into blocks, and keep those that are large enough.
    reason: A site may span several parcels.
    inputs: { pieces: "@open_land" }
    checks:
      - name: At least one block is large enough
        sql: SELECT count(*) > 0, count(*) AS blocks FROM result
  - name: slope
    description: Work out the slope of the ground.
    reason: Levelling steep ground costs too much.
    operation: slope
    params: { raster: dem }
  - name: measured
    description: Take the mean slope of each block.
    reason: One steep cell should not rule a block out.
    operation: zonal_statistics
    params: { zones: "@blocks", raster: "@slope" }
  - name: sites
    description: Keep the flat blocks, and rank them by size.
    reason: The committee asked for a shortlist.
    deliver: true
    checks:
      - name: No site is nearer to a school than allowed
        sql: SELECT min(ST_Distance(r.geom, s.geom)) >= $school_m - 1, round(min(ST_Distance(r.geom, s.geom))) AS nearest_m FROM result r, schools s
  - name: map
    description: Map the sites.
    reason: For the committee's papers.
