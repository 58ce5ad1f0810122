package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/alidade-gis/alidade/internal/httpserver"
	"github.com/alidade-gis/alidade/internal/mcpserver"
	"github.com/alidade-gis/alidade/internal/tools"
)

type keepOpen struct{ io.Writer }

func (keepOpen) Close() error { return nil }

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{Use: "mcp", Short: "Serve the tools over MCP on standard input and output", Args: cobra.NoArgs,
		RunE: a.withService(func(ctx context.Context, service *tools.Service, _ []string) error {
			// A worker warms up while the client shakes hands. If that fails, the first call says why.
			go func() { _ = service.Ready() }()
			err := mcpserver.New(service, false).Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(a.stdin), Writer: keepOpen{a.stdout}})
			if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})}
}

func (a *app) serveCommand() *cobra.Command {
	var access httpserver.Access
	command := &cobra.Command{Use: "serve", Short: "Serve the tools over HTTP: MCP at /mcp, with /health and /ready", Args: cobra.NoArgs,
		Long: "Serve the tools over HTTP: MCP at /mcp, with /health and /ready.\n\n" +
			"Any address but loopback needs ALIDADE_TOKEN, of at least 32 characters, which clients send as a bearer token.",
		RunE: a.withService(func(ctx context.Context, service *tools.Service, _ []string) error {
			access.Token = os.Getenv("ALIDADE_TOKEN")
			return httpserver.Serve(ctx, service, access, func(address net.Addr) { fmt.Fprintf(a.stderr, "Alidade is serving MCP at http://%s/mcp\n", address) })
		})}
	command.Flags().StringVar(&access.Listen, "listen", "127.0.0.1:8765", "the address to bind")
	command.Flags().StringArrayVar(&access.Hosts, "allow-host", nil, "a further name under which the server is reached, such as a proxy's")
	command.Flags().StringArrayVar(&access.Origins, "allow-origin", nil, "the exact origin of a web page that may call, such as https://gis.example.org")
	return command
}
