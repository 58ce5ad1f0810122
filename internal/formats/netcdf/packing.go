package netcdf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// packing says what the stored values of an array mean. A real value is the stored one times scale, plus offset.
type packing struct {
	scale, offset float64
	missing       []float64
	// Stored values outside low and high are missing too.
	low, high float64
	// wrap is added to negative values, for unsigned integers that the format could only store as signed.
	wrap float64
	// divided says that the file's scale was taken as a divisor.
	divided bool
}

// defaultFills is what the NetCDF library leaves where nothing was written.
var defaultFills = map[string]float64{
	"Int16": -32767, "Int32": -2147483647, "Float32": 9.9692099683868690e36, "Float64": 9.9692099683868690e36,
}

// numbersOf gives the first of some attributes that an array has. Some programs write the numbers as text.
func numbersOf(array *gdal.Array, keys ...string) (numbers []float64, areFloats bool) {
	for _, key := range keys {
		attribute := array.Attributes[key]
		numbers = slices.Clone(attribute.Numbers)
		if number, err := strconv.ParseFloat(strings.TrimSpace(attribute.Text), 64); err == nil {
			numbers = []float64{number}
		}
		if attribute.Type == "Float32" {
			for i, number := range numbers {
				numbers[i] = driver.ShortestDecimal(number)
			}
		}
		if len(numbers) > 0 {
			return numbers, strings.HasPrefix(attribute.Type, "Float")
		}
	}
	return nil, false
}

func (f *file) packingOf(array *gdal.Array) packing {
	p := packing{scale: 1, low: math.Inf(-1), high: math.Inf(1)}
	if scale, _ := numbersOf(array, "scale_factor", "ScaleFactor", "Slope"); scale != nil && scale[0] != 0 {
		p.scale = scale[0]
	}
	if offset, _ := numbersOf(array, "add_offset", "Offset", "Intercept"); offset != nil {
		p.offset = offset[0]
	}
	if f.isHDF4 {
		p.followHDF4(array)
	}
	if strings.EqualFold(array.Attributes["_Unsigned"].Text, "true") {
		p.wrap = map[string]float64{"Int16": 1 << 16, "Int32": 1 << 32, "Byte": 1 << 8, "Int8": 1 << 8}[array.Type]
	}
	for _, key := range []string{"_FillValue", "missing_value", "FillValue", "MissingValue"} {
		values, _ := numbersOf(array, key)
		for _, v := range values {
			p.missing = append(p.missing, p.asStored(array, v))
		}
	}
	if fill, ok := defaultFills[array.Type]; ok && p.missing == nil && p.wrap == 0 && (p.scale == 1 || fill > 0) {
		p.missing = []float64{p.asStored(array, fill)}
	}
	p.readRange(array)
	return p
}

// followHDF4 takes the offset off before the scale, as that library defines it. MODIS's land products do not keep to
// one rule: their land surface temperature and emissivity add it afterwards, and their vegetation indices and some
// reflectances give the divisor, 10000.
func (p *packing) followHDF4(array *gdal.Array) {
	power := math.Log10(p.scale)
	if power >= 2 && power == math.Trunc(power) && !strings.HasPrefix(array.Type, "Float") {
		p.scale, p.divided = 1/p.scale, true
	}
	// An offset that is taken off stored integers is itself a whole number, or is far above 1.
	if p.offset == math.Trunc(p.offset) || math.Abs(p.offset) > 1 {
		p.offset *= -p.scale
	}
}

func (p *packing) asStored(array *gdal.Array, v float64) float64 {
	if array.Type == "Float32" {
		return float64(float32(v))
	}
	if v < 0 {
		return v + p.wrap
	}
	return v
}

// readRange leaves out a range of fractions for packed integers, which is meant for the real values, and often stale.
func (p *packing) readRange(array *gdal.Array) {
	fits := func(areFloats bool) bool {
		return p.scale == 1 && p.offset == 0 || !areFloats || strings.HasPrefix(array.Type, "Float")
	}
	if both, areFloats := numbersOf(array, "valid_range"); len(both) == 2 && fits(areFloats) {
		p.low, p.high = p.asStored(array, both[0]), p.asStored(array, both[1])
	}
	if low, areFloats := numbersOf(array, "valid_min"); low != nil && fits(areFloats) {
		p.low = p.asStored(array, low[0])
	}
	if high, areFloats := numbersOf(array, "valid_max"); high != nil && fits(areFloats) {
		p.high = p.asStored(array, high[0])
	}
	if p.low >= p.high {
		p.low, p.high = math.Inf(-1), math.Inf(1)
	}
}

// clear makes NaN of the stored values that are missing.
func (p packing) clear(values []float64) {
	for i, v := range values {
		if v < 0 {
			v += p.wrap
		}
		if v < p.low || v > p.high || slices.Contains(p.missing, v) {
			v = math.NaN()
		}
		values[i] = v
	}
}

// unpack makes real values of stored ones.
func (p packing) unpack(values []float64) {
	p.clear(values)
	for i, v := range values {
		values[i] = v*p.scale + p.offset
	}
}

// classesOf gives the names of a variable's codes, or nil.
func (p packing) classesOf(array *gdal.Array) map[int64]string {
	codes, names := array.Attributes["flag_values"].Numbers, strings.Fields(array.Attributes["flag_meanings"].Text)
	if len(codes) == 0 || len(codes) != len(names) || array.Attributes["flag_masks"].Numbers != nil {
		return nil
	}
	classes := map[int64]string{}
	for i, code := range codes {
		classes[int64(p.asStored(array, code))] = strings.ReplaceAll(names[i], "_", " ")
	}
	return classes
}
