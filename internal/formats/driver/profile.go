package driver

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/geom"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// Profile is what a pass over the rows shows, and decides the types and widths to write.
type Profile struct {
	Rows, WithGeometry int64
	Fields             []FieldProfile
	// Kinds and Layouts are those of the geometries that are not empty.
	Kinds   []geom.Kind
	Layouts []geom.Layout
}

// FieldProfile is what a pass over the rows shows of one field.
type FieldProfile struct {
	// Bytes and UTF16Units are the longest value as text, in the file's bytes and in UTF-16 units.
	Bytes, UTF16Units     int
	Min, Max              int64
	WholeDigits, Decimals int
	NotFloat32            bool
	// NotSerial is set unless the values are positive and rise from row to row.
	NotSerial bool
}

// Survey reads the rows once, to learn what the file must hold.
func (target *Target) Survey() (*Profile, error) {
	p := &Profile{Fields: make([]FieldProfile, len(target.Schema.Fields))}
	for _, field := range target.Schema.Fields {
		if err := target.checkEncodable(field.Name, field); err != nil {
			return nil, err
		}
	}
	err := target.Each(func(row layer.Row) error {
		p.Rows++
		for i, value := range row.Values {
			if err := target.checkEncodable(value, target.Schema.Fields[i]); err != nil {
				return err
			}
			p.Fields[i].observe(value, target.Schema.Fields[i].Type, target)
		}
		if row.WKB == nil {
			return nil
		}
		g, err := geom.ParseWKB(row.WKB)
		if err == nil && !g.IsEmpty() {
			p.WithGeometry++
			p.Kinds, p.Layouts = AppendUnique(p.Kinds, g.Kind), AppendUnique(p.Layouts, g.Layout)
		}
		return err
	})
	if len(p.Kinds) == 0 && len(target.GeometryTypes) > 0 {
		if g, _, err := geom.ParseText(target.GeometryTypes[0] + " EMPTY"); err == nil && g.Kind != geom.Collection {
			p.Kinds, p.Layouts = []geom.Kind{g.Kind}, []geom.Layout{g.Layout}
		}
	}
	return p, err
}

// AppendUnique appends an item that the list does not have yet.
func AppendUnique[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (f *FieldProfile) observe(value any, t layer.Type, target *Target) {
	n, isInt := value.(int64)
	f.NotSerial = f.NotSerial || !isInt || n <= f.Max
	switch v := value.(type) {
	case nil:
	case int64:
		f.Min, f.Max = min(f.Min, v), max(f.Max, v)
	case float64:
		var buffer [32]byte
		text := strconv.AppendFloat(buffer[:0], v, 'f', -1, 64)
		whole := slices.Index(text, '.')
		if whole < 0 {
			whole = len(text)
		}
		f.WholeDigits, f.Decimals = max(f.WholeDigits, whole), max(f.Decimals, len(text)-whole-1)
		f.NotFloat32 = f.NotFloat32 || ShortestDecimal(float64(float32(v))) != v
	default:
		text := TextOf(value, t)
		f.Bytes = max(f.Bytes, target.storedBytes(text))
		if len(text) > f.UTF16Units {
			letters := 0
			for _, r := range text {
				letters += utf16.RuneLen(r)
			}
			f.UTF16Units = max(f.UTF16Units, letters)
		}
	}
}

// Within reports whether every integer lies between -limit and limit.
func (f FieldProfile) Within(limit int64) bool { return f.Min >= -limit && f.Max <= limit }

// Digits is the length of the longest integer, with its sign.
func (f FieldProfile) Digits() int {
	return max(len(strconv.FormatInt(f.Min, 10)), len(strconv.FormatInt(f.Max, 10)))
}

// CommonKind is the one type that holds every geometry, with single ones promoted, or zero.
func (p *Profile) CommonKind() geom.Kind {
	kinds := slices.Sorted(slices.Values(p.Kinds))
	switch {
	case len(kinds) == 1:
		return kinds[0]
	case len(kinds) == 2 && kinds[1] != geom.Collection && multiOf(kinds[0]) == kinds[1]:
		return kinds[1]
	}
	return 0
}

func multiOf(kind geom.Kind) geom.Kind {
	if kind.IsMulti() {
		return kind
	}
	return kind + geom.MultiPoint - geom.Point
}

// MixedKindsError is the error for mixed geometry in a format that holds one family.
func (p *Profile) MixedKindsError(file string) error {
	var names []string
	for _, kind := range p.Kinds {
		names = append(names, kind.String())
	}
	return fault.New(fault.InvalidArgument,
		"%s can hold only points, only lines or only polygons, and the dataset has %s.",
		file, strings.Join(names, ", ")).
		WithHint("Export to GeoPackage, or keep one family with run_sql: ST_CollectionExtract(geom, " +
			"3) takes the polygons, " +
			"and WHERE GeometryType(geom) LIKE '%%POLYGON' takes their rows.")
}
