package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/demo"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
)

const (
	repository = "../../.."
	checksPage = repository + "/docs/guides/checks.md"
)

var (
	// shellCommand matches alidade sql and alidade call. It gives the tool, if any, and the quoted argument.
	shellCommand = regexp.MustCompile(`alidade (?:sql|call)(?: --root demo)?(?: (\w+))? +('[^']*'|"[^"]*")`)
	shownFile    = regexp.MustCompile("(?ms)^```csv (\\S+)\n(.*?)^```$")
	// correction matches a note that has one. It gives the code, the message, the figure if any, and the query.
	correction = regexp.MustCompile(
		`note \((\w+)\): (.*)\n(?:  corrected figure: (.*)\n)?  corrected query: (.*)\n`)
	digits = regexp.MustCompile(`\d+(\.\d+)?`)
)

func readPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func demoRoot(t *testing.T) string {
	t.Helper()
	t.Parallel()
	root := t.TempDir()
	if err := demo.Write(t.Context(), root); err != nil {
		t.Fatal(err)
	}
	return root
}

func unquote(argument string) string { return argument[1 : len(argument)-1] }

// printedBy gives what a page shows after a command, up to the next prompt or the end of the block.
func printedBy(page, command string) string {
	_, printed, _ := strings.Cut(page, command+"\n")
	printed, _, _ = strings.Cut(printed, "```")
	printed, _, _ = strings.Cut(printed, "$ ")
	return printed
}

// gist gives the code and every number of each correction in a terminal's output.
func gist(printed string) (notes []string) {
	for _, n := range correction.FindAllStringSubmatch(printed, -1) {
		notes = append(notes, n[1]+" "+strings.Join(digits.FindAllString(n[2], -1), " ")+" = "+n[3])
	}
	return notes
}

func TestThePageOnChecksShowsWhatIsPrinted(t *testing.T) {
	root, page := demoRoot(t), readPage(t, checksPage)
	for _, file := range shownFile.FindAllStringSubmatch(page, -1) {
		put(t, filepath.Join(root, file[1]), file[2])
	}
	shown := map[string]bool{}
	for _, block := range strings.Split(page, "```") {
		command := shellCommand.FindStringSubmatch(block)
		if command == nil {
			continue
		}
		tool, argument := command[1], unquote(command[2])
		if tool != "" {
			if code, stdout, _ := run(t, root, "", "call", tool, argument); code != 0 {
				t.Fatalf("%s: %s", argument, stdout)
			}
			continue
		}
		rows, notes, _ := strings.Cut(printedBy(block, command[0]), "note (")
		// The page wraps long lines.
		notes = "note (" + strings.ReplaceAll(notes, "\n    ", " ")
		_, stdout, stderr := run(t, root, "", "sql", argument)
		if stdout != rows || !slices.Equal(gist(stderr), gist(notes)) {
			t.Errorf("the page has\n%s\nand the program prints\n%s%s", block, stdout, stderr)
		}
		for _, n := range correction.FindAllStringSubmatch(notes, -1) {
			shown[n[1]] = true
			checkShownCorrection(t, root, n[4], n[3])
		}
	}
	listed := regexp.MustCompile("(?m)^\\| \\[.*\\| `(\\w+)` \\|").FindAllStringSubmatch(page, -1)
	for _, row := range listed {
		if !shown[row[1]] {
			t.Errorf("%s has no example", row[1])
		}
	}
	if len(listed) == 0 || len(listed) != len(shown) {
		t.Errorf("the table has %d traps, and the examples %d", len(listed), len(shown))
	}
}

// checkShownCorrection sees that a corrected query has no trap, and that it gives its figure if it has one.
func checkShownCorrection(t *testing.T, root, sql, figure string) {
	t.Helper()
	code, stdout, stderr := run(t, root, "", "sql", "--format", "csv", sql)
	if code != 0 || correction.MatchString(stderr) || figure != "" && !strings.HasSuffix(stdout, "\n"+figure+"\n") {
		t.Errorf("%s should give %s, and gives\n%s%s", sql, figure, stdout, stderr)
	}
}

