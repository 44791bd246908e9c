package search

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// pose places a window. Lengths are in square pixels, each as high as a row of the frame, from the corner of the region.
type pose struct {
	x, y  float64 // of the center
	step  float64 // from one sample to the next
	angle float64 // in radians, clockwise
}

// then returns the pose that a second one has, if that is measured in the samples of this one, from its center.
func (p pose) then(q pose) pose {
	sin, cos := math.Sincos(p.angle)
	return pose{p.x + p.step*(cos*q.x-sin*q.y), p.y + p.step*(sin*q.x+cos*q.y), p.step * q.step, p.angle + q.angle}
}

// box returns the upright rectangle that has the window's center and size.
func (p pose) box(window compute.Size) box {
	across, down := p.step*float64(window.Width)/2, p.step*float64(window.Height)/2
	return box{p.x - across, p.y - down, p.x + across, p.y + down}
}

// box is a rectangle, in the lengths of a pose.
type box struct{ left, top, right, bottom float64 }

func (b box) area() float64 { return max(b.right-b.left, 0) * max(b.bottom-b.top, 0) }

func (b box) intersect(c box) box {
	return box{max(b.left, c.left), max(b.top, c.top), min(b.right, c.right), min(b.bottom, c.bottom)}
}

// overlap is the intersection over the union.
func (b box) overlap(c box) float64 {
	common := b.intersect(c).area()
	return common / (b.area() + c.area() - common)
}

// nesting is the share of the smaller one that lies in the other.
func (b box) nesting(c box) float64 { return b.intersect(c).area() / min(b.area(), c.area()) }
