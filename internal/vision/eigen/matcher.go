package eigen

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// Matcher matches parts of frames against a model. For each frame come Process, the Wait of the
// frames' device, and then Result for each part.
type Matcher struct {
	model    *Model
	shrinker shrinker
	shards   []shard
	pictures []compute.Addr // by part, on the frames' device
	scratch  [2][MaxComponents]float64
}

// shard is the labels that one device holds.
type shard struct {
	device compute.Device
	arena  *compute.Arena
	labels []Label
	rows   int
	matrix compute.Addr
	ones   compute.Addr // a row that sums the picture, on the first shard
	slots  []slot       // by part
}

type slot struct {
	picture, out compute.Addr
	products     []int64 // the sum and the squares of the picture, and then each row's product and one spare
}

// Peer is a device that can copy from another.
type Peer interface {
	Pull(dst compute.Addr, from compute.Device, src compute.Addr, size int)
}

// hostDevice is a device that reads the host's memory in place.
type hostDevice interface{ ReadsHostMemory() }

// NewMatcher returns a matcher for frames on a device. The eigenspaces are spread by size over the
// holders, or with none stay on that device; any other device must be a Peer. The matcher keeps the
// model until Close.
func NewMatcher(model *Model, device compute.Device, holders ...compute.Device) (*Matcher, error) {
	if len(holders) == 0 {
		holders = []compute.Device{device}
	}
	m := &Matcher{model: model.Retain(), shrinker: shrinker{device: device, arena: compute.NewArena(device), size: model.Size}}
	length, rest := rowLength(model.Size), model.Labels
	for i, holder := range holders {
		// A label goes to the holder in whose share of the rows its middle lies.
		end := len(model.matrix) / length * (i + 1)
		count, _ := slices.BinarySearchFunc(rest, 2*end, func(l Label, end int) int {
			return cmp.Compare((2*l.row+1+l.Components)*len(holders), end)
		})
		if count == 0 {
			continue
		}
		s := shard{device: holder, arena: compute.NewArena(holder), labels: rest[:count]}
		rest = rest[count:]
		err := s.place(model, len(m.shards) == 0)
		if m.shards = append(m.shards, s); err != nil {
			m.Close()
			return nil, err
		}
	}
	return m, nil
}

// place puts the shard's rows where its device can read them.
func (s *shard) place(model *Model, first bool) error {
	length, last := rowLength(model.Size), &s.labels[len(s.labels)-1]
	s.rows = last.row + 1 + last.Components - s.labels[0].row
	rows := model.matrix[s.labels[0].row*length:][:s.rows*length]
	if _, inPlace := s.device.(hostDevice); inPlace {
		s.matrix = compute.Addr(unsafe.Pointer(&rows[0]))
	} else if s.matrix = s.arena.Bytes(len(rows)); s.matrix != 0 {
		s.device.Upload(s.matrix, rows)
	}
	if first {
		if s.ones = s.arena.Bytes(length); s.ones != 0 {
			s.device.Upload(s.ones, slices.Repeat([]byte{1}, length))
		}
	}
	return cmp.Or(s.arena.Err(), s.device.Wait())
}

// Close releases the matcher's memory and its model.
func (m *Matcher) Close() {
	for _, s := range m.shards {
		s.arena.Release()
	}
	m.shrinker.arena.Release()
	m.model.Release()
}

// Model returns the model that is matched.
func (m *Matcher) Model() *Model { return m.model }

// reserve makes room for that many parts.
func (m *Matcher) reserve(parts int) error {
	bytes := 2 * rowLength(m.model.Size)
	for len(m.pictures) < parts {
		picture := m.shrinker.arena.Bytes(bytes)
		m.pictures = append(m.pictures, picture)
		for i := range m.shards {
			s := &m.shards[i]
			added := slot{picture, s.arena.Bytes(8 * (s.rows + 3)), make([]int64, s.rows+3)}
			if s.device != m.shrinker.device {
				added.picture = s.arena.Bytes(bytes)
			}
			s.slots = append(s.slots, added)
		}
	}
	err := m.shrinker.arena.Err()
	for _, s := range m.shards {
		err = cmp.Or(err, s.arena.Err())
	}
	return err
}

