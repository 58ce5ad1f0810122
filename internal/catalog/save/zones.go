package save

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/geo/crs"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// An easting is valid in every zone, so rows of another zone land hundreds of kilometres off and look no different.

var (
	zoneField = regexp.MustCompile(`(?i)^((utm|mga|gk|grid)[_ ]?)?(zone|zona|带号)([_ ]?(no|nr|num|number))?$`)
	zoneOfCRS = regexp.MustCompile(`(?i)\bzone (\d+)`)
	zoneValue = regexp.MustCompile(`(?i)^(?:utm|zone)?\s*(\d\d?)\s*[a-z]?$`)
)

const mostZones = 60

// noteOtherZones says so if a field shows that rows lie in other zones than that of the CRS which all were given.
func noteOtherZones(c *catalog.Call, d *query.Dataset, system *crs.CRS, notes *note.List) error {
	own := zoneOfCRS.FindStringSubmatch(system.Name)
	if own == nil {
		return nil
	}
	for _, column := range d.Columns {
		if !zoneField.MatchString(column.Name) {
			continue
		}
		zones, err := zonesIn(c, d, column.Name)
		if err != nil {
			return err
		}
		// A field that lacks the CRS's own number is of some other kind of zone.
		if len(zones) > 1 && slices.Contains(zones, own[1]) {
			notes.Add(note.CRSSuspect, "The field %s names the zones %s, but every row was placed in zone %s. "+
				"The others lie hundreds of kilometres off. Save the rows of each zone with ST_Transform(ST_SetSRID(geom, "+
				"its EPSG code), 4326), joined by UNION ALL.", column.Name, fault.List(zones, 8), own[1])
		}
	}
	return nil
}

// zonesIn lists the numbers of the zones in a field, or none if it has other values too.
func zonesIn(c *catalog.Call, d *query.Dataset, field string) (zones []string, err error) {
	const mostSpellings = 2000
	statement, err := c.PrepareOver(fmt.Sprintf(
		"SELECT DISTINCT trim(%[1]s::VARCHAR) AS zone FROM source WHERE trim(%[1]s::VARCHAR) <> '' ORDER BY 1 LIMIT %d",
		duckdb.Name(field), mostSpellings), d)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	rows, err := statement.All()
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		match := zoneValue.FindStringSubmatch(fmt.Sprint(row[0]))
		if match == nil {
			return nil, nil
		}
		number, _ := strconv.Atoi(match[1])
		if number > mostZones {
			return nil, nil
		}
		if zone := strconv.Itoa(number); !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones, nil
}
