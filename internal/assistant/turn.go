package assistant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/alidade-gis/alidade/internal/assistant/llm"
	"github.com/alidade-gis/alidade/internal/assistant/shortcuts"
	"github.com/alidade-gis/alidade/internal/assistant/websearch"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/base/settings"
	"github.com/alidade-gis/alidade/internal/carto/mapstore"
	"github.com/alidade-gis/alidade/internal/library/conversation"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/tools"
	"github.com/alidade-gis/alidade/internal/tools/dispatch"
)

// turn is one question on its way to an answer.
type turn struct {
	*Run
	Request
	service   *dispatch.Service
	project   *project.Project
	settings  settings.User
	allowlist allowlist
	readOnly  bool
	scrub     *redact.Scrubber
	// current is the map that the user means, or nil if there is none.
	current *mapstore.Revision
	// Exactly one of these is set.
	command *shortcuts.Command
	client  *llm.Client
	// choice names the client's profile.
	choice string
	cited  []tools.Opened

	usage   llm.Usage
	noticed note.List
	// callIDs are those in use in the conversation.
	callIDs map[string]bool
	sources figures
	library library
}

// prepare settles who will answer, and with what.
func (a *Assistant) prepare(request Request) (t *turn, err error) {
	t = &turn{Request: request, service: a.service, callIDs: map[string]bool{}}
	profiles, profilesErr := llm.ReadProfiles()
	if t.settings, err = settings.ReadUser(); err != nil || profilesErr != nil {
		return nil, cmp.Or(err, profilesErr)
	}
	if t.project, err = a.service.Project(); err != nil {
		return nil, err
	}
	t.allowlist = allowlist{t.settings.Assistant.Tools, a.Tools}
	if t.readOnly = a.ReadOnly || t.settings.Assistant.ReadOnly; t.readOnly {
		t.allowlist = append(t.allowlist, readingTools(a.service))
	}
	if err := t.continueAsked(); err != nil {
		return nil, err
	}
	earlier := &conversation.Conversation{}
	if t.Conversation != "" {
		if earlier, err = conversation.Find(t.project, t.Conversation, request.Audience); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(t.allowlist.check(a.service.Offered(nil)), t.findMap(earlier.Map)); err != nil {
		return nil, err
	}
	if request.Audience != "" {
		earlier.Profile = ""
		if request.Profile != "" {
			return nil, fault.New(fault.Forbidden, "The server's operator chooses the model.").
				WithHint("Leave profile out.")
		}
	} else if request.Remote && request.Profile != "" {
		if _, err := profiles.Stored(request.Profile); err != nil {
			return nil, err
		}
	}
	secrets := slices.Concat(a.Secrets, profiles.Secrets(), []string{
		t.settings.Keys.Tianditu, t.settings.Embedding.Key, t.settings.RAGFlow.Key, websearch.Key(t.settings.Web),
	})
	// A conversation that was begun with a local model must not go to a hosted one unasked.
	profile, err := profiles.Choose(cmp.Or(request.Profile, a.Profile, earlier.Profile))
	// An outside platform has tools and rules of its own, so it hears every word.
	c := shortcuts.Recognise(request.Prompt, t.current)
	if c != nil && !t.cites() && t.allowlist.allows(c.Tool) && !a.service.OnlyPacks(request.Grant) &&
		!profile.IsUpstream() && (err == nil || errors.Is(err, llm.ErrNotSetUp)) {
		t.command, t.scrub = c, redact.NewScrubber(t.project.Roots.Aliases(), secrets)
		return t, nil
	}
	if err != nil {
		return nil, err
	}
	if profile.IsUpstream() && request.Grant.Limit() != nil {
		return nil, fault.New(fault.Forbidden, "This token is limited to an area, "+
			"and the server's model is an outside platform, whose calls back to Alidade would not be.").
			WithHint("Use a profile that Alidade runs itself, or give the platform an MCP token with that area and " +
				"call it directly.")
	}
	if t.client, err = a.clients.Open(context.Background(), profile); err != nil {
		return nil, err
	}
	t.choice, t.scrub = profiles.Choice(profile),
		redact.NewScrubber(t.project.Roots.Aliases(), append(secrets, t.client.Secret()))
	return t, t.lookUpCited()
}

// findMap never takes a guest to mean the map that someone else edited last.
func (t *turn) findMap(touched string) (err error) {
	if t.service.OnlyPacks(t.Grant) {
		return nil
	} else if t.Map != "" {
		t.current, err = mapstore.Open(history.Of(t.project), t.Map)
		return err
	}
	all, err := history.Of(t.project).Maps()
	at := slices.IndexFunc(all, func(r history.Revision) bool { return r.Name == touched })
	if at >= 0 || len(all) > 0 && t.Audience == "" {
		t.current, err = mapstore.Open(history.Of(t.project), all[max(0, at)].Name)
	}
	return err
}

// opening gives the events that are stored as the conversation is claimed.
func (t *turn) opening(c *conversation.Conversation) (entries []conversation.Entry) {
	t.ID, t.conversation = c.ID, c
	if c.Broken() {
		end := brokenEnd(c, c.Turns-1)
		c.LastEvent, entries = end.Number, []conversation.Entry{{Number: end.Number, Event: job.Encode(end)}}
	}
	start := Event{Kind: Start, Conversation: c.ID, Text: t.scrub.Clean(t.Prompt), Cited: t.cited}
	for _, m := range t.Earlier {
		start.Earlier = append(start.Earlier, Earlier{m.Role, t.scrub.Clean(m.Content)})
	}
	if t.client != nil {
		start.Model, c.Profile = t.client.Model, t.choice
	}
	t.emit(start)
	entries, t.unstored = append(entries, t.unstored...), nil
	return entries
}

// execute runs the turn, and gives its end.
func (t *turn) execute(ctx context.Context) Event {
	answer, err := t.answer(ctx)
	end := Event{Kind: End, Conversation: t.ID, Status: Done, Text: answer, Usage: t.usage}
	end.Changes, _ = history.Of(t.project).TurnChanges(t.conversation.Caller(), t.conversation.Turns)
	for i, change := range end.Changes {
		end.Changes[i] = t.scrub.Clean(change)
	}
	if err == nil {
		return end
	}
	err = cmp.Or(context.Cause(ctx), err)
	end.Status, end.Text, end.Error = Failed, "", t.scrub.CleanError(err)
	if errors.Is(err, errStopped) {
		end.Status = Cancelled
		if len(end.Changes) == 0 {
			end.Error = end.Error.WithHint("It changed nothing, so there is nothing of it to undo. Ask again.")
		}
	}
	return end
}

func (t *turn) answer(ctx context.Context) (answer string, err error) {
	// The providers' libraries parse whatever a server sends, and one turn must not take the others with it.
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("the assistant broke down: %v", problem)
		}
	}()
	switch {
	case t.command != nil:
		return t.runShortcut(ctx)
	case t.client.IsUpstream():
		return t.relay(ctx)
	}
	return t.converse(ctx)
}

// notice tells the user something about the turn itself, once.
func (t *turn) notice(code note.Code, format string, args ...any) {
	t.pass(note.Note{Code: code, Message: fmt.Sprintf(format, args...)})
}

// pass sends a note as a notice, once.
func (t *turn) pass(n note.Note) {
	known := len(t.noticed)
	t.noticed.Merge(n)
	if len(t.noticed) > known {
		t.emit(Event{
			Kind:   Notice,
			Code:   n.Code,
			Text:   t.scrub.Clean(n.Message),
			SQL:    t.scrub.Clean(n.SQL),
			Figure: n.Figure,
		})
	}
}
