package geojson

import (
	"encoding/json"
	"fmt"
	"math"
)

// position is x and y, and perhaps Z and M.
type position []float64

// UnmarshalJSON stops at an ordinate that is unknown, which is written as null or "NaN".
func (p *position) UnmarshalJSON(text []byte) error {
	var ordinates []any
	if err := json.Unmarshal(text, &ordinates); err != nil {
		return err
	}
	*p = nil
	for _, ordinate := range ordinates {
		number, isNumber := ordinate.(float64)
		if !isNumber {
			break
		}
		*p = append(*p, number)
	}
	return nil
}

// pathsIn reads the member points, paths or rings. member is what to write back once the paths have been changed.
func pathsIn(geometry map[string]json.RawMessage, key string) (paths [][]position, member any, err error) {
	paths = make([][]position, 1)
	member = &paths
	if key == "points" {
		member = &paths[0]
	}
	if json.Unmarshal(geometry[key], member) != nil {
		return nil, nil, errCoordinates
	}
	for _, path := range paths {
		for _, p := range path {
			if len(p) < 2 {
				return nil, nil, errCoordinates
			}
		}
	}
	return paths, member, nil
}

var pathKeys = []string{"points", "paths", "rings"}

// settleLayout gives all of a geometry's positions the same ordinates, and says in the geometry which those are, since
// GDAL does not look at what the file says. It reports whether Z or M had to be dropped, as some of it was unknown.
func settleLayout(geometry map[string]json.RawMessage, hasZ, hasM bool) (dropped bool, err error) {
	hasZ, hasM = hasZ || string(geometry["hasZ"]) == "true", hasM || string(geometry["hasM"]) == "true"
	for _, key := range pathKeys {
		if geometry[key] == nil {
			continue
		}
		paths, member, err := pathsIn(geometry, key)
		if err != nil {
			return false, err
		}
		least, most := math.MaxInt, 0
		for _, path := range paths {
			for _, p := range path {
				least, most = min(least, len(p)), max(most, len(p))
			}
		}
		for _, path := range paths {
			for i := range path {
				path[i] = path[i][:least]
			}
		}
		isMeasure := hasM && !hasZ && least == 3
		geometry["hasZ"] = fmt.Append(nil, least > 2 && !isMeasure)
		geometry["hasM"] = fmt.Append(nil, least > 3 || isMeasure)
		geometry[key], err = json.Marshal(member)
		return most > least, err
	}
	var x float64
	if text := geometry["x"]; text != nil && (string(text) == "null" || json.Unmarshal(text, &x) != nil) {
		// That is how an empty point is written.
		clear(geometry)
	}
	for _, key := range []string{"z", "m"} {
		if text := geometry[key]; string(text) == "null" || json.Unmarshal(text, &x) != nil {
			delete(geometry, key)
		}
	}
	return false, nil
}
