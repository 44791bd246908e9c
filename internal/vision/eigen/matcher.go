package eigen

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/edges"
)

// Matcher matches parts of frames against a model. For each frame come Process, the Wait of the
// frames' device, and then Result for each part.
type Matcher struct {
	model    *Model
	shrinker shrinker
	shards   []shard
	parts    []part
	comparer comparer
	scratch  [MaxComponents]float64
}

type part struct {
	picture compute.Addr  // on the frames' device
	edges   edges.Picture // if the model has outlines
}

// shard is the labels that one device holds.
type shard struct {
	device compute.Device
	arena  *compute.Arena
	first  int // of the model's labels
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
	m := &Matcher{model: model.Retain(), shrinker: newShrinker(device, compute.NewArena(device), model.Size)}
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
		s := shard{device: holder, arena: compute.NewArena(holder), first: len(model.Labels) - len(rest), labels: rest[:count]}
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
	m.shrinker.close()
	m.model.Release()
}

// Model returns the model that is matched.
func (m *Matcher) Model() *Model { return m.model }

// reserve makes room for that many parts.
func (m *Matcher) reserve(parts int) error {
	bytes := 2 * rowLength(m.model.Size)
	for len(m.parts) < parts {
		picture := m.shrinker.arena.Bytes(bytes)
		m.parts = append(m.parts, part{picture: picture})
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
	err := m.reserve(len(parts))
	if err == nil && m.model.Labels[0].outline != nil { // a model of format 1 has learned dim pictures as they are
		colors, err = m.shrinker.meter.Correct(frame, colors)
	}
	if err != nil {
		return err
	}
	for i, rect := range parts {
		p := &m.parts[i]
		err := m.shrinker.shrink(p.picture, frame, colors, rect)
		if err == nil && m.model.Labels[0].outline != nil {
			err = m.shrinker.fetchEdges(&p.edges, p.picture)
		}
		if err != nil {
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
			s.device.(Peer).Pull(s.slots[i].picture, source, m.parts[i].picture, 2*length)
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

// normalized returns a part's normalization, and the normalized picture's product with itself.
func (m *Matcher) normalized(part int) (n normalization, squares float64) {
	samples, own := m.model.Size.Area(), m.shards[0].slots[part].products
	sum, squares := float64(own[0]), float64(own[1])
	n = normalize(sum, squares, samples)
	return n, n.gain*n.gain*squares + 2*n.gain*n.offset*sum + n.offset*n.offset*float64(samples)
}

// score returns the error of one of a shard's labels, and leaves its coefficients in the scratch.
func (m *Matcher) score(s *shard, label, part int, n normalization, squares float64) float64 {
	l := &m.model.Labels[label]
	return l.score(s.slots[part].products[2+l.row-s.labels[0].row:], n, squares, m.model.Size.Area(), m.scratch[:l.Components])
}

// rank returns the labels that fit a part best, without the one of that number.
func (m *Matcher) rank(part, without int) ranking {
	r := newRanking()
	n, squares := m.normalized(part)
	for i := range m.shards {
		s := &m.shards[i]
		for label := s.first; label < s.first+len(s.labels); label++ {
			if label != without {
				r.enter(candidate{label: label, error: m.score(s, label, part, n, squares)})
			}
		}
	}
	return r
}

// Result fills in a part's result, and reuses its Coefficients. A negative threshold takes the model's own limits.
func (m *Matcher) Result(part int, threshold float64, out *Result) {
	r := m.rank(part, -1)
	known := r[0].error <= threshold
	if threshold < 0 {
		place := m.model.choose(&r, func(c candidate) likeness {
			return m.comparer.compare(m.parts[part].edges, m.model.Labels[c.label].outline.edges)
		})
		if known = place >= 0; known {
			r[0], r[place] = r[place], r[0]
		}
		threshold = m.model.Labels[r[0].label].Threshold
	}
	best, minimum, second := &m.model.Labels[r[0].label], r[0].error, r[1].error
	for _, c := range r[2:] {
		second = min(second, c.error)
	}
	if len(m.model.Labels) == 1 {
		second = max(threshold, minimum)
	}
	n, squares := m.normalized(part)
	m.score(&m.shards[slices.IndexFunc(m.shards, func(s shard) bool { return r[0].label < s.first+len(s.labels) })], r[0].label, part, n, squares)
	coefficients := m.scratch[:best.Components]
	*out = Result{Nearest: best.Name, Error: minimum, Margin: second - minimum, View: best.closestView(coefficients), Coefficients: out.Coefficients[:0]}
	if known {
		out.Label = best.Name
	}
	for _, c := range coefficients {
		out.Coefficients = append(out.Coefficients, float32(c))
	}
}