// quotedQueries match the queries that a page has outside its shell commands.
var quotedQueries = []*regexp.Regexp{
	regexp.MustCompile("(?ms)^```(?:sql|table [^\n]*)\n(.*?)\n```$"),
	regexp.MustCompile("`(SELECT [^`]* FROM [^`]*)`"),
	regexp.MustCompile(`\{\{(SELECT [^|}]* FROM [^|}]*)`),
	regexp.MustCompile(`sql\("(SELECT [^"]*)"`),
	regexp.MustCompile(`\{"sql":\s*"(SELECT [^"]*)"\}`),
	// These are the patterns in run_sql's description.
	regexp.MustCompile(`(?m)^- [^:\n]*: (?:\.\.\. )?((?:SELECT|FROM) .*)$`),
}

// standIns has a query of the demo for each dataset that the manual only imagines.
var standIns = map[string]string{
	"zones":     "FROM townships",
	"countries": "FROM townships",
	"points":    "FROM schools",
	"a":         "FROM clinics",
	"d":         "SELECT pupils AS x FROM schools",
	"sales":     "FROM (VALUES ('a', 2020, 5), ('a', 2021, 7), ('b', 2020, 9)) t(shop, year, amount)",
}

// onTheDemo fills in what a page leaves open, and reads the fire database's tables from the demo's copy.
var onTheDemo = strings.NewReplacer(`\*`, "*", ", (SELECT ...)", "", "$code", "'990101101'", `"fire/`, `"`)

func queriesOf(page string) (queries []string) {
	for _, pattern := range quotedQueries {
		for _, found := range pattern.FindAllStringSubmatch(page, -1) {
			switch text := found[1]; {
			case strings.Contains(text, "…"):
			case strings.HasPrefix(text, "FROM") && strings.Contains(text, "\nFROM"):
				// A list of joins has one on each line.
				queries = append(queries, strings.Split(text, "\n")...)
			default:
				queries = append(queries, text)
			}
		}
	}
	return queries
}

func TestTheManualsQueriesRaiseNoAlarm(t *testing.T) {
	app := apptest.Open(t, "tester", demoRoot(t))
	for name, sql := range standIns {
		app.Save(name, sql)
	}
	guides, _ := filepath.Glob(repository + "/docs/*/*.md")
	fronts, _ := filepath.Glob(repository + "/README*.md")
	asked := 0
	for _, path := range slices.Concat(fronts, guides, []string{repository + "/docs/architecture.md"}) {
		if filepath.Clean(path) == filepath.Clean(checksPage) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) { asked += askPage(t, app.In(t), readPage(t, path)) })
	}
	if asked < 30 {
		t.Errorf("only %d queries were found", asked)
	}
}

// askPage runs a page's queries, and gives their number.
func askPage(t *testing.T, app *apptest.App, page string) (asked int) {
	ask := func(sql, printed string) {
		reply := app.Try("run_sql", args{"sql": onTheDemo.Replace(sql)})
		// Only a name with a source in it, such as "lake/trips", may be missing from the demo.
		if reply.Error != nil && (reply.Error.Code != fault.NotFound || !strings.Contains(reply.Error.Message, "/")) {
			t.Errorf("%s: %s", sql, reply.Text)
		}
		if reply.Error != nil {
			return
		}
		asked++
		shown := correction.FindStringSubmatch(strings.ReplaceAll(printed, "\n    ", " "))
		if shown == nil {
			reply.Untrapped()
			return
		}
		// The page shows this trap on purpose.
		reply.Says(`"code":`+strconv.Quote(shown[1]), shown[3])
	}
	for _, command := range shellCommand.FindAllStringSubmatch(page, -1) {
		tool, argument := command[1], unquote(command[2])
		if tool == "" {
			ask(argument, printedBy(page, command[0]))
			continue
		}
		var given args
		if err := json.Unmarshal([]byte(argument), &given); err != nil {
			t.Fatalf("%s: %v", argument, err)
		}
		if given["save_as"] != nil {
			given["overwrite"] = true
		}
		switch {
		case tool == "run_sql":
			app.Call(tool, given).Untrapped()
			asked++
		case tool == "save_step" && given["sql"] != nil:
			app.Call(tool, given)
			app.Call("run_workflow", args{"workflow": given["workflow"]}).Untrapped()
			asked++
		case tool == "run_operation" && strings.Contains(page, "alidade sql"):
			// A later query may read its result.
			app.Call(tool, given)
		}
	}
	for _, sql := range queriesOf(page) {
		ask(sql, "")
	}
	return asked
}
