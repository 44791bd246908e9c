package matching

import (
	"cmp"
	"fmt"
	"image"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/internal/vision/overlay"
	"github.com/mgvision/mgvision/internal/vision/search"
)

// MaxRegions is the most upstream regions of a frame that are heeded.
const MaxRegions = 64

// method is the way in which a kind of model is used. A frame gets plan, process if there is work, and collect once
// the device has finished.
type method interface {
	plan(*job, *Settings) (work bool)
	process(*base.Frame) error
	collect(*frameResult, *Settings)
	Reset()
	Close()
}

// job is what a method knows of a frame before its pixels.
type job struct {
	size    compute.Size
	boxes   []image.Rectangle // upstream's, clipped
	elapsed time.Duration     // since the last frame that was matched
}

type processor struct {
	model   *eigen.Model // nil until one is in place
	method  method
	holders []compute.Device
	opened  []*base.Device // the holders other than the frames' device
	painter *overlay.Painter

	regions   []gstbridge.Region
	job       job
	clock     frameClock
	where     where // of the result
	age       int   // frames that have carried the result; 0 when this one is matched
	collected bool
	result    frameResult
}

// NewProcessor returns eigenmatch's processor.
func NewProcessor(device compute.Device, format gstbridge.VideoFormat) (base.Processor[Settings], error) {
	return &processor{painter: overlay.NewPainter(device), job: job{size: format.Size}}, nil
}

var _ base.Idler[Settings] = (*processor)(nil)

// where is the settings that say where to look.
type where struct {
	part    area.Rect
	roiType string
}

func (m *processor) Idle(f *base.Frame, s *Settings) bool {
	return !f.Writes && !s.session.replaces(m.model) && !m.plan(f, s)
}

func (*processor) ReadsOnlyLuma(f *base.Frame, format *compute.Format) bool {
	if f.Writes {
		return false
	}
	weights, _ := f.Element.Colorimetry().Brightness(format)
	return weights[1] == 0
}

// plan reports whether the frame has something to match. It may be called twice.
func (m *processor) plan(f *base.Frame, s *Settings) (work bool) {
	if m.age > 0 && m.age < s.Interval && m.where == (where{s.part, s.ROIType}) {
		return false
	}
	m.where, m.age, m.collected, m.regions, m.job.boxes = where{s.part, s.ROIType}, 0, false, m.regions[:0], m.job.boxes[:0]
	if s.ROIType != "" {
		m.regions = f.Buffer.AppendRegions(m.regions, s.ROIType)
	}
	if len(m.regions) > MaxRegions && !s.session.warnedOfRegions {
		s.session.warnedOfRegions = true
		f.Element.Warn(fmt.Errorf("a frame has %d regions of type %s, and only the first %d are matched", len(m.regions), s.ROIType, MaxRegions))
	}
	for _, r := range m.regions[:min(len(m.regions), MaxRegions)] {
		corner := image.Pt(int(int32(r.X)), int(int32(r.Y))) // detectors put negative numbers in these unsigned fields
		m.job.boxes = append(m.job.boxes, image.Rect(0, 0, r.Width, r.Height).Add(corner).Intersect(image.Rect(0, 0, m.job.size.Width, m.job.size.Height)))
	}
	m.job.elapsed = m.clock.sinceMark(f.Timing)
	return m.method.plan(&m.job, s)
}

func (m *processor) Process(f *base.Frame, s *Settings) error {
	if s.session.replaces(m.model) {
		if err := m.load(f.Device, s.session); err != nil {
			return err
		}
	}
	if m.plan(f, s) {
		if err := m.method.process(f); err != nil {
			return err
		}
	}
	if !f.Writes {
		return nil
	}
	if err := f.Device.Wait(); err != nil { // what is drawn follows from this very frame
		return err
	}
	m.collect(s)
	m.result.draw(&m.painter.Overlay, m.job.size, cmp.Or(s.part, m.model.Region))
	return m.painter.Paint(&f.Out, &f.In, f.Element.Colorimetry())
}

// load puts the session's model on the devices, in place of the one before.
func (m *processor) load(home *base.Device, session *session) (err error) {
	if home.CUDA != nil {
		for _, id := range session.gpus[len(m.holders):] {
			holder := home
			if id != home.CUDA.GPU().ID {
				if holder, err = base.OpenGPU(gstbridge.CUDAContext{}, id); err != nil {
					return fmt.Errorf("cuda-devices: %w", err)
				}
				m.opened = append(m.opened, holder)
			}
			m.holders = append(m.holders, holder.Device)
		}
	}
	m.unload() // first, since both may not fit
	model := session.retain()
	if model.Searches() {
		f := &finds{session: session, firstID: session.lastID}
		f.Searcher, err = search.New(model.Labels, home.Device, m.holders...)
		m.method = f
	} else {
		v := &views{}
		v.Matcher, err = eigen.NewMatcher(model, home.Device, m.holders...)
		m.method = v
	}
	if err != nil {
		model.Release()
		return fmt.Errorf("placing the model: %w", err)
	}
	m.model, m.age = model, 0
	return nil
}

func (m *processor) unload() {
	if m.model != nil {
		m.method.Close()
		m.model.Release()
		m.model = nil
	}
}

func (m *processor) collect(s *Settings) {
	if m.result.fresh = m.age == 0; !m.collected {
		m.method.collect(&m.result, s)
		m.collected = true
	}
}

func (m *processor) Publish(f *base.Frame, s *Settings, stats []base.Stat) ([]base.Stat, error) {
	o := &m.result
	m.collect(s)
	m.age++
	o.attach(f.Buffer, f.Element.Name(), f.Timing.Timestamp)
	if m.clock.advance(f.Timing, f.Element.FrameTime()); o.fresh {
		m.clock.mark()
	}

	if f.First {
		s.session.debouncer = labelDebouncer{}
	}
	if s.session.debouncer.due(o, f.Timing, f.Element.FrameTime(), uint64(s.Hold)) {
		f.Element.Post(o.fill(gstbridge.NewMessage("eigenmatch", f.Timing)))
	}
	return append(stats, base.Stat{Name: "error", Value: o.best.Error}, base.Stat{Name: "margin", Value: o.best.Margin}), nil
}

func (m *processor) Reset() {
	if m.age, m.clock = 0, (frameClock{}); m.model != nil {
		m.method.Reset()
	}
}

func (m *processor) Close() {
	m.unload()
	m.painter.Close()
	for _, d := range m.opened {
		d.Close()
	}
}
