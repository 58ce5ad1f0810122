package functions_test

// exception is a condition, in PostGIS's words, under which the answers may differ or PostGIS may have none.
type exception struct{ condition, reason string }

func forShape(name, reason string) exception {
	return exception{"'" + name + "' IN (a_name, b_name)", reason}
}

// Alidade differs on purpose.
var (
	strayHole     = forShape("hole outside shell", "a box holds every vertex, where PostGIS looks at the shell alone")
	emptyMember   = forShape("collection with empty", "empty members are passed over")
	emptyArgument = exception{
		"ST_IsEmpty(a) OR ST_IsEmpty(b)", "an empty argument gives NULL or an error, or is passed over",
	}
	mixedLayouts = exception{
		"ST_Zmflag(a) <> ST_Zmflag(b)",
		"missing heights and measures are filled with 0, where PostGIS fails or gives NaN",
	}
	flatPolygon  = forShape("flat polygon", "a polygon that encloses nothing is repaired to nothing")
	noLength     = forShape("zero-length line", "a line of no length stays a line, and every share of it is its start")
	repeatsKept  = exception{"a_name LIKE '%with repeats'", "repeated vertices are kept"}
	severalLines = exception{
		"GeometryType(a) = 'MULTILINESTRING' AND ST_NumGeometries(a) > 1",
		"shares of several lines are refused, since their order is an accident",
	}
	anyCollection = exception{
		"GeometryType(a) = 'GEOMETRYCOLLECTION'", "a collection stands for the ground of its polygons",
	}
	onlyPolygons  = exception{"ST_Dimension(a) = 1", "only polygons are turned, where PostGIS reverses lines too"}
	heightsInFeet = exception{"ST_SRID(a) = 2263 AND ST_Zmflag(a) >= 2", "heights are converted to the target's unit"}
	cutIsNoBorder = forShape("cut at antimeridian", "the cut is no part of the outline")
	shortWay      = exception{"ST_XMax(a) - ST_XMin(a) > 180", "a box takes the short way over the antimeridian"}
	collapsedInXY = exception{"ST_Zmflag(a) > 0", "a vertex repeats another when their x and y do"}
)

// PostGIS 3.3 has no answer, or a wrong one.
var (
	nestedGeoJSON = forShape("nested collection", "PostGIS writes no nested collection as GeoJSON")
	antipodalEdge = forShape("whole world", "PostGIS refuses an edge from pole to pole")
	missedPoint   = exception{
		"a_name = 'line m' AND b_name = 'nested collection'",
		"PostGIS's cached line misses the point 3 3, which lies on it",
	}
	lostMeasures   = exception{"ST_Zmflag(a) = 1", "PostGIS gives the vertices that smoothing adds an M of 0"}
	oneVertex      = forShape("ten centimetre line", "PostGIS reads a very short polyline as a line of one vertex")
	sharedWithEdge = exception{
		"ST_Dimension(ST_Intersection(sound(a), ST_Boundary(sound(b)))) = 1 OR ST_Dimension(a) = 1 AND " +
			"ST_Dimension(ST_Intersection(sound(a), sound(b))) = 1", "PostGIS cannot split a line along itself",
	}
)
