package demo

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
)

// panel is one view of every frame.
type panel struct {
	title     string
	elements  []media.Element
	draws     bool // in color, even on gray video
	remade    bool // its frames go through the remaker
	magnified bool // the still also shows a part of it, enlarged

	// remark, if set, returns what a frame's metas say, as lines to lay over it.
	remark func(media.Frame) ([]string, error)
	// measure, if set, scores the panel on the synthetic scene.
	measure *measure
}

var (
	denoiser   = media.Element{Factory: "mgdenoise"}
	stabilizer = media.Element{Factory: "mgstabilize", Properties: map[string]string{"lookahead": "0"}}
)

func flowDrawnAs(output string) media.Element {
	return media.Element{Factory: "mgflow", Properties: map[string]string{"output": output}}
}

// newPanels returns the panels in the order of their layout, two to a row. The
// fourth has the elements in a row, as an application would; the matcher comes
// before the arrows, which it has not learned.
func newPanels(matcher media.Element) []panel {
	return []panel{
		{title: "input", magnified: true, measure: &psnr},
		{title: "mgdenoise", elements: []media.Element{denoiser}, magnified: true, measure: &psnr},
		{title: "mgflow", elements: []media.Element{flowDrawnAs("color")}, draws: true, measure: &endpointError},
		{
			title: "mgdenoise ! eigenmatch ! mgflow", elements: []media.Element{denoiser, matcher, flowDrawnAs("arrows")},
			draws: true, remark: labelAndPan, measure: &rightLabels,
		},
		{title: "mgdenoise ! mgstabilize", elements: []media.Element{denoiser, stabilizer}},
		{title: "mgframerate, from every second frame", elements: []media.Element{denoiser}, remade: true},
	}
}

func labelAndPan(frame media.Frame) ([]string, error) {
	match, err := elements.ReadMatch(frame.Buffer)
	if err != nil {
		return nil, err
	}
	flow, err := elements.ReadFlow(frame.Buffer)
	if err != nil {
		return nil, err
	}
	pan := strings.ReplaceAll(fmt.Sprintf("pan %+.1f, %+.1f px", flow.GlobalX, flow.GlobalY), "-0.0", "+0.0")
	if flow.SceneCut {
		pan = "scene cut"
	}
	return []string{cmp.Or(match.Label, "unknown"), pan}, nil
}

// measure compares a panel with what is known of the synthetic scene.
type measure struct {
	name, format string
	first        int  // the first frame that it applies to
	meanOnly     bool // one frame's value is not worth a caption
	of           func(sample) (float64, error)
}

// sample is a panel's frame n, and the truth about it.
type sample struct {
	frame        media.Frame
	shown, clean *picture.Picture
	truth        *scene.Scene
	n            int
}

var (
	psnr = measure{name: "PSNR", format: "%.1f dB", of: func(s sample) (float64, error) { return scene.PSNR(s.shown, s.clean) }}

	endpointError = measure{name: "flow", format: "%.2f px endpoint error", first: 1, of: func(s sample) (float64, error) {
		flow, err := elements.ReadFlow(s.frame.Buffer)
		if err != nil {
			return 0, err
		}
		return s.truth.EndpointError(s.n, flow.Vectors)
	}}

	rightLabels = measure{name: "labels", format: "%.0f%% right", meanOnly: true, of: func(s sample) (float64, error) {
		match, err := elements.ReadMatch(s.frame.Buffer)
		if err != nil || match.Label != balloonLabel(s.n) {
			return 0, err
		}
		return 100, nil
	}}
)
