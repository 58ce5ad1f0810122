// Package join is the spatial join: it finds the pairs of rows whose geometries meet a condition, without testing every
// pair.
//
// It works by filter and refine. The filter asks an index for the rows that may match, judging by their boxes. It is
// cheap, and may give too many rows but never too few. The refinement tests each of those candidates with the very code
// that a query without an index runs. So an index changes a query's speed, and never its answer.
//
// The build side is the table that is indexed, usually the smaller. Each row of the other table is a probe.
//
//   - buildside.go collects the build side's values. A BuildSide can be kept for later queries.
//   - index.go pairs it with a Condition, and builds its R-trees when the first probe shows in which CRS the two sides
//     are compared. For distances on the ellipsoid the boxes are earth-centred, where the antimeridian and the poles are
//     ordinary places.
//   - probe.go is the filter, and points.go moves it from the R-tree to a grid once enough points have come to pay for one.
//     distancegrid.go is the one for points within a distance.
//   - refine.go tests the candidates, and counts the rows that match more than once, which would inflate a sum.
//   - ahead.go matches all the points of a column at once, in the order of their places.
//   - nearest.go finds the k nearest rows, and overlay.go cuts a probe by the rows that it meets.
//
// DuckDB has no spatial join. Package plan rewrites one as an equality on row numbers, which the probing functions of
// package functions list.
package join
