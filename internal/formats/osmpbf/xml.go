package osmpbf

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
)

// xmlElement is a node, a way or a relation in OpenStreetMap's XML.
type xmlElement struct {
	XMLName xml.Name
	ID      int64 `xml:"id,attr"`
	xmlPlace
	// Action is an editor's mark.
	Action string `xml:"action,attr,omitempty"`
	Nodes  []struct {
		ID int64 `xml:"ref,attr"`
		// Overpass gives a way's nodes their places, if it is asked for geometry.
		xmlPlace
	} `xml:"nd"`
	Members []struct {
		Type string `xml:"type,attr"`
		ID   int64  `xml:"ref,attr"`
		Role string `xml:"role,attr"`
	} `xml:"member"`
	Tags []struct {
		Key   string `xml:"k,attr"`
		Value string `xml:"v,attr"`
	} `xml:"tag"`
}

type xmlPlace struct {
	Lon *float64 `xml:"lon,attr"`
	Lat *float64 `xml:"lat,attr"`
}

func (p xmlPlace) isKnown() bool { return p.Lon != nil && p.Lat != nil }

var memberKinds = map[string]int64{"node": nodeMember, "way": wayMember, "relation": relationMember}

// eachElement reads XML in UTF-8, without the elements that an editor deleted. It fails for a file that is cut short.
func eachElement(file *io.SectionReader, visit func(kind string, e *xmlElement) error) error {
	tokens := xml.NewDecoder(io.NewSectionReader(file, 0, file.Size()))
	for {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		if _, isElement := memberKinds[start.Name.Local]; !ok || !isElement {
			continue
		}
		var e xmlElement
		if err = tokens.DecodeElement(&e, &start); err == nil && e.Action != "delete" {
			err = visit(start.Name.Local, &e)
		}
		if err != nil {
			return err
		}
	}
}

// OrderXML writes each node once, then the ways and then the relations, which an answer of Overpass may have in any
// order. It counts the ways that lack a node.
func OrderXML(file *io.SectionReader, to io.Writer) (broken int, err error) {
	out := xml.NewEncoder(to)
	written := map[string]map[int64]bool{"node": {}, "way": {}, "relation": {}}
	write := func(kind string, e *xmlElement) error {
		if written[kind][e.ID] || kind == "node" && !e.isKnown() {
			return nil
		}
		written[kind][e.ID], e.XMLName = true, xml.Name{Local: kind}
		if kind == "way" {
			isWhole := len(e.Nodes) > 0
			for _, node := range e.Nodes {
				isWhole = isWhole && written["node"][node.ID]
			}
			if !isWhole {
				broken++
			}
		}
		return out.Encode(e)
	}
	root := xml.StartElement{Name: xml.Name{Local: "osm"}}
	err = out.EncodeToken(root)
	for _, wanted := range []string{"node", "way", "relation"} {
		// An element may come twice, and only once with its tags.
		for _, tagged := range []bool{true, false} {
			if err != nil {
				return 0, err
			}
			err = eachElement(file, func(kind string, e *xmlElement) error {
				if kind == wanted && (len(e.Tags) > 0) == tagged {
					return write(kind, e)
				}
				if kind != "way" || wanted != "node" || tagged {
					return nil
				}
				for _, node := range e.Nodes {
					if err := write("node", &xmlElement{ID: node.ID, xmlPlace: node.xmlPlace}); err != nil {
						return err
					}
				}
				return nil
			})
		}
	}
	return broken, errors.Join(err, out.EncodeToken(root.End()), out.Close())
}

// ElementID names a node, a way or a relation.
type ElementID struct {
	Kind   string
	Number int64
}

// FindInXML gives the tags of the elements whose tags are wanted.
func FindInXML(file io.ReaderAt, isWanted func(tags map[string]string) bool) (map[ElementID]map[string]string, error) {
	found := map[ElementID]map[string]string{}
	err := eachElement(io.NewSectionReader(file, 0, math.MaxInt64), func(kind string, e *xmlElement) error {
		tags := map[string]string{}
		for _, tag := range e.Tags {
			tags[tag.Key] = tag.Value
		}
		if isWanted(tags) {
			found[ElementID{kind, e.ID}] = tags
		}
		return nil
	})
	return found, err
}

// ReadXMLRules is ReadRules for what OrderXML wrote.
func ReadXMLRules(file *io.SectionReader) (Rules, error) {
	return readRules(file, func(file *io.SectionReader, v visitor) error {
		return eachElement(file, func(kind string, e *xmlElement) error {
			e.visit(kind, v)
			return nil
		})
	})
}

func (e *xmlElement) visit(kind string, v visitor) {
	var tags tagList
	for _, tag := range e.Tags {
		tags = append(tags, tag.Key, tag.Value)
	}
	switch {
	case kind == "node" && v.node != nil && e.isKnown():
		v.node(e.ID, [2]float64{*e.Lon, *e.Lat}, tags)
	case kind == "way" && v.way != nil:
		var nodes []int64
		for _, node := range e.Nodes {
			nodes = append(nodes, node.ID)
		}
		v.way(e.ID, nodes, tags)
	case kind == "relation" && v.relation != nil:
		var members []member
		for _, m := range e.Members {
			members = append(members, member{kind: memberKinds[m.Type], id: m.ID, role: m.Role})
		}
		v.relation(members, tags)
	}
}
