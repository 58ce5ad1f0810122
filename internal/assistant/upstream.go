package assistant

import (
	"cmp"
	"context"
	"strings"

	"github.com/alidade-gis/alidade/internal/assistant/llm"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/tools/dispatch"
	"github.com/alidade-gis/alidade/internal/tools/reply"
)

// relay hands the turn to an outside platform, which is sent the question and nothing from the project.
func (t *turn) relay(ctx context.Context) (string, error) {
	// A session belongs to the application that made it.
	application := t.client.Name + " " + t.client.Model + " "
	session, same := strings.CutPrefix(t.conversation.Session, application)
	if !same {
		session = ""
	}
	prompt := t.Prompt
	if len(t.Earlier) > 0 {
		prompt = "<earlier_conversation>\n" + quoted(t.Earlier) + "\n</earlier_conversation>\n\n" + prompt
	}
	words := &textStream{turn: t}
	listener := words.listener()
	listener.Step = func(step llm.Step) {
		id, action := newCallID(), t.scrub.Clean(cmp.Or(step.Action, "step"))
		t.emit(Event{
			Kind:  ToolCall,
			Agent: t.client.Name,
			Call:  id,
			Tool:  action,
			Arguments: job.Encode(map[string]string{
				"thought": cut(t.scrub.Clean(step.Thought), 2000),
				"input":   cut(t.scrub.Clean(step.Input), pageBytes),
			}),
		})
		t.report(t.client.Name, id, action, dispatch.Reply{
			Body: job.Encode(map[string]string{"observation": cut(t.scrub.Clean(step.Observation), pageBytes)}),
		})
	}
	outcome, err := t.client.Relay(ctx, t.scrub.Clean(prompt), session, listener)
	t.usage = outcome.Usage
	if outcome.Session != "" {
		t.conversation.Session = application + outcome.Session
	}
	answer := words.end()
	for _, n := range reply.FitNotes(outcome.Notes[:min(len(outcome.Notes), 30)]) {
		n.Code = note.Code(notInName.ReplaceAllString(string(n.Code), ""))
		t.pass(n)
	}
	return answer, err
}
