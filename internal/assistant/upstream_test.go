package assistant_test

import (
	"net/http"
	"testing"

	"github.com/alidade-gis/alidade/internal/assistant"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/testkit/modeltest"
)

func TestAnUpstreamRunCountsOnlyWhenItIsComplete(t *testing.T) {
	d := newDesk(t, setup{provider: "dashscope-app"})
	turn := d.ask("undo", step{Text: "三个水池。", Calls: []modeltest.Call{{Tool: "run_sql", Arguments: "{}"}}})
	if sent := d.model.Last(); turn.end.Text != "三个水池。" || turn.end.Usage.Output != 7 ||
		len(turn.of(assistant.ToolCall)) > 0 || sent.Header.Get("Authorization") != "Bearer "+modeltest.Key ||
		sent.Header.Get("X-DashScope-SSE") != "enable" ||
		sent.Body != `{"input":{"prompt":"undo"},"parameters":{"incremental_output":true}}` {
		t.Errorf("%+v\n%+v", turn.end, sent)
	}
	d.restart()
	d.try("Cut.", step{Text: "There are 1", Cut: true}).fails(fault.Unreachable, "cut off")
	holds(t, d.model.Last().Body, `"session_id":"platform-session"`)
	d.try("Blank.", step{Text: " "}).fails(fault.Unavailable, "without an answer")
	d.try("Long.", step{Text: "There are", Finish: "length"}).fails(fault.Unreachable, "length")
	d.try("Error.", step{
		Status: 200,
		Header: http.Header{"Content-Type": {"text/event-stream"}},
		Body:   "id:1\nevent:error\n:HTTP_STATUS/400\ndata:{\"code\":\"DataInspectionFailed\",\"message\":\"No.\"}\n\n",
	}).
		fails(fault.Unreachable, "DataInspectionFailed")
	d.try("Key.", step{Status: 401, Body: `{"code":"InvalidApiKey"}`}).fails(fault.Forbidden, "key")
	turn = d.ask("Whole.", step{Status: 200, Body: `{"output":
		{"text":"9999.","finish_reason":"stop","notes":[{"code":"unchecked_figures","message":"Made up."},
		{"code":"overlap","message":"Twice.","sql":"SELECT 5","figure":5}]}}`})
	holds(t, turn.notice("unchecked_figures"), "Made up.")
	if first := turn.of(assistant.Notice)[0]; first.SQL != "SELECT 5" || first.Figure == nil || *first.Figure != 5 {
		t.Errorf("the first notice is %+v", first)
	}
}

func TestAPlatformsTraceIsAskedForWhenSwitchedOn(t *testing.T) {
	d := newDesk(t, setup{provider: "dashscope-app", profile: "trace = true"})
	turn := d.ask("Count.",
		step{Text: "Two towns.", Calls: []modeltest.Call{{Tool: "run_sql", Arguments: `{"sql":"SELECT 2"}`}}})
	holds(t, d.model.Last().Body, `"has_thoughts":true`)
	if calls := turn.of(assistant.ToolCall); len(calls) != 1 || calls[0].Tool != "run_sql" {
		t.Errorf("%+v", calls)
	}
}
