// Package scene draws a synthetic moving picture whose motion is known: a
// balloon drifts over a lakeside town while the camera pans. The same size and
// frame number always give the same picture. It does not import GStreamer.
package scene

import (
	"errors"
	"math"

	"github.com/mgvision/mgvision/internal/files/picture"
)

// The camera and the balloon swing back and forth, so the scene has no last
// frame. Distances are in frame heights and periods in frames.
const (
	panWidth, panHeight, panPeriod = 0.16, 0.015, 300
	driftPeriod, bobPeriod         = 360, 110
	balloonRadius                  = 0.15
)

// MaxShake is what the background has room for.
const MaxShake = 0.01

// Vector is a position or a motion in pixels, x right and y down.
type Vector struct{ X, Y float64 }

func (v Vector) minus(w Vector) Vector { return Vector{v.X - w.X, v.Y - w.Y} }

// Scene is the moving picture at one size. It is safe for concurrent use.
type Scene struct {
	// Shake is how far the camera trembles each way, in frame heights, up to MaxShake.
	Shake float64

	width, height       int
	background, balloon *layer
}

// New paints the scene for frames of that size.
func New(width, height int) (*Scene, error) {
	if _, err := picture.New(picture.Gray8, width, height); err != nil {
		return nil, err
	}
	unit := float64(height)
	aspect := float64(width) / unit
	return &Scene{
		width: width, height: height,
		background: paint(unit, Vector{-panWidth - MaxShake, -panHeight - MaxShake}, Vector{aspect + panWidth + MaxShake, 1 + panHeight + MaxShake}, landscape),
		balloon: paint(unit, Vector{-1.1 * balloonRadius, -1.1 * balloonRadius}, Vector{1.1 * balloonRadius, 1.9 * balloonRadius},
			func(x, y float64) rgba { return balloon(x/balloonRadius, y/balloonRadius) }),
	}, nil
}

func swing(frame, period int) float64 {
	return math.Sin(2 * math.Pi * float64(frame) / float64(period))
}

// backgroundAt and balloonAt return where each layer's origin lies in a frame.
func (s *Scene) backgroundAt(frame int) Vector {
	unit := float64(s.height)
	return Vector{-unit * panWidth * swing(frame-panPeriod/6, panPeriod), unit * panHeight * swing(frame, panPeriod/2)}.minus(s.tremor(frame))
}

func (s *Scene) balloonAt(frame int) Vector {
	return Vector{
		float64(s.width) * BalloonAcross(frame),
		float64(s.height) * (0.27 + 0.04*swing(frame, bobPeriod)),
	}.minus(s.tremor(frame))
}

func (s *Scene) tremor(frame int) Vector {
	reach := s.Shake * float64(s.height) / 2
	return Vector{reach * (swing(frame, 9) + swing(frame, 23)), reach * (swing(frame, 11) + swing(frame, 17))}
}

// BalloonAcross returns where the balloon is in frame n, as a fraction of the width.
func BalloonAcross(n int) float64 { return 0.5 + 0.3*swing(n-driftPeriod/8, driftPeriod) }

// Frame returns frame n, in RGB and free of noise.
func (s *Scene) Frame(n int) *picture.Picture {
	p, _ := picture.New(picture.RGB, s.width, s.height) // New has accepted the size
	s.background.drawOver(p, s.backgroundAt(n))
	s.balloon.drawOver(p, s.balloonAt(n))
	return p
}

// CameraMotion returns how the background moves from frame n-1 to frame n.
func (s *Scene) CameraMotion(n int) Vector {
	return s.backgroundAt(n).minus(s.backgroundAt(n - 1))
}

// Motion returns how the content at pixel (x, y) of frame n-1 moves to reach frame n.
func (s *Scene) Motion(n, x, y int) Vector {
	before := s.balloonAt(n - 1)
	if s.balloon.covers(Vector{float64(x), float64(y)}.minus(before)) {
		return s.balloonAt(n).minus(before)
	}
	return s.CameraMotion(n)
}

// EndpointError returns the mean distance, in pixels, of a field from the Motion
// that reaches frame n. The field has a u, v pair for each pixel, row after row.
func (s *Scene) EndpointError(n int, field []float32) (float64, error) {
	pixels := s.width * s.height
	if len(field) != 2*pixels {
		return 0, errors.New("the endpoint error needs a vector for each pixel")
	}
	sum := 0.0
	for i := range pixels {
		miss := s.Motion(n, i%s.width, i/s.width).minus(Vector{float64(field[2*i]), float64(field[2*i+1])})
		sum += math.Hypot(miss.X, miss.Y)
	}
	return sum / float64(pixels), nil
}

// PSNR compares two 8-bit pictures, in decibels. Equal pictures give +Inf.
func PSNR(a, b *picture.Picture) (float64, error) {
	if a.Format != b.Format || a.Width != b.Width || a.Height != b.Height || a.Format.Depth() != 8 {
		return 0, errors.New("PSNR needs two 8-bit pictures of one format and size")
	}
	sum := 0
	for y := range a.Height {
		other := b.Row(y)
		for i, v := range a.Row(y) {
			difference := int(v) - int(other[i])
			sum += difference * difference
		}
	}
	return 10 * math.Log10(255*255*float64(a.Height*len(a.Row(0)))/float64(sum)), nil
}

func toByte(v float32) byte {
	switch {
	case v <= 0:
		return 0
	case v >= 255:
		return 255
	}
	return byte(v + 0.5)
}
