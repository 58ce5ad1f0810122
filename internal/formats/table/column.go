package table

import (
	"math"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/formats/layer"
)

// A column turns the cells at one position into the values of a field.
type column struct {
	index int
	field layer.Field
	// mark is the decimal mark. strict refuses numbers that need the other, because the caller named this one.
	mark   byte
	strict bool
	order  string
	// dropsBareNA is set for text in which that stands for no value.
	dropsBareNA bool
	// axis is set for a coordinate column, whose cells may be angles.
	axis *axis
	// unread counts the cells that did not fit a type which the caller chose.
	unread example
}

func (c *column) value(line int, v cell) any {
	if v.empty() || c.dropsBareNA && v.isBareNA() {
		return nil
	}
	if c.field.Type == layer.Text {
		return composed(unwrapText(v.String()))
	}
	if value, ok := c.convert(v); ok {
		return value
	}
	if c.axis == nil && !v.missing() {
		c.unread.add(line, v.String())
	}
	return nil
}

// unwrapText undoes ="01001", with which exports make Excel keep leading zeros.
func unwrapText(text string) string {
	if len(text) > 3 && text[0] == '=' && text[1] == '"' && strings.IndexByte(text[2:], '"') == len(text)-3 {
		return text[2 : len(text)-1]
	}
	return text
}

func (c *column) convert(v cell) (any, bool) {
	switch c.field.Type {
	case layer.Float:
		if c.axis != nil {
			a := c.axis.read(v)
			return a.value, a.ok
		}
		if r := c.number(v); r.ok {
			return r.value, true
		}
		return v.infinity()
	case layer.Int:
		if len(v.text) > exactDigits {
			if n, err := strconv.ParseInt(v.text, 10, 64); err == nil {
				return n, true
			}
		}
		r := c.number(v)
		return int64(r.value), r.ok && r.value == math.Trunc(r.value) && math.Abs(r.value) <= 1<<53
	case layer.Bool:
		if r := c.number(v); r.ok {
			return r.value == 1, r.value == 0 || r.value == 1
		}
		return v.truth()
	case layer.Time:
		return v.clock()
	default:
		return c.date(v)
	}
}

func (c *column) number(v cell) reading {
	switch n := v.number(); {
	case !c.strict:
		return n.with(c.mark)
	case c.mark == ',':
		return n.comma
	default:
		return n.point
	}
}

func (c *column) date(v cell) (any, bool) {
	m := v.moment()
	if c.order == "" && m.ambiguous() {
		return nil, false
	}
	t, ok := m.in(c.order)
	if !ok {
		t, ok = dateOfNumber(c.number(v).value)
	}
	if c.field.Type == layer.Date {
		t = t.Truncate(day)
	}
	return t, ok
}
