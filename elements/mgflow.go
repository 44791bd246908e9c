package elements

import (
	"fmt"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/elements/internal/flowresult"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/area"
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

var flowClass = &base.Class[flowSettings]{
	Name:           "mgflow",
	LongName:       "Multigrid optical flow",
	Classification: "Filter/Analyzer/Video",
	Description:    "Measures dense motion between frames, attaches it as MgFlowMeta, and reports the zones that move",

	Meta:     flowresult.Meta,
	Defaults: flowSettings{Settings: flow.Defaults(), gridSize: 1, maxMotion: -1, motion: motion.Defaults()},
	Properties: append([]base.Property[flowSettings]{
		base.Enumeration("preset", "The method, and how much work a frame gets", "MgFlowPreset", base.Choices{
			flow.Fast:        {Nick: "fast", Description: "Solved at a quarter of the resolution"},
			flow.Balanced:    {Nick: "balanced", Description: "Solved at half the resolution"},
			flow.Best:        {Nick: "best", Description: "Solved at the full resolution"},
			flow.ReferenceRT: {Nick: "reference-rt", Description: "Grossauer and Thoman's GPU-RT scheme"},
			flow.Reference:   {Nick: "reference", Description: "Grossauer and Thoman's GPU scheme"},
		}, func(s *flowSettings) *flow.Preset { return &s.Preset }),
		base.Number("gradient-weight", "Weight of gradient constancy against brightness constancy; -1 takes the preset's",
			-1, 1000, func(s *flowSettings) *float64 { return &s.GradientWeight }),
		base.Number("smoothness", "Weight of the field's smoothness; -1 takes the preset's",
			-1, 10000, func(s *flowSettings) *float64 { return &s.Smoothness }),
		base.Enumeration("grid-size", "Pixels from one vector to the next", "MgFlowGridSize", base.Choices{
			1: {Nick: "1", Description: "A vector for each pixel"},
			2: {Nick: "2", Description: "A vector for each 2x2 pixels"},
			4: {Nick: "4", Description: "A vector for each 4x4 pixels"},
			8: {Nick: "8", Description: "A vector for each 8x8 pixels"},
		}, func(s *flowSettings) *int { return &s.gridSize }),
		base.Enumeration("output", "What the frames show", "MgFlowOutput", base.Choices{
			outputVideo:  {Nick: "video", Description: "The untouched picture"},
			outputColor:  {Nick: "color", Description: "The motion, on the Middlebury color wheel"},
			outputArrows: {Nick: "arrows", Description: "Arrows over the picture"},
		}, func(s *flowSettings) *flowOutput { return &s.output }),
		base.Number("max-motion", "Pixels a frame that are drawn at full saturation or length; -1 adapts",
			-1, compute.MaxSide, func(s *flowSettings) *float64 { return &s.maxMotion }),
	}, motionProperties...),
	Writes: func(s *flowSettings) bool { return s.output != outputVideo },
	Open: func(device compute.Device, format gstbridge.VideoFormat) (base.Processor[flowSettings], error) {
		tracker, err := flow.NewTracker(device, format.Format, format.Size)
		if err != nil {
			return nil, err
		}
		return &tracking{tracker: tracker}, nil
	},
}

// motionProperties are those of mgflow that concern its events.
var motionProperties = []base.Property[flowSettings]{
	base.Text("zones", "Named areas that raise events, in fractions of the frame, such as door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1",
		func(s *flowSettings) *string { return &s.zones }).Resolved(func(s *flowSettings) (err error) {
		s.motion.Zones, err = parseZones("zones", s.zones, false)
		return err
	}),
	base.Text("ignore", "Areas that never raise events, written as zones are",
		func(s *flowSettings) *string { return &s.ignore }).Resolved(func(s *flowSettings) (err error) {
		s.motion.Ignore, err = parseZones("ignore", s.ignore, true)
		return err
	}),
	base.Number("sensitivity", "How little motion counts, relative to the camera's own and to the noise",
		0, 1, func(s *flowSettings) *float64 { return &s.motion.Sensitivity }),
	base.Number("min-area", "The smallest moving region that counts, as a fraction of the frame",
		0, 1, func(s *flowSettings) *float64 { return &s.motion.MinArea }),
	base.Duration("hold-time", "How long a zone is still before its event ends, in nanoseconds",
		func(s *flowSettings) *time.Duration { return &s.motion.Hold }),
}

func parseZones(property, text string, namesOptional bool) ([]area.Zone, error) {
	zones, err := area.ParseZones(text, namesOptional)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", property, err)
	}
	return zones, nil
}

type tracking struct {
	tracker   *flow.Tracker
	export    flowresult.Exporter
	zones     flowresult.Events
	maxMotion float64 // the adapted max-motion
}

func (*tracking) ReadsOnlyLuma(f *base.Frame, format *compute.Format) bool {
	return !f.Writes && format.Model != compute.RGB
}

func (t *tracking) Process(f *base.Frame, s *flowSettings) error {
	vectors, confidence, err := t.export.Planes(f, s.gridSize)
	if err != nil {
		return err
	}
	if err := t.tracker.Process(&f.In, s.Settings); err != nil {
		return err
	}
	t.tracker.Export(vectors, confidence, s.gridSize)
	if err := t.zones.Fetch(t.tracker, &s.motion); err != nil || !f.Writes {
		return err
	}
	return t.draw(f, s)
}

func (t *tracking) draw(f *base.Frame, s *flowSettings) error {
	maxMotion := s.maxMotion
	if maxMotion < 0 {
		if err := f.Device.Wait(); err != nil { // the scale follows this very frame
			return err
		}
		t.maxMotion = flow.AdaptMaxMotion(t.maxMotion, t.tracker.Summarize())
		maxMotion = t.maxMotion
	}
	if s.output == outputColor {
		return t.tracker.DrawColors(&f.Out, &f.In, f.Element.Colorimetry(), maxMotion)
	}
	return t.tracker.DrawArrows(&f.Out, &f.In, f.Element.Colorimetry(), maxMotion)
}

func (t *tracking) Publish(f *base.Frame, s *flowSettings, stats []base.Stat) ([]base.Stat, error) {
	summary := t.tracker.Summarize()
	t.export.Attach(f.Buffer, summary)
	t.zones.Publish(f, summary, &s.motion)
	if summary.Cut {
		t.maxMotion = 0
		f.Element.Logf(gstbridge.LevelInfo, "cut at %v", time.Duration(f.Timing.Timestamp))
		f.Element.Post(gstbridge.NewMessage("mgflow-cut", f.Timing))
	}
	return append(stats, base.Stat{Name: "global-x", Value: summary.GlobalX}, base.Stat{Name: "global-y", Value: summary.GlobalY}), nil
}

func (t *tracking) Reset() {
	t.tracker.Reset()
	t.maxMotion = 0
}

func (t *tracking) Finish() { t.zones.Finish() }

func (t *tracking) Close() {
	t.Finish()
	t.tracker.Close()
	t.export.Close()
}
