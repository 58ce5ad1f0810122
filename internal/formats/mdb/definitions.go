package mdb

import (
	"encoding/xml"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// definition is the XML of a feature class, a table or a coded domain, in GDB_Items.
type definition struct {
	Name, DomainName string
	Fields           []struct{ Name, AliasName, DomainName string } `xml:"GPFieldInfoExs>GPFieldInfoEx"`
	Codes            []struct{ Name, Code string }                  `xml:"CodedValues>CodedValue"`
}

// describeFields adds aliases and coded domains, which geodatabases have kept in this way since ArcGIS 10.
func (d *database) describeFields(t *table, fields []layer.Field) error {
	items, err := d.readAll("GDB_Items")
	domains := map[string]*layer.Domain{}
	var own definition
	for _, item := range items {
		var read definition
		if xml.Unmarshal([]byte(item["Definition"]), &read) != nil {
			continue // Many items have no definition.
		}
		if strings.EqualFold(read.Name, t.name) && read.Fields != nil {
			own = read
		}
		for _, code := range read.Codes {
			if domains[read.DomainName] == nil {
				domains[read.DomainName] = &layer.Domain{Name: read.DomainName}
			}
			domain := domains[read.DomainName]
			domain.Codes = append(domain.Codes, layer.CodedValue{Code: code.Code, Label: code.Name})
		}
	}
	for _, described := range own.Fields {
		for i := range fields {
			if strings.EqualFold(fields[i].Name, described.Name) {
				fields[i].Domain = domains[described.DomainName]
			}
			if strings.EqualFold(fields[i].Name, described.Name) && described.AliasName != fields[i].Name {
				fields[i].Alias = described.AliasName
			}
		}
	}
	return err
}

// crsOf gives "" for ArcGIS's unknown system, which is written as a GUID.
func (d *database) crsOf(t *table) (string, error) {
	systems, err := d.readAll("GDB_SpatialRefs")
	for _, system := range systems {
		if system["SRID"] != t.srid || !strings.Contains(system["SRTEXT"], "[") {
			continue
		}
		definition, err := gdal.NormaliseCRS(system["SRTEXT"])
		if err != nil {
			d.source.Notes.Add(note.CRSMissing, "The CRS of %s in %s is not understood.", t.name, d.source.Name)
			return "", nil
		}
		return definition, nil
	}
	return "", err
}
