package raster

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

const maxTokens = 5000

var (
	token = regexp.MustCompile(
		`(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?:np\.|numpy\.)?[\pL_][\pL\pN_]*|"[^"]*"|'[^']*'|\*\*|[<>=!]=|<>|&&|\|\||\S`,
	)
	// spellings are those of SQL, NumPy and C for one thing.
	spellings = map[string]string{
		"**":   "^",
		"==":   "=",
		"<>":   "!=",
		"&":    "and",
		"&&":   "and",
		"|":    "or",
		"||":   "or",
		"!":    "not",
		"~":    "not",
		"null": "nodata",
		"nan":  "nodata",
	}
)

type input struct {
	raster *Raster
	band   int
}

// parser keeps its first error, and then sees no more tokens.
type parser struct {
	rasters map[string]*Raster
	inputs  []input
	tokens  []string
	err     error
}

func (p *parser) parse(expression string) (term, error) {
	if p.tokens = token.FindAllString(expression, maxTokens+1); len(p.tokens) > maxTokens {
		return term{}, fault.New(fault.Limit, "The expression has more than %d words and signs.", maxTokens).
			WithHint("For a long list of values, use reclassify.")
	}
	t := p.either()
	if len(p.tokens) > 0 {
		p.unexpected()
	}
	return t, p.err
}

func (p *parser) fail(hint, format string, args ...any) term {
	if p.err == nil {
		p.err = fault.New(fault.InvalidArgument, format, args...).WithHint("%s", hint)
	}
	p.tokens = nil
	return constant(0)
}

func (p *parser) unexpected() term {
	if len(p.tokens) == 0 {
		return p.fail("Check its brackets.", "The expression ends too early.")
	}
	return p.fail("It may have "+functionsHelp+".", "The expression cannot go on with %.60q.",
		strings.Join(p.tokens, " "))
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	word := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(p.tokens[0]), "np."), "numpy.")
	return cmp.Or(spellings[word], word)
}

// take gives the next token if it is one of some, and else "".
func (p *parser) take(wanted ...string) string {
	next := p.peek()
	if !slices.Contains(wanted, next) {
		return ""
	}
	p.tokens = p.tokens[1:]
	return next
}

func (p *parser) need(wanted string) {
	if p.take(wanted) == "" {
		p.unexpected()
	}
}

func (p *parser) chain(operand func() term, operators ...string) term {
	t := operand()
	for operator := p.take(operators...); operator != ""; operator = p.take(operators...) {
		t = operate(operator, t, operand())
	}
	return t
}

func (p *parser) either() term {
	return p.chain(func() term { return p.chain(p.negation, "and") }, "or")
}

func (p *parser) negation() term {
	if p.take("not") != "" {
		return not(p.negation())
	}
	left := p.sum()
	isTest := p.take("is") != ""
	negated := p.take("not") != ""
	t := left
	switch {
	case isTest:
		p.need("nodata")
		t = isNull(left)
	case p.take("between") != "":
		t = operate(">=", left, p.sum())
		p.need("and")
		t = operate("and", t, operate("<=", left, p.sum()))
	case p.take("in") != "":
		t = constant(0)
		for _, choice := range p.list() {
			t = operate("or", t, operate("=", left, choice))
		}
	case negated:
		return p.unexpected()
	}
	if negated {
		return not(t)
	}
	// 1 < a < 5 means both.
	for first := true; comparisons[p.peek()] != nil; first = false {
		operator := p.take(p.peek())
		right := p.sum()
		test := operate(operator, left, right)
		if first {
			t = test
		} else {
			t = operate("and", t, test)
		}
		left = right
	}
	return t
}

func (p *parser) sum() term {
	return p.chain(func() term { return p.chain(p.signed, "*", "/", "%") }, "+", "-")
}

func (p *parser) signed() term {
	if sign := p.take("-", "+"); sign != "" {
		return operate(sign, constant(0), p.signed())
	}
	t := p.value()
	if p.take("^") != "" {
		return operate("^", t, p.signed())
	}
	return t
}

func (p *parser) list() (terms []term) {
	for p.need("("); terms == nil || p.take(",") != ""; {
		terms = append(terms, p.either())
	}
	p.need(")")
	return terms
}

func (p *parser) cases() term {
	if p.take("when") == "" {
		t := constant(math.NaN())
		if p.take("else") != "" {
			t = p.either()
		}
		p.need("end")
		return t
	}
	test := p.either()
	p.need("then")
	return when(test, p.either(), p.cases())
}

func (p *parser) value() term {
	word := p.peek()
	if word == "" {
		return p.unexpected()
	}
	name, called := strings.Trim(p.tokens[0], `"`), len(p.tokens) > 1 && p.tokens[1] == "("
	if r := cmp.Or(p.rasters[name], p.rasters[word]); r != nil && !called {
		p.tokens = p.tokens[1:]
		return p.band(name, r)
	}
	if v, err := strconv.ParseFloat(word, 64); err == nil && v-v == 0 {
		p.take(word)
		t := constant(v)
		t.whole = t.whole && !strings.Contains(word, ".")
		return t
	}
	switch p.take("(", "nodata", "pi", "case") {
	case "(":
		defer p.need(")")
		return p.either()
	case "nodata":
		return constant(math.NaN())
	case "pi":
		return constant(math.Pi)
	case "case":
		return p.cases()
	}
	if !called {
		return p.fail("The rasters are called "+fault.List(slices.Sorted(maps.Keys(p.rasters)), 20)+".",
			"In the expression, %.60q is not the name of a raster.", name)
	}
	p.take(word)
	args := p.list()
	t, ok := apply(word, args)
	if !ok {
		return p.fail("It may have "+functionsHelp+".", "There is no function %.60s that takes %d values.",
			word, len(args))
	}
	return t
}

func (p *parser) band(name string, r *Raster) term {
	in, which := input{r, 0}, ""
	if p.take("[") != "" {
		if len(p.tokens) > 0 {
			which, p.tokens = strings.Trim(p.tokens[0], `"'`), p.tokens[1:]
		}
		p.need("]")
	}
	if which != "" || len(r.Bands) > 1 {
		var ok bool
		if in.band, ok = r.FindBand(which); !ok {
			return p.fail(fmt.Sprintf("Write %s[1] for the first. %s", name, r.ListBands(which)),
				"The expression does not name a band that %s has.", name)
		}
	}
	at := slices.Index(p.inputs, in)
	if at < 0 {
		at, p.inputs = len(p.inputs), append(p.inputs, in)
	}
	return term{
		func(c *cell) float64 { return c.values[at] }, r.Bands[in.band].IsWhole(), r.Bands[in.band].Type == Float32,
	}
}
