package cli_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/demo"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/testkit/apptest"
	"github.com/alidade-gis/alidade/skills"
)

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func textOf(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestInstallLeavesTheRestOfTheSettingsAlone(t *testing.T) {
	home, root := t.TempDir(), filepath.Join(t.TempDir(), `我的 "data"`)
	put(t, filepath.Join(root, "a.csv"), "n\n1\n")
	for _, name := range []string{"XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "WSL_DISTRO_NAME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	config, _ := os.UserConfigDir()
	for _, c := range []struct {
		client, file, before string
		keeps                []string
	}{
		{"claude-code", home + "/.claude.json", `{"z": 12345678901234567890,   "a": {"mcpServers": 1}}`,
			[]string{`{"z": 12345678901234567890,   "a": {"mcpServers": 1}`, `"type":"stdio"`}},
		{"claude-desktop", config + "/Claude/claude_desktop_config.json", "", []string{"\n  \"mcpServers\": {\n"}},
		{"cursor", home + "/.cursor/mcp.json",
			"\uFEFF" + `{"mcpServers": {"other": {"command": "x"}, "alidade": {"command": "old", "env": {"A": "b"}}}}`,
			[]string{"\uFEFF{", `"other": {"command": "x"}`, `"env": {"A": "b"}`}},
		{"cursor", home + "/.cursor/mcp.json", "{\n\t\"a\": 1.0\n}\n",
			[]string{"\t\"a\": 1.0,\n\t\"mcpServers\": {\n\t\t\"alidade\"", "\n}\n"}},
		{"vscode", config + "/Code/User/mcp.json", `{"inputs": []}`, []string{`"inputs": []`, `"servers":{"alidade"`}},
		{"codex", home + "/.codex/config.toml", "model = 'm' # mine",
			[]string{"model = 'm' # mine\n[mcp_servers.alidade]\n"}},
		{"codex", home + "/.codex/config.toml", "[mcp_servers.alidade] # gis\ncommand = 'old'\nargs = [\n  'old]', " +
			"# why\n]\nenabled = true\n\n[mcp_servers.other]\ncommand = 'x'\n",
			[]string{"# gis\n", "enabled = true\n\n[mcp_servers.other]\ncommand = 'x'\n"}},
	} {
		put(t, c.file, c.before)
		was, _ := os.Stat(c.file)
		code, _, stderr := run(t, root, "", "install", c.client)
		if now, _ := os.Stat(c.file); now.Mode() != was.Mode() {
			t.Errorf("%s: the mode %v became %v", c.client, was.Mode(), now.Mode())
		}
		after := textOf(c.file)
		for _, part := range append(c.keeps, "我的 ", "--root") {
			if code != 0 || !strings.Contains(after, part) || strings.Contains(after, "old'") ||
				strings.Contains(after, `"old"`) {
				t.Errorf("%s lacks %q: exit %d, %s\n%s", c.client, part, code, stderr, after)
			}
		}
		run(t, root, "", "install", c.client)
		if textOf(c.file) != after || textOf(c.file+".before-alidade") != c.before {
			t.Errorf("%s: a second time changed it, or the first was not kept:\n%s", c.client, textOf(c.file))
		}
	}
	if !strings.HasPrefix(textOf(home+"/.claude/skills/alidade/SKILL.md"), "---\nname: alidade") ||
		textOf(home+"/.codex/skills/alidade/references/maps.md") == "" {
		t.Error("the skill was not placed")
	}
	var settings struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	if err := json.Unmarshal([]byte(textOf(home+"/.claude.json")), &settings); err != nil {
		t.Fatal(err)
	}
	s := serve(t, settings.MCPServers["alidade"].Command, settings.MCPServers["alidade"].Args...)
	if reply, err := s.try("run_sql", args{"sql": "FROM a"}); err != nil || !strings.Contains(reply, `"rows":[[1]]`) {
		t.Errorf("the installed command answers %s, %v", reply, err)
	}
	for client, c := range map[string][2]string{
		"vscode": {config + "/Code/User/mcp.json", "{ // mine\n}"},
		"cursor": {home + "/.cursor/mcp.json", `{"mcpServers": []}`},
		"codex":  {home + "/.codex/config.toml", "mcp_servers = {other = {command = 'x'}}"},
	} {
		put(t, c[0], c[1])
		code, stdout, _ := run(t, root, "", "install", client)
		if code != 1 || textOf(c[0]) != c[1] || !strings.Contains(stdout, "--root") {
			t.Errorf("%s: exit %d, with %s\n%s", client, code, textOf(c[0]), stdout)
		}
	}
}

func TestWindowsPathsInWSL(t *testing.T) {
	root := t.TempDir()
	put(t, filepath.Join(root, "in", "a.csv"), "n,lon,lat\n7,10,60\n")
	t.Setenv("WSL_DISTRO_NAME", "Debian")
	share := `\\wsl.localhost\debian` + strings.ReplaceAll(root, "/", `\`)
	export, _ := json.Marshal(args{"dataset": share + `\in\a.csv`, "path": share + `\out\b.gpkg\towns`})
	code, stdout, _ := run(t, share, "", "call", "export_data", string(export))
	if code != 0 || textOf(filepath.Join(root, "out", "b.gpkg")) == "" {
		t.Errorf("exit %d: %s", code, stdout)
	}
	if _, stdout, stderr := run(t, root, "", "install", "claude-desktop"); !strings.Contains(stdout, `"wsl.exe"`) ||
		!strings.Contains(stdout, `"Debian"`) || !strings.Contains(stderr, "%APPDATA%") {
		t.Errorf("for Windows it gives %s%s", stderr, stdout)
	}
	for path, want := range map[string]string{
		`C:\GIS data\道路.shp`: "/c/GIS data/道路.shp",
		"d:/a":               "/d/a",
		`\\?\E:\a`:           "/e/a",
		"C:a":                "C:a",
		`\\wsl$\Other\a`:     `\\wsl$\Other\a`,
	} {
		if got := project.FromWindows(path); !strings.HasSuffix(got, want) {
			t.Errorf("%s is %s", path, got)
		}
	}
}

func TestTheSkillsExamplesRunAndItsPagesArePrompts(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	if err := demo.Write(t.Context(), root); err != nil {
		t.Fatal(err)
	}
	app, examples := apptest.Open(t, "tester", root), 0
	guide, _ := skills.Files.ReadFile("alidade/SKILL.md")
	pages, _ := fs.Glob(skills.Files, "alidade/references/*")
	for _, name := range pages {
		page, _ := skills.Files.ReadFile(name)
		if !strings.Contains(string(guide), "("+strings.TrimPrefix(name, "alidade/")+")") {
			t.Errorf("nothing leads to %s", name)
		}
		for _, example := range regexp.MustCompile("(?ms)^```json (\\w+)\n(.*?)\n```$").FindAllSubmatch(page, -1) {
			var given args
			if err := json.Unmarshal(example[2], &given); err != nil {
				t.Fatalf("%s: %v", example[2], err)
			}
			reply := app.Call(string(example[1]), given)
			examples++
			if given["operation"] == nil {
				reply.Untrapped()
			}
			if reply.Notes.Has(note.JoinFanout) || reply.Notes.Has(note.Unindexed) ||
				reply.Notes.Has(note.Empty) != (given["operation"] == "check_topology") {
				t.Errorf("%s: %v", example[2], reply.Notes)
			}
		}
	}
	listed, err := app.Session.ListPrompts(t.Context(), nil)
	if err != nil || len(listed.Prompts) != 6 || examples < 20 {
		t.Fatalf("%d examples, and the prompts %v, %v", examples, listed, err)
	}
	for _, p := range listed.Prompts {
		request := &mcp.GetPromptParams{Name: p.Name}
		if len(p.Arguments) > 0 {
			if _, err := app.Session.GetPrompt(t.Context(), request); err == nil {
				t.Errorf("%s does without its argument", p.Name)
			}
			request.Arguments = map[string]string{p.Arguments[0].Name: "100% 学校"}
		}
		got, err := app.Session.GetPrompt(t.Context(), request)
		if err != nil || !strings.Contains(got.Messages[0].Content.(*mcp.TextContent).Text, "```json") ||
			strings.HasSuffix(got.Messages[1].Content.(*mcp.TextContent).Text, "100% 学校") != (len(p.Arguments) > 0) {
			t.Errorf("%s: %v, %v", p.Name, got, err)
		}
	}
}
