// Package apptest runs the whole product for a test: a real MCP client, the server, workers and a project folder.
package apptest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/alidade-gis/alidade/internal/app/mcpserver"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/testkit/modeltest"
	"github.com/alidade-gis/alidade/internal/tools"
	"github.com/alidade-gis/alidade/internal/tools/dispatch"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

// Main must be a test package's TestMain, since the test binary is also the worker.
func Main(m *testing.M) {
	dispatch.ServeIfWorker()
	// Whatever a test names, only its own servers on the loopback address can be reached.
	folder, err := os.MkdirTemp("", "settings")
	settings := filepath.Join(folder, "settings.toml")
	if err == nil {
		err = os.WriteFile(settings,
			[]byte("[network]\noffline = true\nallow_hosts = ['127.0.0.1']\n[keys]\ntianditu = 'TIANDITU-KEY'\n"),
			0o600)
	}
	if err = cmp.Or(err, os.Setenv("ALIDADE_SETTINGS", settings)); err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	modeltest.Isolate()
	m.Run()
}

// Args are a tool's arguments.
type Args = map[string]any

// App is a server with a connected client.
type App struct {
	t       *testing.T
	Root    string
	Session *mcp.ClientSession
	Service *dispatch.Service
}

// New starts a server on a new folder that holds the given files.
func New(t *testing.T, files map[string]string) *App {
	t.Helper()
	root := filepath.Join(t.TempDir(), "project")
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatal(err)
	}
	app := Open(t, "tester", root)
	for name, content := range files {
		app.Write(name, content)
	}
	return app
}

// Open starts a server on existing folders, for a client with a name.
func Open(t *testing.T, client string, folders ...string) *App {
	t.Helper()
	return OpenAs(t, client, nil, nil, folders...)
}

// OpenAs is Open for a token, with packs.
func OpenAs(t *testing.T, client string, grant *access.Grant, packs []string, folders ...string) *App {
	t.Helper()
	roots, err := project.NewRoots(folders)
	if err != nil {
		t.Fatal(err)
	}
	app := &App{t: t, Root: roots.Project, Service: dispatch.NewService(roots)}
	if err := app.Service.UsePacks(t.Context(), packs, false); err != nil {
		t.Fatal(err)
	}
	app.connect(client, grant)
	t.Cleanup(app.Close)
	return app
}

func (a *App) connect(client string, grant *access.Grant) {
	a.t.Helper()
	near, far := mcp.NewInMemoryTransports()
	_, err := mcpserver.New(a.Service, false, grant).Connect(a.t.Context(), far, nil)
	if err == nil {
		a.Session, err = mcp.NewClient(&mcp.Implementation{Name: client, Version: "1"}, nil).
			Connect(a.t.Context(), near, nil)
	}
	if err != nil {
		a.t.Fatal(err)
	}
}

// As connects another client to the same server and its workers, with a token.
func (a *App) As(grant *access.Grant) *App {
	a.t.Helper()
	other := a.In(a.t)
	other.connect("other", grant)
	a.t.Cleanup(func() { _ = other.Session.Close() })
	return other
}

// In gives the same app for a subtest.
func (a *App) In(t *testing.T) *App { return &App{t, a.Root, a.Session, a.Service} }

// Close stops the server.
func (a *App) Close() {
	_ = a.Session.Close()
	a.Service.Close()
}

// Path is the absolute path of a file in the project.
func (a *App) Path(name string) string { return filepath.Join(a.Root, name) }

// Write puts a file in the project.
func (a *App) Write(name, content string) {
	a.t.Helper()
	err := os.MkdirAll(filepath.Dir(a.Path(name)), 0o755)
	if err == nil {
		err = os.WriteFile(a.Path(name), []byte(content), 0o644)
	}
	if err != nil {
		a.t.Fatal(err)
	}
}

// Read gives a file of the project.
func (a *App) Read(name string) string {
	a.t.Helper()
	content, err := os.ReadFile(a.Path(name))
	if err != nil {
		a.t.Fatal(err)
	}
	return string(content)
}

// Reply is a tool's result. Its checks end the test when they fail.
type Reply struct {
	t     *testing.T
	what  string
	Text  string
	Value map[string]any
	Error *fault.Error
	Notes note.List
	// Picture is the image that came with it, if any.
	Picture image.Image
}

// Try calls a tool. On a busy machine any call may become a job, and it waits for that unless the test has set when
// jobs begin.
func (a *App) Try(tool string, args Args) *Reply {
	a.t.Helper()
	r := a.send(tool, args)
	settings, _ := os.ReadFile(a.Path(project.SettingsFile))
	if strings.HasSuffix(tool, "_job") || bytes.Contains(settings, []byte("job_after_seconds")) {
		return r
	}
	return a.Await(r)
}

// Await gives the result of a call that became a job, and any other reply as it is.
func (a *App) Await(r *Reply) *Reply {
	a.t.Helper()
	id := r.Value["job_id"]
	if id == nil {
		return r
	}
	for r.Value["result"] == nil {
		r = a.Call("get_job", Args{"job_id": id, "wait_seconds": 20})
	}
	var done struct{ Result json.RawMessage }
	_ = json.Unmarshal([]byte(r.Text), &done)
	r.Value, _ = r.Value["result"].(map[string]any)
	r.read(string(done.Result))
	return r
}

func (r *Reply) read(text string) {
	r.Text = text
	err := json.Unmarshal([]byte(text), &struct {
		Error **fault.Error
		Notes *note.List
	}{&r.Error, &r.Notes})
	if err != nil {
		r.fail("the text is not JSON: %v", err)
	}
}

