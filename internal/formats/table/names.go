package table

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// dbfSuffix is the type and width that LibreOffice appends to the names of a DBF file.
var dbfSuffix = regexp.MustCompile(`,(?:[CNF],\d+(?:,\d+)?|[DLM])$`)

func cleanName(name string) string {
	return dbfSuffix.ReplaceAllString(strings.Join(strings.Fields(composed(name)), " "), "")
}

// composed joins accents to their letters, as they are typed; macOS keeps them apart.
func composed(text string) string {
	const firstLead, lastLead = 0xCC, 0xCD // UTF-8 leads the combining accents with these.
	if strings.IndexByte(text, firstLead) < 0 && strings.IndexByte(text, lastLead) < 0 {
		return text
	}
	return norm.NFC.String(text)
}

// headerNames names the columns. A row of groups above the header fills its gaps and tells equal names apart.
func headerNames(groups, header record) []string {
	names := make([]string, max(len(header.cells), len(groups.cells)))
	uses := map[string]int{}
	for i := range names {
		names[i] = cleanName(header.at(i).String())
		uses[names[i]]++
	}
	group := ""
	for i, name := range names {
		above := cleanName(groups.at(i).String())
		if above != "" {
			group = above
		}
		switch {
		case name == "":
			names[i] = above
		case group != "" && group != name && (uses[name] > 1 || isPeriod(header.at(i))):
			names[i] = group + " " + name
		}
	}
	return names
}
