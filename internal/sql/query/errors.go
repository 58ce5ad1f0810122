package query

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/functions"
)

var (
	missingColumn = regexp.MustCompile(
		`(?i)(?:Referenced column|column named|Column) "?([^"\n]+?)"? (?:was )?(?:not found|does not exist|in EXCLUDE list not found)|does not have a column named "(.*)"`,
	)
	missingTable    = regexp.MustCompile(`Referenced table "?([^"\n]+)"? not found`)
	missingFunction = regexp.MustCompile(`Function with name "?([^\s"]+)"? (?:does not exist|is not in the catalog)`)
	wrongArguments  = regexp.MustCompile(
		`No function matches the given name and argument types '"?(\w+)"?\((.*?)\)'|Could not choose a best candidate function for the function call "(\w+)\((.*?)\)"`,
	)
	quotedName    = regexp.MustCompile(`"([^"]+)"`)
	generatedName = regexp.MustCompile(`\b` + functions.Prefix + `(view|alidade_[a-z]+)_\d+\b`)
)

func isBindError(err error) bool {
	var failure duckdb.Error
	return errors.As(err, &failure) &&
		slices.ContainsFunc([]string{"Binder Error", "Not implemented Error", "Catalog Error", "Parser Error"},
			func(kind string) bool { return strings.HasPrefix(string(failure), kind) })
}

// explain turns DuckDB's message into one that names the cause and the next move.
func (e *Engine) explain(err error, inputs []*Dataset) error {
	own := e.session.TakeFailure()
	if problem := explainInPlace(err, inputs); problem != nil {
		return problem
	}
	var failure duckdb.Error
	if !errors.As(err, &failure) {
		return err
	}
	if own != nil && strings.Contains(string(failure), own.Error()) {
		return own
	}
	kind, text, _ := strings.Cut(string(failure), " Error: ")
	// The line that DuckDB quotes is of the rewritten SQL, which the caller has never seen.
	text, _, _ = strings.Cut(text, "\nLINE ")
	text = strings.ReplaceAll(text, duckdb.ZonedName, duckdb.TimestampTZ.String())
	if problem := explainName(text, inputs); problem != nil {
		return problem
	}
	text = generatedName.ReplaceAllString(
		internalName.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1$2"), "the dataset")
	switch {
	case strings.Contains(text, "max_temp_directory_size"):
		return fault.New(fault.Limit, "The query needs more memory and temporary disk space than its limits.").
			WithHint("Look for a join that pairs every row with every row. Otherwise filter earlier, " +
				"or raise limits.spill_mb in alidade.toml.")
	case kind == "Out of Memory" || strings.Contains(text, "bad_alloc"):
		return fault.New(fault.Limit, "The query needs more memory than its limit.").
			WithHint("Filter or aggregate earlier, split it into steps with save_as, " +
				"or raise limits.memory_mb in alidade.toml.")
	case strings.Contains(text, "No space left"):
		return fault.New(fault.Limit, "The disk is full.").WithHint("Free some space and repeat the call.")
	case strings.Contains(text, "expression depth") || strings.Contains(text, "recursion depth"):
		return fault.New(fault.Limit, "The SQL is nested too deeply.").
			WithHint("Flatten it with WITH, or keep a step with save_as.")
	case kind == "Permission":
		return fault.New(fault.Forbidden, "SQL reads datasets only.").
			WithHint("Name a dataset in FROM; list_data shows them.")
	case kind == "FATAL" || kind == "INTERNAL" || strings.HasPrefix(text, "panic: "):
		e.broken = true
		return fault.New(fault.Internal, "The engine failed: %.300s", text).
			WithHint("Word the query differently, and report this one.")
	case kind == "IO":
		return fault.New(fault.Unreadable, "Stored data could not be read or written: %.300s", text).
			WithHint("Repeat the call. The folder .alidade/cache may be deleted safely.")
	case strings.HasPrefix(text, "Ambiguous reference"):
		return fault.New(fault.Ambiguous, "%.400s", text).WithHint("Put the table's alias before the column.")
	case kind == "Conversion":
		return fault.New(fault.InvalidArgument, "%.500s", text).
			WithHint("Check the field's type and values with describe_data. " +
				"TRY_CAST gives NULL where a value does not convert.")
	}
	return fault.New(fault.InvalidArgument, "%.700s", text).
		WithHint("Correct the SQL. The dialect is DuckDB's, with PostGIS's functions; " +
			"describe_data gives the fields and their types.")
}

func explainName(text string, inputs []*Dataset) error {
	_, candidates, _ := strings.Cut(text, "\n")
	var offered []string
	for _, match := range quotedName.FindAllStringSubmatch(candidates, -1) {
		if !strings.HasPrefix(match[1], functions.Prefix) {
			offered = append(offered, match[1])
		}
	}
	if match := missingColumn.FindStringSubmatch(text); match != nil {
		return noSuchColumn(match[1]+match[2], inputs, offered)
	}
	if match := missingTable.FindStringSubmatch(text); match != nil {
		return fault.New(fault.NotFound, "No table in FROM is called %s.", match[1]).
			WithHint("%s", fault.Suggest(match[1], offered))
	}
	if match := missingFunction.FindStringSubmatch(text); match != nil {
		return noSuchFunction(match[1], offered)
	}
	if match := wrongArguments.FindStringSubmatch(text); match != nil {
		return badArguments(match[1]+match[3], strings.ReplaceAll(match[2]+match[4], "GEOM", "GEOMETRY"))
	}
	return nil
}

func noSuchColumn(name string, inputs []*Dataset, offered []string) error {
	problem := fault.New(fault.NotFound, "There is no column %s at that place in the query.", name)
	var known []string
	for _, d := range inputs {
		for _, column := range d.Columns {
			if strings.EqualFold(column.Alias, name) && !strings.EqualFold(column.Name, name) {
				return problem.WithHint("That is the alias of the field %s; use the field's name.", column.Name)
			}
			if !slices.Contains(known, column.Name) {
				known = append(known, column.Name)
			}
		}
	}
	switch isKnown := func(n string) bool {
		return slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, n) })
	}; {
	case slices.Contains([]string{"geometry", "the_geom", "shape", "wkb_geometry", "wkt", "geog"},
		strings.ToLower(name)) && isKnown(GeomColumn):
		return problem.WithHint("The geometry column is always called geom.")
	case strings.EqualFold(name, GeomColumn) && !isKnown(GeomColumn):
		return problem.WithHint("The dataset is a table without geometry. Make points with ST_Point(x, y, " +
			"srid) or import_data's x and y, or join it to a vector dataset.")
	case strings.EqualFold(name, "rowid") && !isKnown(name):
		return problem.WithHint(
			"Number the rows in a subquery: SELECT *, row_number() OVER () AS n. That follows the file's order.")
	case isKnown(name):
		return problem.WithHint("Another table or an inner query has it: check the alias, "+
			"and that subqueries select it. Here there is: %s.", fault.List(offered, 10))
	}
	for _, candidate := range offered {
		if !slices.Contains(known, candidate) {
			known = append(known, candidate)
		}
	}
	return problem.WithHint("%s Text values take single quotes.", fault.Suggest(name, known))
}

