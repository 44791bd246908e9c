package flowfile

import "math"

// Errors are means over the pixels whose true vector is known.
type Errors struct {
	Endpoint float64 // pixels
	Angular  float64 // degrees between (u, v, 1) and its true counterpart
	Known    int     // at 0 there are no means, and both are NaN
}

// Compare measures f, which has one vector for each gridSize pixels across and
// down, against the truth at every pixel. A true vector is unknown if either
// part is NaN or above 1e9 in size.
func Compare(f Field, gridSize int, truth Field) Errors {
	const largestKnown = 1e9
	var e Errors
	for y := range truth.Height {
		for x := range truth.Width {
			tu, tv := truth.at(x, y)
			if known := math.Abs(tu) <= largestKnown && math.Abs(tv) <= largestKnown; !known {
				continue
			}
			u, v := f.at(x/gridSize, y/gridSize)
			distance := math.Hypot(u-tu, v-tv)
			e.Endpoint += distance
			// The cross product's length over the dot product; an arccosine loses small angles.
			e.Angular += math.Atan2(math.Hypot(distance, u*tv-v*tu), u*tu+v*tv+1)
			e.Known++
		}
	}
	e.Endpoint /= float64(e.Known)
	e.Angular *= 180 / math.Pi / float64(e.Known)
	return e
}

func (f Field) at(x, y int) (u, v float64) {
	i := 2 * (y*f.Width + x)
	return float64(f.Vectors[i]), float64(f.Vectors[i+1])
}
