package symbology

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/mapdoc"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// CheckColumns finds each column that a style names, and settles what depends on their types.
func CheckColumns(s *mapsource.Session, l *mapdoc.Layer) error {
	style := &l.Style
	if l.Kind != mapdoc.Vector {
		if style.Label != nil && style.Label.Text == nil {
			style.Label.Text = LabelText(query.Column{Field: layer.Field{Name: style.Label.Column}})
		}
		style.Caption = style.Column
		return nil
	}
	d, err := s.Dataset(l)
	if err != nil {
		return err
	}
	var problems []error
	find := func(name *string, numeric bool) (column query.Column) {
		if *name != "" {
			column, err = mapsource.FindColumn(d, name, numeric)
			problems = append(problems, err)
		}
		return column
	}
	caption := func(name *string) string {
		column := find(name, true)
		return cmp.Or(column.Alias, column.Name)
	}
	colours := find(&style.Column, style.Scheme.IsGraduated() || style.Scheme == mapdoc.HeatMap || style.Second != nil)
	style.Caption = cmp.Or(colours.Alias, colours.Name)
	if style.Column != "" && style.Scheme == "" || style.Scheme == mapdoc.Categories {
		chooseScheme(&style.Classing, colours)
	}
	if style.Second != nil {
		style.Second.Caption = caption(&style.Second.Column)
	}
	if style.Diagram != nil {
		nameDiagram(style.Diagram, caption)
	}
	find(&style.HeightColumn, true)
	find(&style.RotationColumn, true)
	if by := style.SizeBy; by != nil {
		by.Caption = caption(&by.Column)
	}
	if label := style.Label; label != nil {
		find(&label.Priority, true)
	}
	if label := style.Label; label != nil && label.Text == nil {
		if _, missing := mapsource.FindColumn(d, new(label.Column), false); missing != nil && isSQL(label.Column) {
			// People write a line break as they do elsewhere, and SQL has no such escape.
			label.Column, label.SQL = "", strings.ReplaceAll(label.Column, `\n`, "\n")
		}
		label.Text = []any{"to-string", []any{"get", mapdoc.LabelField}}
		if label.SQL == "" {
			label.Text = LabelText(find(&label.Column, false))
		}
		if label.Below != "" {
			// The two parts of a fraction are codes, and not their meanings.
			above := []any{"get", cmp.Or(label.Column, mapdoc.LabelField)}
			label.Text = []any{"concat", above, "\n", []any{"get", find(&label.Below, false).Name}}
		}
	}
	for i := range *cmp.Or(style.Popup, &[]string{}) {
		find(&(*style.Popup)[i], false)
	}
	return cmp.Or(problems...)
}

func isSQL(label string) bool {
	return strings.ContainsAny(label, `(|'"+*/`) || strings.HasPrefix(strings.ToUpper(label), "CASE ")
}

var nameLike = regexp.MustCompile(`(?i)name|nom|title|名|mc$`)

// NameColumn guesses the field that names a layer's features. It may give "".
func NameColumn(l *mapdoc.Layer, d *query.Dataset) (name string) {
	if l.Style.Label != nil && l.Style.Label.Column != "" {
		return l.Style.Label.Column
	}
	for _, column := range mapsource.Attributes(d) {
		isName := nameLike.MatchString(column.Name) || nameLike.MatchString(column.Alias)
		if isName && name == "" || strings.EqualFold(column.Name, "name") {
			name = column.Name
		}
	}
	return name
}

// LabelText writes a code's meaning, and a fraction to two places.
func LabelText(column query.Column) any {
	value := []any{"get", column.Name}
	text := []any{"to-string", value}
	if domain := mapsource.DomainOf(column); domain != nil {
		meanings := []any{"match", text}
		for _, code := range domain {
			meanings = append(meanings, code.Value, code.Label)
		}
		return append(meanings, text)
	}
	if mapsource.IsNumeric(column) {
		return []any{
			"case", []any{"==", value, nil}, "",
			[]any{"to-string", []any{"/", []any{"round", []any{"*", []any{"number", value}, 100}}, 100}},
		}
	}
	return text
}
