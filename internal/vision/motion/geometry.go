package motion

import (
	"image"
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// vec is a place or a displacement, in cells unless it says otherwise.
type vec struct{ x, y float32 }

func (a vec) plus(b vec) vec      { return vec{a.x + b.x, a.y + b.y} }
func (a vec) minus(b vec) vec     { return vec{a.x - b.x, a.y - b.y} }
func (a vec) times(k float32) vec { return vec{k * a.x, k * a.y} }
func (a vec) dot(b vec) float32   { return a.x*b.x + a.y*b.y }
func (a vec) cross(b vec) float32 { return a.x*b.y - a.y*b.x }
func (a vec) length() float32     { return sqrt(a.dot(a)) }

// toward returns the point that share of the way to b.
func (a vec) toward(b vec, share float32) vec { return a.plus(b.minus(a).times(share)) }

// heading returns the direction in degrees clockwise from up.
func (a vec) heading() float64 {
	return math.Mod(math.Atan2(float64(a.x), float64(-a.y))*180/math.Pi+360, 360)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func floor(x float32) int    { return int(math.Floor(float64(x))) }
func round(x float32) int    { return floor(x + 0.5) }

// rate returns the share by which a running mean with that time constant moves in that time.
func rate(elapsed, constant float32) float32 { return elapsed / (elapsed + constant) }

// box is a rectangle in cells, where the first cell reaches from 0 to 1.
type box struct{ min, max vec }

// noBox grows into the first thing that it is joined with.
var noBox = box{vec{1e9, 1e9}, vec{-1e9, -1e9}}

func cellBox(x, y int) box {
	return box{vec{float32(x), float32(y)}, vec{float32(x + 1), float32(y + 1)}}
}

func (b box) size() vec       { return vec{max(b.max.x-b.min.x, 0), max(b.max.y-b.min.y, 0)} }
func (b box) area() float32   { return b.size().x * b.size().y }
func (b box) center() vec     { return b.min.toward(b.max, 0.5) }
func (b box) moved(d vec) box { return box{b.min.plus(d), b.max.plus(d)} }
func (b box) grown(margin float32) box {
	return box{b.min.minus(vec{margin, margin}), b.max.plus(vec{margin, margin})}
}

func (b box) toward(c box, share float32) box {
	return box{b.min.toward(c.min, share), b.max.toward(c.max, share)}
}

func (b box) union(c box) box {
	return box{vec{min(b.min.x, c.min.x), min(b.min.y, c.min.y)}, vec{max(b.max.x, c.max.x), max(b.max.y, c.max.y)}}
}

func (b box) intersection(c box) box {
	return box{vec{max(b.min.x, c.min.x), max(b.min.y, c.min.y)}, vec{min(b.max.x, c.max.x), min(b.max.y, c.max.y)}}
}

// gap returns the distance between two boxes, which is 0 if they touch.
func (b box) gap(c box) float32 {
	return vec{max(b.min.x-c.max.x, c.min.x-b.max.x, 0), max(b.min.y-c.max.y, c.min.y-b.max.y, 0)}.length()
}

func whole(size compute.Size) box { return box{max: vec{float32(size.Width), float32(size.Height)}} }

// cells returns those of a grid whose centers lie in the box.
func (b box) cells(grid compute.Size) image.Rectangle { return b.scaled(vec{1, 1}, grid) }

// scaled returns the box in units of which a cell has that many, within a picture of that size.
func (b box) scaled(cell vec, within compute.Size) image.Rectangle {
	r := image.Rectangle{image.Pt(round(b.min.x*cell.x), round(b.min.y*cell.y)), image.Pt(round(b.max.x*cell.x), round(b.max.y*cell.y))}
	return r.Intersect(image.Rect(0, 0, within.Width, within.Height))
}

// transform is an affine map of places.
type transform struct{ shift, x, y vec }

var identity = transform{x: vec{1, 0}, y: vec{0, 1}}

func (t *transform) turn(p vec) vec  { return vec{t.x.x*p.x + t.y.x*p.y, t.x.y*p.x + t.y.y*p.y} }
func (t *transform) apply(p vec) vec { return t.turn(p).plus(t.shift) }

// after returns the map that does u, and then t.
func (t *transform) after(u transform) transform {
	return transform{t.apply(u.shift), t.turn(u.x), t.turn(u.y)}
}

func (t *transform) inverse() transform {
	k := 1 / t.x.cross(t.y)
	back := transform{x: vec{k * t.y.y, -k * t.x.y}, y: vec{-k * t.y.x, k * t.x.x}}
	back.shift = back.turn(t.shift).times(-1)
	return back
}

// reach returns the most that a corner of a picture of that size moves.
func (t *transform) reach(size compute.Size) (longest float32) {
	far := whole(size).max
	for _, corner := range [...]vec{{}, {far.x, 0}, {0, far.y}, far} {
		longest = max(longest, t.apply(corner).minus(corner).length())
	}
	return longest
}

// sample interpolates a plane at a place, counted from the center of its first sample. Beyond its borders it returns false.
func sample(values []float32, size compute.Size, p vec) (float32, bool) {
	if !(p.x >= 0 && p.y >= 0 && p.x <= float32(size.Width-1) && p.y <= float32(size.Height-1)) {
		return 0, false
	}
	x, y := min(int(p.x), size.Width-2), min(int(p.y), size.Height-2)
	fx, fy, i := p.x-float32(x), p.y-float32(y), y*size.Width+x
	top, bottom := values[i]+fx*(values[i+1]-values[i]), values[i+size.Width]+fx*(values[i+size.Width+1]-values[i+size.Width])
	return top + fy*(bottom-top), true
}
