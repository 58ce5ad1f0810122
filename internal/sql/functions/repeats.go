package functions

import (
	"encoding/binary"
	"slices"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// A join puts a county in the row of each of its parcels, and DuckDB then asks for its boundary or its area in each.
// Every function gives the same result for the same arguments, so that is worked out once.

// worthRemembering is the size in bytes of the geometries for which a look-up costs far less than any work.
const worthRemembering = 4096

// repeatedCall is a function and its geometries. Its other arguments are the name in a spatial.CacheKey.
type repeatedCall struct {
	function   string
	geometries [2]*spatial.Value
}

// canRemember reports whether the arguments are one or two geometries, and otherwise numbers, flags and texts.
func (c *call) canRemember() bool {
	for _, t := range c.types {
		if !slices.ContainsFunc(plainTypes, t.Is) {
			return false
		}
	}
	// A window function has one more vector, for its partition.
	return len(c.geometries) > 0 && len(c.geometries) <= 2 && len(c.in.Vectors) == len(c.types)
}

var plainTypes = []duckdb.Type{duckdb.Geometry, duckdb.Double, duckdb.BigInt, duckdb.Boolean, duckdb.Varchar}

// recurs reports whether each of the row's geometries is large, and has come before.
func (c *call) recurs() bool {
	for _, i := range c.geometries {
		if !c.decoders[i].Recurs() || c.g[i] == nil || len(c.bytes(i)) < worthRemembering {
			return false
		}
	}
	return true
}

// remember writes the row's result, and works it out only if no earlier row had the same arguments.
func (c *call) remember(run func(*call) (any, error), w *writer) (err error) {
	owner, size := repeatedCall{function: c.name}, 0
	for at, i := range c.geometries {
		owner.geometries[at] = c.g[i]
		size += len(c.bytes(i))
	}
	key := spatial.CacheKey{Owner: owner, Name: string(c.otherArguments())}
	result, known := c.Cached(key)
	if !known {
		if result, err = run(c); err != nil {
			return err
		}
		c.Cache(key, result, size)
	}
	w.setShared(c.row, result)
	return nil
}

// otherArguments encodes the type of each argument, and the value of each that is no geometry.
func (c *call) otherArguments() (encoded []byte) {
	for i, t := range c.types {
		encoded = append(encoded, byte(slices.IndexFunc(plainTypes, t.Is)))
		switch {
		case !c.given(i):
			encoded[len(encoded)-1] |= 0x80
		case t.Is(duckdb.Geometry):
		case t.Is(duckdb.Boolean):
			encoded = append(encoded, *duckdb.At[byte](&c.in.Vectors[i], c.row))
		case t.Is(duckdb.Varchar):
			encoded = append(binary.AppendUvarint(encoded, uint64(len(c.bytes(i)))), c.bytes(i)...)
		default:
			encoded = append(encoded, duckdb.At[[8]byte](&c.in.Vectors[i], c.row)[:]...)
		}
	}
	return encoded
}
