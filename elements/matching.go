package elements

import (
	"cmp"
	"fmt"
	"image"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// maxRegions is the most regions of a frame that are matched.
const maxRegions = 64

// matching is eigenmatch's processor.
type matching struct {
	matcher *eigen.Matcher // nil until a model is in place
	holders []compute.Device
	opened  []*device // the holders other than the frames' device

	size        compute.Size
	regions     []gstbridge.Region
	parts       []area.Rect // of the outcome's regions that lie in the frame, or else the only one
	searchArea  searchArea  // of the outcome
	age         int         // frames that have carried the outcome; 0 when this one is matched
	frameResult frameResult
}

var _ idler[matchSettings] = (*matching)(nil)

// searchArea is the settings that say where to look.
type searchArea struct {
	part    area.Rect
	roiType string
}

func (m *matching) idle(f *frame, s *matchSettings) bool {
	if m.matcher == nil || s.session.replaces(m.matcher.Model()) {
		return false
	}
	if m.age > 0 && m.age < s.interval && m.searchArea == (searchArea{s.part, s.roiType}) {
		return true
	}
	m.plan(f, s)
	return len(m.parts) == 0
}

// plan finds the parts of the frame to match.
func (m *matching) plan(f *frame, s *matchSettings) {
	m.searchArea, m.age, m.parts = searchArea{s.part, s.roiType}, 0, m.parts[:0]
	m.frameResult.byRegion, m.frameResult.boxes = s.roiType != "", m.frameResult.boxes[:0]
	if !m.frameResult.byRegion {
		m.parts = append(m.parts, cmp.Or(s.part, m.matcher.Model().Region))
		return
	}
	m.regions = f.buffer.AppendRegions(m.regions[:0], s.roiType)
	if len(m.regions) > maxRegions && !s.session.warnedOfRegions {
		s.session.warnedOfRegions = true
		f.element.Warn(fmt.Errorf("a frame has %d regions of type %s, and only the first %d are matched", len(m.regions), s.roiType, maxRegions))
	}
	width, height := float64(m.size.Width), float64(m.size.Height)
	for _, r := range m.regions[:min(len(m.regions), maxRegions)] {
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

func (m *matching) process(f *frame, s *matchSettings) error {
	if m.matcher == nil || s.session.replaces(m.matcher.Model()) {
		if err := m.load(f.device, s.session); err != nil {
			return err
		}
	}
	m.size = f.in.Size
	m.plan(f, s)
	return m.matcher.Process(&f.in, f.element.Colorimetry(), m.parts)
}

// load puts the session's model on the devices, in place of the one before.
func (m *matching) load(home *device, session *matchSession) (err error) {
	if home.gpu != nil {
		for _, id := range session.gpus[len(m.holders):] {
			holder := home
			if id != home.gpu.GPU().ID {
				if holder, err = openGPU(gstbridge.CUDAContext{}, id); err != nil {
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

func (m *matching) unload() {
	if m.matcher != nil {
		m.matcher.Close()
		m.matcher = nil
	}
}

func (m *matching) publish(f *frame, s *matchSettings, stats []stat) ([]stat, error) {
	o := &m.frameResult
	if o.fresh = m.age == 0; o.fresh {
		o.collect(m.matcher, s.threshold)
	}
	m.age++
	o.attach(f.buffer, f.element.Name())

	if f.first {
		s.session.labelDebouncer = labelDebouncer{}
	}
	if s.session.labelDebouncer.due(o, f.timing, f.element.FrameTime(), uint64(s.hold)) {
		f.element.Post(o.fill(gstbridge.NewMessage("eigenmatch", f.timing)))
	}
	return append(stats, stat{"error", o.best.Error}, stat{"margin", o.best.Margin}), nil
}

func (m *matching) reset() { m.age = 0 }

func (m *matching) close() {
	m.unload()
	for _, d := range m.opened {
		d.close()
	}
}
