package stabilize

import (
	"cmp"
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// floatGray is the format of the reduced pictures.
var floatGray = &compute.Format{Name: "float", Model: compute.Gray, Encoding: compute.Float32, Bits: 8, Colors: []compute.Component{{Step: 4}}}

const (
	// maxAnalyzed is the samples to which a picture is halved. A camera's motion takes no more.
	maxAnalyzed = 960 * 540 * 4 / 3
	// cells along the longer side give the vectors that are fitted.
	cells = 48
	// noiseConfidence is about what noise alone gives, and from sureConfidence on all vectors count alike.
	noiseConfidence, sureConfidence = 50, 110
	// precision is the scatter of good vectors, in samples of the solved flow.
	precision = 0.05
	// These keep traffic out of the fit on a shaking pole. halfTexture is the squared gradient, in codes, at which a cell
	// counts half. A cell that has lately missed the camera's motion by more than agreeing times the precision counts
	// less, down to minAgreement.
	halfTexture, agreeing, minAgreement = 8, 10, 0.1
)

// reducer makes the small pictures that are analyzed, of frames with one number of fields.
type reducer struct {
	device compute.Device
	levels []compute.Plane // the last is the picture
}

func newReducer(device compute.Device, arena *compute.Arena, size compute.Size) *reducer {
	r := &reducer{device: device}
	for size.Area() > maxAnalyzed {
		size = size.Half()
		r.levels = append(r.levels, arena.Plane(size))
	}
	if r.levels == nil {
		r.levels = append(r.levels, arena.Plane(size))
	}
	return r
}

// reduce returns the picture, which lasts until the next, and how many of the plane's samples each of its own spans.
func (r *reducer) reduce(in compute.Plane, full float32) (picture compute.Plane, span float64) {
	if out := r.levels[0]; out.Width == in.Width && out.Height >= in.Height {
		convert := compute.Convert(out.Cut(in.Size()), in)
		convert.Matrix[0][0] = 255 / full
		r.device.Mix(convert)
		return out, 1
	}
	gain := 255 / full
	for _, level := range r.levels {
		r.device.Halve(compute.Halving{Out: level.Cut(in.Size().Half()), In: in, Outer: 0.125, Gain: gain})
		in, gain = level, 1
	}
	return in, float64(int(1) << len(r.levels))
}

// picture is a reduced one, and the map from its samples' numbers to their places.
type picture struct {
	compute.Plane
	places homography
}

// meter measures the motion from one picture to the next.
type meter struct {
	device               compute.Device
	tracker              *flow.Tracker
	thumbnail            flow.Thumbnail
	fitter               fitter
	picture              flow.Picture
	texture, nextTexture []float64  // by cell, from 0 to 1: of the picture that the flow starts from, and of the last
	agreement            []float64  // of each cell with the camera, lately
	last                 homography // the places of the picture before
}

func newMeter(device compute.Device, size compute.Size) (*meter, error) {
	tracker, err := flow.NewTracker(device, floatGray, size)
	return &meter{device: device, tracker: tracker}, err
}

// rewind has the next measurement start from the same picture as the last.
func (m *meter) rewind() {
	m.tracker.Rewind()
	m.texture, m.nextTexture = m.nextTexture, m.texture
}

// textures returns e/(e + halfTexture) for each cell, with e the smaller eigenvalue of its structure tensor. The
// flow in a plain cell is only that of its surroundings.
func textures(out []float64, p *flow.Picture, cells compute.Size) []float64 {
	out = out[:0]
	for i := range cells.Area() {
		column, row := i%cells.Width, i/cells.Width
		var xx, yy, xy, count float32
		for y := row * p.Height / cells.Height; y < min((row+1)*p.Height/cells.Height, p.Height-1); y++ {
			above, below := p.Values[y*p.Width:][:p.Width], p.Values[(y+1)*p.Width:][:p.Width]
			for x := column * p.Width / cells.Width; x < min((column+1)*p.Width/cells.Width, p.Width-1); x++ {
				down, up := below[x+1]-above[x], above[x+1]-below[x]
				xx, yy, xy, count = xx+down*down, yy+up*up, xy+down*up, count+2
			}
		}
		e := max(float64(xx+yy)/2-math.Hypot(float64(xx-yy)/2, float64(xy)), 0) / float64(max(count, 1))
		out = append(out, e/(e+halfTexture))
	}
	return out
}

// measurement is the identity unless solved.
type measurement struct {
	motion   homography
	solved   bool
	mismatch float64
}

// measure fits that many params, and waits for the device.
func (m *meter) measure(p picture, preset flow.Preset, count int) (measurement, error) {
	settings, from := flow.Defaults(), m.last
	settings.Preset, m.last = preset, p.places
	frame := compute.Frame{Format: floatGray, Size: p.Size(), Addrs: [4]compute.Addr{p.Addr}, Strides: [4]int{p.Stride}}
	if err := cmp.Or(m.tracker.Process(&frame, settings), m.tracker.Fetch(&m.thumbnail, cells), m.tracker.FetchPicture(&m.picture, 2*cells), m.device.Wait()); err != nil {
		return measurement{}, err
	}
	summary, t := m.tracker.Summarize(), &m.thumbnail
	if m.texture, m.nextTexture = m.nextTexture, textures(m.texture, &m.picture, t.Size); !summary.Solved {
		m.agreement = m.agreement[:0]
		return measurement{identity, false, 1}, nil
	}
	for len(m.agreement) < t.Area() {
		m.agreement = append(m.agreement, 1)
	}
	f, width, height := &m.fitter, float64(p.Width), float64(p.Height)
	f.matches = f.matches[:0]
	for i, w := range t.Vectors {
		x, y := (float64(i%t.Width)+0.5)*width/float64(t.Width)-0.5, (float64(i/t.Width)+0.5)*height/float64(t.Height)-0.5
		sure := min(max(float64(t.Confidence[i])-noiseConfidence, 0)/(sureConfidence-noiseConfidence), 1)
		c := match{weight: (0.01 + sure) * (0.001 + m.texture[i]) * (minAgreement + m.agreement[i])}
		c.x, c.y = from.apply(x, y)
		c.toX, c.toY = p.places.apply(x+float64(w[0]), y+float64(w[1]))
		f.matches = append(f.matches, c)
	}
	// The flow's own estimate knows movers from the frames before, however large they have grown.
	c, middle := summary.Camera, shift((width-1)/2, (height-1)/2)
	start := product(p.places, middle, homography{{1 + c[0][1], c[0][2], c[0][0]}, {c[1][1], 1 + c[1][2], c[1][0]}, {0, 0, 1}}, middle.inverse(), from.inverse())
	scatter := precision * t.Pitch * p.places[0][0]
	motion := f.fit(start, count, scatter)
	for i, miss := range f.misses {
		m.agreement[i] += 0.5 * (1/(1+miss/(agreeing*agreeing*scatter*scatter)) - m.agreement[i])
	}
	if !plausible(motion) {
		return measurement{identity, false, 1}, nil
	}
	return measurement{motion, true, summary.Mismatch}, nil
}
