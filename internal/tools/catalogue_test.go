package tools_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/tools"
)

func TestEveryToolIsFitForAModel(t *testing.T) {
	app := sample(t)
	listed, err := app.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	bytes, readOnly := 0, []string{}
	for _, tool := range listed.Tools {
		input, _ := json.Marshal(tool.InputSchema)
		bytes += len(tool.Name) + len(tool.Description) + len(input)
		if tool.Description == "" || tool.Annotations.Title == "" || tool.Annotations.DestructiveHint == nil ||
			tool.OutputSchema == nil {
			t.Errorf("%s lacks a description, an annotation or an output schema", tool.Name)
		}
		if !strings.Contains(string(input), `"properties"`) || strings.Contains(string(input), `"type":[`) ||
			strings.Contains(string(input), "Of\":") {
			t.Errorf("%s has a schema that strict providers refuse: %s", tool.Name, input)
		}
		if tool.Annotations.ReadOnlyHint {
			readOnly = append(readOnly, tool.Name)
		}
		app.Refuse(fault.InvalidArgument, tool.Name, args{"nonsense": 1}).Says("nonsense")
	}
	slices.Sort(readOnly)
	if !slices.Equal(readOnly, []string{
		"describe_data", "describe_map", "describe_workflow", "get_job", "lineage", "list_catalog", "list_data",
		"list_library", "search_knowledge", "search_operations", "show_map", "status",
	}) {
		t.Errorf("the read-only tools are %v", readOnly)
	}
	if len(listed.Tools) != len(tools.For(tools.Agents)) || len(listed.Tools) > 30 || bytes > 34<<10 {
		t.Errorf("%d tools take %d bytes", len(listed.Tools), bytes)
	}
	t.Logf("%d tools take %d bytes", len(listed.Tools), bytes)
	if !strings.Contains(app.Session.InitializeResult().Instructions, "METRES") {
		t.Error("the instructions do not give the unit")
	}
}

func TestArguments(t *testing.T) {
	app := sample(t)
	app.Refuse(fault.InvalidArgument, "run_sql", nil).Says("needs the argument sql")
	app.Refuse(fault.InvalidArgument, "run_sql", args{"sql": "SELECT 1", "saveas": "x"}).Says("Did you mean save_as")
	app.Refuse(fault.InvalidArgument, "run_sql", args{"sql": "SELECT 1", "limit": "5"}).Says("limit", "integer")
	app.Refuse(fault.InvalidArgument, "run_sql", args{"sql": "SELECT 1", "offset": -1})
	app.Refuse(fault.InvalidArgument, "describe_data", args{"dataset": "towns", "fields": []int{1}}).
		Says("fields", "list of string")
	app.Call("run_sql", args{"sql": "SELECT 1", "save_as": nil, "limit": nil}).Rows(`[[1]]`)
	app.Call("status", args{"functions": true}).Says("ST_DWithin(a, b, metres", "as an aggregate", `"gdal"`).
		Is(`{"limits":{"job_after_seconds":20}}`)
}
