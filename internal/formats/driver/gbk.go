package driver

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Encoding names that of the file's text.
func (target *Target) Encoding() string {
	if target.InGBK {
		return "GBK"
	}
	return charset.UTF8
}

// gbkBytes is the length of a character that GBK has. It overstates the euro's, which does no harm.
func gbkBytes(r rune) int { return min(utf8.RuneLen(r), 2) }

// storedBytes is the length of text in the file.
func (target *Target) storedBytes(text string) (count int) {
	if !target.InGBK {
		return len(text)
	}
	for _, r := range text {
		count += gbkBytes(r)
	}
	return count
}

// Truncate shortens text to at most limit bytes of the file, between characters.
func (target *Target) Truncate(text string, limit int) string {
	if !target.InGBK {
		return Truncate(text, limit)
	}
	for i, r := range text {
		limit -= gbkBytes(r)
		if limit < 0 {
			return text[:i]
		}
	}
	return text
}

// checkEncodable refuses a character that GBK lacks, as some in people's names are. GDAL would drop it.
func (target *Target) checkEncodable(value any, field layer.Field) error {
	text, _ := value.(string)
	if !target.InGBK || IsASCII(text) {
		return nil
	}
	if _, err := simplifiedchinese.GBK.NewEncoder().String(text); err != nil {
		return fault.New(
			fault.InvalidArgument,
			"%.60q in the field %s has a character that GBK lacks.",
			text,
			field.Name,
		).
			WithHint(
				"Leave encoding out, for UTF-8, or export to .gdb. Or replace the character with run_sql.",
			)
	}
	return nil
}

// HasChinese reports whether text has a Han character.
func HasChinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}
