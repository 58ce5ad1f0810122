// Package spark is a client of Spark Connect: it sends SQL over gRPC, and reads the rows that come back as Arrow.
//
// It encodes its four requests by hand, which spares every build Spark's generated messages.
package spark

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/remote"
)

const (
	service        = "/spark.connect.SparkConnectService/"
	connectTimeout = 5 * time.Second
	releaseTimeout = 3 * time.Second
	largestMessage = 256 << 20
)

// sessionSettings are what the translation counts on. Without substitution, ${…} in a name stays as it is.
var sessionSettings = [][2]string{
	{"spark.sql.ansi.enabled", "true"},
	{"spark.sql.session.timeZone", "UTC"},
	{"spark.sql.groupByOrdinal", "true"},
	{"spark.sql.parser.escapedStringLiterals", "false"},
	{"spark.sql.files.ignoreCorruptFiles", "false"},
	{"spark.sql.files.ignoreMissingFiles", "false"},
	{"spark.sql.variable.substitute", "false"},
	{"spark.sql.execution.arrow.useLargeVarTypes", "false"},
	// Alidade sends no code, and a class loader for each session would have Spark compile everything again.
	{"spark.sql.artifact.isolation.enabled", "false"},
}

// Client is one session on a cluster. It is for one call: a session that outlived a restart of the cluster would
// silently have lost its settings.
type Client struct {
	// name is the source's, for errors.
	name     string
	timeout  time.Duration
	conn     *grpc.ClientConn
	headers  metadata.MD
	id, user string
	started  bool
	// secrets are kept out of errors.
	secrets []string
}

// Open connects to nothing yet.
func Open(name string, settings remote.Settings) (*Client, error) {
	malformed := fault.New(fault.InvalidArgument,
		"The address of the source %s is malformed, or its limits are out of range.", name).
		WithHint("It is sc://host:port, or sc://host:port/;use_ssl=true;token=TOKEN. `alidade source add` stores one.")
	address, parameters, _ := strings.Cut(settings.DSN, "/;")
	at, err := url.Parse(address)
	if err != nil || at.Scheme != "sc" || at.Hostname() == "" || at.User != nil || len(at.Path) > 1 ||
		settings.MaxRows < 0 || settings.MaxRows > 1e9 || settings.TimeoutSeconds < 0 {
		return nil, malformed
	}
	c := &Client{
		name:    name,
		timeout: time.Duration(settings.TimeoutSeconds * float64(time.Second)),
		headers: metadata.MD{},
		id:      newUUID(),
		user:    "alidade",
		secrets: []string{at.Hostname()},
	}
	secure := false
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		key, value, ok := strings.Cut(parameter, "=")
		if value, err = url.PathUnescape(value); err != nil || !ok || value == "" {
			return nil, malformed
		}
		switch key {
		case "use_ssl":
			secure = secure || strings.EqualFold(value, "true")
		case "user_id":
			c.user = value
		case "token":
			// A token never crosses a network in the clear.
			secure = secure || at.Hostname() != "localhost" && !net.ParseIP(at.Hostname()).IsLoopback()
			c.headers.Set("authorization", "Bearer "+value)
			c.secrets = append(c.secrets, value)
		default:
			c.headers.Set(key, value)
			c.secrets = append(c.secrets, value)
		}
	}
	transport := insecure.NewCredentials()
	if secure {
		transport = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	c.conn, err = grpc.NewClient("passthrough:///"+net.JoinHostPort(at.Hostname(), cmp.Or(at.Port(), "15002")),
		grpc.WithTransportCredentials(transport), grpc.WithNoProxy(),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: connectTimeout}),
		// A gRPC server drops a client that pings more often.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 5 * time.Minute}),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(rawCodec{}), grpc.MaxCallRecvMsgSize(largestMessage)))
	if err != nil {
		return nil, malformed
	}
	return c, nil
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// request has the two fields that start every request: session_id and user_context.
func (c *Client) request() message {
	return message(nil).text(1, c.id).with(2, message(nil).text(1, c.user))
}

func (c *Client) invoke(ctx context.Context, method string, request message) error {
	return c.conn.Invoke(metadata.NewOutgoingContext(ctx, c.headers), service+method, request, new(message))
}

// start sends ConfigRequest{operation: {set: {pairs}}}, which also creates the session.
func (c *Client) start(ctx context.Context) error {
	var pairs message
	for _, setting := range sessionSettings {
		pairs = pairs.with(1, pair(setting[0], setting[1]))
	}
	err := c.invoke(ctx, "Config", c.request().with(3, field(1, pairs)))
	c.started = err == nil
	return err
}

// execute gives no error only if the whole result has come.
func (c *Client) execute(ctx context.Context, plan message, visit func(cells [][]byte) error) error {
	ctx, cancel := context.WithCancel(metadata.NewOutgoingContext(ctx, c.headers))
	defer cancel()
	if c.timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	if !c.started {
		if err := c.start(ctx); err != nil {
			return c.explain(err)
		}
	}
	defer func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			c.interrupt()
		}
	}()
	stream, err := c.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+"ExecutePlan")
	if err != nil {
		return c.explain(err)
	}
	// Why a send failed comes with the first answer.
	_ = stream.SendMsg(c.request().with(3, plan).text(4, "alidade"))
	_ = stream.CloseSend()
	for {
		var response message
		if err := stream.RecvMsg(&response); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return c.explain(err)
		}
		rows, err := decodeRows(arrowBatch(response))
		if err != nil {
			return c.explain(err)
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
	}
}

// Query runs a statement, and gives visit each row's leading columns of text or bytes. A NULL is nil.
func (c *Client) Query(ctx context.Context, sql string, visit func(cells [][]byte) error) error {
	return c.execute(ctx, queryPlan(sql), visit)
}

// Write stores a statement's result at a path on the cluster, and fails if anything is there.
func (c *Client) Write(ctx context.Context, sql, format, path string, options map[string]string) error {
	return c.execute(ctx, writePlan(sql, format, path, options), func([][]byte) error { return nil })
}

// interrupt stops the session's jobs, which nobody waits for any more.
func (c *Client) interrupt() {
	const all = 1
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	_ = c.invoke(ctx, "Interrupt", c.request().enum(4, all))
}

// Close stops whatever the session still runs. Spark does not do that when a connection drops.
func (c *Client) Close() {
	if c.started {
		c.interrupt()
		ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
		defer cancel()
		_ = c.invoke(ctx, "ReleaseSession", c.request())
	}
	_ = c.conn.Close()
}

// SessionID names the session on the cluster. It is no secret.
func (c *Client) SessionID() string { return c.id }

// Adopt takes over a session that another client has started, so that Close ends it.
func (c *Client) Adopt(sessionID string) {
	c.id = sessionID
	c.started = true
}
