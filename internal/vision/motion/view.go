package motion

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// view is what a camera usually shows: how sharp it is, and its coarse layout.
type view struct {
	size         compute.Size
	usual, now   []float32 // means of coarse cells
	counts       []float32 // their watched samples
	sharpness    float32
	age, strange float32 // seconds that it has been learnt for, and that the picture has differed
}

// Set on the cameras of docs/performance.md, as they are and spoiled.
const (
	viewCell     = 4   // samples a side
	viewBlock    = 8   // cells a side, in which the layout is compared
	viewTime     = 30  // seconds in which it follows the daylight
	viewAccepted = 600 // seconds after which a new view that is sharp becomes the usual one
	minSharpness = 0.4 // of the usual, against the brightness
	minLikeness  = 0.5 // the correlation of a block that is as usual
	minAlike     = 0.3 // the share of the blocks that must be
)

func (v *view) isSpoiled(p *flow.Picture, watched []int32, elapsed float32) bool {
	sharpness := v.measure(p, watched)
	if v.age == 0 {
		v.usual, v.sharpness, v.age = append(v.usual[:0], v.now...), sharpness, elapsed
		return false
	}
	blurred := sharpness < minSharpness*v.sharpness
	if !blurred && v.alike() >= minAlike {
		share := rate(elapsed, v.age)
		for i, value := range v.now {
			v.usual[i] += share * (value - v.usual[i])
		}
		v.sharpness, v.age, v.strange = v.sharpness+share*(sharpness-v.sharpness), min(v.age+elapsed, viewTime), 0
		return false
	}
	if v.strange += elapsed; v.strange > viewAccepted && sharpness > minSharpness*minSharpness*v.sharpness {
		v.age = 0
	}
	return true
}

// measure fills in the coarse cells, and returns the sharpness: the root mean square of the curvature, over the mean brightness.
func (v *view) measure(p *flow.Picture, watched []int32) float32 {
	if v.now == nil {
		v.size = flow.Grid(p.Size, viewCell)
		v.now, v.counts = make([]float32, v.size.Area()), make([]float32, v.size.Area())
	}
	clear(v.now)
	clear(v.counts)
	var sum, curvature, count float32
	for _, i := range watched {
		x, y, value := int(i%int32(p.Width)), int(i/int32(p.Width)), p.Values[i]
		at := y/viewCell*v.size.Width + x/viewCell
		v.now[at], v.counts[at] = v.now[at]+value, v.counts[at]+1
		if x > 0 && y > 0 && x < p.Width-1 && y < p.Height-1 && (x+y)%2 == 0 {
			bend := 4*value - p.Values[i-1] - p.Values[i+1] - p.Values[int(i)-p.Width] - p.Values[int(i)+p.Width]
			sum, curvature, count = sum+value, curvature+bend*bend, count+1
		}
	}
	for i := range v.now {
		v.now[i] /= max(v.counts[i], 1)
	}
	return sqrt(curvature*count) / (sum + count + 1e-6)
}

// alike returns the share of the blocks that look as usual, of those that usually show something.
func (v *view) alike() float32 {
	same, all := 0, 0
	for block := range flow.Grid(v.size, viewBlock).Area() {
		across := compute.CeilDiv(v.size.Width, viewBlock)
		var n, a, b, aa, bb, ab float32
		for y := block / across * viewBlock; y < min((block/across+1)*viewBlock, v.size.Height); y++ {
			for x := block % across * viewBlock; x < min((block%across+1)*viewBlock, v.size.Width); x++ {
				if i := y*v.size.Width + x; v.counts[i] > 0 {
					n, a, b, aa, bb, ab = n+1, a+v.usual[i], b+v.now[i], aa+v.usual[i]*v.usual[i], bb+v.now[i]*v.now[i], ab+v.usual[i]*v.now[i]
				}
			}
		}
		if usual := n*aa - a*a; n >= viewBlock && usual > 0.0016*a*a+0.25*n*n { // a contrast of 4%
			if all++; n*ab-a*b > minLikeness*sqrt(usual*max(n*bb-b*b, 0)) {
				same++
			}
		}
	}
	if all == 0 {
		return 1
	}
	return float32(same) / float32(all)
}
