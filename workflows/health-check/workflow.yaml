name: health-check
title: City health check (城市体检)
description: >-
  Works out indicators for each district, merges those that were handed in, finds what falls short of its target,
  and writes a review report in English or Chinese (城市体检).
optional: [homes, schools, clinics, parks, roads, land_use, population]
parameters:
  language: { default: en, one_of: [en, zh], description: The report's language. }
  place: { default: "", description: "The name of the city or county, for the title." }
  template: { default: "", description: A Word file whose styles the report takes. }
  appendix: { default: full, one_of: [full, short], description: "Whether the appendix gives each query, or only the data." }
  materials: { default: knowledge, description: The folder of policy documents and indicator tables. }
  distance: { default: straight, one_of: [straight, network], description: "Whether distances are straight lines, or walks along the roads." }
  school_m: { default: 500, min: 1, max: 20000, description: "The reach of a primary school, in metres." }
  clinic_m: { default: 1000, min: 1, max: 20000, description: "The reach of a clinic, in metres." }
  park_m: { default: 500, min: 1, max: 20000, description: "The reach of a park, in metres." }
  school_target: { type: number, optional: true, min: 0, max: 100, description: "Per cent of homes. Left empty, it comes from an indicator table, or is a placeholder of 80." }
  clinic_target: { type: number, optional: true, min: 0, max: 100, description: "Per cent of homes. Left empty, it comes from an indicator table, or is a placeholder of 80." }
  park_target: { type: number, optional: true, min: 0, max: 100, description: "Per cent of homes. Left empty, it comes from an indicator table, or is a placeholder of 80." }
  park_area_target: { type: number, optional: true, min: 0, description: "Square metres a person. Left empty, it comes from an indicator table, or is a placeholder of 8." }
  road_target: { type: number, optional: true, min: 0, description: "Kilometres of road in a square kilometre. Left empty, it comes from an indicator table, or is a placeholder of 8." }
  name_field: { default: "", description: "The districts' names. Left empty, it is name, or in a Chinese report name_zh if there is one." }
  key_field: { default: code, description: The field that the districts and the population table share. }
  population_field: { default: residents, description: The number of residents. }
  dwellings_field: { default: dwellings, description: "How many homes a row stands for. Empty counts each row as one." }
  school_field: { default: kind, description: "The field that tells primary schools from others. Empty takes every school." }
  school_value: { default: primary, description: Its value for a primary school. }
  land_use_field: { default: land_use, description: The class of land use. }
steps:
  - name: fields
    description: Check that the inputs have the fields that the parameters name.
    reason: All that are missing are told at once.
    inputs: { districts: townships, population: population, homes: homes, schools: schools, land_use: parcels }
    outputs: [result]
  - name: districts
    description: Name and number the districts, and give each its area and its residents.
    reason: Every indicator is for a district.
    inputs: { districts: townships, population: population, checked: "@fields" }
    outputs: [result, names]
    checks:
      - name: Each district has a name of its own and an area
        sql: SELECT count(*) > 0 AND count(DISTINCT district) = count(*) AND bool_and(coalesce(km2 > 0, false)), count(*) AS districts, count(DISTINCT district) AS names FROM result
      - name: The districts do not overlap by more than 1 %
        sql: SELECT sum(km2) <= ST_Area(ST_Union(geom)) / 1e6 * 1.01, round(sum(km2), 1) AS km2 FROM result
  - name: access
    description: Find each home's district, and its distance to the nearest primary school, clinic and park.
    reason: Access is judged from where people live.
    inputs: { districts: "@districts", homes: homes, schools: schools, clinics: clinics, parks: parks, roads: roads }
    outputs: [result, left_out]
    checks:
      - name: Each home is counted once, and none as less than nothing
        sql: SELECT count(*) = count(DISTINCT home) AND coalesce(min(dwellings), 0) >= 0, count(*) AS places FROM result
  - name: amounts
    description: Add up the parks, roads and land uses that lie in each district.
    reason: What crosses a border is shared out by what lies on each side.
    inputs: { districts: "@districts", parks: parks, roads: roads, land_use: parcels }
    outputs: [result, land]
    checks:
      - name: No district has more park than ground
        sql: SELECT bool_and(coalesce(a.park_m2, 0) <= d.km2 * 1.001e6) FROM result a JOIN districts d USING (id)
  - name: materials
    description: Read the indicator tables and charts in the materials, and list the files that cannot be read.
    reason: Only what was really extracted may be used.
    inputs: { names: "@districts.names" }
    outputs: [files, values]
  - name: indicators
    description: Put the computed and the reported indicators in one table, and compare each with its target.
    reason: A value that is missing stays missing.
    inputs: { districts: "@districts", access: "@access", amounts: "@amounts", reported: "@materials.values" }
    outputs: [result]
    checks:
      - name: Each indicator has one row for each district, and one for the whole area
        sql: SELECT count(*) = (SELECT count(*) + 1 FROM districts) AND count(*) = count(DISTINCT id), number FROM result GROUP BY number
      - name: Shares of homes lie between 0 and 100 %
        sql: SELECT coalesce(bool_and(value BETWEEN 0 AND 100.000001), true) FROM result WHERE number <= 3 AND computed
  - name: report
    description: Write the review report with its maps, and the indicators as a workbook.
    reason: Each figure in them refers to the table of indicators.
    inputs: { districts: "@districts", access: "@access", left_out: "@access.left_out", indicators: "@indicators", land: "@amounts.land", files: "@materials.files", reported: "@materials.values" }
