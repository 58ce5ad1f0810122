package featureservice

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/charset"
)

var (
	xmlDeclaration = regexp.MustCompile(`^\x{FEFF}?\s*<\?xml[^>]*?(?:encoding\s*=\s*["']([^"']*)["'][^>]*)?>`)
	// pagingAttributes would make the whole look like a page, and hold the URL with any key in it.
	pagingAttributes = regexp.MustCompile(
		`\s(numberMatched|numberReturned|numberOfFeatures|next|previous|timeStamp|\w+:schemaLocation)\s*=\s*("[^"]*"|'[^']*')`,
	)
)

// getXML gives a document in UTF-8, without its declaration. A WFS may report an error with the status 200.
func (s *wfs) getXML(ctx context.Context, params ...url.Values) ([]byte, error) {
	body, _, err := s.get(ctx, s.request(params...), "*/*")
	if err != nil {
		return nil, err
	}
	if declaration := xmlDeclaration.FindSubmatch(body); declaration != nil {
		body = body[len(declaration[0]):]
		if encoding, err := charset.Lookup(string(declaration[1])); err == nil && encoding != nil {
			if body, err = encoding.NewDecoder().Bytes(body); err != nil {
				return nil, s.unreadable("text that is not in the encoding that it declares")
			}
		}
	}
	if match := exceptionText.FindSubmatch(body); match != nil {
		return nil, s.refused(0, html.UnescapeString(string(match[1])))
	}
	return body, nil
}

// readHits gives the count of an answer without features, or unknownCount.
func (s *wfs) readHits(document []byte) (int64, error) {
	var hits struct {
		Matched  string `xml:"numberMatched,attr"`
		Features string `xml:"numberOfFeatures,attr"`
	}
	if xml.Unmarshal(document, &hits) != nil {
		return 0, s.unreadable("something other than a count")
	}
	return parseCount(hits.Matched + hits.Features), nil
}

func parseCount(text string) int64 {
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return unknownCount
	}
	return count
}

var memberElements = []string{"member", "featureMember", "featureMembers"}

// readGML takes a feature collection apart. Each feature keeps its bytes, so that GDAL reads what the server wrote.
func (s *wfs) readGML(document []byte) (*page, error) {
	p := &page{between: "\n", matched: unknownCount}
	tokens := xml.NewDecoder(bytes.NewReader(document))
	// open has the elements that are not yet closed, and starts the offset of each.
	var open []xml.StartElement
	var starts []int64
	for {
		offset := tokens.InputOffset()
		token, err := tokens.RawToken()
		if errors.Is(err, io.EOF) && p.tail != "" {
			return p, nil
		} else if err != nil {
			return nil, s.unreadable(fmt.Sprintf("GML that is cut short or broken (%.100s)", err))
		}
		switch t := token.(type) {
		case xml.StartElement:
			open, starts = append(open, t), append(starts, offset)
			if len(open) == 1 && t.Name.Local != "FeatureCollection" {
				return nil, s.unreadable("something other than a collection of features")
			} else if len(open) == 1 {
				root := pagingAttributes.ReplaceAll(document[offset:tokens.InputOffset()], nil)
				p.head = xml.Header + string(bytes.TrimRight(root, "/>")) + ">"
				p.matched = parseCount(attribute(t, "numberMatched"))
			}
		case xml.EndElement:
			if len(open) == 0 || open[len(open)-1].Name != t.Name {
				return nil, s.unreadable("GML that is broken")
			}
			p.close(open, document[starts[len(starts)-1]:tokens.InputOffset()])
			open, starts = open[:len(open)-1], starts[:len(starts)-1]
		}
	}
}

// close takes what it needs of the innermost open element, whose text is given.
func (p *page) close(open []xml.StartElement, text []byte) {
	switch last := open[len(open)-1]; {
	case len(open) == 1:
		p.tail = "</" + qualified(last.Name) + ">"
	case len(open) == 2 && last.Name.Local == "boundedBy":
		// It may be all that names the CRS.
		p.head += string(text)
	case len(open) == 3 && slices.Contains(memberElements, open[1].Name.Local):
		p.features = append(p.features, feature{
			text:  []byte(element(qualified(open[1].Name), string(text))),
			hasID: attribute(last, "id")+attribute(last, "fid") != "",
		})
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// qualified writes the name of a raw token, whose Space is its prefix.
func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
