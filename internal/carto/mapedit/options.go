package mapedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// Rare options come in one free-form argument, so that their descriptions cost no room in the list of tools.

// DescribeOptions gives the description of each member of T, by its name.
func DescribeOptions[T any]() map[string]string {
	about := map[string]string{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() {
			about[name] = field.Tag.Get("jsonschema")
		}
	}
	return about
}

// decodeOptions refuses a member that T lacks, at any depth. argument is the name under which they were given.
func decodeOptions[T any](argument string, given map[string]any) (options T, err error) {
	about := DescribeOptions[T]()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, isKnown := about[name]; !isKnown {
			return options, fault.New(fault.InvalidArgument, "%s has no member %.80q.", argument, name).
				WithHint("%s list_catalog describes them.", fault.Suggest(name, slices.Sorted(maps.Keys(about))))
		}
		text, _ := json.Marshal(map[string]any{name: given[name]})
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&options); err != nil {
			cause := strings.TrimPrefix(err.Error(), "json: ")
			if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
				cause = wrong.Field + " cannot be " + wrong.Value
			}
			return options, fault.New(fault.InvalidArgument, "In %s, %s is wrong: %.200s.", argument, name, cause).
				WithHint("%s: %s", name, about[name])
		}
	}
	return options, nil
}
