package note

import (
	"regexp"
	"slices"
	"strings"
)

// Brief is Ranked with the whole method in one short note, which has the first of its codes. It is for people, and for
// work of many queries, where the method would bury the warnings.
func (l List) Brief() List {
	method := slices.DeleteFunc(l.Ranked(), func(n Note) bool { return !n.IsMethod() })
	if len(method) == 0 {
		return l.Warnings()
	}
	var told []string
	for _, n := range method {
		told = append(told, sentences(n.Message)...)
	}
	return append(l.Warnings(), Note{Code: method[0].Code, Message: condense(told)})
}

var (
	// A full stop in quotes, or inside a name or a number, ends no sentence.
	sentence = regexp.MustCompile(`(?s)(?:"[^"]*"|.)+?(?:\.\s|。|$)`)
	// names are where sentences of one pattern differ: the datasets before a colon, and CRSs. Either may be a list
	// already, since a workflow's notes take in those of its reports.
	names     = regexp.MustCompile(`^[^\s:]+(?: and [^\s:]+)*:\s|EPSG:\d+(?:(?:, | or )EPSG:\d+)*`)
	separator = regexp.MustCompile(`, | or | and `)
	// remedy tells how to change a guess. A step's own notes have it too.
	remedy = regexp.MustCompile(`^If that looks wrong.*|: use import_data.*[^.]`)
)

// units opens each sentence that names a way of measuring.
const units = "Lengths are metres and areas square metres, "

// shortBytes is the length up to which the method keeps its remedies.
const shortBytes = 400

func sentences(message string) []string {
	all := sentence.FindAllString(message, -1)
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	return all
}

// withNewSentences adds to a message what another says besides.
func withNewSentences(message, other string) string {
	known := sentences(message)
	for _, s := range sentences(other) {
		if !slices.Contains(known, s) {
			message += " " + s
		}
	}
	return message
}

// condense says each thing once.
func condense(told []string) string {
	var ways, others []string
	for _, s := range told {
		if rest, isWay := strings.CutPrefix(s, units); isWay {
			ways = append(ways, strings.Split(strings.TrimSuffix(rest, "."), ", or ")...)
		} else {
			others = append(others, s)
		}
	}
	all := foldAlike(others)
	if len(ways) > 0 {
		all = slices.Insert(all, 0, units+strings.Join(foldAlike(ways), ", or ")+".")
	}
	if len(strings.Join(all, " ")) > shortBytes {
		for i := range all {
			all[i] = remedy.ReplaceAllString(all[i], "")
		}
	}
	var kept []string
	for _, s := range all {
		if s != "" && !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	return strings.Join(kept, " ")
}

// foldAlike makes one sentence of those that differ only in their names.
func foldAlike(told []string) (folded []string) {
	for _, s := range told {
		at := slices.IndexFunc(folded, func(known string) bool {
			return slices.Equal(names.Split(known, -1), names.Split(s, -1))
		})
		if at < 0 {
			folded = append(folded, s)
			continue
		}
		more := names.FindAllString(s, -1)
		folded[at] = names.ReplaceAllStringFunc(folded[at], func(known string) string {
			joined := joinNames(known, more[0])
			more = more[1:]
			return joined
		})
	}
	return folded
}

// joinNames gives one list with the names of two.
func joinNames(known, more string) string {
	var all []string
	for _, name := range slices.Concat(separator.Split(known, -1), separator.Split(more, -1)) {
		name = strings.TrimRight(name, ": \n")
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	last := len(all) - 1
	switch {
	case strings.HasSuffix(known, ": "):
		return strings.Join(all, " and ") + ": "
	case last == 0:
		return all[0]
	}
	return strings.Join(all[:last], ", ") + " or " + all[last]
}
