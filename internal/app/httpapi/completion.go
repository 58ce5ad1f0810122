package httpapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/alidade-gis/alidade/internal/assistant"
	"github.com/alidade-gis/alidade/internal/assistant/llm"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/project/job"
)

// completionRequest is DashScope's. Its clients send many further members, which are ignored.
type completionRequest struct {
	Input struct {
		Prompt   string              `json:"prompt,omitempty"`
		Session  string              `json:"session_id,omitempty" jsonschema:"From an earlier reply."`
		Messages []assistant.Earlier `json:"messages,omitempty" jsonschema:"A history that the client holds, in place of session_id."`
		Images   []string            `json:"image_list,omitempty" jsonschema:"Refused."`
		Files    []string            `json:"file_list,omitempty" jsonschema:"Refused."`
	} `json:"input"`
	Parameters struct {
		Incremental bool `json:"incremental_output,omitempty" jsonschema:"Each frame holds only the new text, and not all so far."`
		Thoughts    bool `json:"has_thoughts,omitempty" jsonschema:"Adds the tool calls."`
	} `json:"parameters,omitzero"`
}

type completionReply struct {
	Output struct {
		Text     string    `json:"text"`
		Finish   string    `json:"finish_reason" jsonschema:"The string null until the last frame, which has stop."`
		Session  string    `json:"session_id"`
		Thoughts []thought `json:"thoughts,omitempty"`
		Notes    note.List `json:"notes,omitempty" jsonschema:"Alidade's own: the tools' notes and the turn's notices, in the last frame."`
	} `json:"output"`
	Usage struct {
		Models []modelUsage `json:"models,omitempty"`
	} `json:"usage"`
	RequestID string `json:"request_id"`
}

type thought struct {
	Type        string `json:"action_type"`
	Name        string `json:"action_name"`
	Input       string `json:"action_input_stream"`
	Observation string `json:"observation"`
}

type modelUsage struct {
	Model string `json:"model_id"`
	llm.Usage
}

type completionError struct {
	Code      string `json:"code"`
	Message   string `json:"message"`
	RequestID string `json:"request_id"`
}

func completionFailure(status int, err error, requestID string) []byte {
	code := map[int]string{
		http.StatusBadRequest:         "InvalidParameter",
		http.StatusUnauthorized:       "InvalidApiKey",
		http.StatusForbidden:          "AccessDenied",
		http.StatusNotFound:           "NotFound",
		http.StatusConflict:           "Conflict",
		http.StatusTooManyRequests:    "Throttling",
		http.StatusServiceUnavailable: "ServiceUnavailable",
	}[status]
	return job.Encode(completionError{
		cmp.Or(code, "InternalError"), fault.From(err).Message + " " + fault.From(err).Hint,
		cmp.Or(requestID, uuid.NewString()),
	})
}

func (in completionRequest) turn(app string) (assistant.Request, error) {
	request := assistant.Request{
		Prompt:       in.Input.Prompt,
		Conversation: in.Input.Session,
		Audience:     fmt.Sprintf("app:%.100s", app),
		Remote:       true,
	}
	if len(in.Input.Images)+len(in.Input.Files) > 0 {
		return request, fault.New(fault.InvalidArgument, "Attached images and files are not read.").
			WithHint("Put the file in the project, and name it in the prompt.")
	}
	messages := in.Input.Messages
	if len(messages) == 0 {
		return request, nil
	}
	if last := messages[len(messages)-1]; request.Prompt == "" && last.Role == "user" {
		request.Prompt, messages = last.Content, messages[:len(messages)-1]
	}
	request.Conversation, request.Earlier = "", messages
	return request, nil
}

// complete cancels the turn when the client goes, since the protocol has no way to resume.
func (c chatRoutes) complete(w http.ResponseWriter, r *http.Request) {
	done := &completion{holdBack: c.TextAfterSuccess}
	done.RequestID = uuid.NewString()
	var request assistant.Request
	var run *assistant.Run
	err := readJSON(w, r, &done.request, false)
	if err == nil {
		request, err = done.request.turn(r.PathValue("app_id"))
	}
	if request.Grant = access.From(r.Context()); request.Grant != nil {
		request.Audience = c.audience(r) + " " + request.Audience
	}
	if err == nil {
		run, err = c.Start(request)
	}
	if err != nil {
		send(w, statusOf(err), completionFailure(statusOf(err), c.Presentable(err), done.RequestID))
		return
	}
	defer run.Cancel()
	done.Output.Session, done.Output.Finish = run.ID, "null"
	events := run.Events(r.Context(), 0)
	if strings.EqualFold(r.Header.Get("X-DashScope-SSE"), "enable") ||
		strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
		stream(r.Context(), w, events, done.frame)
		return
	}
	done.holdBack = true
	for e := range events {
		done.take(e)
		if e.Error != nil {
			send(w, http.StatusInternalServerError,
				completionFailure(http.StatusInternalServerError, e.Error, done.RequestID))
		} else if e.Kind == assistant.End {
			send(w, http.StatusOK, job.Encode(done.completionReply))
		}
	}
}

// completion turns a run's events into DashScope's replies.
type completion struct {
	completionReply
	request  completionRequest
	holdBack bool

	model string
	// gap goes between one message and the next.
	gap       string
	arguments map[string]string
	notes     note.List
	frames    int
}

// take adds an event to the reply, and reports whether there is something new to send.
func (c *completion) take(e assistant.Event) bool {
	switch e.Kind {
	case assistant.Start:
		c.model, c.arguments = cmp.Or(e.Model, "none"), map[string]string{}
	case assistant.Delta:
		if !c.holdBack {
			c.Output.Text, c.gap = c.Output.Text+c.gap+e.Text, ""
		}
		return !c.holdBack
	case assistant.Message:
		if e.Agent == "" {
			c.gap = "\n\n"
		}
	case assistant.Notice:
		c.notes.Merge(e.Note())
	case assistant.ToolCall:
		c.arguments[e.Call] = string(e.Arguments)
	case assistant.ToolResult:
		var result struct{ Notes note.List }
		_ = json.Unmarshal(e.Result, &result)
		c.notes.Merge(result.Notes...)
		if c.request.Parameters.Thoughts {
			c.Output.Thoughts = append(c.Output.Thoughts, thought{"api", e.Tool, c.arguments[e.Call], string(e.Result)})
			return !c.holdBack
		}
	case assistant.End:
		if c.holdBack {
			c.Output.Text = e.Text
		}
		c.Output.Finish, c.Output.Notes, c.Usage.Models = "stop", c.notes, []modelUsage{{c.model, e.Usage}}
		return true
	}
	return false
}

// frame has no space after its colons, which DashScope's clients would not match.
func (c *completion) frame(e assistant.Event) string {
	if !c.take(e) {
		return ""
	}
	c.frames++
	if e.Error != nil {
		const status = http.StatusInternalServerError
		return fmt.Sprintf("id:%d\nevent:error\n:HTTP_STATUS/%d\nstatus:%[2]d\ndata:%s\n\n",
			c.frames, status, completionFailure(status, e.Error, c.RequestID))
	}
	data := job.Encode(c.completionReply)
	if c.request.Parameters.Incremental {
		c.Output.Text, c.Output.Thoughts = "", nil
	}
	return fmt.Sprintf("id:%d\nevent:result\n:HTTP_STATUS/200\ndata:%s\n\n", c.frames, data)
}
