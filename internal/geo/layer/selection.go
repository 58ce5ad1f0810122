package layer

// Selection is the part of a source that a user asks for. The zero value is all of it.
type Selection struct {
	// Box is west, south, east and north in degrees. A feature that meets it is kept whole.
	Box []float64 `json:"bbox,omitempty"`
	// Where is a condition in Alidade's SQL.
	Where string `json:"where,omitempty"`
}

// IsZero reports whether it selects everything.
func (s Selection) IsZero() bool { return len(s.Box) == 0 && s.Where == "" }
