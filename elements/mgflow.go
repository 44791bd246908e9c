package elements

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/motion"
)

type flowOutput int

const (
	outputVideo flowOutput = iota
	outputColor
	outputArrows
)

type flowSettings struct {
	flow.Settings
	gridSize  int
	output    flowOutput
	maxMotion float64

	zones, ignore string
	motion        motion.Settings
}

var flowClass = &class[flowSettings]{
	name:           "mgflow",
	longName:       "Multigrid optical flow",
	classification: "Filter/Analyzer/Video",
	description:    "Measures dense motion between frames, attaches it as MgFlowMeta, and reports the zones that move",

	meta:     flowMeta,
	defaults: flowSettings{Settings: flow.Defaults(), gridSize: 1, maxMotion: -1, motion: motion.Defaults()},
	properties: append([]property[flowSettings]{
		enumeration("preset", "The method, and how much work a frame gets", "MgFlowPreset", choices{
			flow.Fast:        {Nick: "fast", Description: "Solved at a quarter of the resolution"},
			flow.Balanced:    {Nick: "balanced", Description: "Solved at half the resolution"},
			flow.Best:        {Nick: "best", Description: "Solved at the full resolution"},
			flow.ReferenceRT: {Nick: "reference-rt", Description: "Grossauer and Thoman's GPU-RT scheme"},
			flow.Reference:   {Nick: "reference", Description: "Grossauer and Thoman's GPU scheme"},
		}, func(s *flowSettings) *flow.Preset { return &s.Preset }),
		number("gradient-weight", "Weight of gradient constancy against brightness constancy; -1 takes the preset's",
			-1, 1000, func(s *flowSettings) *float64 { return &s.GradientWeight }),
		number("smoothness", "Weight of the field's smoothness; -1 takes the preset's",
			-1, 10000, func(s *flowSettings) *float64 { return &s.Smoothness }),
		enumeration("grid-size", "Pixels from one vector to the next", "MgFlowGridSize", choices{
			1: {Nick: "1", Description: "A vector for each pixel"},
			2: {Nick: "2", Description: "A vector for each 2x2 pixels"},
			4: {Nick: "4", Description: "A vector for each 4x4 pixels"},
			8: {Nick: "8", Description: "A vector for each 8x8 pixels"},
		}, func(s *flowSettings) *int { return &s.gridSize }),
		enumeration("output", "What the frames show", "MgFlowOutput", choices{
			outputVideo:  {Nick: "video", Description: "The untouched picture"},
			outputColor:  {Nick: "color", Description: "The motion, on the Middlebury color wheel"},
			outputArrows: {Nick: "arrows", Description: "Arrows over the picture"},
		}, func(s *flowSettings) *flowOutput { return &s.output }),
		number("max-motion", "Pixels a frame that are drawn at full saturation or length; -1 adapts",
			-1, compute.MaxSide, func(s *flowSettings) *float64 { return &s.maxMotion }),
	}, motionProperties...),
	writes: func(s *flowSettings) bool { return s.output != outputVideo },
	open: func(device compute.Device, format gstbridge.VideoFormat) (processor[flowSettings], error) {
		tracker, err := flow.NewTracker(device, format.Format, format.Size)
		if err != nil {
			return nil, err
		}
		return &tracking{tracker: tracker}, nil
	},
}

type tracking struct {
	tracker   *flow.Tracker
	export    flowExport
	zones     watching
	maxMotion float64 // the adapted max-motion
}

func (t *tracking) process(f *frame, s *flowSettings) error {
	vectors, confidence, err := t.export.planes(f, s.gridSize)
	if err != nil {
		return err
	}
	if err := t.tracker.Process(&f.in, s.Settings); err != nil {
		return err
	}
	t.tracker.Export(vectors, confidence, s.gridSize)
	if err := t.zones.fetch(t.tracker, s); err != nil || !f.writes {
		return err
	}
	return t.draw(f, s)
}

func (t *tracking) draw(f *frame, s *flowSettings) error {
	maxMotion := s.maxMotion
	if maxMotion < 0 {
		if err := f.device.Wait(); err != nil { // the scale follows this very frame
			return err
		}
		t.maxMotion = flow.AdaptMaxMotion(t.maxMotion, t.tracker.Summarize())
		maxMotion = t.maxMotion
	}
	if s.output == outputColor {
		return t.tracker.DrawColors(&f.out, &f.in, f.element.Colorimetry(), maxMotion)
	}
	return t.tracker.DrawArrows(&f.out, &f.in, f.element.Colorimetry(), maxMotion)
}

func (t *tracking) publish(f *frame, s *flowSettings, stats []stat) ([]stat, error) {
	summary := t.tracker.Summarize()
	t.export.attach(f.buffer, summary)
	t.zones.publish(f, summary, s)
	if summary.Cut {
		t.maxMotion = 0
		f.element.Post(gstbridge.NewMessage("mgflow-cut", f.timing))
	}
	return append(stats, stat{"global-x", summary.GlobalX}, stat{"global-y", summary.GlobalY}), nil
}

func (t *tracking) reset() {
	t.tracker.Reset()
	t.maxMotion = 0
}

func (t *tracking) finish() { t.zones.finish() }

func (t *tracking) close() {
	t.finish()
	t.tracker.Close()
	t.export.close()
}
