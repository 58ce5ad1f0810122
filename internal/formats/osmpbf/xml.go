package osmpbf

import (
	"encoding/xml"
	"errors"
	"io"
)

// xmlElement is a node, a way or a relation in OpenStreetMap's XML.
type xmlElement struct {
	ID   int64   `xml:"id,attr"`
	Lon  float64 `xml:"lon,attr"`
	Lat  float64 `xml:"lat,attr"`
	Tags []struct {
		Key   string `xml:"k,attr"`
		Value string `xml:"v,attr"`
	} `xml:"tag"`
	Nodes []struct {
		ID int64 `xml:"ref,attr"`
	} `xml:"nd"`
	Members []struct {
		Type string `xml:"type,attr"`
		ID   int64  `xml:"ref,attr"`
		Role string `xml:"role,attr"`
	} `xml:"member"`
}

var memberKinds = map[string]int64{"node": nodeMember, "way": wayMember, "relation": relationMember}

// ReadXMLRules is ReadRules for the same elements as XML in UTF-8. It fails for a file that is cut short.
func ReadXMLRules(file *io.SectionReader) (Rules, error) { return readRules(file, scanXML) }

func scanXML(file *io.SectionReader, v visitor) error {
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
		if err := tokens.DecodeElement(&e, &start); err != nil {
			return err
		}
		e.visit(start.Name.Local, v)
	}
}

func (e *xmlElement) visit(kind string, v visitor) {
	var tags tagList
	for _, tag := range e.Tags {
		tags = append(tags, tag.Key, tag.Value)
	}
	switch {
	case kind == "node" && v.node != nil:
		v.node(e.ID, [2]float64{e.Lon, e.Lat}, tags)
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
