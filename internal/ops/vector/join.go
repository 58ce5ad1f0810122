package vector

import (
	"fmt"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Tables, joinTable, ops.Operation{
		Name:   "join_table",
		Order:  5,
		ArcGIS: "Join Field, Add Join",
		QGIS:   "Join attributes by field value",
		Summary: "Attach the fields of a table to the rows that have the same key, " +
			"and report the keys that found no partner.",
		Chinese: "属性连接：按相同的编号或名称把表格的字段挂接到图层上，并报告没有匹配上的记录。",
		Words: "link, match or look up a spreadsheet, CSV or Excel by a common ID, " +
			"code or name column; VLOOKUP; bring census figures into boundaries; 表连接 关联 挂表 对应 匹配 代码 编码 台账 统计表",
		Example: `{"input": "townships", "table": "population", "on": "code", "fields": ["residents"]}`,
	})
}

type joinTableParams struct {
	Input         *ops.Dataset
	Table         *ops.Dataset
	On            []ops.Field `doc:"The key in input."`
	TableOn       []ops.Field `or:"" of:"table" doc:"The key in table, if its name differs."`
	Fields        []ops.Field `or:"" of:"table" doc:"Its fields to add; by default all."`
	Duplicates    string      `or:"refuse" one_of:"refuse first all" doc:"What to do where table has a key twice. all repeats the input's row."`
	KeepUnmatched bool        `or:"true"`
}

func joinTable(r *ops.Run, p *joinTableParams) (ops.Output, error) {
	j, err := newTableJoin(r, p)
	if err != nil {
		return nil, err
	}
	pairs, err := j.pairRows(r)
	if err != nil {
		return nil, err
	}
	unmatched, err := r.Count("%s", j.unmatchedRows(pairs))
	if err != nil {
		return nil, err
	}
	join, fate := joinKind(unmatched, p.KeepUnmatched)
	if err := j.noteUnmatched(r, pairs, unmatched, fate); err != nil {
		return nil, err
	}
	if err := j.noteUnused(r, pairs); err != nil {
		return nil, err
	}
	fields := p.Fields
	if len(fields) == 0 {
		fields = ops.Without(p.Table.Attributes(), p.TableOn)
	}
	reused, err := r.Count("(SELECT b FROM %s GROUP BY 1 HAVING count(*) > 1)", pairs)
	if err != nil {
		return nil, err
	}
	if repeated := ops.Amounts(fields); len(repeated) > 0 && reused > 0 {
		r.Note(note.JoinFanout,
			"Several rows of %s share a key and each got the same %s, so a sum of those counts them again.",
			p.Input.Name, ops.ShortList(ops.Names(repeated)))
	}
	matched := p.Input.Rows - unmatched
	r.Values["matched"] = matched
	columns := r.SelectList(
		p.Input.SelectAll("a"),
		p.Table.SelectOnly("b", fields),
	)
	return r.Materialize(joinThroughPairs, columns, p.Input, join, pairs, p.Table)
}

// maxUnmatchedKeys is how many keys a note names. It is enough to mend the spellings of a list of countries.
const maxUnmatchedKeys = 20

// tableJoin is the SQL of a join between the rows a of the input and the rows b of the table.
type tableJoin struct {
	*joinTableParams
	// equalKeys is the condition, and similarKeys the same without case, spaces and leading zeros.
	equalKeys, similarKeys string
	// inputLabel and tableLabel describe a row in a message.
	inputLabel, tableLabel string
}

func newTableJoin(r *ops.Run, p *joinTableParams) (*tableJoin, error) {
	if len(p.TableOn) == 0 {
		for _, f := range p.On {
			namesake, err := r.Field(p.Table, f.Name)
			if err != nil {
				return nil, err
			}
			p.TableOn = append(p.TableOn, namesake)
		}
	}
	if len(p.On) != len(p.TableOn) {
		return nil, r.Refuse("", "on has %s, and table_on %d.", ops.Plural(len(p.On), "field"), len(p.TableOn))
	}
	var equal, similar []string
	for i := range p.On {
		a := comparableKey(r, "a", p.On[i], p.TableOn[i])
		b := comparableKey(r, "b", p.TableOn[i], p.On[i])
		equal = append(equal, a+" = "+b)
		similar = append(similar, normalisedKey(a)+" = "+normalisedKey(b))
	}
	return &tableJoin{
		joinTableParams: p,
		equalKeys:       strings.Join(equal, " AND "),
		similarKeys:     strings.Join(similar, " AND "),
		inputLabel:      describeRow(p.Input, "a", p.On),
		tableLabel:      describeRow(p.Table, "b", p.TableOn),
	}, nil
}

