// Package fetch is the one way in which a URL from a caller or a file is read: public addresses only, with caps on size
// and time.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/base/version"
)

// Cap bounds one request.
type Cap struct {
	Bytes int64
	Time  time.Duration
	// Wait is how long the server may take to start its answer. It is by default all the time of a Piece.
	Wait time.Duration
}

// The caps of a whole dataset, and of a tile, a style or a picture.
var (
	File  = Cap{Bytes: 512 << 20, Time: 10 * time.Minute}
	Piece = Cap{Bytes: 16 << 20, Time: 15 * time.Second}
)

// StatusError is an answer that is not a success.
type StatusError struct {
	Status int
	// Body is the start of what the server said.
	Body    []byte
	problem *fault.Error
}

func (e *StatusError) Error() string { return e.problem.Error() }
func (e *StatusError) Unwrap() error { return e.problem }

const mostRedirects = 5

// Fetcher reads URLs under a policy. It is safe for concurrent use.
type Fetcher struct {
	client *http.Client
	policy Policy
	// Permit, if set, may refuse any URL, redirects included.
	Permit func(*url.URL) error
}

// New makes a fetcher. It uses no proxy, since a proxy would reach addresses that were never checked.
func New(policy Policy) *Fetcher {
	f := &Fetcher{policy: policy}
	f.client = &http.Client{
		Transport: &http.Transport{
			DialContext:         policy.dial,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 8,
			IdleConnTimeout:     30 * time.Second,
		},
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if len(earlier) > mostRedirects {
				return errors.New("too many redirects")
			}
			// The earlier URL may hold a key.
			next.Header.Del("Referer")
			return f.admit(next.URL)
		},
	}
	return f
}

// Close drops the idle connections.
func (f *Fetcher) Close() { f.client.CloseIdleConnections() }

// IsURL reports whether a name is meant as a URL.
func IsURL(name string) bool { return strings.Contains(name, "://") }

// Parse reads an http or https URL.
func Parse(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || len(text) > 8192 {
		return nil, fault.New(fault.InvalidArgument, "%.100q is not a URL.", redact.URL(text)).
			WithHint("Give one that starts with https://.")
	}
	return parsed, checkScheme(parsed)
}

func checkScheme(u *url.URL) error {
	if u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return fault.New(fault.Forbidden, "Only http and https URLs are read.").
			WithHint("Give one that starts with https://, or name a file in the project by its path.")
	}
	return nil
}

func (f *Fetcher) admit(u *url.URL) error {
	if err := cmp.Or(checkScheme(u), askWatcher()); err != nil || f.Permit == nil {
		return err
	}
	return f.Permit(u)
}

// Check refuses a URL that could never be read, without asking the network: a scheme that is not allowed, or an address
// in figures that is private. A name is checked when it is dialled.
func (f *Fetcher) Check(address string) error {
	parsed, err := Parse(address)
	if err != nil {
		return err
	}
	host, port := parsed.Hostname(),
		cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	literal, err := netip.ParseAddr(host)
	if strings.EqualFold(host, "localhost") {
		literal, err = netip.IPv6Loopback(), nil
	}
	if err == nil && !isPublic(literal) && !f.policy.allows(host, port) {
		return notPublic(host)
	}
	return f.admit(parsed)
}

// Get reads a tile, a style or a picture. What the server does not have is the error not_found.
func (f *Fetcher) Get(ctx context.Context, address string) ([]byte, error) {
	var body bytes.Buffer
	_, err := f.Copy(ctx, &body, address, Piece, nil)
	return body.Bytes(), err
}

// Post sends a body, and gives the reply.
func (f *Fetcher) Post(ctx context.Context, address string, headers http.Header, body []byte) ([]byte, error) {
	var reply bytes.Buffer
	err := f.CopyPost(ctx, &reply, address, Piece, headers, body)
	return reply.Bytes(), err
}

// CopyPost sends a body, and writes the reply.
func (f *Fetcher) CopyPost(
	ctx context.Context, to io.Writer, address string, most Cap, headers http.Header, body []byte,
) error {
	_, err := f.exchange(ctx, to, http.MethodPost, address, most, headers, bytes.NewReader(body))
	return err
}

// Copy writes a URL's body, and gives the headers of the response.
func (f *Fetcher) Copy(
	ctx context.Context, to io.Writer, address string, most Cap, headers http.Header,
) (http.Header, error) {
	return f.exchange(ctx, to, http.MethodGet, address, most, headers, nil)
}

func (f *Fetcher) exchange(
	ctx context.Context, to io.Writer, method, address string, most Cap, headers http.Header, body io.Reader,
) (http.Header, error) {
	if err := f.Check(address); err != nil {
		return nil, err
	}
	parsed, _ := url.Parse(address)
	ctx, cancel := context.WithTimeout(ctx, most.Time)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, unreachable(parsed.Host, err)
	}
	request.Header.Set("User-Agent", "Alidade/"+version.Number)
	for name, values := range headers {
		request.Header[name] = values
	}
	waiting := time.AfterFunc(cmp.Or(most.Wait, Piece.Time), cancel)
	response, err := f.client.Do(request)
	inTime := waiting.Stop()
	if err != nil && !inTime {
		err = context.DeadlineExceeded
	}
	if err != nil {
		return nil, unreachable(parsed.Host, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, statusError(parsed, response)
	}
	// The count is of the bytes after decompression.
	written := response.ContentLength
	if written <= most.Bytes {
		if written, err = io.Copy(to, io.LimitReader(response.Body, most.Bytes+1)); err != nil {
			return nil, unreachable(parsed.Host, err)
		}
	}
	if written > most.Bytes {
		return nil, fault.New(fault.Limit, "%s sent more than the limit of %.3g MB.",
			parsed.Host, float64(most.Bytes)/(1<<20)).
			WithHint("Have the user download the file into the project folder.")
	}
	return response.Header, nil
}

func statusError(address *url.URL, response *http.Response) error {
	status := response.StatusCode
	problem := fault.New(fault.Unreachable, "%s answered %d %s.", address.Host, status, http.StatusText(status)).
		WithHint("Check the URL and any key in it, or try later.")
	if status == http.StatusNotFound || status == http.StatusGone {
		path := strings.TrimPrefix(redact.URL("https://host"+address.Path), "https://host")
		problem = fault.New(fault.NotFound, "%s has no %.200s.", address.Host, path).WithHint("Check the URL.")
	}
	// The status is reason enough, should the body fail.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10))
	return &StatusError{Status: status, Body: body, problem: problem}
}

// unreachable names only the host, since the URL may hold a key.
func unreachable(host string, err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	reason := redact.Text(err.Error())
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		reason = "its name was not found"
	} else if errors.Is(err, context.DeadlineExceeded) {
		reason = "it took too long"
	}
	return fault.New(fault.Unreachable, "%s could not be read: %.150s.", host, reason).
		WithHint("Check the URL and the connection, or use a local file.")
}
