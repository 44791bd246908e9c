package eigen

import (
	"math"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

func TestAFixedViewKeepsItsLabel(t *testing.T) {
	r, view := ct.New(t), scene(2, 0)
	bars := grid.Tabulate(frameSize, func(x, y int) float64 { return float64(20 + 30*((x/23*(1+y/90*2))%7)) })
	model, _ := train(r, DefaultOptions(), append(studio(), lesson{"bars", []grid.Grid{bars}})...)
	m := matcher(r, model)
	for name, c := range map[string]struct {
		picture grid.Grid
		label   string
	}{
		"shifted":             {ct.Panned(2, frameSize, 9, -6), "één"},
		"lit from one side":   {view.Map(func(x, _ int, v float64) float64 { return v * (0.3 + float64(x)/200) }), "één"},
		"an ident over bars":  {ct.Pasted(bars, 7, 55, 25, 50), "bars"},
		"a stranger, shifted": {picture: ct.Panned(9, frameSize, 9, -6)},
	} {
		if got := match(r, m, r.Gray("GRAY8", c.picture), compute.Colorimetry{}); got.Label != c.label {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestALoneLabelIsNotGivenToItsBackground(t *testing.T) {
	r := ct.New(t)
	branded := func(n int) grid.Grid {
		return scene(1, 2*float64(n)).Map(func(x, y int, v float64) float64 {
			if math.Abs(math.Hypot(float64(x-80), float64(y-60))-40) < 5 {
				return 0.7*v + 0.3*255
			}
			return v
		})
	}
	logo := lesson{name: "logo"}
	for n := range 40 {
		logo.pictures = append(logo.pictures, branded(n))
	}
	model, report := train(r, DefaultOptions(), logo)
	if rates := report.Rates[0]; rates.With != 40 || rates.Without != 100 || rates.False > 2 {
		t.Errorf("the report is %+v", rates)
	}
	m := matcher(r, model)
	for n := 1; n < 40; n += 3 {
		with, without := match(r, m, r.Gray("GRAY8", branded(n)), compute.Colorimetry{}), match(r, m, r.Gray("GRAY8", scene(1, 2*float64(n))), compute.Colorimetry{})
		if with.Label != "logo" || without.Label != "" {
			t.Errorf("picture %d is %q with the logo, and %q without", n, with.Label, without.Label)
		}
	}
}
