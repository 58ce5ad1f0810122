// Package report writes reports. Their figures, tables, charts and maps are references, which are looked up here and
// traced in an appendix.
package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/yamljson"
	"github.com/alidade-gis/alidade/internal/graphics/chart"
)

// The limits of a document.
const (
	MaxBytes      = 1 << 20
	MaxReferences = 2000
)

// frontMatterFields is the YAML at the top of the Markdown.
type frontMatterFields struct {
	Title    any    `json:"title"`
	Subtitle any    `json:"subtitle"`
	Author   any    `json:"author"`
	Date     any    `json:"date"`
	Language string `json:"language"`
	Template string `json:"template"`
	Contents *bool  `json:"contents"`
	Appendix string `json:"appendix"`
}

func (f *frontMatterFields) check() error {
	if !slices.Contains([]string{"", "en", "zh"}, f.Language) {
		return fmt.Errorf("the language is %s", f.Language)
	} else if !slices.Contains([]string{"", "full", "short"}, f.Appendix) {
		return fmt.Errorf("the appendix is %s", f.Appendix)
	}
	for _, text := range []any{f.Title, f.Subtitle, f.Author, f.Date} {
		if reference := braced.FindString(plain(text)); reference != "" {
			return fmt.Errorf("it has the reference %.60s, which works only in the text", reference)
		}
	}
	return nil
}

func (f *frontMatterFields) showsSQL() bool { return f.Appendix != "short" }

// kind is what a reference is. The kinds of chart are those of package chart.
type kind string

const (
	// inline is {{…}}, and the rest are fenced blocks.
	inline    kind = ""
	tableKind kind = "table"
	mapKind   kind = "map"
	quoteKind kind = "quote"
	valueKind kind = "values"
)

// codeLanguages mark a block that is printed as it is. Any other word is taken for a reference that went wrong.
var codeLanguages = []kind{"", "text", "txt", "plain", "plaintext", "code", "console", "sh", "bash", "shell", "sql",
	"python", "py", "starlark", "r", "js", "javascript", "go", "json", "geojson", "wkt", "yaml", "yml", "toml", "ini",
	"xml", "html", "csv", "markdown", "md"}

func (k kind) isChart() bool {
	return slices.Contains(chart.Kinds(), chart.Kind(k))
}

// reference is something that is looked up.
type reference struct {
	kind kind
	// heading is the rest of a fence's first line: a caption, a file or a name. body is a query, a dataset, a map or a
	// quotation.
	heading, id, body, format string
	line                      int
}

// source is Markdown in which each reference has become its number between two marks.
type source struct {
	frontMatterFields
	text       string
	references []*reference
}

const (
	openMark, closeMark = "\uE000", "\uE001"
	// joiner lets ** stand beside Chinese punctuation, where CommonMark would not see emphasis.
	joiner = "\uE002"
)

