package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mgvision/mgvision/cmd/mgvision/internal/trainset"
	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
	"github.com/mgvision/mgvision/pipelines"
)

// tryMatch trains on two small pictures, and judges what eigenmatch, with those
// further properties, makes of noisy copies and of noise alone.
func tryMatch(ctx context.Context, properties map[string]string) Check {
	const name = "eigenmatch"
	want := []string{"early", "late", ""}
	got, err := matchTrial(ctx, want[:2], properties)
	switch {
	case err != nil:
		return Check{name, Failed, err.Error()}
	case !slices.Equal(got, want):
		return Check{name, Failed, fmt.Sprintf("gives the labels %q, which should be %q", got, want)}
	}
	return Check{name, OK, "learns two pictures, recognizes noisy copies of them, and refuses plain noise"}
}

func matchTrial(ctx context.Context, labels []string, properties map[string]string) (got []string, err error) {
	truth, err := scene.New(160, 90)
	if err != nil {
		return nil, err
	}
	set, err := trainset.New()
	if err != nil {
		return nil, err
	}
	defer set.Close()
	var probes []*picture.Picture
	for i, label := range labels {
		probes = append(probes, truth.Frame(120*i))
		if err := set.Add(label, probes[i]); err != nil {
			return nil, err
		}
	}
	blank, err := picture.New(picture.Gray8, 64, 64)
	if err != nil {
		return nil, err
	}
	e, err := set.Train(ctx, pipelines.TrainOptions{})
	if err != nil {
		return nil, err
	}
	maps.Copy(e.Properties, properties)
	filter, err := media.NewFilter(ctx, "", e)
	if err != nil {
		return nil, err
	}
	defer filter.Close()
	for i, probe := range append(probes, blank) {
		scene.AddNoise(probe, 25, i)
		err := filter.Visit(ctx, probe, func(frame media.Frame) error {
			match, err := elements.ReadMatch(frame.Buffer)
			if err == nil {
				got = append(got, match.Label)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return got, nil
}
