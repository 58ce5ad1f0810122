// Package bind resolves the names in a query, once, so that whoever reads the query afterwards need not.
//
// It gives two views of a query. The first is as written: a Block for each SELECT, with the Sources in its FROM, and a
// Ref for each column that it names. The second sees through wording: Block.Rows lists the tables whose rows reach a
// block one for one, however many subqueries and CTEs lie between, and a Term is an expression with every alias
// replaced by what it stands for. These two queries have the same Rows, and their sums the same Term:
//
//	SELECT sum(t.people) FROM tracts t JOIN site s ON ST_Intersects(t.geom, s.geom)
//
//	WITH met AS (SELECT people AS n FROM tracts, site WHERE ST_Intersects(tracts.geom, site.geom))
//	SELECT sum(n) FROM met
//
// The bound tree never changes. An Edit is a copy of it, in which a rewriter can replace expressions, and carry a value
// up from a subquery that did not select it.
//
// DuckDB still has the last word on whether a query is valid. A name that cannot be resolved here is simply unknown.
package bind
