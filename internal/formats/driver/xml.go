package driver

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/charset"
)

var xmlDeclaration = regexp.MustCompile(`^\s*<\?xml[^>]*?(?:encoding\s*=\s*["']([^"']*)["'][^>]*)?>`)

// countMarks counts how often each of the marks, none of which has a '>' or a line break, is in a file.
func countMarks(path string, marks ...string) (map[string]int, error) {
	counts := map[string]int{}
	err := EachChunk(path, ">\n", func(chunk []byte) {
		for _, mark := range marks {
			counts[mark] += bytes.Count(chunk, []byte(mark))
		}
	})
	return counts, err
}

// NormaliseXML returns the path of the document in UTF-8 and declared as that, and counts the marks in it.
// It refuses entities, which can name other files or expand without end.
func (s *Source) NormaliseXML(path string, marks ...string) (string, map[string]int, error) {
	if err := RefuseVRT(path, s.Name); err != nil {
		return "", nil, err
	}
	return s.AsPlainXML(path, marks...)
}

// AsPlainXML is NormaliseXML for a document that GDAL will not see, and which may therefore be a VRT.
func (s *Source) AsPlainXML(path string, marks ...string) (string, map[string]int, error) {
	head, err := ReadTextHead(path, 1024)
	if err != nil {
		return "", nil, s.ReadError(err)
	}
	declared := charset.UTF8
	declaration := xmlDeclaration.FindSubmatch(head)
	if declaration != nil && len(declaration[1]) > 0 {
		declared = string(declaration[1])
	}
	rewrite := declaration != nil && (!strings.EqualFold(declared, charset.UTF8) || head[0] != '<')
	if strings.HasPrefix(strings.ToUpper(declared), "UTF-16") {
		declared = charset.UTF8 // real UTF-16 has a byte-order mark
	}
	if path, err = s.AsUTF8(path, declared); err != nil {
		return "", nil, err
	}
	if rewrite {
		if path, err = s.ReplaceHead(path, len(declaration[0]), `<?xml version="1.0" encoding="UTF-8"?>`); err != nil {
			return "", nil, err
		}
	}
	counts, err := countMarks(path, append(marks, "<!ENTITY")...)
	if err != nil {
		return "", nil, s.ReadError(err)
	}
	if counts["<!ENTITY"] > 0 {
		return "", nil, RefersElsewhere(s.Name, "declares XML entities, which can refer to other files")
	}
	return path, counts, nil
}