var (
	frontMatter = regexp.MustCompile(`(?s)^---\n(\w+:.*?)\n---(?:\n|$)`)
	fenceStart  = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})[ \t]*([^\\s{`]*)(.*)\n?$")
	spanOrValue = regexp.MustCompile("(?s)\\\\.|``.+?``|`[^`\n]+`|\\{\\{.*?\\}\\}+|\\{\\{")
	formatted   = regexp.MustCompile(`(?s)^(.*[^|])\|\s*([#0,]+(?:\.0+)?%?)\s*$`)
	braced      = regexp.MustCompile(`(?s)\{\{.*\}\}`)
	named       = regexp.MustCompile(`\s*\{#([\pL\pN_-]+)\}\s*$`)
	marked      = regexp.MustCompile(openMark + `(\d+)` + closeMark)
	besideStars = regexp.MustCompile(`([，。：；！？、）》”」])\*\*|\*\*([（《“「])`)
)

func invalid(hint, format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...).WithHint("%s", hint)
}

func parse(markdown string) (*source, error) {
	if len(markdown) > MaxBytes {
		return nil, fault.New(fault.Limit, "The Markdown is longer than %d MB.", MaxBytes>>20).
			WithHint("Refer to tables, and do not type them.")
	}
	s := &source{}
	markdown = strings.NewReplacer(openMark, "", closeMark, "", joiner, "", "\r\n", "\n").
		Replace(markdown)
	if match := frontMatter.FindStringSubmatch(markdown); match != nil {
		if err := yamljson.Unmarshal([]byte("\n"+match[1]), &s.frontMatterFields); cmp.Or(err, s.check()) != nil {
			return nil, invalid("It may have title, subtitle, author, date, language (en or zh), template, "+
				"contents and appendix (full or short). Put a value with a colon in quotes.",
				"The front matter cannot be read: %.200v.", cmp.Or(err, s.check()))
		}
		markdown = strings.Repeat("\n", strings.Count(match[0], "\n")) + markdown[len(match[0]):]
	}
	if err := s.scan(slices.Collect(strings.Lines(markdown))); err != nil {
		return nil, err
	}
	if len(s.references) > MaxReferences {
		return nil, fault.New(fault.Limit, "The document has more than %d references.", MaxReferences).
			WithHint("Put the figures in tables.")
	}
	s.text = besideStars.ReplaceAllString(s.text, "$1"+joiner+"**"+joiner+"$2")
	s.text = strings.NewReplacer("**"+joiner+" ", "** ", " "+joiner+"**", " **").Replace(s.text)
	return s, nil
}

func (s *source) add(r *reference) string {
	s.references = append(s.references, r)
	return fmt.Sprint(openMark, len(s.references)-1, closeMark)
}

// scan takes the references out of the prose and the fences, and leaves ordinary code as it is.
func (s *source) scan(lines []string) (err error) {
	var out strings.Builder
	for at := 0; at < len(lines) && err == nil; {
		length := slices.IndexFunc(lines[at:], fenceStart.MatchString)
		if length < 0 {
			length = len(lines) - at
		}
		var text string
		if length > 0 {
			text, err = s.scanProse(strings.Join(lines[at:at+length], ""), at+1)
		} else {
			text, length, err = s.scanFence(lines[at:], at+1)
		}
		out.WriteString(text)
		at += length
	}
	s.text = out.String()
	return err
}

func (s *source) scanProse(text string, line int) (string, error) {
	var out strings.Builder
	last := 0
	for _, at := range spanOrValue.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		if !strings.HasPrefix(found, "{{") {
			continue
		}
		line += strings.Count(text[last:at[0]], "\n")
		if found == "{{" {
			return "", fault.AtLine(line, invalid(`To show the braces themselves, write \{\{.`, "{{ is not closed."))
		}
		r := &reference{body: strings.TrimSpace(found[2 : len(found)-2]), line: line}
		if match := formatted.FindStringSubmatch(r.body); match != nil {
			r.body = strings.TrimSpace(strings.TrimSuffix(match[1], `\`))
			r.format = match[2]
		}
		out.WriteString(text[last:at[0]] + s.add(r))
		last = at[1]
		line = line + strings.Count(found, "\n")
	}
	return out.String() + text[last:], nil
}

func (s *source) scanFence(lines []string, line int) (text string, length int, err error) {
	match := fenceStart.FindStringSubmatch(lines[0])
	end := 1 + slices.IndexFunc(lines[1:], func(l string) bool {
		l = strings.TrimSpace(l)
		return strings.HasPrefix(l, match[2]) && strings.Trim(l, match[2][:1]) == ""
	})
	if end == 0 {
		return "", 1, fault.AtLine(line, invalid("End it with a line of "+match[2]+".", "The block is not closed."))
	}
	r := &reference{
		kind:    kind(strings.ToLower(match[3])),
		heading: strings.TrimSpace(match[4]),
		body:    strings.TrimSpace(strings.Join(lines[1:end], "")),
		line:    line,
	}
	switch {
	case slices.Contains(codeLanguages, r.kind):
		return strings.Join(lines[:end+1], ""), end + 1, nil
	case !r.kind.isChart() && !slices.Contains([]kind{tableKind, mapKind, quoteKind, valueKind}, r.kind):
		const hint = "The charts are bar, column, stacked, line, pie, scatter, histogram, box and profile, " +
			"and the other blocks table, values, map and quote. To print the block as it is, write text."
		return "", 1, fault.AtLine(line, invalid(hint, "There is no block of the kind %.40s.", r.kind))
	case r.body == "":
		return "", 1, fault.AtLine(line,
			invalid("The caption goes on the first line, and the query, dataset or map under it.",
				"The %s block is empty.", r.kind))
	}
	if id := named.FindStringSubmatch(r.heading); id != nil {
		r.heading = strings.TrimSuffix(r.heading, id[0])
		r.id = id[1]
	}
	for _, other := range s.references {
		if r.id != "" && r.id == other.id ||
			r.kind == valueKind && other.kind == valueKind && r.heading == other.heading {
			return "", 1, fault.AtLine(line,
				invalid("Give each its own name.", "The block on line %d is also named %.60s.",
					other.line, cmp.Or(r.id, r.heading)))
		}
	}
	if r.kind != quoteKind {
		r.heading, err = s.scanProse(r.heading, line)
	}
	return "\n" + match[1] + s.add(r) + "\n\n", end + 1, err
}

var startsQuery = regexp.MustCompile(`(?is)^(\s|\(|--[^\n]*\n)*(select|with|from|values|pivot|unpivot)\s`)

// query is a reference's SQL, or "" if it has none. A dataset's name alone is all its rows.
func (r *reference) query() string {
	switch {
	case r.kind == mapKind || r.kind == quoteKind:
		return ""
	case startsQuery.MatchString(r.body):
		return r.body
	case r.kind == inline && strings.HasPrefix(r.body, "$"):
		return "SELECT " + r.body
	case r.kind == inline:
		return ""
	}
	return `FROM "` + strings.ReplaceAll(strings.Trim(r.body, `"`), `"`, `""`) + `"`
}

func (s *source) isChinese() bool {
	if s.Language != "" {
		return s.Language == "zh"
	}
	han, latin := 0, 0
	for _, r := range fmt.Sprint(cmp.Or[any](s.Title, "")) + s.text {
		if unicode.Is(unicode.Han, r) {
			han++
		} else if unicode.IsLetter(r) {
			latin++
		}
	}
	return han*4 > latin
}

// Mentions checks Markdown without any data. vet checks a query, and gives its datasets. Maps are among the names only
// as @step.
func Mentions(markdown string, vet func(sql string) ([]string, error)) (names []string, err error) {
	s, err := parse(markdown)
	if err != nil {
		return nil, err
	}
	for _, r := range s.references {
		if name := strings.Trim(r.body, `"`); r.kind == mapKind && strings.HasPrefix(name, "@") {
			names = append(names, name)
		} else if sql := r.query(); sql != "" {
			more, err := vet(sql)
			names = append(names, more...)
			if err != nil {
				return nil, fault.AtLine(r.line, err)
			}
		}
	}
	return names, nil
}
