package scene

import "math"

// Heights in the landscape, in frame heights from the top.
const (
	quayTop   = 0.765
	waterLine = 0.80
)

// landscape is the background's color at any point.
func landscape(x, y float64) rgba {
	if y < waterLine {
		return land(x, y)
	}
	depth := y - waterLine
	ripple := fractal(x*9, y*130, 2) - 0.5
	mirrored := land(x+ripple*(0.008+0.2*depth), waterLine-1.35*depth)
	return mirrored.mix(rgb(34, 74, 116), 0.35+1.5*depth).shade(0.95 + 0.25*ripple)
}

func land(x, y float64) rgba {
	if y >= quayTop {
		return masonry(x, y, 0.03, 0.0117, rgb(138, 126, 116))
	}
	if c, ok := town(x, y); ok {
		return c
	}
	if treetops := 0.56 + 0.07*fractal(x*2.5, 7, 2) + 0.022*math.Abs(2*fraction(x*55)-1); y > treetops {
		return rgb(34, 68, 62).mix(rgb(82, 118, 70), 2*fractal(x*60, y*45, 2)-0.5)
	}
	if ridge := 0.38 + 0.24*fractal(x*2.2+9, 3, 5); y > ridge {
		return rgb(74, 88, 128).shade(0.75+0.5*fractal(x*22+y*14, y*12, 3)).mix(rgb(170, 150, 164), 2.5*(y-ridge))
	}
	if ridge := 0.20 + 0.40*fractal(x*1.9+1, 11, 5); y > ridge {
		rock := fractal(x*26-y*18, y*14, 3)
		snow := rgb(122, 122, 166).mix(rgb(232, 220, 228), 30*(0.33+0.13*rock-y))
		return snow.shade(0.82+0.3*rock).mix(rgb(214, 176, 170), 2.5*(y-ridge))
	}
	return sky(x, y)
}

func sky(x, y float64) rgba {
	c := rgb(46, 92, 166).mix(rgb(150, 168, 204), y/0.25).mix(rgb(240, 186, 146), (y-0.14)/0.3)
	sun := math.Hypot(x-1.42, y-0.24)
	c = c.mix(rgb(244, 214, 164), 0.9*math.Exp(-7*sun))
	if sun < 0.045 {
		c = rgb(246, 238, 206)
	}
	return c.mix(rgb(236, 218, 214), min(3.5*(fractal(x*2.6, y*13, 4)-0.53), 0.8))
}

var walls = []rgba{rgb(196, 82, 66), rgb(226, 178, 84), rgb(92, 144, 172), rgb(226, 214, 194), rgb(118, 156, 116), rgb(212, 132, 98)}

// town is a row of gabled houses, with a railing before them.
func town(x, y float64) (rgba, bool) {
	const houseWidth, storey, railingTop = 0.135, 0.048, 0.738
	if y > railingTop && (y < railingTop+0.004 || fraction(x/0.0125) < 0.3) {
		return rgb(40, 42, 50), true
	}
	house, across := int(math.Floor(x/houseWidth)), fraction(x/houseWidth)
	eaves := railingTop - storey*float64(1+int(2.6*hash(house, 1))) - 0.008
	roof := eaves - 0.06*(1-math.Abs(2*across-1))
	switch {
	case y < roof:
		return rgba{}, false
	case y < roof+0.011:
		return rgb(92, 50, 46).shade(0.85 + 0.3*fraction(x/0.009)), true
	case across < 0.07 || across > 0.93:
		return rgba{}, false
	}
	column, floor := (across-0.11)/0.26, (y-eaves-0.004)/storey
	u, v := math.Abs(fraction(column)-0.5), math.Abs(fraction(floor)-0.5)
	if column > 0 && column < 3 && floor > 0 && u < 0.33 && v < 0.34 {
		if u > 0.25 || v > 0.28 || u < 0.035 || v < 0.025 {
			return rgb(230, 226, 216), true
		}
		if hash(3*house+int(column), 5+int(floor)) > 0.65 {
			return rgb(240, 204, 112), true
		}
		return rgb(44, 58, 84), true
	}
	wall := walls[(house%len(walls)+len(walls))%len(walls)]
	return wall.shade(0.86 + 0.1*across + 0.1*fraction(y/0.011)), true
}

func masonry(x, y, length, height float64, stone rgba) rgba {
	course := math.Floor(y / height)
	along := x/length + course/2
	if fraction(y/height) < 0.2 || fraction(along) < 0.08 {
		return stone.shade(0.55)
	}
	return stone.shade(0.8 + 0.4*hash(int(math.Floor(along)), int(course)))
}

var gores = []rgba{rgb(222, 56, 52), rgb(240, 230, 212), rgb(240, 172, 48), rgb(240, 230, 212), rgb(34, 130, 150), rgb(240, 230, 212)}

// balloon is the moving object, around the center of an envelope of radius 1.
func balloon(x, y float64) rgba {
	const shoulder, mouth, basketTop, basketBottom = 0.55, 1.32, 1.56, 1.78
	halfWidth := math.Sqrt(max(1-y*y, 0))
	if y > shoulder {
		halfWidth = 0.835 - (y-shoulder)*(0.66+0.2*(y-shoulder))
	}
	switch side := math.Abs(x); {
	case y < mouth && side < halfWidth:
		gore := (math.Asin(x/halfWidth)/math.Pi + 0.5) * 11
		c := gores[int(gore)%len(gores)]
		if y > 1.16 || math.Abs(y-0.3-0.22*math.Abs(fraction(gore)-0.5)) < 0.07 {
			c = rgb(44, 52, 104)
		}
		return c.shade((0.84 + 0.14*x/halfWidth - 0.07*y) * (0.9 + 0.1*math.Sin(math.Pi*fraction(gore))))
	case y >= mouth && y < basketTop && math.Abs(side-0.19+0.25*(y-mouth)) < 0.012:
		return rgb(50, 40, 36)
	case y >= basketTop && y < basketBottom && side < 0.15:
		return masonry(x, y, 0.1, 0.06, rgb(156, 108, 60))
	}
	return rgba{}
}

func fraction(x float64) float64 { return x - math.Floor(x) }

// hash gives each point of the integer grid a fixed number from 0 to 1.
func hash(x, y int) float64 {
	h := uint32(x)*0x9e3779b1 + uint32(y)*0x85ebca77
	h = (h ^ h>>15) * 0x2c1b3c6d
	h = (h ^ h>>12) * 0x297a2d39
	return float64(h^h>>15) / (1 << 32)
}

// fractal sums octaves of smoothly interpolated hashes, to a value from 0 to 1.
func fractal(x, y float64, octaves int) float64 {
	sum, total, weight := 0.0, 0.0, 1.0
	for range octaves {
		i, j := int(math.Floor(x)), int(math.Floor(y))
		u, v := x-float64(i), y-float64(j)
		u, v = u*u*(3-2*u), v*v*(3-2*v)
		sum += weight * ((1-v)*((1-u)*hash(i, j)+u*hash(i+1, j)) + v*((1-u)*hash(i, j+1)+u*hash(i+1, j+1)))
		total, weight = total+weight, weight/2
		x, y = 2.1*x+17, 2.1*y+5
	}
	return sum / total
}
