package demo

import (
	"context"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
)

const (
	sceneWidth, sceneHeight = 640, 360
	sceneNoise              = 12 // standard deviation in the dark middle tones, in 8-bit levels
)

// filmScene writes the synthetic scene, with noise, to an uncompressed video, so
// that it reaches the elements in the same way as a user's would.
func filmScene(ctx context.Context, path string, frames int) (*scene.Scene, error) {
	truth, err := scene.New(sceneWidth, sceneHeight)
	if err != nil {
		return nil, err
	}
	truth.Shake = scene.MaxShake
	video, err := media.NewWriter(path, media.Ratio{Num: 25, Den: 1}, media.Ratio{Num: 1, Den: 1})
	if err != nil {
		return nil, err
	}
	defer video.Close()
	for n := range frames {
		frame := truth.Frame(n)
		scene.AddGrain(frame, sceneNoise, n)
		if err := video.Write(ctx, frame); err != nil {
			return nil, err
		}
	}
	return truth, video.Commit(ctx)
}
