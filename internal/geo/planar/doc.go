// Package planar holds the predicates and constructions on the plane that are too hot to send to GEOS: point in
// polygon, how anything relates to a polygon, the outline of an overlap, the parts of lines in a polygon, the centroid
// and the convex hull. For what does go to GEOS, it cuts a huge geometry down to the part that matters.
//
// Every decision rests on one orientation test, which is exact. Coordinates have no unit here.
package planar
