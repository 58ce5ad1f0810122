package formats

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

const (
	esriHeader  = "ncols 2\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\n"
	grassHeader = "north: 220\nsouth: 200\neast: 120\nwest:100\nrows: 2\ncols: 2\n"
)

func TestASCIIGridsKeepEveryValue(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"integers":           {esriHeader + "1 2\n3 4", "Int32 [1 2 3 4]"},
		"declared nan":       {esriHeader + "NODATA_value nan\n10 nan\n30 20\n", "Int32 [10 NaN 30 20]"},
		"nan comes first":    {esriHeader + "NaN 1.5\n-nan inf\n", "Float32 [NaN 1.5 NaN NaN]"},
		"nan beside nodata":  {esriHeader + "NODATA_value -1\nNA -1\n1.#QNAN 0\n", "Int32 [NaN NaN NaN 0]"},
		"a word for nodata":  {esriHeader + "NODATA_value none\nnone 2\n3 4\n", "Int32 [NaN 2 3 4]"},
		"the lowest float":   {esriHeader + "NODATA_value -3.4028235e38\n-3.4028235e38 2 3 4", "Float64 [NaN 2 3 4]"},
		"past 32 bits":       {esriHeader + "1 2\n-3000000000 3000000001\n", "Float64 [1 2 -3e+09 3.000000001e+09]"},
		"many digits":        {esriHeader + "0.1 2\n1234.56789 1e-50", "Float64 [0.1 2 1234.56789 1e-50]"},
		"exponents":          {esriHeader + "1e3 25E-1\n1.5D+02 +4\n", "Float32 [1000 2.5 150 4]"},
		"commas after cells": {esriHeader + "1, 2,\n3, 4\r\n\x1a", "Int32 [1 2 3 4]"},
		"decimal commas": {
			"ncols 2\nnrows 2\nxllcorner 100,0\nyllcorner 200,0\ncellsize 10,0\nnodata_value -9,9\n1,5 -9,9\n3 4,25\n",
			"Float64 [1.5 NaN 3 4.25]",
		},
		"a corner and a centre": {
			"\uFEFF NCOLS 2\r\n\r\n NROWS 2\r\n XLLCENTER 105\r\n YLLCORNER 200\r\n CELLSIZE 10\r\n1 2 3 4",
			"Int32 [1 2 3 4]",
		},
		"GRASS":        {grassHeader + "1 *\n3 4\n", "Int32 [1 NaN 3 4]"},
		"GRASS scaled": {grassHeader + "null: -1\ntype: float\nmultiplier: 0.5\n1 -1 3 4", "Float32 [0.5 NaN 1.5 2]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := must(OpenRaster(put(t, "a.asc", c.text), layer.ReadOptions{}))
			defer r.Close()
			equal(t, "cells", fmt.Sprint(r.Bands[0].Type, " ", must(r.Read(0, r.Whole()))), c.want)
			equal(t, "extent", r.Info().Extent, []float64{100, 200, 120, 220})
		})
	}
}

func TestASCIIGridWhoseOnlyFractionIsLast(t *testing.T) {
	text := "ncols 400\nnrows 400\nxllcorner 0\nyllcorner 0\ncellsize 1\n" + strings.Repeat("1 ", 400*400-1) + "1.75"
	equal(t, "max", *must(describeRaster(put(t, "a.asc", text))).Bands[0].Max, 1.75)
}

func TestGRASSGridInDegrees(t *testing.T) {
	text := "north: 0:30N\nsouth: 1:15S\neast: 10E\nwest: 2:00:36W\nrows: 1\ncols: 1\n7\n"
	extent := must(describeRaster(put(t, "a.asc", text))).Extent
	equal(t, "extent", fmt.Sprintf("%.4f", extent), "[-2.0100 -1.2500 10.0000 0.5000]")
}

func TestASCIIGridsThatCannotBeTrusted(t *testing.T) {
	for name, c := range map[string]struct{ text, says string }{
		"no origin":      {"ncols 2\nnrows 2\ncellsize 10\n1 2\n3 4\n", "no number for xllcorner"},
		"no cell size":   {strings.Replace(esriHeader, "cellsize 10", "cellsize 0", 1) + "1 2 3 4", "no size"},
		"endless cells":  {strings.Replace(esriHeader, "cellsize 10", "cellsize 1e308", 1) + "1 2 3 4", "largest"},
		"two marks":      {esriHeader + "1,234 2.5\n3 4\n", "decimal mark"},
		"too many cells": {esriHeader + "1 2 3 4 5", "has 5"},
		"no cells":       {esriHeader, "has 0"},
		"x, y and z":     {"100 200 1\n110 200 2\n", "header"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := describeRaster(put(t, "a.asc", c.text))
			wantFault(t, err, fault.Unreadable)
			equal(t, err.Error(), strings.Contains(err.Error(), c.says), true)
		})
	}
}
