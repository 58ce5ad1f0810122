package vector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
)

// drawingFields say how an entity is drawn, and nothing of the plot that it lies in.
var drawingFields = []string{"Layer", "Entity", "SubClasses", "Linetype", "EntityHandle", "Text", "Block"}

// maxLabelLayers bounds the fields that a drawing's text becomes.
const maxLabelLayers = 50

// labelField is a field of the polygons, and the SQL for its value at the label a.
type labelField struct {
	layer.Field
	value string
}

// withLabels gives each polygon the fields of the points inside it.
func withLabels(r *ops.Run, polygons, source *ops.Dataset) (*ops.Dataset, error) {
	if !source.Has(ops.Points) || polygons.Rows == 0 {
		return polygons, nil
	}
	labels, err := r.Materialize("SELECT %s FROM %s a WHERE ST_Dimension(geom) = 0",
		r.SelectList(source.SelectAll("a")), source)
	if err != nil {
		return nil, err
	}
	fields, err := labelFields(r, labels)
	if err != nil || len(fields) == 0 {
		return polygons, err
	}
	var isFilled, values, conflicts []string
	var columns []ops.Column
	for i, f := range fields {
		isFilled = append(isFilled, f.value+" IS NOT NULL")
		conflicts = append(conflicts, fmt.Sprintf("count(DISTINCT %s) > 1", f.value))
		// Several texts are all kept. Of several numbers none is right.
		value := fmt.Sprintf("CASE WHEN count(DISTINCT %s) = 1 THEN min(%[1]s) END", f.value)
		if f.Type == layer.Text {
			value = fmt.Sprintf("string_agg(DISTINCT %s, '; ' ORDER BY %[1]s)", f.value)
		}
		values = append(values, fmt.Sprintf("%s AS v%d", value, i))
		columns = append(columns, ops.Column{Field: f.Field, SQL: fmt.Sprintf("l.v%d", i)})
	}
	filled := "(" + strings.Join(isFilled, " OR ") + ")"
	inside, err := r.Materialize(`
		SELECT p.polygon, count(*) AS labels, %s AS conflicts, %s
		FROM %s p JOIN %s a ON ST_Contains(p.geom, a.geom)
		WHERE %s
		GROUP BY p.polygon`,
		strings.Join(conflicts, " OR "), strings.Join(values, ", "), polygons, labels, filled)
	if err != nil {
		return nil, err
	}
	counts, err := r.Numbers("SELECT sum(labels), (SELECT count(*) FROM %s a WHERE %s) FROM %s", labels, filled, inside)
	if err != nil {
		return nil, err
	}
	// The notes below say all that the checks of a join could.
	r.DropNotes(note.Unmatched, note.OnBoundary, note.JoinFanout)
	if err := noteLabels(r, polygons, inside, int(counts[1]-counts[0])); err != nil {
		return nil, err
	}
	selected := r.SelectList(
		ops.Computed(
			"polygon",
			"p.polygon",
		),
		columns,
		ops.Computed("labels", "coalesce(l.labels, 0)"),
		ops.Geom("p.geom"),
	)
	return r.Materialize("SELECT %s FROM %s p LEFT JOIN %s l USING (polygon) ORDER BY p.polygon",
		selected, polygons, inside)
}

// labelFields are the labels' own. A drawing has a plot's number, owner and use on a layer each, so each layer of its
// text becomes a field.
func labelFields(r *ops.Run, labels *ops.Dataset) (fields []labelField, err error) {
	_, isDrawing := labels.FindField("Entity")
	_, hasText := labels.FindField("Text")
	_, hasLayer := labels.FindField("Layer")
	if isDrawing && hasText && hasLayer {
		sql := fmt.Sprintf(`SELECT DISTINCT "Layer"::VARCHAR FROM %s WHERE "Text" IS NOT NULL ORDER BY 1`, labels)
		err = r.ForEach(sql, func(row []any) error {
			name := fmt.Sprint(row[0])
			value := fmt.Sprintf(`CASE WHEN a."Layer"::VARCHAR = %s THEN a."Text"::VARCHAR END`, duckdb.Text(name))
			fields = append(fields, labelField{layer.Field{Name: name, Type: layer.Text}, value})
			return nil
		})
	}
	if len(fields) > maxLabelLayers {
		return nil, r.Refuse("Save the text that matters with run_sql, and pass it as labels.",
			"The drawing has text on %d layers, and up to %d become fields.", len(fields), maxLabelLayers)
	}
	for _, f := range labels.Attributes() {
		if !isDrawing || !slices.Contains(drawingFields, f.Name) {
			fields = append(fields, labelField{f.Field, "a." + f.String()})
		}
	}
	return fields, err
}

func noteLabels(r *ops.Run, polygons, inside *ops.Dataset, outside int) error {
	numbersOf := func(from string) (texts []string, err error) {
		err = r.ForEach("SELECT polygon FROM "+from+" ORDER BY 1", func(row []any) error {
			texts = append(texts, fmt.Sprint(row[0]))
			return nil
		})
		return texts, err
	}
	bare, err := numbersOf(fmt.Sprintf("%s ANTI JOIN %s USING (polygon)", polygons, inside))
	if err != nil {
		return err
	}
	if len(bare) > 0 {
		r.Note(note.Unmatched, "%s {has|have} no label, as a road or a yard between the plots would not: polygon %s.",
			ops.Plural(len(bare), "polygon"), ops.ShortList(bare))
	}
	if outside > 0 {
		r.Note(note.Unmatched, "%s {lies|lie} inside no polygon.", ops.Plural(outside, "label"))
	}
	doubled, err := numbersOf(fmt.Sprintf("%s WHERE conflicts", inside))
	if len(doubled) > 0 {
		r.Note(note.Overlap, "%s {has|have} labels that differ, so a line may be missing: polygon %s. "+
			"Their texts are joined by semicolons, and their numbers are NULL.",
			ops.Plural(len(doubled), "polygon"), ops.ShortList(doubled))
	}
	return err
}
