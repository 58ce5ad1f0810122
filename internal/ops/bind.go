package ops

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/sql/sqltree"
)

// bind checks every parameter, and gives a pointer to the operation's struct. Those that need no data come first, so
// that a slip is reported before a large file is converted.
func (r *Run) bind(given map[string]json.RawMessage) (any, error) {
	if err := r.checkNames(given); err != nil {
		return nil, err
	}
	params := r.Operation.Params()
	bound := reflect.New(r.Operation.params)
	for _, needsData := range []bool{false, true} {
		for _, p := range params {
			if p.needsData() != needsData {
				continue
			}
			raw := given[p.Name]
			if isBlank(raw) {
				if !p.Optional {
					return nil, r.missing(p)
				}
				if p.Default == "" {
					continue
				}
				raw = defaultJSON(p)
			}
			if err := r.set(bound.Elem().FieldByIndex(p.index), p, raw); err != nil {
				return nil, err
			}
		}
	}
	return bound.Interface(), nil
}

func isBlank(raw json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "[]"}, string(raw))
}

func defaultJSON(p Param) json.RawMessage {
	if json.Valid([]byte(p.Default)) {
		return json.RawMessage(p.Default)
	}
	return json.RawMessage(strconv.Quote(p.Default))
}

func (r *Run) missing(p Param) error {
	return r.Refuse(p.Meaning, "%s needs the parameter %s.", r.Operation.Name, p.Name)
}

