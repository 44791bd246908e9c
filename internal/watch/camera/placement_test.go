package camera

import (
	"errors"
	"slices"
	"testing"
)

func TestCamerasSpreadAroundThoseThatNameACard(t *testing.T) {
	var cameras []*Camera
	for _, properties := range []map[string]string{{}, {}, {"cuda-device-id": "0"}, {"backend": "cpu"}, {"cuda-devices": "2,1"}, {}, {"cuda-device-id": "9"}} {
		c := &Camera{}
		c.Elements = map[string]map[string]string{"eigenmatch": properties}
		cameras = append(cameras, c)
	}
	for cards, want := range map[int][]int{3: {1, 0, 0, -1, 2, 1, -1}, 0: slices.Repeat([]int{-1}, 7)} {
		Place(cameras, cards)
		var got []int
		for _, c := range cameras {
			got = append(got, c.GPU)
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
