package functions_test

// relationComparisons covers predicates, overlays and the constructions that need no metres.
func relationComparisons() []comparison {
	var all []comparison
	for _, c := range each("%s(a, b)", "ST_Disjoint", "ST_Contains", "ST_Within", "ST_Covers", "ST_CoveredBy",
		"ST_ContainsProperly",
		"ST_Touches", "ST_Crosses", "ST_Overlaps", "ST_Equals", "ST_Relate") {
		all = append(all, c.repaired())
	}
	return append(all,
		same("ST_Intersects(a, b)").repaired().except(missedPoint),
		same("ST_Share(a, b)").as("ST_Area(ST_Intersection(sound(a), sound(b))) / ST_Area(sound(a))").
			where("ST_Dimension(a) = 2 AND ST_Area(a) > 0 AND ST_IsValid(a) AND ST_Dimension(b) = 2").within(1e-6),
		same("ST_Share(a, b)").as("ST_Length(ST_Intersection(sound(a), sound(b))) / ST_Length(a)").
			where("ST_Dimension(a) = 1 AND ST_IsSimple(a) AND ST_Length(a) > 0 AND ST_Dimension(b) = 2").within(1e-6),
		same("ST_Intersection(a, b)").repaired().byGround(), same("ST_Difference(a, b)").repaired().byGround(),
		same("ST_SymDifference(a, b)").repaired().byGround().except(mixedLayouts),
		same("ST_Union(a, b)").repaired().byGround().except(mixedLayouts),
		same("ST_Relate(a, b, 'T*F**F***')").repaired().where(fewPairs),
		same("ST_RelateMatch(ST_Relate(a, b), '*T*F**1*2')").repaired().where(fewPairs),
		same("a && b").repaired(), same("ST_OrderingEquals(a, b)").where(fewPairs),
		same("ST_Intersects(a, b)").repaired().in(lonLat),
		same("ST_Intersection(a, b)").repaired().byGround().in(lonLat),
		same("ST_Union(ARRAY[a, NULL, b])").repaired().byGround().where(fewPairs).except(mixedLayouts),
		same("(SELECT ST_Union(g) "+group+")").repaired().byGround().where(fewPairs).except(mixedLayouts),
		same("ST_UnaryUnion(a)").repaired().byGround(),
		same("(SELECT ST_Polygonize(g) "+group+")").where(sameDims),
		same("ST_Split(a, b)").repaired().byGround().where(bothFilled+" AND "+fewPairs).
			except(noLength, anyCollection, sharedWithEdge),
		same("ST_NumGeometries(ST_Split(a, b))").repaired().where("GeometryType(a) LIKE '%POLYGON' AND b_name IN "+
			"('line', 'closed line', 'multiline of one') OR a_name IN ('line', "+
			"'line on border') AND b_name IN ('point on edge', 'multiline of one', 'holes')").except(sharedWithEdge),
		same("(SELECT ST_Union(piece) FROM ST_Subdivide(a, 5) piece)").as("a").repaired().byGround().where(notEmpty).
			except(flatPolygon),
		same("(SELECT bool_and(ST_NPoints(piece) <= 256) AND count(*) > 3 "+
			"FROM ST_Subdivide(ST_Buffer(a, 9, 300)) piece)").where("a_name IN ('square', 'holes', 'line')"),

		same("ST_Centroid(a)").repaired().everywhere(), same("ST_PointOnSurface(a)").repaired().everywhere(),
		same("ST_ConvexHull(a)"), same("ST_LineMerge(a)"),
		same("ST_Node(a)").byGround().where(notEmpty).except(anyCollection),
		same("ST_NumGeometries(ST_Node(a))").where("a_name LIKE '%line%'"),
		same("ST_BuildArea(a)").
			as("CASE WHEN a IS NOT NULL THEN coalesce(ST_BuildArea(a), 'SRID=32633;POINT EMPTY') END").byGround(),
		same("ST_ConcaveHull(a, 0.3)").repaired(), same("ST_ConcaveHull(a, 0.1, true)").repaired(),
		onlyIfInvalid("ST_MakeValid(a)"), onlyIfInvalid("ST_MakeValid(a, 'method=structure keepcollapsed=true')"),
		onlyIfInvalid("ST_MakeValid(a, 'method=structure')"),
		same("ST_ReducePrecision(a, 25)").repaired().byGround(),
	)
}

// onlyIfInvalid compares a repair that leaves a valid geometry exactly as it is.
func onlyIfInvalid(sql string) comparison {
	return same(sql).as("CASE WHEN ST_IsValid(a, 0) THEN a ELSE " + sql + " END")
}
