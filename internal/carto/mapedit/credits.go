package mapedit

import (
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/catalog/provenance"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// creditSources credits OpenStreetMap for a layer that was made from its data, through however many steps.
func creditSources(s *mapsource.Session, l *mapdoc.Layer) {
	if l.Data == nil || l.Credit != "" && l.Credit != mapdoc.OSMCredit {
		return
	}
	if l.Credit == mapdoc.OSMCredit {
		l.Credit, l.License = "", ""
	}
	for _, input := range ancestors(s, l.Data) {
		if formats.IsOSM(input.File) || strings.HasPrefix(input.Dataset, history.FromOSM) {
			l.Credit, l.License = mapdoc.OSMCredit, "ODbL"
		}
	}
}

// ancestors lists a dataset and all that it was made from.
func ancestors(s *mapsource.Session, data *mapdoc.Data) (inputs []history.Input) {
	name := data.Version
	if ref, err := s.Catalog.Find(name); err == nil && ref.Snapshot != nil {
		// The file may itself be an export, whose steps are known.
		inputs, name = append(inputs, ref.Snapshot.Of), ref.Snapshot.Of.Dataset
	}
	lineage, err := provenance.Walk(s.Catalog, name, false, -1)
	if err != nil {
		return inputs
	}
	for _, step := range lineage.Steps {
		inputs = append(inputs, step.Inputs...)
	}
	return inputs
}
