package bind

import (
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/sql/functions"
)

// aggregates are DuckDB's aggregate functions, and its macros that call one. Asking its catalogue would take longer
// than most queries, so a test compares the two.
var aggregates = strings.Fields(`any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max
	arg_max_null arg_max_nulls_last arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg avg bit_and bit_or
	bit_xor bitstring_agg bool_and bool_or combine_aggr corr count count_if count_star countif covar_pop covar_samp
	decimal_average entropy favg first fsum geomean geometric_mean group_concat histogram histogram_exact
	json_group_array json_group_object json_group_structure kahan_sum kurtosis kurtosis_pop last list listagg lttb mad
	max max_by mean median min min_by mode product quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count
	regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy reservoir_quantile sem skewness stddev stddev_pop
	stddev_samp string_agg sum sum_no_overflow sumkahan var_pop var_samp variance variant_group_array
	variant_group_object wavg weighted_avg`)

// IsAggregateName reports whether a lower-case name is that of an aggregate function of DuckDB's or of Alidade's own.
func IsAggregateName(name string) bool {
	return slices.Contains(aggregates, name) || functions.IsKeyedAggregate(name)
}

// isAggregate reports whether a node is a call that sums up the rows of a group.
func isAggregate(n node) bool { return n.Class() == "FUNCTION" && callsAggregate(n) }

// callsAggregate is isAggregate that is also true over a window.
func callsAggregate(n node) bool {
	if f := functions.Find(n.Function()); f != nil {
		args := n.Args()
		// Only a number after the geometry, as in ST_Union(geom, 0.01), tells the aggregate from the union of two.
		endsInNumber := false
		if len(args) > 1 {
			_, endsInNumber = args[len(args)-1].Literal("INTEGER", "NUMERIC")
		}
		return f.GathersWith(len(args)) && (len(args) == 1 || endsInNumber) && args[0].Function() != "list_value"
	}
	return IsAggregateName(n.Function())
}

// makesRows reports whether a call in a select list gives a row for each of its results.
func makesRows(n node) bool {
	f := functions.Find(n.Function())
	return n.Function() == "unnest" || n.Function() == "generate_series" || f != nil && f.MakesRows()
}
