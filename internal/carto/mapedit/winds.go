package mapedit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/carto/glstyle"
	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// compass has the sixteen points clockwise from north, each with its names.
var compass = []string{
	"N 北", "NNE 北东北 北北东 东北偏北", "NE 东北", "ENE 东东北 东北东 东北偏东",
	"E 东", "ESE 东东南 东南东 东南偏东", "SE 东南", "SSE 南东南 南南东 东南偏南",
	"S 南", "SSW 南西南 南南西 西南偏南", "SW 西南", "WSW 西西南 西南西 西南偏西",
	"W 西", "WNW 西西北 西北西 西北偏西", "NW 西北", "NNW 北西北 北北西 西北偏北",
}

// calms are the names of the row for still air, which has no direction to draw.
var calms = []string{"C", "CALM", "静", "静风"}

// compassPoint finds a direction by its name or its degrees. It gives -1 for anything else.
func compassPoint(text string) int {
	if degrees, err := strconv.ParseFloat(text, 64); err == nil && math.Mod(degrees, 22.5) == 0 && degrees >= 0 {
		return int(math.Mod(degrees, 360) / 22.5)
	}
	return slices.IndexFunc(compass, func(names string) bool {
		return slices.Contains(strings.Fields(names), strings.TrimSuffix(text, "风"))
	})
}

// readWinds takes a table whose first column is where the wind comes from, and whose second is how often.
func readWinds(s *mapsource.Session, d *query.Dataset) ([]float64, error) {
	wrong := func(format string, args ...any) error {
		return fault.Within("The winds in "+d.Name, fault.New(fault.InvalidArgument, format, args...).
			WithHint("Give a row for each of 8 or 16 directions: first the direction, as NE, 东北 or 45, and then its "+
				"frequency. Count a record of observations with run_sql first."))
	}
	if len(d.Columns) < 2 || d.Rows > 17 {
		return nil, wrong("It has %d rows of %d columns.", d.Rows, len(d.Columns))
	}
	statement, err := s.Catalog.PrepareOver(
		"SELECT #1::VARCHAR, TRY_CAST(rtrim(#2::VARCHAR, '%') AS DOUBLE) FROM source",
		d,
	)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	rows, err := statement.All()
	if err != nil {
		return nil, err
	}
	winds, step := slices.Repeat([]float64{-1}, len(compass)), 2
	for _, row := range rows {
		name := strings.ToUpper(strings.TrimSpace(glstyle.Text(row[0])))
		frequency, isNumber := mapsource.StyleValues(row)[1].(float64)
		point := compassPoint(name)
		switch {
		case slices.Contains(calms, name):
			continue
		case point < 0 || winds[point] >= 0:
			return nil, wrong("%.40q is no direction, or is there twice.", name)
		case !isNumber || frequency < 0:
			return nil, wrong("%s has no frequency.", name)
		}
		winds[point], step = frequency, min(step, 2-point%2)
	}
	var frequencies []float64
	for point := 0; point < len(compass); point += step {
		if winds[point] < 0 {
			return nil, wrong("%s is missing.", strings.Fields(compass[point])[0])
		}
		frequencies = append(frequencies, winds[point])
	}
	if slices.Max(frequencies) == 0 {
		return nil, wrong("Every frequency is 0.")
	}
	return frequencies, nil
}
