package reference

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"reflect"
	"strings"

	"github.com/alidade-gis/alidade/internal/app/workbench"
	"github.com/alidade-gis/alidade/internal/assistant"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
	"github.com/alidade-gis/alidade/internal/carto/mapexport"
	"github.com/alidade-gis/alidade/internal/carto/mapview"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/graphics/marks"
	"github.com/alidade-gis/alidade/internal/knowledge/ragflow"
	"github.com/alidade-gis/alidade/internal/library"
	"github.com/alidade-gis/alidade/internal/library/conversation"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/tools"
	"github.com/alidade-gis/alidade/internal/tools/reply"
	"github.com/alidade-gis/alidade/internal/tools/screens"
	"github.com/alidade-gis/alidade/internal/workflow"
	"github.com/alidade-gis/alidade/internal/workflow/runner"
)

// webTypes are the types that the web pages import, and the names that they know them by. The arguments and results of
// tools need no entry. A string type becomes the union of its constants.
var webTypes = []struct {
	name   string
	goType reflect.Type
}{
	{"Fault", reflect.TypeFor[fault.Error]()},
	{"Note", reflect.TypeFor[note.Note]()},
	{"Role", reflect.TypeFor[access.Role]()},
	{"Change", reflect.TypeFor[history.Change]()},
	{"Job", reflect.TypeFor[job.Status]()},
	{"FaultReason", reflect.TypeFor[fault.Reason]()},
	{"JobState", reflect.TypeFor[job.State]()},

	{"DatasetKind", reflect.TypeFor[layer.Kind]()},
	{"Dataset", reflect.TypeFor[catalog.Item]()},

	{"MapDocument", reflect.TypeFor[mapdoc.Map]()},
	{"Layer", reflect.TypeFor[mapdoc.Layer]()},
	{"Style", reflect.TypeFor[mapdoc.Style]()},
	{"Category", reflect.TypeFor[mapdoc.Category]()},
	{"View", reflect.TypeFor[mapdoc.View]()},
	{"Stop", reflect.TypeFor[mapdoc.Stop]()},
	{"Legend", reflect.TypeFor[mapdoc.Legend]()},
	{"Inset", reflect.TypeFor[mapdoc.Inset]()},
	{"Sheet", reflect.TypeFor[mapdoc.Sheet]()},
	{"SheetChart", reflect.TypeFor[mapdoc.SheetChart]()},
	{"MoreStyle", reflect.TypeFor[mapedit.MoreStyle]()},
	{"Image", reflect.TypeFor[marks.Image]()},
	{"Diagram", reflect.TypeFor[marks.Diagram]()},
	{"Images", reflect.TypeFor[glstyle.Images]()},
	{"Key", reflect.TypeFor[mapdoc.Key]()},
	{"Scene", reflect.TypeFor[mapview.Scene]()},
	{"ReviewState", reflect.TypeFor[mapedit.Review]()},
	{"WebPage", reflect.TypeFor[mapexport.WebPage]()},

	{"StepDefinition", reflect.TypeFor[workflow.Step]()},
	{"StepKind", reflect.TypeFor[workflow.Kind]()},
	{"StaleCause", reflect.TypeFor[runner.Cause]()},
	{"StepState", reflect.TypeFor[runner.State]()},
	{"StepOutput", reflect.TypeFor[runner.Output]()},
	{"WorkflowInput", reflect.TypeFor[workflow.Input]()},
	{"WorkflowParameter", reflect.TypeFor[workflow.Param]()},
	{"Run", reflect.TypeFor[history.Run]()},
	{"Checked", reflect.TypeFor[history.Checked]()},

	{"Item", reflect.TypeFor[library.Item]()},
	{"ItemKind", reflect.TypeFor[library.Kind]()},
	{"Shelf", reflect.TypeFor[library.Shelf]()},
	{"Excerpt", reflect.TypeFor[library.Excerpt]()},
	{"OpenedItem", reflect.TypeFor[tools.Opened]()},

	{"ChatEvent", reflect.TypeFor[assistant.Event]()},
	{"ChatEventKind", reflect.TypeFor[assistant.Kind]()},
	{"SavedConversation", reflect.TypeFor[conversation.Conversation]()},

	{"Session", reflect.TypeFor[workbench.Session]()},
	{"Pulse", reflect.TypeFor[workbench.Pulse]()},
	{"Selection", reflect.TypeFor[screens.Selection]()},
	{"Revision", reflect.TypeFor[workbench.Revision]()},
	{"Choices", reflect.TypeFor[workbench.Choices]()},
	{"Operation", reflect.TypeFor[workbench.Operation]()},
	{"Param", reflect.TypeFor[workbench.Param]()},
	{"UserSettings", reflect.TypeFor[workbench.Settings]()},
	{"Profile", reflect.TypeFor[workbench.Profile]()},
	{"RagflowState", reflect.TypeFor[ragflow.State]()},
	{"SourceTrial", reflect.TypeFor[remote.Trial]()},
}

const webTypesHeader = `// Made from the Go types by "make docs". Do not edit it: see internal/app/reference/webtypes.go.
import type { StyleSpecification } from "maplibre-gl";

export type Box = [west: number, south: number, east: number, north: number];
`

// WebTypes is web/src/shared/api.gen.ts: the JSON that the web pages send and receive. It reads constants from the
// repository's source.
func WebTypes(repository fs.FS) (string, error) {
	// These have JSON of their own making.
	ts := typeScript{names: map[reflect.Type]string{
		reflect.TypeFor[json.RawMessage](): "Record<string, unknown>",
		reflect.TypeFor[reply.Object]():    "Record<string, unknown>",
		reflect.TypeFor[glstyle.Style]():   "StyleSpecification",
	}}
	for _, t := range webTypes {
		ts.names[t.goType] = t.name
	}

	var file strings.Builder
	file.WriteString(webTypesHeader)
	for _, t := range webTypes {
		definition := ts.define(t.goType)
		if t.goType.Kind() == reflect.String {
			constants, err := constantsOf(t.goType, repository)
			if err != nil {
				return "", err
			}
			definition = strings.Join(constants, " | ")
		}
		fmt.Fprintf(&file, "\nexport type %s = %s;\n", t.name, definition)
	}
	fmt.Fprintf(&file, "\n/** The codes of the notes that only describe the method. */\n")
	fmt.Fprintf(&file, "export const methodCodes = %s;\n", job.Encode(note.MethodCodes()))
	fmt.Fprintf(&file, "\nexport type AgentTools = %s;\n", ts.toolTable(tools.Agents))
	fmt.Fprintf(&file, "\nexport type ViewTools = %s;\n", ts.toolTable(tools.Views))
	fmt.Fprintf(&file, "\nexport type MapAppTools = %s;\n", ts.toolTable(tools.MapApp))
	return file.String(), nil
}

// toolTable is a type that gives, by name, the arguments and the result of each of the clients' tools.
func (ts typeScript) toolTable(clients tools.Clients) string {
	var members []string
	for _, t := range tools.For(clients) {
		signature := block([]string{"args: " + ts.use(t.In) + ";", "result: " + ts.use(t.Out) + ";"})
		members = append(members, t.Name+": "+signature+";")
	}
	return block(members)
}
