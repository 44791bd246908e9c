package scene

import (
	"bytes"
	"math"
	"testing"

	"github.com/mgvision/mgvision/internal/files/picture"
)

func newScene(t *testing.T, width, height int) *Scene {
	t.Helper()
	s, err := New(width, height)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSameFrameEveryTime(t *testing.T) {
	a, b := newScene(t, 65, 37), newScene(t, 65, 37)
	if !bytes.Equal(a.Frame(7).Pix, b.Frame(7).Pix) || bytes.Equal(a.Frame(7).Pix, a.Frame(8).Pix) {
		t.Error("a frame should depend on its number, and on nothing else")
	}
}

func TestBackgroundFillsEveryFrame(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {10, 10}, {200, 8}, {30, 90}} {
		s := newScene(t, size[0], size[1])
		for n := 0; n < panPeriod; n += 5 {
			p := s.Frame(n)
			for y := range p.Height {
				if bytes.Contains(p.Row(y), []byte{0, 0, 0}) {
					t.Fatalf("%v: frame %d has an unpainted pixel in row %d", size, n, y)
				}
			}
		}
	}
}

// green interpolates a picture's green samples.
func green(p *picture.Picture, x, y float64) float64 {
	at := func(dx, dy int) float64 { return float64(p.Row(int(y) + dy)[3*(int(x)+dx)+1]) }
	u, v := fraction(x), fraction(y)
	return (1-v)*((1-u)*at(0, 0)+u*at(1, 0)) + v*((1-u)*at(0, 1)+u*at(1, 1))
}

func TestMotionIsTrue(t *testing.T) {
	const n = 45
	s := newScene(t, 480, 270)
	before, after := s.Frame(n-1), s.Frame(n)
	// mismatch sums, over the balloon or the background, what is left after following the motion.
	mismatch := func(onBalloon bool, bias Vector) (sum float64) {
		for y := 5; y < before.Height-5; y++ {
			for x := 5; x < before.Width-5; x++ {
				if m := s.Motion(n, x, y); (m != s.CameraMotion(n)) == onBalloon {
					sum += math.Abs(green(after, float64(x)+m.X+bias.X, float64(y)+m.Y+bias.Y) - green(before, float64(x), float64(y)))
				}
			}
		}
		return sum
	}
	for _, onBalloon := range []bool{false, true} {
		for _, bias := range []Vector{{0.4, 0}, {-0.4, 0}, {0, 0.4}, {0, -0.4}} {
			if right, wrong := mismatch(onBalloon, Vector{}), mismatch(onBalloon, bias); right >= wrong {
				t.Errorf("balloon %v: the motion leaves %.0f, but with %v added only %.0f", onBalloon, right, bias, wrong)
			}
		}
	}
}

func TestNoiseHasItsDeviation(t *testing.T) {
	s := newScene(t, 160, 90)
	noisy := s.Frame(0)
	AddNoise(noisy, 8, 1)
	got, err := PSNR(noisy, s.Frame(0))
	if want := 20 * math.Log10(255.0/8); err != nil || math.Abs(got-want) > 0.2 {
		t.Errorf("PSNR %.2f, %v; want %.2f", got, err, want)
	}
}