func noSuchFunction(name string, offered []string) error {
	near := fault.Nearest(name,
		append(functions.Names(),
			slices.DeleteFunc(offered, func(n string) bool { return strings.HasPrefix(n, "st_") })...))
	problem := fault.New(fault.NotFound, "There is no function %s.", name)
	if len(near) == 0 {
		return problem.WithHint(
			"Other than the spatial ones, functions are DuckDB's. status with functions: true lists the spatial ones.")
	}
	return problem.WithHint("Did you mean %s? status with functions: true lists the spatial functions.",
		strings.Join(near, ", "))
}

func badArguments(name, types string) error {
	if name == functions.Comparable {
		return fault.New(fault.InvalidArgument, "Geometry cannot be compared with %s.", types).
			WithHint("Compare it with another geometry, or use ST_Equals.")
	}
	if name == functions.Gather {
		given, _, _ := strings.Cut(types, ", ")
		return fault.New(fault.InvalidArgument, "Clusters are made of geometry, and not of %s.", given).
			WithHint("Give the geometry first, as in ST_ClusterKMeans(geom, 5) OVER ().")
	}
	f := functions.Find(name)
	if f == nil {
		return nil
	}
	if f.Window {
		// The last argument is the partition, which the user did not write.
		types = strings.TrimSuffix(types, ", BIGINT")
	}
	hint := "Call it as " + strings.Join(f.Usage(), ", or ") + "."
	if strings.Contains(types, "VARCHAR") {
		hint += " Text needs ST_GeomFromText(column) to be geometry, or column::double to be a number."
	}
	return fault.New(fault.InvalidArgument, "%s does not take (%s).", f.Name, types).WithHint("%s", hint)
}