// checkNames refuses parameters that the operation does not have.
func (r *Run) checkNames(given map[string]json.RawMessage) error {
	var known []string
	for _, p := range r.Operation.Params() {
		known = append(known, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if slices.Contains(known, name) {
			continue
		}
		hint := ""
		if near := fault.Nearest(name, known); len(near) > 0 {
			hint = "Did you mean " + near[0] + "?"
		}
		if name == "overwrite" || name == "save_as" || name == "reason" {
			hint = name + " goes beside params, and not inside it."
		}
		return r.Refuse(hint, "%s has no parameter %.80q.", r.Operation.Name, name)
	}
	return nil
}

// set reads one value into a field of the struct of parameters, or into an item of one.
func (r *Run) set(target reflect.Value, p Param, raw json.RawMessage) (err error) {
	switch to := target.Addr().Interface().(type) {
	case **Dataset, **Raster, *Field, *LengthUnit, *AreaUnit, *Expression:
		name, err := decode[string](r, p, raw)
		if err != nil {
			return err
		}
		return r.setFromText(to, p, name)
	case **float64:
		*to = new(float64)
		**to, err = r.decodeNumber(p, raw)
	case *float64:
		*to, err = r.decodeNumber(p, raw)
		if err != nil {
			return err
		}
		return checkRange(r, p, *to)
	case *int:
		*to, err = decode[int](r, p, raw)
		if err != nil {
			return err
		}
		return checkRange(r, p, *to)
	case *string:
		*to, err = r.decodeText(p, raw)
	case *Place:
		to.RawMessage = raw
	case *Statistics:
		*to, err = r.decodeStatistics(p, raw)
	case *Distance:
		*to, err = decodeQuantity[Distance](r, p, raw, lengthUnits)
	case *Area:
		*to, err = decodeQuantity[Area](r, p, raw, areaUnits)
	case **crs.CRS:
		*to, err = crs.Parse(TextOf(raw))
	case *Object:
		*to, err = r.decodeObject(p, raw)
	default:
		if target.Kind() == reflect.Slice {
			return r.setList(target, p, raw)
		}
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if decoder.Decode(to) != nil {
			return r.Refuse(p.Meaning, "%s must be of the type %s, and cannot be %.200s.", p.Name, p.Type, raw)
		}
	}
	return err
}

// setFromText sets a value of one of the types that a caller gives as text.
func (r *Run) setFromText(target any, p Param, text string) (err error) {
	switch to := target.(type) {
	case **Dataset:
		*to, err = r.OpenDataset(p.Name, text, p.tag.Get("is"))
	case **Raster:
		*to, err = r.OpenRaster(p.Name, text)
	case *Field:
		*to, err = r.resolveField(r.given[p.Of()], text, p.tag.Get("is") == "number")
	case *LengthUnit:
		to.Unit, err = r.findUnit(p, text, lengthUnits)
	case *AreaUnit:
		to.Unit, err = r.findUnit(p, text, areaUnits)
	case *Expression:
		*to, err = r.ParseExpression(text)
	}
	return err
}

// setList takes a single value as a list of one. A pair of coordinates is a single place.
func (r *Run) setList(target reflect.Value, p Param, raw json.RawMessage) (err error) {
	items := []json.RawMessage{raw}
	isOnePlace := p.kind == placeKind && json.Unmarshal(raw, new([]float64)) == nil
	if raw[0] == '[' && !isOnePlace {
		items, err = decode[[]json.RawMessage](r, p, raw)
		if err != nil {
			return err
		}
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := r.set(target.Index(i), p, item); err != nil {
			return err
		}
	}
	return nil
}

func decode[T any](r *Run, p Param, raw json.RawMessage) (T, error) {
	var value T
	if json.Unmarshal(raw, &value) != nil {
		return value, r.Refuse(p.Meaning, "%s must be of the type %s, and cannot be %.100s.", p.Name, p.Type, raw)
	}
	return value, nil
}

// decodeNumber also takes a number as text, as a form and many a model send it.
func (r *Run) decodeNumber(p Param, raw json.RawMessage) (float64, error) {
	return decode[float64](r, p, json.RawMessage(TextOf(raw)))
}

func checkRange[N int | float64](r *Run, p Param, value N) error {
	low, high, bounded := strings.Cut(p.tag.Get("range"), " ")
	if !bounded {
		return nil
	}
	var least, most N
	if _, err := fmt.Sscan(p.tag.Get("range"), &least, &most); err != nil {
		return fmt.Errorf("the range of %s: %w", p.Name, err)
	}
	if value < least || value > most {
		return r.Refuse(p.Meaning, "%s is %v, and must be from %s to %s.", p.Name, value, low, high)
	}
	return nil
}

// decodeText also takes a number or a boolean, as it is written.
func (r *Run) decodeText(p Param, raw json.RawMessage) (string, error) {
	if raw[0] == '{' || raw[0] == '[' {
		return decode[string](r, p, raw)
	}
	if len(p.OneOf) == 0 {
		return TextOf(raw), nil
	}
	word := strings.ToLower(TextOf(raw))
	if !slices.Contains(p.OneOf, word) {
		return "", r.Refuse("It is one of "+strings.Join(p.OneOf, ", ")+".", "%s cannot be %.60s.", p.Name, raw)
	}
	return word, nil
}

// TextOf is a JSON string's content, or any other value as it is written.
func TextOf(raw json.RawMessage) (text string) {
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

func (r *Run) decodeObject(p Param, raw json.RawMessage) (Object, error) {
	if _, err := decode[map[string]json.RawMessage](r, p, raw); err != nil {
		return nil, err
	}
	// A map would lose the order, so the members are read one by one after the opening brace.
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	var members Object
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		m := Member{Name: key.(string)}
		if err := decoder.Decode(&m.Value); err != nil {
			return nil, err
		}
		repeated := slices.ContainsFunc(members, func(other Member) bool { return SameName(other.Name, m.Name) })
		if repeated || strings.TrimSpace(m.Name) == "" || strings.ContainsRune(m.Name, 0) {
			return nil, r.Refuse(
				"Give each a name of its own.",
				"In %s, the name %.80q is blank or comes twice.",
				p.Name, m.Name)
		}
		members = append(members, m)
	}
	if len(members) == 0 && !p.Optional {
		return nil, r.Refuse(p.Meaning, "%s is empty.", p.Name)
	}
	return members, nil
}

// ParseExpression checks a user's SQL expression.
func (r *Run) ParseExpression(text string) (Expression, error) {
	sql, err := r.Catalog.Engine.Expression(text)
	if err != nil {
		const hint = "Write an SQL expression: fields in double quotes or bare, and text in single quotes."
		return "", r.withUsage(fault.From(err).WithHint("%s", sqltree.Advice(text, hint)))
	}
	return Expression(sql), nil
}
