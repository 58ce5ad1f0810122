package mapdoc

import (
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strings"

	"github.com/alidade-gis/alidade/internal/carto/glstyle"
)

// The colours are ColorBrewer's (Cynthia Brewer, Apache 2.0), and those that Matplotlib has under the same names.
// terrain, distinct and earth are Alidade's own.
var (
	sequential = map[string]string{
		"viridis": "440154 472d7b 3b528b 2c728e 21918c 28ae80 5ec962 addc30 fde725",
		"plasma":  "0d0887 4c02a1 7e03a8 aa2395 cc4778 e66c5c f89540 fdc527 f0f921",
		"inferno": "000004 210c4a 57106e 8a226a bc3754 e45a31 f98e09 f9cb35 fcffa4",
		"magma":   "000004 1d1147 51127c 832681 b73779 e75263 fc8961 fec488 fcfdbf",
		"cividis": "00224e 1a386f 434e6c 61656f 7d7c78 9b9476 bcae6c dec958 fee838",
		"turbo":   "30123b 434eba 4685fa 28bceb 1ae4b6 55fa76 a4fc3c d9e436 faba39 fb7e21 e4450a b91e02 7a0403",
		"jet":     "000080 0000ff 0080ff 16ffe1 7dff7a e4ff13 ff9400 ff1e00 800000",
		"blues":   "deebf7 c6dbef 9ecae1 6baed6 4292c6 2171b5 08519c",
		"greens":  "e5f5e0 c7e9c0 a1d99b 74c476 41ab5d 238b45 006d2c",
		"oranges": "fee6ce fdd0a2 fdae6b fd8d3c f16913 d94801 a63603",
		"reds":    "fee0d2 fcbba1 fc9272 fb6a4a ef3b2c cb181d a50f15",
		"purples": "efedf5 dadaeb bcbddc 9e9ac8 807dba 6a51a3 54278f",
		"greys":   "f0f0f0 d9d9d9 bdbdbd 969696 737373 525252 252525",
		"gray":    "000000 ffffff",
		"ylorrd":  "ffffcc ffeda0 fed976 feb24c fd8d3c fc4e2a e31a1c bd0026",
		"ylgnbu":  "ffffd9 edf8b1 c7e9b4 7fcdbb 41b6c4 1d91c0 225ea8 253494",
		"ylgn":    "ffffe5 f7fcb9 d9f0a3 addd8e 78c679 41ab5d 238443 006837",
		"terrain": "a9cc9c cfdfae f0eabd e8cf9c d2ab7e b69279 f5f1ec",
	}
	diverging = map[string]string{
		"spectral": "d53e4f f46d43 fdae61 fee08b ffffbf e6f598 abdda4 66c2a5 3288bd",
		"rdylgn":   "d73027 f46d43 fdae61 fee08b ffffbf d9ef8b a6d96a 66bd63 1a9850",
		"rdylbu":   "d73027 f46d43 fdae61 fee090 ffffbf e0f3f8 abd9e9 74add1 4575b4",
		"rdbu":     "b2182b d6604d f4a582 fddbc7 f7f7f7 d1e5f0 92c5de 4393c3 2166ac",
		"brbg":     "8c510a bf812d dfc27d f6e8c3 f5f5f5 c7eae5 80cdc1 35978f 01665e",
		"coolwarm": "3b4cc0 6282ea 8db0fe b9d0f9 dddcdc f5c4ac f4987a dd5f4b b40426",
	}
	qualitative = map[string]string{
		"distinct": "2f6fad e8842c 3f9b56 cf3f4a 8a63b8 1fa8b0 d9b420 d473b0 8b5e45 9cc04a 24406b f2a99a",
		"earth":    "7a5230 1f7a72 b3436f 6b7d1f 4a4f8f c9952b 8c2f26 5d8aa0 a98bb5 3d4a3a d9a37a 8f9399",
		"pastel":   "8dd3c7 ffffb3 bebada fb8072 80b1d3 fdb462 b3de69 fccde5 bc80bd ccebc5 ffed6f e5c494",
	}
)

// RampNames lists the ramps by what they suit.
func RampNames() map[string][]string {
	names := func(ramps map[string]string) []string { return slices.Sorted(maps.Keys(ramps)) }
	return map[string][]string{
		"sequential": names(sequential),
		"diverging":  names(diverging),
		"categories": names(qualitative),
	}
}

// Ramp is colours in order.
type Ramp struct {
	Stops []color.NRGBA
	// discrete says that the stops are used one by one, as far as they go.
	discrete bool
	// diverges says that its middle is a neutral colour, between two hues.
	diverges bool
}

// ParseRamp reads a ramp's name, with _r to reverse it, or colours between commas.
func ParseRamp(text string) (r Ramp, err error) {
	name, reversed := strings.CutSuffix(text, "_r")
	stops := strings.Split(text, ",")
	if len(stops) == 1 && !strings.HasPrefix(text, "#") {
		groups := RampNames()
		name, err = Choose("ramp", name, slices.Concat(groups["sequential"], groups["diverging"], groups["categories"]))
		if err != nil {
			return r, err
		}
		stops = strings.Fields(sequential[name] + diverging[name] + qualitative[name])
	}
	r.discrete = sequential[name]+diverging[name] == ""
	r.diverges = diverging[name] != ""
	for _, stop := range stops {
		if stop = strings.TrimSpace(stop); CheckColor(&stop) != nil {
			return r, CheckColor(&stop)
		}
		c, _ := glstyle.ParseColor(stop)
		r.Stops = append(r.Stops, c)
	}
	if reversed {
		slices.Reverse(r.Stops)
	}
	return r, nil
}

// At is the colour at a share of the way along.
func (r Ramp) At(share float64) color.NRGBA {
	place := max(0, min(1, share)) * float64(len(r.Stops)-1)
	return glstyle.Mix(r.Stops[int(place)], r.Stops[min(len(r.Stops)-1, int(place)+1)], place-float64(int(place)))
}

// Spread gives the colour of class i of count, from one end to the other.
func (r Ramp) Spread(i, count int) string {
	if count == 1 {
		return Hex(r.At(0.5))
	}
	return Hex(r.At(float64(i) / float64(count-1)))
}

// Pick gives the colour of category i of count. Past its last stop, a palette starts again in lighter and darker
// shades.
func (r Ramp) Pick(i, count int) string {
	if !r.discrete {
		return r.Spread(i, count)
	}
	round := i / len(r.Stops)
	shade := uint8(255 * (1 - round%2))
	return Hex(
		glstyle.Mix(r.Stops[i%len(r.Stops)], color.NRGBA{shade, shade, shade, 255}, min(0.8, 0.3*float64((round+1)/2))))
}

// Hex is a colour as #rrggbb, with its opacity after that if it has any.
func Hex(c color.NRGBA) string {
	text := fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, c.A)
	return strings.TrimSuffix(text, "ff")
}
