package motion

import (
	"fmt"
	"math"
	"testing"
	"time"

	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

func TestAlarms(t *testing.T) {
	small := ct.Size(160, 120)
	scene := func(pan float64) grid.Grid {
		return grid.Tabulate(small, func(x, y int) float64 { return ct.Landscape(1, float64(3*x)+pan, float64(3*y)) })
	}
	sharp := scene(0)
	live := func(g grid.Grid) func(int) grid.Grid { return func(n int) grid.Grid { return ct.Noisy(g, 0.7, n) } }
	clock := func(g grid.Grid, n int) grid.Grid { return ct.Pasted(g, n, 0, 0, 24) }
	for name, c := range map[string]struct {
		fault func(n int) grid.Grid // from frame 10 to 39, at ten a second
		want  string
	}{
		"a still scene":          {live(sharp), ""},
		"frozen":                 {func(int) grid.Grid { return sharp }, "+freeze30 -freeze40 "},
		"frozen and coded again": {func(n int) grid.Grid { return ct.Noisy(sharp, 0.03, n/5) }, "+freeze30 -freeze40 "},
		"frozen under a clock":   {func(n int) grid.Grid { return clock(sharp, n) }, "+freeze30 -freeze40 "},
		"frozen briefly":         {func(n int) grid.Grid { return ct.Noisy(sharp, 0.7, max(n, 25)) }, ""},
		"most blocks skipped": {func(n int) grid.Grid {
			return sharp.Map(func(x, y int, value float64) float64 {
				return value + map[bool]float64{true: 2}[x/4 == 10+n/7 && y/4 == 20]
			})
		}, ""},
		"black": {live(ct.Flat(small, 16)), "+black29 -black40 "},
		"dusk": {func(n int) grid.Grid {
			return ct.Noisy(ct.Scaled(sharp, max(math.Pow(0.85, float64(n-9)), 0.08)), 0.4, n)
		}, ""},
		"covered": {live(ct.Flat(small, 90)), "+tamper29 -tamper40 "},
		"turned":  {live(scene(500)), "+tamper29 -tamper40 "},
		"blurred": {live(sharp.Map(func(x, y int, _ float64) (sum float64) {
			for k := range 49 {
				sum += sharp.Nearest(x+k%7-3, y+k/7-3) / 49
			}
			return sum
		})), "+tamper29 -tamper40 "},
	} {
		var m Monitor
		got, ignore := "", zones(t, "0,0,0.2,0.25")
		for n := range 45 {
			frame := live(sharp)(n)
			if n >= 10 && n < 40 {
				frame = c.fault(n)
			}
			picture := flow.Picture{Size: small}
			for _, value := range frame.Values {
				picture.Values = append(picture.Values, float32(value))
			}
			for _, a := range m.Step(&picture, 100*time.Millisecond, AlarmSettings{Freeze | Black | Tamper, 2 * time.Second}, ignore) {
				got += fmt.Sprint(map[bool]string{true: "+", false: "-"}[a.Active], a.Name, n, " ")
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
