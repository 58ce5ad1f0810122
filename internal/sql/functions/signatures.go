package functions

import (
	"slices"
	"strings"
)

// Signatures lists each function with its arguments, one short line for each, for a model to read.
func Signatures() []string {
	var lines []string
	for _, section := range Sections() {
		for _, f := range section.Functions {
			var forms []string
			for _, form := range f.Forms {
				var params []string
				for _, param := range form.Params() {
					if param.Optional {
						param.Name += "?"
					}
					params = append(params, param.Name)
				}
				forms = append(forms, "("+strings.Join(params, ", ")+")")
			}
			if f.Aggregate {
				forms = append(forms, "(geom) as an aggregate")
			}
			if f.Window {
				forms[0] += " OVER ()"
			}
			lines = append(lines, f.Name+strings.Join(slices.Compact(forms), " or "))
		}
	}
	return lines
}