// send checks what holds for every reply: its size, its schema and its error flag.
func (a *App) send(tool string, args Args) *Reply {
	a.t.Helper()
	r := &Reply{t: a.t, what: fmt.Sprintf("%s %.300v", tool, fmt.Sprint(args))}
	result, err := a.Session.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		a.t.Fatalf("%s: %v", r.what, err)
	}
	r.read(result.Content[0].(*mcp.TextContent).Text)
	if picture, ok := result.Content[len(result.Content)-1].(*mcp.ImageContent); ok {
		if r.Picture, err = png.Decode(bytes.NewReader(picture.Data)); err != nil {
			r.fail("%v", err)
		}
	}
	r.Value, _ = result.StructuredContent.(map[string]any)
	if len(r.Text) > reply.MaxBytes || result.IsError != (r.Error != nil) ||
		r.Error != nil && (r.Error.Hint == "" || r.Error.Message == "") {
		r.fail("%d bytes, isError %v", len(r.Text), result.IsError)
	}
	if err := a.validate(tool, r.Value); err != nil {
		r.fail("%v", err)
	}
	return r
}

func (a *App) validate(tool string, value any) error {
	for _, t := range append(a.Service.Offered(nil), tools.For(tools.MapApp)...) {
		if t.Name == tool {
			schema, err := t.Output().Resolve(&jsonschema.ResolveOptions{})
			if err != nil {
				return err
			}
			return schema.Validate(value)
		}
	}
	return nil
}

// Call calls a tool that must succeed.
func (a *App) Call(tool string, args Args) *Reply {
	a.t.Helper()
	r := a.Try(tool, args)
	if r.Error != nil {
		r.fail("it failed")
	}
	return r
}

// SQL runs a query that must succeed.
func (a *App) SQL(sql string) *Reply {
	a.t.Helper()
	return a.Call("run_sql", Args{"sql": sql})
}

// Save keeps a query's result under a name.
func (a *App) Save(name, sql string) *Reply {
	a.t.Helper()
	return a.Call("run_sql", Args{"sql": sql, "save_as": name, "overwrite": true})
}

// Refuse calls a tool that must fail with a code.
func (a *App) Refuse(code fault.Code, tool string, args Args) *Reply {
	a.t.Helper()
	r := a.Try(tool, args)
	if r.Error == nil || r.Error.Code != code {
		r.fail("want the error %s", code)
	}
	return r
}

func (r *Reply) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%s: %s\n%.1500s", r.what, fmt.Sprintf(format, args...), r.Text)
}

// Is checks that the reply holds the members of a JSON object, with numbers equal to nine digits.
func (r *Reply) Is(want string) *Reply {
	r.t.Helper()
	return r.Near(want, 1e-9)
}

// Rows checks a result's rows.
func (r *Reply) Rows(want string) *Reply {
	r.t.Helper()
	return r.Is(`{"rows":` + want + `}`)
}

// Near is Is with a relative tolerance.
func (r *Reply) Near(want string, tolerance float64) *Reply {
	r.t.Helper()
	var wanted any
	if err := json.Unmarshal([]byte(want), &wanted); err != nil || !holds(r.Value, wanted, tolerance) {
		r.fail("want %s", want)
	}
	return r
}

func holds(got, want any, tolerance float64) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key, member := range want {
			ok = ok && holds(object[key], member, tolerance)
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i := range want {
			ok = ok && holds(list[i], want[i], tolerance)
		}
		return ok
	case float64:
		number, ok := got.(float64)
		return ok && math.Abs(number-want) <= tolerance*math.Abs(want)
	}
	return got == want
}

// Says checks that the reply's text holds each of the texts.
func (r *Reply) Says(texts ...string) *Reply {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Text, text) {
			r.fail("want %q in it", text)
		}
	}
	return r
}

// Lacks checks that the reply's text holds none of the texts.
func (r *Reply) Lacks(texts ...string) *Reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Text, text) {
			r.fail("want no %q in it", text)
		}
	}
	return r
}

// Noted checks that the reply's notes have exactly these codes.
func (r *Reply) Noted(codes ...note.Code) *Reply {
	r.t.Helper()
	extra := slices.ContainsFunc(r.Notes, func(n note.Note) bool { return !slices.Contains(codes, n.Code) })
	if extra || slices.ContainsFunc(codes, func(code note.Code) bool { return !r.Notes.Has(code) }) {
		r.fail("want exactly the notes %v", codes)
	}
	return r
}

// trapCodes are those of the checks' notes. layout_guessed is left out, since it also says how a table was read.
var trapCodes = []note.Code{
	note.JoinFanout, note.Undivided, note.Overlap, note.OnBoundary, note.CentroidOutside, note.Unmatched,
	note.UnitSuspect, note.NoData, note.CRSSuspect, note.Unchecked,
}

// Untrapped checks that the reply was checked in full and warns of no trap. A note with one of the allowed codes passes
// unless it is a correction, since operations and packs use the same codes to say what they did.
func (r *Reply) Untrapped(allowed ...note.Code) *Reply {
	r.t.Helper()
	for _, n := range r.Notes {
		if n.IsCorrection() || slices.Contains(trapCodes, n.Code) && !slices.Contains(allowed, n.Code) {
			r.fail("it has the note %s: %s", n.Code, n.Message)
		}
	}
	return r
}
