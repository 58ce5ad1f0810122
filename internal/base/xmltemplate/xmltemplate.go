// Package xmltemplate fills in XML templates that are indented for people, and gives XML without that indentation.
package xmltemplate

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"text/template"
	"unicode"
)

// Template is a text/template whose actions may call escape, as any that prints a user's text must.
type Template struct{ parsed *template.Template }

var (
	// A line break is dropped between tags and actions. Anywhere else it separates a tag's attributes.
	betweenTags = regexp.MustCompile(`(>|\}\})\s*\n\s*(<|\{\{)`)
	lineBreak   = regexp.MustCompile(`\s*\n\s*`)
)

// MustParse reads a template that is part of the program.
func MustParse(source string) Template {
	source = betweenTags.ReplaceAllString(strings.TrimSpace(source), "$1$2")
	source = lineBreak.ReplaceAllString(source, " ")
	functions := template.FuncMap{"escape": func(text string) string { return html.EscapeString(Clean(text)) }}
	return Template{template.Must(template.New("").Funcs(functions).Parse(source))}
}

// Fill executes the template. It panics if the template names something that data lacks, which no input can cause.
func (t Template) Fill(data any) []byte {
	var out bytes.Buffer
	if err := t.parsed.Execute(&out, data); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// Clean removes the characters that XML forbids.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r == 0xFFFE || r == 0xFFFF {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\uFFFD"))
}
