// Package mcpserver offers the tools over the Model Context Protocol.
package mcpserver

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/alidade-gis/alidade/internal/job"
	"github.com/alidade-gis/alidade/internal/tools"
	"github.com/alidade-gis/alidade/internal/version"
)

// New makes a server. shared leaves out the tools that would affect other callers.
func New(service *tools.Service, shared bool) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "alidade", Title: "Alidade", Version: version.Number}, &mcp.ServerOptions{Instructions: tools.Instructions})
	for _, t := range append(tools.All(), tools.ForApp()...) {
		if shared && t.LocalOnly {
			continue
		}
		server.AddTool(&mcp.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description, InputSchema: t.Input(), OutputSchema: t.Output(), Meta: appMeta(t),
			Annotations: &mcp.ToolAnnotations{Title: t.Title, ReadOnlyHint: t.Effect == tools.Reads, IdempotentHint: t.Effect == tools.Reads,
				DestructiveHint: new(t.Effect == tools.Removes), OpenWorldHint: new(t.Fetches)},
		}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			// The app has no way to follow a job.
			reply := service.Call(ctx, tools.Call{Tool: t.Name, Args: request.Params.Arguments, Caller: caller(request), Progress: notifier(ctx, request), Wait: isForApp(t.Name)})
			content := []mcp.Content{&mcp.TextContent{Text: string(reply.Body)}}
			if reply.Picture != nil {
				content = append(content, &mcp.ImageContent{Data: reply.Picture, MIMEType: "image/png"})
			}
			return &mcp.CallToolResult{Content: content, StructuredContent: reply.Body, IsError: reply.IsError}, nil
		})
	}
	addApp(server)
	return server
}

func caller(request *mcp.CallToolRequest) string {
	if client := request.ClientInfo(); client != nil && client.Name != "" {
		return fmt.Sprintf("mcp:%.60s", tools.Printable(client.Name))
	}
	return "mcp"
}

// notifier reports progress to a client that asked for it. The protocol wants a number that always rises, while each
// step of a call starts again from nothing, so the number counts the reports and the message has the share.
func notifier(ctx context.Context, request *mcp.CallToolRequest) func(job.Status) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	reports := 0.0
	return func(status job.Status) {
		reports++
		message := fmt.Sprintf("%s: %.0f %%", status.Message, 100*status.Progress)
		if status.State == job.Queued {
			message = "Waiting for a free worker"
		}
		// A client that has gone ends the context, which is how the call learns of it.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: reports, Message: message})
	}
}
