package flowresult

import (
	"cmp"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/motion"
	"github.com/mgvision/mgvision/internal/vision/overlay"
)

// Output is what the frames show.
type Output int

// The outputs.
const (
	Video Output = iota
	Color
	Arrows
	Objects
)

// Settings are mgflow's.
type Settings struct {
	flow.Settings
	GridSize  int
	Output    Output
	MaxMotion float64

	SkipStill bool

	Zones, Ignore, Lines, ZoneSensitivity string // as text; Motion has them parsed
	Motion                                motion.Settings
	Alarms                                motion.AlarmSettings
}

func (s *Settings) findsObjects() bool {
	return len(s.Motion.Zones)+len(s.Motion.Lines) > 0 || s.Output == Objects
}

type processor struct {
	tracker   *flow.Tracker
	export    Exporter
	events    Events
	painter   *overlay.Painter
	maxMotion float64 // as adapted
	reference uint64  // the timestamp of the last frame that was not skipped
}

// NewProcessor returns mgflow's processor.
func NewProcessor(device compute.Device, format gstbridge.VideoFormat) (base.Processor[Settings], error) {
	tracker, err := flow.NewTracker(device, format.Format, format.Size)
	if err != nil {
		return nil, err
	}
	return &processor{tracker: tracker, painter: overlay.NewPainter(device)}, nil
}

func (*processor) ReadsOnlyLuma(f *base.Frame, format *compute.Format) bool {
	return !f.Writes && format.Model != compute.RGB
}

func (p *processor) Process(f *base.Frame, s *Settings) error {
	vectors, confidence, err := p.export.Planes(f, s.GridSize)
	if err != nil {
		return err
	}
	if err := p.tracker.Load(&f.In, s.Settings); err != nil {
		return err
	}
	if err := p.events.Look(f, p.tracker, s); err != nil {
		return err
	}
	if !p.events.Skipped {
		if err := cmp.Or(p.tracker.Solve(), p.events.Fetch(p.tracker, s)); err != nil {
			return err
		}
	}
	if p.tracker.Export(vectors, confidence, s.GridSize); !f.Writes {
		return nil
	}
	return p.draw(f, s)
}

func (p *processor) draw(f *base.Frame, s *Settings) error {
	if s.MaxMotion < 0 || s.Output == Objects { // what is drawn follows from this very frame
		if err := f.Device.Wait(); err != nil {
			return err
		}
	}
	maxMotion, colors := s.MaxMotion, f.Element.Colorimetry()
	if s.Output == Objects {
		p.events.Analyze(f, p.tracker.Summarize(), s)
		p.events.Draw(&p.painter.Overlay)
		return p.painter.Paint(&f.Out, &f.In, colors)
	}
	if maxMotion < 0 {
		p.maxMotion = flow.AdaptMaxMotion(p.maxMotion, p.tracker.MaxMotion())
		maxMotion = p.maxMotion
	}
	if s.Output == Color {
		return p.tracker.DrawColors(&f.Out, &f.In, colors, maxMotion)
	}
	return p.tracker.DrawArrows(&f.Out, &f.In, colors, maxMotion)
}

func (p *processor) Publish(f *base.Frame, s *Settings, stats []base.Stat) ([]base.Stat, error) {
	summary := p.tracker.Summarize()
	reference := p.reference
	if !summary.Solved {
		reference = gstbridge.NoTime
	}
	p.events.Analyze(f, summary, s)
	p.events.Publish(f, p.export.Attach(f.Buffer, summary, reference), s)
	if !p.events.Skipped {
		p.reference = f.Timing.Timestamp
	}
	if summary.Cut {
		p.maxMotion = 0
		f.Element.Logf(gstbridge.LevelInfo, "cut at %v, with a mismatch of %.2f", time.Duration(f.Timing.Timestamp), summary.Mismatch)
		f.Element.Post(gstbridge.NewMessage("mgflow-cut", f.Timing))
	}
	return append(stats, base.Stat{Name: "global-x", Value: summary.Camera[0][0]}, base.Stat{Name: "global-y", Value: summary.Camera[1][0]}), nil
}

func (p *processor) Reset() {
	p.Finish()
	p.tracker.Reset()
	p.maxMotion = 0
}

func (p *processor) Finish() { p.events.Finish() }

func (p *processor) Close() {
	p.Finish()
	p.tracker.Close()
	p.export.Close()
	p.painter.Close()
}
