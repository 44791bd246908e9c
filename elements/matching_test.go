package elements

import (
	"image"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/vision/area"
)

func TestRegion(t *testing.T) {
	right := area.Rect{Left: 0.5, Right: 1, Bottom: 1}
	model := trained(t, right, lesson{"a", []gsttest.Frame{sideBySide("xa")}}, lesson{"b", []gsttest.Frame{sideBySide("xb")}})
	eachMatcher(t, model, func(t *testing.T, launch string) {
		h := gsttest.New(t, launch+`region="0.5,0 0,1"`)
		frames := []gsttest.Frame{sideBySide("ab")}
		wantLetters(t, h, frames, "a")
		h.Set("eigenmatch", "region", "0,0,0.5")
		wantLetters(t, h, frames, "a")
		wantWarning(t, h, `region "0,0,0.5": `)
		h.Set("eigenmatch", "region", "")
		wantLetters(t, h, frames, "b")
		for _, speck := range []string{"0.5,0.5 0.50000000001,0.50000000001", "0.99999999999,0.99999999999 1,1", "0,0 1e-300,1e-300"} {
			h.Set("eigenmatch", "region", speck)
			if m := matchOf(t, h, frames[0]); m.Label != "" || !(m.Error > 0 && m.Error < 100) {
				t.Errorf("%s: got %+v", speck, m)
			}
		}
	})
}

func TestEachUpstreamRegionIsMatched(t *testing.T) {
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		h, frame := gsttest.New(t, launch+"roi-type=face"), sideBySide("axb")
		w, tall := small.Width, small.Height
		frame.Regions = []gsttest.Region{
			{Type: "face", X: w, Width: w, Height: tall},
			{Type: "car", Width: w, Height: tall},
			{Type: "face", X: 3 * w, Width: 5, Height: 5},
			{Type: "face", X: 2 * w, Y: 2, Width: math.MaxUint32, Height: 1000},
			{Type: "face", X: -9, Y: -9, Width: w + 9, Height: tall + 9},
			{Type: "face", X: 9, Y: 9},
		}
		m, letters, boxes := matchOf(t, h, frame), "", []image.Rectangle{}
		for _, r := range m.Regions {
			letters, boxes = letters+letterOf(&r.Match), append(boxes, r.Box)
			if r.Box.Empty() != (r.Nearest == "") {
				t.Errorf("got %+v", r)
			}
		}
		want := []image.Rectangle{image.Rect(w, 0, 2*w, tall), {}, image.Rect(2*w, 2, 3*w, tall), image.Rect(0, 0, w, tall), {}}
		if letters != "??ba?" || !slices.Equal(boxes, want) {
			t.Fatalf("got %s in %v", letters, boxes)
		}
		if m.Regions, m.ByElement, m.Label = nil, nil, "a"; !reflect.DeepEqual(*m, matchOf(t, h, frame).Regions[3].Match) {
			t.Errorf("the frame's result is not the best region's: %+v", m)
		}

		frame.Regions = nil
		if m := matchOf(t, h, frame); m.Label != "" || m.Nearest != "" || m.Regions != nil || !m.Fresh {
			t.Errorf("without regions, got %+v", m)
		}
		frame.Regions = slices.Repeat(sideBySide("a").Regions, matching.MaxRegions+1)
		for range 2 {
			if m := matchOf(t, h, frame); len(m.Regions) != matching.MaxRegions || m.Regions[matching.MaxRegions-1].Label != "a" {
				t.Errorf("got %d regions", len(m.Regions))
			}
		}
		wantWarning(t, h, "only the first 64")
	})
}

func TestIntervalRepeatsTheLastResult(t *testing.T) {
	other := knowing(t, "abc")
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		h := gsttest.New(t, launch+"interval=3")
		wantLetters(t, h, scenes("abbbaaab"), "aAAbBBaA")
		for _, change := range []func(){
			h.Flush, func() { h.Set("eigenmatch", "model", other) }, func() { h.Set("eigenmatch", "region", "0,0,1,1") },
		} {
			change()
			wantLetters(t, h, scenes("ba"), "bB")
		}
		h.Set("eigenmatch", "interval", "1")
		wantLetters(t, h, scenes("ab"), "ab")
	})
}