// Process starts the work on some parts of a frame, on all devices at once. It returns when the devices
// other than the frames' have finished.
func (m *Matcher) Process(frame *compute.Frame, colors compute.Colorimetry, parts []area.Rect) error {
	if err := m.reserve(len(parts)); err != nil {
		return err
	}
	for i, part := range parts {
		if err := m.shrinker.shrink(m.pictures[i], frame, colors, part); err != nil {
			return err
		}
	}
	return m.project(len(parts))
}

func (m *Matcher) project(parts int) (err error) {
	length, source := rowLength(m.model.Size), m.shrinker.device
	// The copies come first, or they would wait for the source's own share of the work.
	for _, s := range m.shards {
		for i := 0; i < parts && s.device != source; i++ {
			s.device.(Peer).Pull(s.slots[i].picture, source, m.pictures[i], 2*length)
		}
	}
	for _, s := range m.shards {
		for _, slot := range s.slots[:parts] {
			if s.ones != 0 {
				s.device.Project(compute.Projection{Matrix: s.ones, Picture: slot.picture, Out: slot.out, Rows: 1, Length: length})
			}
			s.device.Project(compute.Projection{Matrix: s.matrix, Picture: slot.picture, Out: slot.out.Add(16), Rows: s.rows, Length: length})
			s.device.Download(compute.AsBytes(slot.products), slot.out)
		}
	}
	for _, s := range m.shards {
		if s.device != source {
			err = cmp.Or(err, s.device.Wait())
		}
	}
	return err
}

// Result is what a picture was taken for.
type Result struct {
	Label        string  // empty when unknown
	Nearest      string  // the best label regardless
	Error        float64 // mean squared, of the normalized picture
	Margin       float64 // the runner-up's error less this; with one label, what is left to the threshold
	View         string
	Coefficients []float32
}

// eachError visits the labels in order, with a part's error and coefficients.
func (m *Matcher) eachError(part int, visit func(l *Label, e float64, coefficients []float64)) {
	samples, own := m.model.Size.Area(), m.shards[0].slots[part].products
	sum, squares := float64(own[0]), float64(own[1])
	n := normalize(sum, squares, samples)
	squares = n.gain*n.gain*squares + 2*n.gain*n.offset*sum + n.offset*n.offset*float64(samples)
	for _, s := range m.shards {
		for i := range s.labels {
			l := &s.labels[i]
			coefficients := m.scratch[0][:l.Components]
			visit(l, l.score(s.slots[part].products[2+l.row-s.labels[0].row:], n, squares, samples, coefficients), coefficients)
		}
	}
}

// Result fills in a part's result, and reuses its Coefficients. A negative threshold takes the model's own limits.
func (m *Matcher) Result(part int, threshold float64, out *Result) {
	best, errors := &m.model.Labels[0], newRanking()
	m.eachError(part, func(l *Label, e float64, coefficients []float64) {
		if errors.enter(e) {
			best = l
			copy(m.scratch[1][:], coefficients)
		}
	})
	minimum, second, coefficients := errors[0], errors[1], m.scratch[1][:best.Components]
	known := minimum <= threshold
	if threshold < 0 {
		threshold, known = best.Threshold, m.model.accepts(best, minimum, errors[1:])
	}
	if len(m.model.Labels) == 1 {
		second = max(threshold, minimum)
	}
	*out = Result{Nearest: best.Name, Error: minimum, Margin: second - minimum, View: best.closestView(coefficients), Coefficients: out.Coefficients[:0]}
	if known {
		out.Label = best.Name
	}
	for _, c := range coefficients {
		out.Coefficients = append(out.Coefficients, float32(c))
	}
}
