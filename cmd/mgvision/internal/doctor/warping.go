package doctor

import (
	"context"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
)

// middleFrame is where the scene's camera is fastest.
const middleFrame = 50

func tryStabilize(ctx context.Context) Check {
	e := media.Element{Factory: "mgstabilize", Properties: map[string]string{"mode": "fixed"}}
	return tryGain(e, "brings two shaken frames from %.1f to %.1f dB of each other", func(truth *scene.Scene) ([4]*picture.Picture, error) {
		still, shaken := truth.Frame(middleFrame), truth.Frame(middleFrame)
		copy(shaken.Pix, shaken.Pix[3*shaken.Stride:])
		out, err := applyToBoth(ctx, e, [2]*picture.Picture{still, shaken})
		return [4]*picture.Picture{still, shaken, out[0], out[1]}, err
	})
}

func tryFramerate(ctx context.Context) Check {
	e := media.Element{Factory: "mgframerate", Properties: map[string]string{"rate": "0.5"}}
	return tryGain(e, "raises a missing frame from a repeat's %.1f to %.1f dB", func(truth *scene.Scene) ([4]*picture.Picture, error) {
		before, missing := truth.Frame(middleFrame-1), truth.Frame(middleFrame)
		out, err := applyToBoth(ctx, e, [2]*picture.Picture{before, truth.Frame(middleFrame + 1)})
		return [4]*picture.Picture{before, missing, out[1], missing}, err
	})
}

func applyToBoth(ctx context.Context, e media.Element, in [2]*picture.Picture) (out [2]*picture.Picture, err error) {
	filter, err := media.NewFilter(ctx, "", e)
	if err != nil {
		return out, err
	}
	defer filter.Close()
	for i := 0; i < len(in) && err == nil; i++ {
		out[i], err = filter.Apply(ctx, in[i])
	}
	return out, err
}
