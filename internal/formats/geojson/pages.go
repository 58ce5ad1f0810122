package geojson

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/formats/schemaless"
)

// paging is what a collection says of the service's answer that it may be one page of.
type paging struct {
	// matched is the number of features in the whole answer, or 0.
	matched int64
	// goesOn is ArcGIS's flag, and hasNext says that there is a link to a next page.
	goesOn, hasNext bool
}

const arcGISFlag = "exceededTransferLimit"

// readPaging reads a member of the outermost object, and passes over any that is not about paging.
func (p *parser) readPaging(key string) {
	switch key {
	case "numbermatched", "totalfeatures":
		p.paging.matched, _ = strconv.ParseInt(p.cell().Text, 10, 64)
	case "exceededtransferlimit":
		p.paging.goesOn = p.cell().Value == true
	case "links":
		type link struct{ Rel string }
		var links []link
		// Links of any other form say nothing of paging.
		_ = json.Unmarshal(p.value(), &links)
		p.paging.hasNext = slices.Contains(links, link{"next"})
	default:
		p.skip()
	}
}

// notePage says so if a collection that has just been read is only a part of an answer.
func (p *parser) notePage(collection *object) {
	goesOn := p.paging.goesOn || slices.ContainsFunc(collection.properties, func(property schemaless.Property) bool {
		return property.Name == arcGISFlag && property.Cell.Value == true
	})
	// Some servers link the last page to an empty one.
	if goesOn || p.paging.matched > p.features || p.paging.hasNext && p.paging.matched == 0 {
		p.source.NotePage(p.features, p.paging.matched)
	}
}
