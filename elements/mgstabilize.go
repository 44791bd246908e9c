package elements

import (
	"cmp"
	"slices"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/stabilize"
)

type stabilizeSettings = stabilize.Settings

var stabilizeClass = &base.Class[stabilizeSettings]{
	Name:           "mgstabilize",
	LongName:       "Video stabilizer",
	Classification: "Filter/Effect/Video",
	Description:    "Steadies shaky video in one pass, or holds a mounted camera's view",

	Defaults: stabilize.Defaults(),
	Properties: []base.Property[stabilizeSettings]{
		base.Enumeration("mode", "What the view does", "MgStabilizeMode", base.Choices{
			stabilize.Smooth: {Nick: "smooth", Description: "Follows pans, without the shake"},
			stabilize.Fixed:  {Nick: "fixed", Description: "Holds a mounted camera's view, with no drift"},
		}, func(s *stabilizeSettings) *stabilize.Mode { return &s.Mode }),
		base.Number("crop", "The share of the width and of the height that is given up, half on each side",
			0, 0.5, func(s *stabilizeSettings) *float64 { return &s.Crop }),
		base.Integer("lookahead", "Frames that are held back to plan the path; 0 suits live video, and fixed holds none",
			0, 300, func(s *stabilizeSettings) *int { return &s.Lookahead }),
		base.Enumeration("preset", "How finely the motion is measured", "MgStabilizePreset", base.Choices{
			flow.Fast:     {Nick: "fast", Description: "At up to 240x135"},
			flow.Balanced: {Nick: "balanced", Description: "At up to 480x270"},
			flow.Best:     {Nick: "best", Description: "At up to 960x540"},
		}, func(s *stabilizeSettings) *flow.Preset { return &s.Preset }),
	},
	Delay: (*stabilizeSettings).Delay,
	Open: func(device compute.Device, format gstbridge.VideoFormat) (base.Processor[stabilizeSettings], error) {
		stabilizer, err := stabilize.New(device, format.Format, format.Size)
		if err != nil {
			return nil, err
		}
		return &stabilizing{Stabilizer: stabilizer, last: gstbridge.NoTime}, nil
	},
}

type stabilizing struct {
	*stabilize.Stabilizer
	held []*base.HeldFrame
	last uint64 // timestamp
}

func (p *stabilizing) Process(f *base.Frame, s *stabilizeSettings) error {
	elapsed := cmp.Or(f.Element.FrameTime(), uint64(40*time.Millisecond))
	if now := f.Timing.Timestamp; now != gstbridge.NoTime && now > p.last {
		elapsed = min(now-p.last, uint64(time.Second))
	}
	cut, err := p.Push(&f.In, f.Element.PixelShape(), time.Duration(elapsed), *s)
	if err != nil {
		return err
	}
	if p.held, p.last = append(p.held, f.Hold()), f.Timing.Timestamp; cut {
		f.Element.Logf(gstbridge.LevelInfo, "cut at %v", time.Duration(f.Timing.Timestamp))
	}
	return nil
}

func (p *stabilizing) Publish(_ *base.Frame, _ *stabilizeSettings, stats []base.Stat) ([]base.Stat, error) {
	x, y, degrees := p.Correction()
	return append(stats, base.Stat{Name: "shift-x", Value: x}, base.Stat{Name: "shift-y", Value: y}, base.Stat{Name: "rotation", Value: degrees}), nil
}

func (p *stabilizing) Next(s *stabilizeSettings, draining bool) (base.Output, bool) {
	if len(p.held) == 0 || len(p.held) <= s.Delay() && !draining {
		return base.Output{}, false
	}
	first := p.held[0]
	return base.Output{Source: first, Timestamp: first.Timing.Timestamp, Duration: first.Timing.Duration, Moved: true}, true
}

func (p *stabilizing) Render(f *base.Frame, s *stabilizeSettings) error {
	p.Stabilizer.Render(&f.Out, &p.held[0].Frame, *s)
	p.held[0].Release()
	p.held = slices.Delete(p.held, 0, 1)
	return nil
}

func (p *stabilizing) Reset() {
	p.Stabilizer.Reset()
	p.held, p.last = nil, gstbridge.NoTime
}
