package elements

import (
	"errors"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/interpolate"
)

type framerateSettings struct {
	Rate   float64
	Preset flow.Preset
	speed  float64 // Rate at the start
}

var framerateClass = &base.Class[framerateSettings]{
	Name:           "mgframerate",
	LongName:       "Motion-compensated frame rate converter",
	Classification: "Filter/Converter/Video",
	Description:    "Changes the frame rate to that of downstream's caps, or the speed, by motion-compensated interpolation",

	Defaults: framerateSettings{Rate: 1, Preset: flow.Balanced},
	Properties: []base.Property[framerateSettings]{
		base.Number("rate", "The speed; 0.25 is slow motion", 0.01, 100, func(s *framerateSettings) *float64 { return &s.Rate }).BeforeStart(),
		base.Enumeration("preset", "How much work a frame gets", "MgFrameratePreset", base.Choices{
			flow.Fast:     {Nick: "fast", Description: "Flow in one direction, at a quarter of the resolution"},
			flow.Balanced: {Nick: "balanced", Description: "Flow in both directions, at half the resolution; above 720p, at a quarter"},
			flow.Best:     {Nick: "best", Description: "Flow in both directions, at the full resolution; above 720p, at half"},
		}, func(s *framerateSettings) *flow.Preset { return &s.Preset }),
	},
	Delay:       func(*framerateSettings) int { return 1 },
	ChangesRate: true,
	Speed: func(s *framerateSettings) float64 {
		s.speed = s.Rate
		return s.speed
	},
	Open: func(device compute.Device, format gstbridge.VideoFormat) (base.Processor[framerateSettings], error) {
		interpolator, err := interpolate.New(device, format.Format, format.Size)
		if err != nil {
			return nil, err
		}
		return &retiming{Interpolator: interpolator}, nil
	},
}

type retiming struct {
	*interpolate.Interpolator
	element  gstbridge.Element
	schedule interpolate.Schedule
	frames   [2]*base.HeldFrame // the last two; the first may be nil
	solved   bool
	time     float64 // of the output that is due, from 0 to 1 between them

	made, copied float64 // frames
}

func (p *retiming) Process(f *base.Frame, s *framerateSettings) error {
	if f.In.Interlaced {
		return errors.New("the video is interlaced; put deinterlace before mgframerate")
	}
	for _, due := p.schedule.Due(false); due; _, due = p.schedule.Due(false) {
		p.schedule.Advance() // downstream has refused an earlier output, which cut these off
	}
	p.element, p.schedule.Speed = f.Element, s.speed
	p.schedule.SetRate(f.Element.OutputRate())
	p.schedule.Add(f.Timing.Timestamp, f.Timing.Duration, f.Element.FrameTime())
	if err := p.Load(&f.In, s.Preset); err != nil {
		return err
	}
	if p.frames[0] != nil {
		p.frames[0].Release()
	}
	if p.frames, p.solved = [2]*base.HeldFrame{p.frames[1], f.Hold()}, p.schedule.Between(); p.solved {
		return p.Solve()
	}
	return nil
}

func (p *retiming) Publish(f *base.Frame, _ *framerateSettings, stats []base.Stat) ([]base.Stat, error) {
	if p.solved && !p.Continues() {
		p.solved = false
		f.Element.Logf(gstbridge.LevelInfo, "cut at %v", time.Duration(f.Timing.Timestamp))
	}
	return append(stats, base.Stat{Name: "made", Value: p.made}, base.Stat{Name: "copied", Value: p.copied}), nil
}

func (p *retiming) Next(_ *framerateSettings, draining bool) (base.Output, bool) {
	slot, due := p.schedule.Due(draining)
	if !due {
		if p.frames[0] != nil { // upstream's pool may have no other
			p.frames[0].Release()
			p.frames[0] = nil
		}
		return base.Output{}, false
	}
	if p.time = slot.Time; !p.solved && p.time < 1 {
		p.time = 0
	}
	if p.frames[0] == nil {
		p.time = 1
	}
	return base.Output{
		Source: p.frames[int(p.time)], Timestamp: p.element.OutputTime(slot.Origin) + slot.Offset, Duration: slot.Duration, Moved: p.time > 0 && p.time < 1,
	}, true
}

func (p *retiming) Render(f *base.Frame, _ *framerateSettings) error {
	if p.schedule.Advance(); p.time > 0 && p.time < 1 {
		p.made++
		return p.Interpolator.Render(&f.Out, &p.frames[0].Frame, &p.frames[1].Frame, p.time)
	}
	p.copied++
	for plane := range f.Out.Format.Planes() {
		f.Device.Copy(compute.Copy{Out: f.Out.Bytes(plane), In: p.frames[int(p.time)].Bytes(plane)})
	}
	return nil
}

func (p *retiming) Reset() {
	p.Interpolator.Reset()
	p.schedule, p.frames = interpolate.Schedule{}, [2]*base.HeldFrame{}
}
