package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alidade-gis/alidade/internal/formats/typing"
)

var unitWords = typing.Words("m km cm mm ft mi ha kg g t l s h d a min sec deg degree degrees grad % ‰ ° °c °f m2 m3 " +
	"km2 m² m³ km² kw kwh mw w v " +
	"eur usd cny rmb € $ ¥ pcs count unit units persons people years 米 千米 公里 平方米 平方公里 公顷 亩 万亩 人 万人 元 万元 亿元 度 个 户 吨")

// censusLabel is between the levels of the US Census Bureau's labels, such as "Estimate!!Total!!Under 5 years".
const censusLabel = "!!"

// describesColumns tells a row of units or of translated names from a first row of data that has words for numbers.
func (h *head) describesColumns(i int) bool {
	if i+1 >= len(h.rows) {
		return false
	}
	if hasValue(h.rows[i]) {
		return len(h.valued) > 0 && h.numbersColumns(i)
	}
	if !slices.ContainsFunc(h.rows[i].cells, func(c cell) bool { return strings.Trim(c.Text, "-–—") != "" }) {
		return len(h.valued) > 0 && len(h.rows[i].cells) > 1 // Dashes stand for "no unit".
	}
	var units, others, wordy int
	distinct := map[string]bool{}
	for _, column := range h.valued {
		c := h.rows[i].at(column)
		switch {
		case classify(c) != classText:
		case isUnit(c.Text), strings.Contains(c.Text, censusLabel):
			units++
		case !strings.ContainsAny(c.Text, "0123456789") || labelWithNumber.MatchString(c.Text):
			wordy++
			distinct[c.Text] = true
		default:
			others++
		}
	}
	onlyInValued := h.rows[i].filled() == units+wordy
	return units > 0 && units >= wordy+others || others == 0 && wordy > 0 && onlyInValued && h.rows[i].at(0).Empty() ||
		len(distinct) > 1 && units+len(distinct) == len(h.valued)
}

// labelWithNumber has too many letters to be a number with its unit, as "Aged 65 and over" and "2020年人口" do.
var labelWithNumber = regexp.MustCompile(`(\PL*\pL){8}|(\P{Han}*\p{Han}){3}`)

// stubMarks stand under the columns that name the rows, where a Chinese statistical table numbers the others.
var stubMarks = typing.Words("甲 乙 丙 丁 栏次 栏号 列号")

// numbersColumns recognises the row by which a statistical office lets its notes refer to columns: "甲, 1, 2, 3",
// "(1), (2), (3)", or 1, 2, 3 with a number under a column of names.
func (h *head) numbersColumns(i int) bool {
	next, isMarked := 1, false
	for column, c := range h.rows[i].cells {
		text := strings.TrimSpace(c.String())
		number := strings.Trim(text, "()（）")
		switch {
		case text == "":
		case stubMarks.Has(number):
			isMarked = true
		case number == strconv.Itoa(next):
			next++
			isUnderNames := classify(h.rows[i+1].at(column)) == classText && !slices.Contains(h.valued, column)
			isMarked = isMarked || number != text || isUnderNames
		default:
			return false
		}
	}
	return isMarked && next > 2
}

func isUnit(text string) bool {
	text = typing.PlainForm(text)
	bracketed := strings.ContainsAny(text[:1], "([") && strings.ContainsAny(text[len(text)-1:], ")]")
	top, _, ratio := strings.Cut(text, "/")
	return bracketed || unitWords.Has(top) ||
		ratio && utf8.RuneCountInString(text) <= 8 && !strings.ContainsAny(top, "0123456789")
}

var unitStatement = regexp.MustCompile(
	`(?i)\bunits?:|\beinheit\b|单位[:：]\s*\S{1,6}$|\b(thousands?|millions?|tausend|tsd|mio)\b|\bin 1[ .,]?000`)

// unitNotice passes on a title such as "in thousands", without which the numbers would mislead.
func unitNotice(titles []record) string {
	for _, r := range titles {
		for _, c := range r.cells {
			if unitStatement.MatchString(c.Text) {
				return " (it says " + typing.Quote(c.Text) + ")"
			}
		}
	}
	return ""
}
