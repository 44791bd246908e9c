package elements

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

var handHeld = ct.Size(200, 120)

// shaken returns frames of a landscape that shakes by up to 3 pixels about a path, and is then changed.
func shaken(count int, path func(n int) float64, change func(n int, g grid.Grid) grid.Grid) (frames []gsttest.Frame) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range count {
		g := ct.Panned(1, handHeld, path(n)+6*random.Float64()-3, 6*random.Float64()-3)
		if change != nil {
			g = change(n, g)
		}
		frames = append(frames, gsttest.Picture("GRAY8", g))
	}
	return frames
}

func stationary(int) float64 { return 0 }

func throughAll(t *testing.T, launch string, frames []gsttest.Frame) []gsttest.Frame {
	h := gsttest.New(t, launch)
	out := submitAll(h, frames)
	h.End()
	return append(out, h.Pending()...)
}

// offset returns how far the top third of b lies from that of a, at any gain, to a quarter of a pixel.
func offset(a, b grid.Grid) (dx, dy float64) {
	best := 0.0
	for _, step := range []float64{2, 1, 0.25} {
		for x0, y0, i := dx, dy, 0; i < 81; i++ {
			u, v := x0+step*float64(i%9-4), y0+step*float64(i/9-4)
			var ab, bb float64
			for y := 12; y < a.Height/3; y += 2 {
				for x := 12; x < a.Width-12; x += 2 {
					moved := b.Bilinear(float64(x)+u, float64(y)+v)
					ab, bb = ab+a.At(x, y)*moved, bb+moved*moved
				}
			}
			if ab*ab/bb > best {
				best, dx, dy = ab*ab/bb, u, v
			}
		}
	}
	return dx, dy
}

// shake returns the mean acceleration, and the mean speed to the right.
func shake(frames []gsttest.Frame) (acceleration, speed float64) {
	var lastX, lastY float64
	for n := 1; n < len(frames); n++ {
		dx, dy := offset(frames[n-1].Color(0), frames[n].Color(0))
		if n > 1 {
			acceleration += math.Hypot(dx-lastX, dy-lastY) / float64(len(frames)-2)
		}
		lastX, lastY, speed = dx, dy, speed+dx/float64(len(frames)-1)
	}
	return acceleration, speed
}

func TestAPanIsFollowedWithoutItsShake(t *testing.T) {
	in := shaken(40, func(n int) float64 { return 1.5 * float64(n) }, nil)
	before, _ := shake(in)
	for options, share := range map[string]float64{"": 0.1, "preset=fast": 0.1, "lookahead=0": 0.35} {
		out := throughAll(t, "mgstabilize backend=cpu "+options, in)
		if after, speed := shake(out); len(out) != len(in) || after > share*before || math.Abs(speed-1.5/0.9) > 0.5 {
			t.Errorf("%q: %d frames, whose shake went from %.2f to %.2f, pan by %.2f", options, len(out), before, after, speed)
		}
	}
}

func TestTheLookaheadIsLatency(t *testing.T) {
	for options, held := range map[string]int{"": 15, "lookahead=3": 3, "mode=fixed": 0} {
		h := gsttest.New(t, "mgstabilize backend=cpu "+options)
		out := submitAll(h, clip("NV12", small, 17))
		if len(out) != 17-held || int(h.Latency()/gsttest.FrameTime) != held || out[1].Time != gsttest.FrameTime {
			t.Errorf("%q: %d frames came out, with a latency of %v", options, len(out), h.Latency())
		}
	}
}

func wantHeld(t *testing.T, frames []gsttest.Frame) {
	t.Helper()
	for n := 1; n < len(frames); n += 3 {
		if dx, dy := offset(frames[0].Color(0), frames[n].Color(0)); math.Hypot(dx, dy) > 0.6 {
			t.Fatalf("frame %d lies off by (%v, %v)", n, dx, dy)
		}
	}
}

func TestAFixedViewHolds(t *testing.T) {
	for name, change := range map[string]func(int, grid.Grid) grid.Grid{
		"dusk":      func(n int, g grid.Grid) grid.Grid { return ct.Noisy(ct.Scaled(g, 1-float64(n)/120), 1, n) },
		"passer-by": func(n int, g grid.Grid) grid.Grid { return ct.Pasted(g, 5, 3*n-70, 55, 65) },
	} {
		t.Run(name, func(t *testing.T) {
			wantHeld(t, throughAll(t, "mgstabilize backend=cpu mode=fixed crop=0.15", shaken(90, stationary, change)))
		})
	}
}

func TestATurnedCameraGetsANewView(t *testing.T) {
	in := shaken(170, func(n int) float64 { return 8 * float64(min(max(n-5, 0), 10)) }, nil)
	wantHeld(t, throughAll(t, "mgstabilize backend=cpu mode=fixed crop=0.2", in)[140:])
}

func TestStabilizingStartsAfreshAtACut(t *testing.T) {
	first, second := shaken(10, stationary, nil), pan("GRAY8", handHeld, 7, 1, 0, 10)
	got, want := throughAll(t, "mgstabilize backend=cpu", slices.Concat(first, second))[10:], throughAll(t, "mgstabilize backend=cpu", second)
	for n := range want {
		if dx, dy := offset(want[n].Color(0), got[n].Color(0)); dx != 0 || dy != 0 {
			t.Errorf("frame %d of the second shot lies off by (%v, %v)", n, dx, dy)
		}
	}
}

func TestStabilizingKeepsFieldsApart(t *testing.T) {
	in := gsttest.Paint("GRAY8", handHeld, func(_ int, size compute.Size) grid.Grid {
		return grid.Tabulate(size, func(_, y int) float64 { return float64(50 + y%2*150) })
	})
	in.Caps = "interlace-mode=interleaved"
	for _, out := range throughAll(t, "mgstabilize backend=cpu", []gsttest.Frame{in, in, in}) {
		if !slices.Equal(out.Data, in.Data) {
			t.Fatal("the fields were mixed")
		}
	}
}
