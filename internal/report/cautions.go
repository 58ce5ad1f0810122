package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
)

// cautions are the notes that a reader of the figures should know of.
var cautions = map[note.Code][2]string{
	note.CRSAssumed:      {"a CRS was assumed", "坐标系为推定"},
	note.CRSSuspect:      {"a CRS or a position looks wrong", "坐标系或坐标可能有误"},
	note.DatumUnknown:    {"a datum shift is unknown", "缺少基准转换参数"},
	note.DegreesSuspect:  {"degrees may have been taken for metres", "可能误用了度作单位"},
	note.UnitSuspect:     {"metres may have been taken for another unit", "可能把米误当作其他单位换算"},
	note.InvalidGeometry: {"invalid geometry was repaired", "已修复无效几何"},
	note.JoinFanout:      {"a join repeated rows", "连接造成重复计数"},
	note.Overlap:         {"features overlap", "要素存在重叠"},
	note.OnBoundary:      {"some features lie on a border", "有要素位于边界上"},
	note.CentroidOutside: {"some centroids lie outside their polygons", "部分质心落在其面之外"},
	note.Unmatched:       {"some rows found no match", "存在未匹配的记录"},
	note.Undivided:       {"amounts were not divided", "数量未按面积分摊"},
	note.NoData:          {"some values are missing, or stand for missing data", "存在缺失值或表示缺失的代码"},
	note.ValuesUnread:    {"some values could not be read", "部分值未能读取"},
	note.AreaLimited:     {"it covers only a part of the area", "仅含授权范围内的数据"},
	note.Disconnected:    {"the network is not connected", "路网不连通"},
	note.Sampled:         {"it is a sample", "仅为样本"},
	note.Unchecked:       {"it was not fully checked for common mistakes", "未能完整检查常见错误"},
}

// cautionsOf words the notes that come without a correction.
func (c *composer) cautionsOf(notes note.List) (words []string) {
	notes = slices.DeleteFunc(slices.Clone(notes), note.Note.IsCorrection)
	for _, code := range slices.Sorted(maps.Keys(cautions)) {
		if notes.Has(code) {
			words = append(words, c.say(cautions[code][0], cautions[code][1]))
		}
	}
	return words
}

// trapWords names the mistake that a note corrects.
func (c *composer) trapWords(code note.Code) string {
	// Without a correction this code only says how a table was read, which is no caution.
	if code == note.LayoutGuessed {
		return c.say("numbers were taken as text, or totals were added to their parts", "数字被当作文本，或合计行与分项被一并求和")
	}
	if words, known := cautions[code]; known {
		return c.say(words[0], words[1])
	}
	return string(code)
}

// warningsOf has a line for each correction. format is the pattern that the document gives the figure, if any.
func (c *composer) warningsOf(notes note.List, format string) (lines []string) {
	for _, n := range corrections(notes) {
		line := fmt.Sprintf(c.say("Warning: %s.", "警告：%s。"), c.trapWords(n.Code))
		if n.Figure != nil {
			f := formatFor("", []any{*n.Figure})
			if format != "" {
				f = readFormat(format)
			}
			label := c.say(" The corrected figure is %s.", "更正后的数值为 %s。")
			if n.Subject == totalOfChart {
				label = c.say(" The corrected total is %s.", "更正后的合计为 %s。")
			}
			line += fmt.Sprintf(label, f.write(*n.Figure))
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// correctedQueries is the text that follows a query which has corrections.
func (c *composer) correctedQueries(notes note.List) (text string) {
	for _, n := range corrections(notes) {
		label := c.say("\nCorrected query: ", "\n更正后的查询：")
		if n.Subject == totalOfChart {
			label = c.say("\nQuery for the corrected total: ", "\n更正后合计的查询：")
		}
		if n.SQL != "" {
			text += label + redact.Text(n.SQL)
		}
	}
	return text
}

func corrections(notes note.List) note.List {
	return slices.DeleteFunc(notes.Warnings(), func(n note.Note) bool { return !n.IsCorrection() })
}

// tell passes a query's notes on to the reply. A warning says where in the document the query is, unless it is about a
// dataset, which many queries may read.
func (c *composer) tell(t *trace, notes note.List) {
	place := fmt.Sprintf("Line %d: ", t.line)
	if t.line == 0 {
		place = fmt.Sprintf("Sheet %d: ", t.number)
	}
	for _, n := range notes {
		isOfDataset := slices.ContainsFunc(t.inputs, func(ref *catalog.Ref) bool {
			return strings.HasPrefix(n.Message, ref.Label+" ") || strings.HasPrefix(n.Message, ref.Label+": ")
		})
		if t.query() != "" && (n.IsCorrection() || !n.IsMethod() && !isOfDataset) {
			n.Message = place + n.Message
		}
		c.Maps.Notes.Merge(n)
	}
}

// totalOfChart is the Subject of a note about a sum that a chart makes, and its query does not.
const totalOfChart = "total"

// checkTotal puts the sum of a query's column through the checks of any other query. Each row may be right and their
// sum still wrong, as when a feature is counted in two zones.
func (c *composer) checkTotal(t *trace, column string) {
	rows := strings.TrimRight(t.query(), "; \t\r\n")
	found, err := c.notesOf(fmt.Sprintf("SELECT sum(%s) FROM (\n%s\n) AS slices", duckdb.Name(column), rows))
	if err != nil {
		found.Add(note.Unchecked, "It could not be checked. %s", fault.From(err).Message)
	}
	var added note.List
	for _, n := range found.Warnings() {
		if !t.notes.Has(n.Code) && n.Code != note.SourceChanged {
			n.Subject = totalOfChart
			n.Message = "The pie shows each row as a share of their total. " + n.Message
			added = append(added, n)
		}
	}
	t.notes.Merge(added...)
	c.tell(t, added)
}

// notesOf runs a query for its notes alone.
func (c *composer) notesOf(sql string) (note.List, error) {
	q, err := c.Maps.Catalog.Prepare(sql)
	if err != nil {
		return nil, err
	}
	err = q.Each(func(duckdb.Chunk) error { return nil })
	return q.Close(), err
}
