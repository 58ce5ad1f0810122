// Package overpass asks an Overpass API server for OpenStreetMap's elements.
package overpass

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/settings"
)

// The server is given queryTime, and says itself when that is over.
const queryTime = 3 * time.Minute

var answerCap = fetch.Cap{Bytes: fetch.File.Bytes, Time: fetch.File.Time, Wait: queryTime + time.Minute}

// Server is the one in the user's settings. It must be closed.
type Server struct {
	URL     *url.URL
	fetcher *fetch.Fetcher
}

// Open refuses if the user has named no server, since a query tells one where they are working.
func Open(user settings.User) (*Server, error) {
	if user.Overpass.URL == "" {
		return nil, fault.New(fault.Unavailable, "No Overpass server is set up.").
			WithHint("The user can name one as url under [overpass] in their settings.toml, such as " +
				"https://overpass-api.de/api/interpreter. An .osm.pbf extract in the project needs none.")
	}
	address, err := fetch.Parse(user.Overpass.URL)
	if err != nil {
		return nil, err
	}
	return &Server{URL: address, fetcher: fetch.New(fetch.PolicyOf(user).Trusting(address))}, nil
}

// Close drops the idle connections.
func (s *Server) Close() { s.fetcher.Close() }

var errorLine = regexp.MustCompile(`>Error</strong>:([^<]*)`)

func (s *Server) ask(ctx context.Context, to io.Writer, format, statements string) error {
	query := fmt.Sprintf("[out:%s][timeout:%.0f];\n%s", format, queryTime.Seconds(), statements)
	headers := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	err := s.fetcher.CopyPost(ctx, to, s.URL.String(), answerCap, headers, []byte(url.Values{"data": {query}}.Encode()))
	if failed, hasStatus := errors.AsType[*fetch.StatusError](err); hasStatus {
		if match := errorLine.FindSubmatch(failed.Body); match != nil {
			return s.gaveUp(string(match[1]))
		}
	}
	return err
}

func (s *Server) gaveUp(words string) error {
	return fault.New(
		fault.Unreachable,
		"%s gave up: %.300q.",
		s.URL.Host,
		strings.TrimSpace(html.UnescapeString(words)),
	).
		WithHint(
			"Nothing was saved. Try later, or ask for a smaller area or fewer tags.",
		)
}

var remark = regexp.MustCompile(`<remark>([^<]*)`)

// Download writes the XML of a query's answer to a file.
func (s *Server) Download(ctx context.Context, q Query, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	var end tail
	err = s.ask(ctx, io.MultiWriter(file, &end), "xml", q.statements())
	if err = cmp.Or(err, file.Close()); err != nil {
		return err
	}
	// A server that runs out of time or memory has already said 200, and ends its answer with a remark.
	if match := remark.FindSubmatch(end); match != nil {
		return s.gaveUp(string(match[1]))
	}
	if !bytes.HasSuffix(bytes.TrimSpace(end), []byte("</osm>")) {
		return fault.New(
			fault.Unreachable,
			"The answer of %s is cut short, or is not OpenStreetMap's XML.",
			s.URL.Host,
		).
			WithHint(
				"Nothing was saved. Try again, and check that the server's URL ends in /interpreter.",
			)
	}
	return nil
}

// tail keeps the last of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4096
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}

// Place is a relation that bounds an area.
type Place struct {
	ID     int64
	Tags   map[string]string
	Center struct{ Lon, Lat float64 }
}

func (p Place) String() string {
	return fmt.Sprintf("relation/%d (%.60s, admin_level %.4s, near %.2f %.2f)",
		p.ID, p.Tags["name"], cmp.Or(p.Tags["admin_level"], "none"), p.Center.Lon, p.Center.Lat)
}

// FindPlace finds the one administrative area of a name, or a relation that is given as relation/123.
func (s *Server) FindPlace(ctx context.Context, name string) (Place, error) {
	var search string
	for _, key := range []string{"name", "name:en", "name:zh"} {
		search += fmt.Sprintf(`rel["boundary"="administrative"][%s=%s];`, quote(key), quote(name))
	}
	number, isRelation := strings.CutPrefix(name, "relation/")
	if id, err := strconv.ParseUint(number, 10, 31); isRelation && err == nil {
		search = fmt.Sprintf("rel(%d);", id)
	}
	var body bytes.Buffer
	if err := s.ask(ctx, &body, "json", "("+search+");\nout tags center;"); err != nil {
		return Place{}, err
	}
	var answer struct {
		Elements []Place
		Remark   string
	}
	switch err := json.Unmarshal(body.Bytes(), &answer); {
	case err != nil || answer.Remark != "":
		return Place{}, s.gaveUp(cmp.Or(answer.Remark, "its answer is not JSON"))
	case len(answer.Elements) == 0:
		return Place{}, fault.New(fault.NotFound, "OpenStreetMap has no administrative area called %.100q.", name).
			WithHint("Give its whole name and nothing else, such as 海淀区 or Leipzig. Or give a bbox.")
	case len(answer.Elements) > 1:
		var names []string
		for _, place := range answer.Elements {
			names = append(names, place.String())
		}
		return Place{}, fault.New(fault.Ambiguous, "%d areas are called %.100q.", len(names), name).
			WithHint("Give one as place, by its relation/ and number: %s.", fault.List(names, 30))
	}
	return answer.Elements[0], nil
}
