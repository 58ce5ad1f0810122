package featureservice

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/redact"
)

// pageCap bounds one answer, which is held in memory. A server may search for minutes before its first byte.
var pageCap = fetch.Cap{Bytes: 256 << 20, Time: 10 * time.Minute, Wait: 3 * time.Minute}

// pauses come before each new try of a server that says it is busy.
var pauses = []time.Duration{time.Second, 4 * time.Second}

// client asks one service.
type client struct {
	fetcher *fetch.Fetcher
	// base is the user's URL without its parameters. Those go with every request, since they may hold a key, until a
	// protocol takes one for itself.
	base   url.URL
	params url.Values
}

func newClient(fetcher *fetch.Fetcher, address *url.URL) *client {
	c := &client{fetcher: fetcher, base: *address, params: address.Query()}
	c.base.RawQuery, c.base.Fragment, c.base.RawFragment = "", "", ""
	return c
}

// param gives one of the user's parameters, whatever the case of its name.
func (c *client) param(name string) string {
	for key, values := range c.params {
		if strings.EqualFold(key, name) {
			return values[0]
		}
	}
	return ""
}

func (c *client) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.param(name) != "" })
}

// take moves some of the user's parameters out of those that every request has.
func (c *client) take(names ...string) url.Values {
	taken := url.Values{}
	for _, name := range names {
		if value := c.param(name); value != "" {
			taken.Set(name, value)
		}
		maps.DeleteFunc(c.params, func(key string, _ []string) bool { return strings.EqualFold(key, name) })
	}
	return taken
}

// address makes a URL on the service's host. Later parameters replace earlier ones.
func (c *client) address(path string, params ...url.Values) string {
	query := maps.Clone(c.params)
	for _, more := range params {
		maps.Copy(query, more)
	}
	address := c.base
	address.Path, address.RawPath = path, ""
	// Not every server reads + as a space.
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return address.String()
}

// follow resolves a link in an answer. The user's parameters and password go only to the host that they were given for.
func (c *client) follow(from, link string) (string, error) {
	origin, err := url.Parse(from)
	if err != nil {
		return "", err
	}
	target, err := origin.Parse(link)
	if err != nil {
		return "", c.unreadable("a link that is no URL")
	}
	if target.Host != c.base.Host {
		return target.String(), nil
	}
	target.User = c.base.User
	if c.base.Scheme == "https" {
		// A server behind a proxy takes itself for http.
		target.Scheme = "https"
	}
	query := target.Query()
	for name, values := range c.params {
		if !query.Has(name) {
			target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+url.Values{name: values}.Encode(), "&")
		}
	}
	return target.String(), nil
}

// refusal is a request that the server understood and would not answer, so another request may do better.
type refusal struct{ problem *fault.Error }

func (r refusal) Error() string { return r.problem.Error() }
func (r refusal) Unwrap() error { return r.problem }

func isRefusal(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}

// refused passes on a server's own words.
func (c *client) refused(status int, words string) error {
	problem := fault.New(fault.Unreachable, "%s refused the request: %q.", c.base.Host,
		clip(redact.Text(strings.Join(strings.Fields(words), " ")), 300))
	// 498 and 499 are ArcGIS's codes for a bad token and for none.
	if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, 498, 499}, status) {
		return problem.WithHint("The service needs a key or a token in its URL, such as ?token=…. Ask the user for it.")
	}
	return refusal{problem.WithHint("Check the URL and the layer, or try later. Nothing was saved.")}
}

func (c *client) unreadable(what string) error {
	return fault.New(fault.Unreachable, "%s answered with %s.", c.base.Host, what).
		WithHint("Check that the URL is that of a feature service, or try later. Nothing was saved.")
}

var exceptionText = regexp.MustCompile(`(?s)<(?:\w+:)?(?:ExceptionText|ServiceException)(?:\s[^>]*)?>` +
	`\s*(?:<!\[CDATA\[)?(.*?)(?:\]\]>)?\s*</`)

// explanation finds the reason in the body of an error, as each of the protocols gives it.
func explanation(body []byte) string {
	if match := exceptionText.FindSubmatch(body); match != nil {
		return string(match[1])
	}
	var problem struct{ Description, Detail, Message string }
	_ = json.Unmarshal(body, &problem)
	return strings.TrimSpace(problem.Description + " " + problem.Detail + " " + problem.Message)
}

// get gives the body and the headers of an answer.
func (c *client) get(ctx context.Context, address, accept string) ([]byte, http.Header, error) {
	for try := 0; ; try++ {
		var body bytes.Buffer
		headers, err := c.fetcher.Copy(ctx, &body, address, pageCap, http.Header{"Accept": {accept}})
		failed, hasStatus := errors.AsType[*fetch.StatusError](err)
		if !hasStatus {
			return body.Bytes(), headers, err
		}
		isBusy := failed.Status == http.StatusTooManyRequests || failed.Status == http.StatusServiceUnavailable
		switch words := explanation(failed.Body); {
		case isBusy && try < len(pauses):
			time.Sleep(pauses[try])
		case words != "":
			return nil, nil, c.refused(failed.Status, words)
		case isBusy:
			return nil, nil, err
		default:
			return nil, nil, refusal{fault.From(err)}
		}
	}
}

// decode reads an answer in JSON.
func (c *client) decode(body []byte, into any) error {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	err := json.Unmarshal(body, into)
	switch {
	case err == nil:
		return nil
	case explanation(body) != "":
		return c.refused(0, explanation(body))
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")):
		return c.unreadable("a web page in place of JSON")
	}
	return c.unreadable(fmt.Sprintf("JSON that is cut short or of another kind (%.100s)", err))
}

func clip(text string, letters int) string { return fmt.Sprintf("%.*s", letters, text) }
