// Package check finds the classic mistakes of spatial analysis in a query that has run, and works out the answer
// without each.
//
// A false alarm teaches an agent to ignore notes, so a trap passes three gates before it is reported:
//
//  1. Suspicion. The bound query shows that the trap is possible, as when a sum reads one side of a join.
//  2. Probe. The data shows that some rows fall into it. What the query's own run saw, and facts that are found once for
//     each version of a dataset, clear most suspicions. Only the rest cost a query.
//  3. Comparison. The corrected query runs, and its answer differs from the one that was given.
//
// Each trap has a file with a function that does the first two, and says how to correct the query. confirm.go does the
// third. trace.go works out what a saved result must remember, so that a trap is still seen in a later query.
package check
