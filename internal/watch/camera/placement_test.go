package camera

import (
	"errors"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/watch/config"
)

func TestCamerasSpreadAroundThoseThatNameACard(t *testing.T) {
	for cards, want := range map[int][]int{3: {1, 0, 0, -1, 2, 1, -1, 2}, 0: slices.Repeat([]int{-1}, 8)} {
		var cameras []*Camera
		for _, properties := range []map[string]string{{}, {}, {"cuda-device-id": "0"}, {"backend": "cpu"}, {"cuda-devices": "2,1"}, {}, {"cuda-device-id": "9"}} {
			cameras = append(cameras, &Camera{Camera: config.Camera{Models: []config.Model{{Properties: properties}}}})
		}
		Place(cameras, cards)
		cameras = append(cameras, &Camera{}) // as at a reload
		Place(cameras, cards)
		var got []int
		for _, c := range cameras {
			got = append(got, c.gpu)
		}
		if !slices.Equal(got, want) {
			t.Errorf("on %d cards: got %v, want %v", cards, got, want)
		}
	}
}

func TestHardwareIsTriedAgainIfSoftwareDoesNoBetter(t *testing.T) {
	var d decoding
	silent := errors.New("no frame")
	if d.after(silent, true, true); d.cause != nil {
		t.Error("a camera that went away was taken for a failed decoder")
	}
	if d.after(silent, true, false); d.cause == nil {
		t.Error("a decoder that gave nothing is kept")
	}
	if d.after(silent, false, false); d.cause != nil {
		t.Error("software that gave nothing is kept")
	}
}
