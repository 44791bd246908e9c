package matching

import (
	"cmp"
	"fmt"
	"image"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// MaxRegions is the most regions of a frame that are matched.
const MaxRegions = 64

type processor struct {
	matcher *eigen.Matcher // nil until a model is in place
	holders []compute.Device
	opened  []*base.Device // the holders other than the frames' device

	size        compute.Size
	regions     []gstbridge.Region
	parts       []area.Rect // of the outcome's regions that lie in the frame, or else the only one
	searchArea  searchArea  // of the outcome
	age         int         // frames that have carried the outcome; 0 when this one is matched
	frameResult frameResult
}

// NewProcessor returns eigenmatch's processor.
func NewProcessor() base.Processor[Settings] { return &processor{} }

var _ base.Idler[Settings] = (*processor)(nil)

// searchArea is the settings that say where to look.
type searchArea struct {
	part    area.Rect
	roiType string
}

func (m *processor) Idle(f *base.Frame, s *Settings) bool {
	if m.matcher == nil || s.session.replaces(m.matcher.Model()) {
		return false
	}
	if m.age > 0 && m.age < s.Interval && m.searchArea == (searchArea{s.part, s.ROIType}) {
		return true
	}
	m.plan(f, s)
	return len(m.parts) == 0
}

func (*processor) ReadsOnlyLuma(f *base.Frame, format *compute.Format) bool {
	weights, _ := f.Element.Colorimetry().Brightness(format)
	return weights[1] == 0
}

// plan finds the parts of the frame to match.
func (m *processor) plan(f *base.Frame, s *Settings) {
	m.searchArea, m.age, m.parts = searchArea{s.part, s.ROIType}, 0, m.parts[:0]
	m.frameResult.byRegion, m.frameResult.boxes = s.ROIType != "", m.frameResult.boxes[:0]
	if !m.frameResult.byRegion {
		m.parts = append(m.parts, cmp.Or(s.part, m.matcher.Model().Region))
		return
	}
	m.regions = f.Buffer.AppendRegions(m.regions[:0], s.ROIType)
	if len(m.regions) > MaxRegions && !s.session.warnedOfRegions {
		s.session.warnedOfRegions = true
		f.Element.Warn(fmt.Errorf("a frame has %d regions of type %s, and only the first %d are matched", len(m.regions), s.ROIType, MaxRegions))
	}
	width, height := float64(m.size.Width), float64(m.size.Height)
	for _, r := range m.regions[:min(len(m.regions), MaxRegions)] {
		corner := image.Pt(int(int32(r.X)), int(int32(r.Y))) // detectors put negative numbers in these unsigned fields
		box := image.Rect(0, 0, r.Width, r.Height).Add(corner).Intersect(image.Rect(0, 0, m.size.Width, m.size.Height))
		if m.frameResult.boxes = append(m.frameResult.boxes, box); !box.Empty() {
			m.parts = append(m.parts, area.Rect{
				Left: float64(box.Min.X) / width, Top: float64(box.Min.Y) / height,
				Right: float64(box.Max.X) / width, Bottom: float64(box.Max.Y) / height,
			})
		}
	}
}

func (m *processor) Process(f *base.Frame, s *Settings) error {
	if m.matcher == nil || s.session.replaces(m.matcher.Model()) {
		if err := m.load(f.Device, s.session); err != nil {
			return err
		}
	}
	m.size = f.In.Size
	m.plan(f, s)
	return m.matcher.Process(&f.In, f.Element.Colorimetry(), m.parts)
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
	defer model.Release()
	if m.matcher, err = eigen.NewMatcher(model, home.Device, m.holders...); err != nil {
		return fmt.Errorf("placing the model: %w", err)
	}
	return nil
}

func (m *processor) unload() {
	if m.matcher != nil {
		m.matcher.Close()
		m.matcher = nil
	}
}

func (m *processor) Publish(f *base.Frame, s *Settings, stats []base.Stat) ([]base.Stat, error) {
	o := &m.frameResult
	if o.fresh = m.age == 0; o.fresh {
		o.collect(m.matcher, s.Threshold)
	}
	m.age++
	o.attach(f.Buffer, f.Element.Name())

	if f.First {
		s.session.debouncer = labelDebouncer{}
	}
	if s.session.debouncer.due(o, f.Timing, f.Element.FrameTime(), uint64(s.Hold)) {
		f.Element.Post(o.fill(gstbridge.NewMessage("eigenmatch", f.Timing)))
	}
	return append(stats, base.Stat{Name: "error", Value: o.best.Error}, base.Stat{Name: "margin", Value: o.best.Margin}), nil
}

func (m *processor) Reset() { m.age = 0 }

func (m *processor) Close() {
	m.unload()
	for _, d := range m.opened {
		d.Close()
	}
}