// pairRows gives the pairs (a, b), and deals with keys that the table has twice.
func (j *tableJoin) pairRows(r *ops.Run) (*ops.Dataset, error) {
	pairs, err := r.Materialize(`
		SELECT a.__row AS a, min(b.__row) AS b, count(*) AS n
		FROM %s a JOIN %s b ON %s
		GROUP BY 1`,
		j.Input, j.Table, j.equalKeys)
	if err != nil {
		return nil, err
	}
	ambiguous, err := r.Count("%s WHERE n > 1", pairs)
	if err != nil || ambiguous == 0 {
		return pairs, err
	}
	ambiguousOn := fmt.Sprintf("%s p JOIN %s a ON a.__row = p.a AND p.n > 1 JOIN %s b ON ", pairs, j.Input, j.Table)
	rivals, err := r.Examples(j.tableLabel, ambiguousOn+j.equalKeys, maxExamples)
	if err != nil {
		return nil, err
	}
	problem := ops.Sentence(
		"%s of %s {matches|match} several rows of %s, such as %s",
		ops.Plural(ambiguous, "row"), j.Input.Name, j.Table.Name, rivals)
	switch j.Duplicates {
	case "refuse":
		return nil, r.Refuse(
			"Leave out the wrong rows with select, total the table by its key with summary_statistics, "+
				`add a field to the key, or pass duplicates: "first" or "all".`,
			"%s.", problem)
	case "first":
		choices, err := r.Examples(j.inputLabel+" || ' took ' || "+j.tableLabel, ambiguousOn+"b.__row = p.b",
			maxExamples)
		if err != nil {
			return nil, err
		}
		r.Note(note.Lossy, "%s. Each took the first, which may be the wrong one: %s.", problem, choices)
		return pairs, nil
	}
	r.Note(note.JoinFanout,
		"%s. They are repeated, so a count, a sum or an area over the result counts them again.",
		problem)
	return r.Materialize("SELECT a.__row AS a, b.__row AS b FROM %s a JOIN %s b ON %s", j.Input, j.Table, j.equalKeys)
}

// unmatchedRows is a FROM clause of the input's rows that have no partner.
func (j *tableJoin) unmatchedRows(pairs *ops.Dataset) string {
	return fmt.Sprintf("%s a WHERE a.__row NOT IN (SELECT a FROM %s)", j.Input, pairs)
}

func (j *tableJoin) noteUnmatched(r *ops.Run, pairs *ops.Dataset, unmatched int64, fate string) error {
	if unmatched == 0 {
		return nil
	}
	rows := j.unmatchedRows(pairs)
	almost, err := r.Count("%s AND EXISTS (FROM %s b WHERE %s)", rows, j.Table, j.similarKeys)
	if err != nil {
		return err
	}
	if almost > 0 {
		fate += fmt.Sprintf(
			" %d would match but for case, spaces or leading zeros: even the keys out with calculate_fields.",
			almost)
	}
	examples, err := r.Examples(j.inputLabel, rows, maxUnmatchedKeys)
	if err != nil {
		return err
	}
	r.Note(note.Unmatched, "%s of %s {has|have} no partner in %s, such as %s, and "+fate,
		ops.Plural(unmatched, "row"), j.Input.Name, j.Table.Name, examples)
	return nil
}

func (j *tableJoin) noteUnused(r *ops.Run, pairs *ops.Dataset) error {
	rows := fmt.Sprintf("%s b WHERE b.__row NOT IN (SELECT b FROM %s)", j.Table, pairs)
	unused, err := r.Count("%s", rows)
	if err != nil || unused == 0 {
		return err
	}
	examples, err := r.Examples(j.tableLabel, rows, maxUnmatchedKeys)
	if err != nil {
		return err
	}
	r.Note(note.Unmatched,
		"%s of %s {was|were} not used, such as %s, so totals of its fields fall short.",
		ops.Plural(unused, "row"), j.Table.Name, examples)
	return nil
}

// describeRow is SQL for a row's key, with its first other text to know it by.
func describeRow(d *ops.Dataset, alias string, key []ops.Field) string {
	var parts []string
	for _, c := range d.SelectOnly(alias, key) {
		parts = append(parts, "coalesce("+c.SQL+"::VARCHAR, 'NULL')")
	}
	sql := strings.Join(parts, " || ' | ' || ")
	for _, f := range ops.Without(d.Attributes(), key) {
		if f.Type == layer.Text {
			return fmt.Sprintf("%s || coalesce(' (' || %s.%s || ')', '')", sql, alias, f)
		}
	}
	return sql
}

// comparableKey is SQL for a key, in a form that can equal its partner. Blank text matches nothing.
func comparableKey(r *ops.Run, alias string, f, partner ops.Field) string {
	sql := alias + "." + f.String()
	switch {
	case f.Type == layer.Text && partner.Type == layer.Text:
		return fmt.Sprintf("CASE WHEN trim(%[1]s) <> '' THEN %[1]s END", sql)
	case f.Type == layer.Text && partner.IsNumeric():
		r.Note(note.LayoutGuessed,
			"The key %s is text and its partner a number, so they were compared as numbers: '007' matches 7.",
			f.Name)
		fallthrough
	case f.IsNumeric() && partner.Type == layer.Text:
		// A DOUBLE would confuse the 19-digit codes of land parcels.
		return fmt.Sprintf("TRY_CAST(%s::VARCHAR AS DECIMAL(38,9))", sql)
	case f.Type == partner.Type || haveCommonType(f, partner):
		return sql
	}
	return sql + "::VARCHAR"
}

func normalisedKey(sql string) string {
	return fmt.Sprintf(`ltrim(lower(regexp_replace((%s)::VARCHAR, '[\s\pZ]', '', 'g')), '0')`, sql)
}
