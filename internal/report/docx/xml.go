package docx

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/alidade-gis/alidade/internal/base/xmltemplate"
)

const (
	wordNamespace         = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
	relationshipNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packageNamespaces     = "http://schemas.openxmlformats.org/package/2006/"
)

// element makes an element of its children. A nil child is left out, so that an optional one needs no branch.
func element(tag string, children ...*etree.Element) *etree.Element {
	e := etree.NewElement(tag)
	addChildren(e, children...)
	return e
}

func addChildren(parent *etree.Element, children ...*etree.Element) {
	for _, child := range children {
		if child != nil {
			parent.AddChild(child)
		}
	}
}

// leaf makes an element of attributes, which are given as a name and a value in turn.
func leaf(tag string, attributes ...any) *etree.Element {
	e := etree.NewElement(tag)
	for pair := range slices.Chunk(attributes, 2) {
		e.CreateAttr(fmt.Sprint(pair[0]), xmltemplate.Clean(fmt.Sprint(pair[1])))
	}
	return e
}

// property is the form of most of Word's settings: <tag w:val="value"/>.
func property(tag string, value any) *etree.Element { return leaf(tag, "w:val", value) }

// toggle is an empty element, or nil if it is off.
func toggle(tag string, on bool) *etree.Element {
	if !on {
		return nil
	}
	return etree.NewElement(tag)
}

// textElement makes an element of text, whose spaces Word would otherwise trim.
func textElement(tag, text string) *etree.Element {
	e := etree.NewElement(tag)
	setText(e, text)
	return e
}

func setText(e *etree.Element, text string) {
	e.CreateAttr("xml:space", "preserve")
	e.SetText(xmltemplate.Clean(text))
}

// descendants finds elements in the order in which they are read. etree's own // goes level by level.
func descendants(parent *etree.Element, tag string) (found []*etree.Element) {
	for _, child := range parent.ChildElements() {
		if child.FullTag() == tag {
			found = append(found, child)
		}
		found = append(found, descendants(child, tag)...)
	}
	return found
}

// textUnder joins the runs of text under an element.
func textUnder(parent *etree.Element) string {
	var text strings.Builder
	for _, t := range descendants(parent, "w:t") {
		text.WriteString(t.Text())
	}
	return text.String()
}

// insertBefore adds children before the first that isLater, or else at the end. Word refuses a file whose elements
// are out of the schema's order.
func insertBefore(parent *etree.Element, isLater func(*etree.Element) bool, children ...*etree.Element) {
	at := len(parent.Child)
	existing := parent.ChildElements()
	if first := slices.IndexFunc(existing, isLater); first >= 0 {
		at = existing[first].Index()
	}
	for i, child := range children {
		parent.InsertChildAt(at+i, child)
	}
}

//go:embed xml
var xmlFiles embed.FS

// fragment is one of the files in xml/.
type fragment struct{ template xmltemplate.Template }

func mustLoad(name string) fragment {
	source, err := xmlFiles.ReadFile("xml/" + name)
	if err != nil {
		panic(err)
	}
	return fragment{xmltemplate.MustParse(string(source))}
}

// fill gives the root element. It panics only if the file itself is malformed, since the file escapes its data.
func (f fragment) fill(data any) *etree.Element {
	tree := etree.NewDocument()
	if err := tree.ReadFromBytes(f.template.Fill(data)); err != nil {
		panic(err)
	}
	return tree.Root()
}
