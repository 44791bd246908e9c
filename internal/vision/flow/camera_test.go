package flow

import (
	"math"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
)

func TestTheCameraTurnsAndZooms(t *testing.T) {
	size := ct.Size(320, 240)
	before := ct.Panned(1, size, 0, 0)
	for _, c := range []struct{ degrees, zoom float64 }{{1, 1}, {-0.5, 1.02}, {0, 0.985}} {
		sin, cos := math.Sincos(c.degrees * math.Pi / 180)
		after := before.Map(func(x, y int, _ float64) float64 {
			dx, dy := (float64(x)-159.5)/c.zoom, (float64(y)-119.5)/c.zoom
			return ct.Landscape(1, 159.5+cos*dx+sin*dy, 119.5-sin*dx+cos*dy)
		})
		got := follow(t, "GRAY8", Defaults(), before, after).Camera
		if math.Abs(got.Rotation()-c.degrees) > 0.05 || math.Abs(got.Zoom()-c.zoom) > 0.001 {
			t.Errorf("%+v: got %.3f degrees, and a zoom of %.4f", c, got.Rotation(), got.Zoom())
		}
	}
}

func TestAStillCameraDoesNotDriftWithTraffic(t *testing.T) {
	r, size := ct.New(t), ct.Size(320, 240)
	tracker, err := NewTracker(r.Device, compute.FormatNamed("GRAY8"), size)
	r.Must(err)
	defer tracker.Close()
	ground, drift := ct.Panned(1, size, 0, 0), 0.0
	for n := range 100 {
		picture := ct.Pasted(ct.Pasted(ground, 2, 4*n%400-80, 30, 80), 3, 3*n-40, 140, 70)
		r.Must(tracker.Process(r.Gray("GRAY8", ct.Noisy(picture, 2, n)), with(Fast)))
		r.Must(r.Device.Wait())
		drift += tracker.Summarize().Camera[0][0]
	}
	if math.Abs(drift) > 0.5 {
		t.Errorf("it drifted by %.2f pixels", drift)
	}
}
