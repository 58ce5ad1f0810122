package stylefiles

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
)

// element is any XML, by local names. A nil one has nothing in it.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []*element `xml:",any"`
	Text       string     `xml:",chardata"`
}

// parseXML refuses a document whose outermost element is not the expected one.
func parseXML(text, root string) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// It is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var e element
	if err := decoder.Decode(&e); err != nil {
		return nil, fmt.Errorf("it is not whole XML (%w)", err)
	}
	if e.name() != root {
		return nil, fmt.Errorf("it holds <%.40s>, and not <%s>", e.name(), root)
	}
	return &e, nil
}

func (e *element) name() string {
	if e == nil {
		return ""
	}
	return e.XMLName.Local
}

func (e *element) attribute(name string) string {
	if e == nil {
		return ""
	}
	if at := slices.IndexFunc(e.Attributes, func(a xml.Attr) bool { return a.Name.Local == name }); at >= 0 {
		return e.Attributes[at].Value
	}
	return ""
}

// all gives the elements at the end of a path of names. * is any name.
func (e *element) all(path ...string) (found []*element) {
	if e == nil {
		return nil
	}
	if len(path) == 0 {
		return []*element{e}
	}
	for _, child := range e.Children {
		if path[0] == "*" || child.name() == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

func (e *element) first(path ...string) *element { return append(e.all(path...), nil)[0] }

// text includes that of a Literal inside, which SLD allows anywhere.
func (e *element) text() string {
	if e == nil {
		return ""
	}
	return strings.TrimSpace(e.Text) + e.first("Literal").text()
}
