package motion

import (
	"fmt"
	"testing"

	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// walker puts a figure of 30×60 with that texture on a picture.
func walker(ground grid.Grid, seed, left, top int) grid.Grid {
	return ground.Map(func(x, y int, value float64) float64 {
		if x < left || x >= left+30 || y < top || y >= top+60 {
			return value
		}
		return ct.Landscape(seed, float64(2*(x-left)), float64(2*(y-top)))*0.7 + float64(seed%2)*90
	})
}

func withGate(t *testing.T) func(*Settings) {
	return func(s *Settings) {
		var err error
		if s.Lines, err = area.ParseLines("gate:0.5,1 0.5,0.5 0.52,0"); err != nil {
			t.Fatal(err)
		}
	}
}

// crossed lists the crossings, such as "1> 2<".
func crossed(got outcome) (text string) {
	for _, c := range got.crossings {
		text += fmt.Sprint(c.Object, map[bool]string{true: "> ", false: "< "}[c.Forward])
	}
	return text
}

func TestOneIDThroughAPauseAndBehindAPost(t *testing.T) {
	for name, post := range map[string]int{"no post": 0, "a thin post": 12, "a wide pillar": 44} {
		t.Run(name, func(t *testing.T) {
			picture := func(n int) grid.Grid {
				left := 4*(n-min(max(n-30, 0), 40)) - 50
				return walker(yard, 2, left, 90).Map(func(x, _ int, value float64) float64 {
					return map[bool]float64{true: 200, false: value}[x >= 190 && x < 190+post]
				})
			}
			watch(t, take{frames: 140, picture: picture, sigma: 2, change: withGate(t)}, func(got outcome) bool {
				return len(got.ids) == 1 && len(got.objects[65]) == 1 && got.objects[65][0].Box.Dx() < 40 && crossed(got) == "1> "
			})
		})
	}
}

func TestTwoThatCrossKeepTheirIDs(t *testing.T) {
	picture := func(n int) grid.Grid { return walker(walker(yard, 3, 350-4*n, 80), 2, 4*n-40, 95) }
	watch(t, take{frames: 85, picture: picture, sigma: 2, change: withGate(t)}, func(got outcome) bool {
		last := got.objects[75]
		return len(got.ids) == 2 && len(last) == 2 && last[0].ID == 1 && last[0].Box.Min.X > 240 && last[1].Box.Max.X < 100 &&
			(crossed(got) == "1> 2< " || crossed(got) == "2< 1> ") && got.crossings[1].Count == Count{1, 1}
	})
}

func TestDitheringOnALineCountsOnce(t *testing.T) {
	picture := func(n int) grid.Grid {
		dither := []int{0, 3, 6, 3, 0, -3, -6, -3}[min(max(n-46, 0), 48)/2%8]
		return walker(yard, 2, 4*(min(n, 46)+max(n-94, 0))-39+dither, 130)
	}
	watch(t, take{frames: 110, picture: picture, sigma: 2, change: withGate(t)}, func(got outcome) bool {
		return len(got.crossings) > 0 && got.crossings[len(got.crossings)-1].Count == Count{Forward: 1}
	})
}
