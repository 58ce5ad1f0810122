package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/carto/mapedit"
	"github.com/alidade-gis/alidade/internal/tools"
	"github.com/alidade-gis/alidade/internal/tools/dispatch"
	"github.com/alidade-gis/alidade/internal/tools/rowtext"
)

func (a *app) reviewCommand() *cobra.Command {
	var person string
	command := &cobra.Command{
		Use:   "review [MAP]",
		Short: "Look at a map and approve it; with no map, list them",
		Args:  cobra.MaximumNArgs(1),
		Long: "Show a map's purpose, layers, review items and picture, and ask whether you approve it.\n\n" +
			"Approval is a person's, so it is asked for only in a terminal. Any later edit voids it.",
		RunE: a.withReadOnlyService(func(ctx context.Context, service *dispatch.Service, args []string) error {
			if len(args) == 0 {
				return a.listMaps(ctx, service)
			}
			if current, err := user.Current(); err == nil {
				person = cmp.Or(person, current.Username)
			}
			return a.review(ctx, service, args[0], cmp.Or(person, "unknown"))
		}),
	}
	command.Flags().StringVar(&person, "as", "", "your name, for the record (default: your login)")
	return command
}

// say prints text that may be a model's, or come from data.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stdout, rowtext.Printable(fmt.Sprintf(format, args...)))
}

func (a *app) listMaps(ctx context.Context, service *dispatch.Service) error {
	var list struct {
		Maps []struct {
			Map, Title string
			Revision   int64
			Approved   bool
		}
	}
	if err := ask(ctx, service, "describe_map", nil, &list); err != nil {
		return err
	}
	for _, m := range list.Maps {
		a.say("%-12s  %s@%d  %s", map[bool]string{true: "approved", false: "not approved"}[m.Approved], m.Map,
			m.Revision, m.Title)
	}
	if len(list.Maps) == 0 {
		a.say("The project has no maps.")
	}
	return nil
}

func (a *app) review(ctx context.Context, service *dispatch.Service, name, person string) error {
	var m struct {
		Map, Title, Purpose string
		Revision            int64
		Review              mapedit.Review
		Notes               note.List
		Layers              []struct {
			Name, Dataset, URL, Filter string
			Visible                    bool
		}
	}
	var status struct{ Project string }
	var shown struct {
		Picture string
		Notes   note.List
	}
	if err := cmp.Or(ask(ctx, service, "describe_map", map[string]any{"map": name}, &m),
		ask(ctx, service, "status", nil, &status)); err != nil {
		return err
	}
	if err := ask(ctx, service, "show_map", map[string]any{"map": fmt.Sprintf("%s@%d", m.Map, m.Revision)},
		&shown); err != nil {
		return err
	}
	a.say("%s, revision %d: %s", m.Map, m.Revision, m.Title)
	a.say("Purpose: %s", cmp.Or(m.Purpose, "not stated"))
	a.say("Picture: %s", filepath.Join(status.Project, shown.Picture))
	for _, l := range m.Layers {
		if l.Filter != "" {
			l.Filter = ", where " + l.Filter
		}
		a.say("Layer:   %s, from %s%s%s",
			l.Name, cmp.Or(l.Dataset, l.URL, "a fixed copy"), l.Filter, map[bool]string{false: " (hidden)"}[l.Visible])
	}
	for _, item := range m.Review.Items {
		a.say("Check:   %s", item.Text)
	}
	for _, n := range append(m.Notes, shown.Notes...).Brief() {
		if n.Code != note.Review {
			a.say("Note:    %s", n.Message)
		}
	}
	if m.Review.Approved {
		a.say("%s approved it at %s.", m.Review.ApprovedBy, m.Review.ApprovedAt)
		return nil
	}
	if approves, err := a.confirm(ctx,
		fmt.Sprintf("Approve revision %d as %s? [y/N] ", m.Revision, person)); !approves {
		a.say("It is not approved.")
		return err
	}
	approved, err := service.Approve(ctx, tools.Approval{Map: m.Map, Revision: m.Revision, Person: person},
		tools.Call{Caller: caller})
	if err != nil {
		return err
	}
	if approved != m.Revision {
		a.say("The live layers are kept as they are now, in revision %d.", approved)
	}
	a.say("Approved.")
	return nil
}

// confirm takes no answer from a pipe, which is how an agent with a shell would give one.
func (a *app) confirm(ctx context.Context, question string) (bool, error) {
	if terminal, ok := a.stdin.(*os.File); !ok || !isatty.IsTerminal(terminal.Fd()) {
		return false, fault.New(fault.Forbidden, "Only a person at a terminal can approve a map.").
			WithHint("Have the user run this command themselves.")
	}
	fmt.Fprint(a.stdout, "\n"+question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return false, nil
	case line := <-answer:
		return line == "y" || line == "yes", nil
	}
}
