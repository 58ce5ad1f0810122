package assistant

import (
	"encoding/json"

	"github.com/alidade-gis/alidade/internal/assistant/llm"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/tools"
)

// Kind is the type of an event.
type Kind string

// The kinds of event. Delta and Progress are not stored.
const (
	Start      Kind = "start"
	Delta      Kind = "text"
	Message    Kind = "message"
	ToolCall   Kind = "tool_call"
	Progress   Kind = "progress"
	ToolResult Kind = "tool_result"
	Notice     Kind = "notice"
	Summary    Kind = "summary"
	End        Kind = "end"
)

// Kinds lists them in the order in which a client meets them.
func Kinds() []Kind {
	return []Kind{Start, Delta, Message, ToolCall, Progress, ToolResult, Notice, Summary, End}
}

// Status is how a turn ended.
type Status string

// The ends of a turn.
const (
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Event is one thing that happened in a conversation. The same events are streamed, stored, and made into the model's
// history.
type Event struct {
	Number int64  `json:"id" jsonschema:"Rises through the conversation. Resume with it as Last-Event-ID."`
	Kind   Kind   `json:"type"`
	Turn   int    `json:"turn"`
	Text   string `json:"text,omitempty" jsonschema:"start: the question. text: the next piece of a message. message: the whole of it, which replaces the pieces. end: the answer, if the turn is done."`
	Agent  string `json:"agent,omitempty" jsonschema:"The named agent that is acting, if it is not the assistant itself."`

	Conversation string         `json:"conversation,omitempty" jsonschema:"start, end."`
	Model        string         `json:"model,omitempty" jsonschema:"start: absent when the command was recognised without one."`
	Earlier      []Earlier      `json:"earlier,omitempty" jsonschema:"start: history that the client brought."`
	Cited        []tools.Opened `json:"cited,omitempty" jsonschema:"start: the cited items and attached files, as the model is told of them."`

	Call      string          `json:"call,omitempty" jsonschema:"Ties a tool_call to its progress and its tool_result."`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty" jsonschema:"tool_call, with any SQL. If the model's were not a JSON object, they are in text."`
	Share     float64         `json:"share,omitempty" jsonschema:"progress: from 0 to 1."`
	Result    json.RawMessage `json:"result,omitempty" jsonschema:"tool_result: the tool's reply, with its notes or its error."`

	Code   note.Code `json:"code,omitempty" jsonschema:"notice."`
	SQL    string    `json:"sql,omitempty" jsonschema:"notice: the corrected query, in a note that another Alidade sent."`
	Figure *float64  `json:"figure,omitempty" jsonschema:"notice: that query's answer."`

	Status  Status       `json:"status,omitempty" jsonschema:"end: done, failed or cancelled."`
	Error   *fault.Error `json:"error,omitempty" jsonschema:"end: why it is not done."`
	Usage   llm.Usage    `json:"usage,omitzero" jsonschema:"end: the tokens of the whole turn."`
	Changes []string     `json:"changes,omitempty" jsonschema:"end: what the turn changed. The prompt undo, with this turn as undo_turn, takes all of it back."`
}

// Note gives the note that a notice holds.
func (e Event) Note() note.Note {
	return note.Note{Code: e.Code, Message: e.Text, SQL: e.SQL, Figure: e.Figure}
}

// Earlier is a message from a history that the client holds.
type Earlier struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}
