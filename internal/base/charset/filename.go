package charset

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// FileName gives a path as text. An archive from Chinese Windows that is unpacked on Linux leaves names in GBK. A name
// is too short for the detector, so any other that is not UTF-8 is read as Latin-1, which at least keeps it apart.
func FileName(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	names := strings.Split(path, "/")
	for i, raw := range names {
		if utf8.ValidString(raw) {
			continue
		}
		names[i], _ = simplifiedchinese.GB18030.NewDecoder().String(raw)
		if strings.ContainsRune(names[i], utf8.RuneError) {
			names[i], _ = charmap.ISO8859_1.NewDecoder().String(raw)
		}
	}
	return strings.Join(names, "/")
}
