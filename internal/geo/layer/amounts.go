package layer

import (
	"regexp"
	"strings"
)

// IsNumeric reports whether a type is one of numbers.
func IsNumeric(kind Type) bool {
	t := string(kind)
	isDecimal := strings.HasPrefix(t, "DECIMAL") && !strings.HasSuffix(t, "]")
	return t == "DOUBLE" || t == "FLOAT" || isDecimal || strings.HasSuffix(t, "INT") || strings.HasSuffix(t, "INTEGER")
}

var labelName = regexp.MustCompile(
	`(?i)^(o?fid|objectid|gid|x|y|lon|lng|lat|longitude|latitude|year)$|(^|_)(id|code)$|^(part|cluster)$`)

// IsAmount reports whether someone might add a field up, going by its type and name.
func IsAmount(f Field) bool { return IsNumeric(f.Type) && !labelName.MatchString(f.Name) }
