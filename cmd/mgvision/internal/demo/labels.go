package demo

import (
	"context"
	"fmt"
	"os"

	"github.com/mgvision/mgvision/cmd/mgvision/internal/trainset"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
	"github.com/mgvision/mgvision/pipelines"
)

// train returns an eigenmatch for the input, and says in the result what it has learned.
func (r *run) train(ctx context.Context, set *trainset.Set) (media.Element, error) {
	path, _ := media.LocalPath(r.Input)
	if info, err := os.Stat(path); r.truth == nil && err == nil && info.Mode().IsRegular() {
		return r.trainOnInput(ctx, set)
	}
	r.result.Learned = "where the balloon is, from small, clean views of the scene at later times"
	if r.truth == nil {
		r.result.Learned = "only the synthetic scene, since a stream cannot be read twice; so expect unknown"
	}
	return trainOnScene(ctx, set)
}

// balloonLabel returns the right label for frame n of the scene.
func balloonLabel(n int) string {
	switch across := scene.BalloonAcross(n); {
	case across < 0.4:
		return "balloon on the left"
	case across > 0.6:
		return "balloon on the right"
	}
	return "balloon in the middle"
}

// trainOnScene uses frames past the default length, in which the camera is elsewhere.
func trainOnScene(ctx context.Context, set *trainset.Set) (media.Element, error) {
	const views, step = 300, 11
	small, err := scene.New(sceneWidth/4, sceneHeight/4)
	if err != nil {
		return media.Element{}, err
	}
	for i := range views {
		n := 2*sceneFrames + step*i
		if err := set.Add(balloonLabel(n), small.Frame(n)); err != nil {
			return media.Element{}, err
		}
	}
	return set.Train(ctx, pipelines.TrainOptions{Region: "0,0 1,0.5", Components: new(48)})
}

// trainOnInput cuts the input into a few parts, and makes a label of some frames
// of each. The frames between them are new to the element.
func (r *run) trainOnInput(ctx context.Context, set *trainset.Set) (media.Element, error) {
	const maxParts, minLength, views = 5, 60, 10
	small := media.Branch{Format: picture.RGB, Elements: []media.Element{
		{Factory: "videoscale", Properties: map[string]string{"method": "bilinear2", "add-borders": "false"}},
		{Factory: "capsfilter", Properties: map[string]string{"caps": "video/x-raw,width=128,height=128"}},
	}}
	length, n, label := max(r.Frames/maxParts, minLength), 0, ""
	step := length / views
	err := media.EachFrame(ctx, r.Input, []media.Branch{small}, media.Observer{}, func(frames []media.Frame) error {
		if n%length == 0 {
			label = fmt.Sprintf("like the part from %.1f s", frames[0].Time.Seconds())
		}
		if n%step == 0 {
			p, err := frames[0].Picture()
			if err != nil {
				return err
			}
			if err := set.Add(label, p); err != nil {
				return err
			}
		}
		if n++; n == r.Frames {
			return media.ErrEnough
		}
		return nil
	})
	if err != nil {
		return media.Element{}, err
	}
	r.result.Learned = fmt.Sprintf("a label for each %d frames of the input, from one frame in %d; the rest are new to it", length, step)
	return set.Train(ctx, pipelines.TrainOptions{})
}
