package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/tools"
	"github.com/alidade-gis/alidade/internal/tools/dispatch"
	"github.com/alidade-gis/alidade/internal/tools/rowtext"
	"github.com/alidade-gis/alidade/internal/tools/schema"
)

func (a *app) callCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "call [TOOL [JSON]]",
		Short:   "Call one tool and print its result; with no tool, list them",
		Args:    cobra.MaximumNArgs(2),
		Example: "  alidade call describe_data '{\"dataset\": \"roads\"}'\n  alidade call run_sql --help",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.withReadOnlyService(a.listTools)(command, args)
			}
			return a.withService(a.callTool)(command, args)
		},
	}
	general := command.HelpFunc()
	command.SetHelpFunc(func(command *cobra.Command, args []string) {
		offered := tools.For(tools.Agents)
		if a.packs != nil {
			_ = a.withReadOnlyService(func(_ context.Context, service *dispatch.Service, _ []string) error {
				offered = service.Offered(nil)
				return nil
			})(command, nil)
		}
		for _, t := range offered {
			if t.Name == command.Flags().Arg(0) {
				describeTool(a.stdout, t)
				return
			}
		}
		general(command, args)
	})
	return command
}

func (a *app) listTools(_ context.Context, service *dispatch.Service, _ []string) error {
	for _, t := range service.Offered(nil) {
		fmt.Fprintf(a.stdout, "%-17s %s: %s\n", t.Name, t.Title, schema.Usage(t.Input()))
	}
	fmt.Fprintln(a.stdout, "\nalidade call TOOL --help describes one.")
	return nil
}

func (a *app) callTool(ctx context.Context, service *dispatch.Service, args []string) error {
	arguments, err := a.argument(append(args, "{}")[1])
	if err != nil {
		return err
	}
	bar := newBar(a.stderr)
	reply := service.Call(ctx,
		tools.Call{Tool: args[0], Args: json.RawMessage(arguments), Caller: caller, Progress: bar.show, Wait: true})
	bar.clear()
	if _, err := a.stdout.Write(layOut(reply.Body)); err != nil || !reply.IsError {
		return err
	}
	return errReported
}

func describeTool(out io.Writer, t *tools.Tool) {
	input := t.Input()
	fmt.Fprintf(out, "%s: %s\n\n%s\n\n", t.Name, schema.Usage(input), t.Description)
	for _, name := range input.PropertyOrder {
		p := input.Properties[name]
		kind := schema.TypeName(p)
		if p.Minimum != nil && p.Maximum != nil {
			kind += fmt.Sprint(", ", *p.Minimum, " to ", *p.Maximum)
		}
		if p.Default != nil {
			kind += ", by default " + string(p.Default)
		}
		fmt.Fprintf(out, "  %s (%s)  %s\n", name, kind, p.Description)
	}
}

// layOut puts each member of a result on a line, and likewise each row or record of a list.
func layOut(body []byte) []byte {
	var out bytes.Buffer
	decoder := json.NewDecoder(bytes.NewReader(body))
	_, _ = decoder.Token()
	out.WriteString("{")
	for separator := ""; decoder.More(); separator = "," {
		name, _ := decoder.Token()
		var value json.RawMessage
		var items []json.RawMessage
		if decoder.Decode(&value) != nil {
			return append(body, '\n')
		}
		fmt.Fprintf(&out, "%s\n  %s: ", separator, job.Encode(name))
		if json.Unmarshal(value, &items) != nil || len(items) == 0 ||
			len(value) < 400 && !bytes.ContainsAny(items[0][:1], "[{") {
			out.Write(value)
			continue
		}
		for i, item := range items {
			fmt.Fprintf(&out, "%c\n    %s", "[,"[min(i, 1)], item)
		}
		out.WriteString("\n  ]")
	}
	return append(out.Bytes(), "\n}\n"...)
}

func (a *app) sqlCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Run a query and print every row; notes go to standard error",
		Args:  cobra.ExactArgs(1),
		Example: "  alidade sql 'SELECT name, ST_Area(geom) / 1e6 AS km2 FROM townships'\n" +
			"  alidade sql --format geojson - < query.sql",
		RunE: a.withService(func(ctx context.Context, service *dispatch.Service, args []string) error {
			sql, err := a.argument(args[0])
			if err != nil {
				return err
			}
			return a.printQuery(ctx, service, sql, format)
		}),
	}
	command.Flags().StringVar(&format, "format", "table", "table, csv, json or geojson")
	return command
}

func (a *app) printQuery(ctx context.Context, service *dispatch.Service, sql, format string) error {
	bar := newBar(a.stderr)
	reply := service.StreamSQL(ctx, tools.Call{Caller: caller, Progress: bar.show}, sql, format, bar.yieldTo(a.stdout))
	bar.clear()
	var result struct{ Notes note.List }
	if err := decode(reply, &result); err != nil {
		return err
	}
	a.printNotes(result.Notes)
	return nil
}

func (a *app) printNotes(notes note.List) {
	for _, n := range notes.Brief() {
		fmt.Fprintln(a.stderr, noteLines(n))
	}
}

// noteLines is a note as a terminal shows it. The corrected query is whole, and ready to copy.
func noteLines(n note.Note) string {
	lines := fmt.Sprintf("note (%s): %s", n.Code, rowtext.Printable(n.Message))
	if n.Figure != nil {
		lines += "\n  corrected figure: " + strconv.FormatFloat(*n.Figure, 'f', -1, 64)
	}
	if n.SQL != "" {
		lines += "\n  corrected query: " + printableLines(n.SQL, "")
	}
	return lines
}

// decode reads a reply into result, or gives its error.
func decode(reply dispatch.Reply, result any) error {
	if reply.IsError {
		return job.ErrorOf(reply.Body)
	}
	return json.Unmarshal(reply.Body, result)
}
