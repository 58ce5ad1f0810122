package catalog

import (
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

func checkSelectionBox(box []float64) error {
	if len(box) == 0 {
		return nil
	}
	isBox := len(box) == 4 && box[1] < box[3] && box[1] >= -90 && box[3] <= 90 &&
		min(box[0], box[2]) >= -180 && max(box[0], box[2]) <= 180 && (box[0] < box[2] || box[0]-box[2] > 180)
	if !isBox {
		return fault.New(fault.InvalidArgument, "bbox is not west, south, east and north in degrees.").
			WithHint("Longitude comes first. Across the antimeridian, west is such as 177 and east -178.")
	}
	return nil
}

// SelectionSQL narrows a query to a selection.
func (c *Call) SelectionSQL(sql string, selection layer.Selection, hasGeometry bool) (string, error) {
	if selection.IsZero() {
		return sql, nil
	}
	if err := checkSelectionBox(selection.Box); err != nil {
		return "", err
	}
	var conditions []string
	if box := selection.Box; len(box) > 0 {
		if !hasGeometry {
			return "", fault.New(fault.InvalidArgument, "The source has no geometry for bbox to apply to.").
				WithHint("Leave bbox out, or name the coordinate columns with import_data's x and y.")
		}
		// The features are moved and not the box, which may reach where their CRS does not.
		meets := func(west, east float64) string {
			return fmt.Sprintf("ST_Intersects(ST_Transform(geom, 4326), ST_MakeEnvelope(%v, %v, %v, %v, 4326))",
				west, box[1], east, box[3])
		}
		if box[0] < box[2] {
			conditions = append(conditions, meets(box[0], box[2]))
		} else {
			conditions = append(conditions, "("+meets(box[0], 180)+" OR "+meets(-180, box[2])+")")
		}
	}
	if selection.Where != "" {
		condition, err := c.Engine.Expression(selection.Where)
		if err != nil {
			return "", err
		}
		conditions = append(conditions, condition)
	}
	return fmt.Sprintf("SELECT * FROM (%s) WHERE %s", sql, strings.Join(conditions, " AND ")), nil
}

// NoteSelected says how many rows a selection kept.
func NoteSelected(notes *note.List, selection layer.Selection, kept int64) {
	switch {
	case selection.IsZero():
	case kept == 0:
		notes.Add(note.Empty, "No row passes. Check bbox, and the values in where, whose case counts.")
	case len(selection.Box) > 0:
		notes.Add(note.Advisory, "Features that meet the box are kept whole. The operation clip cuts them.")
	}
}

// selectFrom gives the selected part of a download, which lasts until the end of the call.
func (c *Call) selectFrom(ref *Ref, selection layer.Selection) (*Ref, error) {
	if selection.IsZero() {
		return ref, nil
	}
	whole, err := c.Load(ref)
	if err != nil {
		return nil, err
	}
	sql, err := c.SelectionSQL("FROM source", selection, whole.Geometry() != nil)
	if err != nil {
		return nil, err
	}
	part := &query.Dataset{Name: ref.Label}
	if part.File, err = c.NewFile(); err != nil {
		return nil, err
	}
	statement, err := c.PrepareOver(sql, whole)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	if part.Meta, _, err = statement.Store(part.File); err != nil {
		return nil, err
	}
	part.Notes = whole.Notes
	NoteSelected(&part.Notes, selection, part.Rows)
	// Another selection of the same bytes is other data.
	fingerprint := "selection:" + digest(fmt.Sprint(ref.download.Fingerprint, selection))
	input := &history.Input{Dataset: ref.Label, Fingerprint: fingerprint}
	return &Ref{Label: ref.Label, Kind: ref.Kind, Title: ref.Title, copied: part, download: input}, nil
}
