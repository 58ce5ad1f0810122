package chart

import "cmp"

// Request says what to draw of a dataset.
type Request struct {
	Kind   Kind     `json:"kind"`
	X      string   `json:"x,omitempty"`
	Y      []string `json:"y,omitempty"`
	Title  string   `json:"title,omitempty"`
	XTitle string   `json:"x_title,omitempty"`
	YTitle string   `json:"y_title,omitempty"`
	Bins   int      `json:"bins,omitempty"`
	Fit    bool     `json:"fit,omitempty"`
}

// Finish gives a chart its titles and its fit.
func (r Request) Finish(c *Chart) error {
	c.Title, c.Axis, c.ValueAxis = r.Title, cmp.Or(r.XTitle, c.Axis), cmp.Or(r.YTitle, c.ValueAxis)
	if r.Fit {
		return c.AddFit()
	}
	return nil
}
