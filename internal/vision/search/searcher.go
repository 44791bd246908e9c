// Package search finds things at any place and size by eigenspaces of their edges, after Moghaddam and Pentland,
// "Probabilistic visual learning for object representation", and follows them from frame to frame.
//
// A device tries a coarse window at every place. The host aligns a fine window at the few best, and that decides.
package search

import (
	"cmp"
	"image"
	"math"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// MaxFinds is the most things that are followed at once.
const MaxFinds = 64

// Settings say where and how to search a frame.
type Settings struct {
	Region           area.Rect
	OnlyNear         bool // search only in and around Near; what was found is followed anywhere in Region
	Near             []image.Rectangle
	MinSize, MaxSize float64 // heights, as fractions of the frame's; negative for each label's own
	Threshold        float64 // negative for each label's own
	PixelShape       float64 // width over height
	Elapsed          time.Duration
}

// Defaults search a whole frame of square pixels, a 25th of a second after the last.
func Defaults() Settings {
	return Settings{Region: area.Whole, MinSize: -1, MaxSize: -1, Threshold: -1, PixelShape: 1, Elapsed: time.Second / 25}
}

// Find is a thing in a frame. Its Margin is what is left to the threshold, and negative where only following holds it.
type Find struct {
	eigen.Result
	Box image.Rectangle // within the region
	ID  int             // from 1
	Age time.Duration   // since it was first found
}

// Searcher searches the frames of one stream.
type Searcher struct {
	labels  []eigen.Label
	pyramid *pyramid
	patches *patches
	scanner *scanner

	fitter     fitter
	correlator edges.Correlator

	settings Settings
	region   image.Rectangle
	near     []box
	extent   extent
	levels   []*level
	unfit    []string
	rounds   [][]*level
	round    int

	candidates [][]candidate // by label, the best first
	limits     []float32
	tracks     []*track
	lastID     int
	nearest    Find
	finds      []Find
}

// New returns a searcher for labels with a Target, on the frames' device. The scan is spread by label over the
// holders, or with none stays on that device; any other device must be an eigen.Peer.
func New(labels []eigen.Label, device compute.Device, holders ...compute.Device) (*Searcher, error) {
	if len(holders) == 0 {
		holders = []compute.Device{device}
	}
	scanner, err := newScanner(labels, device, holders)
	if err != nil {
		return nil, err
	}
	p := newPyramid(device)
	return &Searcher{
		labels: labels, pyramid: p, patches: newPatches(p), scanner: scanner,
		candidates: make([][]candidate, len(labels)), limits: make([]float32, len(labels)),
	}, nil
}

// Close releases the searcher's memory.
func (s *Searcher) Close() {
	s.scanner.close()
	s.patches.memory.Release()
	s.pyramid.close()
}

// Reset drops what is followed. Its ids are not given again.
func (s *Searcher) Reset() { s.tracks, s.finds, s.nearest = nil, s.finds[:0], Find{} }

// Idle reports whether a frame with nowhere to search needs no Process.
func (s *Searcher) Idle() bool { return len(s.tracks) == 0 }

// Finds returns those of the last frame, the best first. They last until the next.
func (s *Searcher) Finds() []Find { return s.finds }

// Best returns the best find, or else the place that came closest, with no Label.
func (s *Searcher) Best() Find {
	if len(s.finds) > 0 {
		return s.finds[0]
	}
	return s.nearest
}

// Unfit returns the labels whose sizes do not fit the last frame's region, so that they cannot be found.
func (s *Searcher) Unfit() []string { return s.unfit }

// Process follows what was found and searches for more. It waits for the devices.
func (s *Searcher) Process(frame *compute.Frame, colors compute.Colorimetry, settings Settings) error {
	if err := s.load(frame, colors, settings); err != nil {
		return err
	}
	if err := s.follow(); err != nil {
		return err
	}
	levels, batch := s.levels, batchSize
	if slices.ContainsFunc(s.tracks, (*track).visible) && !slices.ContainsFunc(s.tracks, (*track).justLost) {
		s.round = (s.round + 1) % len(s.rounds)
		levels, batch = s.rounds[s.round], compute.CeilDiv(batch, len(s.rounds))
	}
	if err := s.search(levels, batch); err != nil {
		return err
	}
	s.listFinds()
	return nil
}

// load begins a frame.
func (s *Searcher) load(frame *compute.Frame, colors compute.Colorimetry, settings Settings) error {
	region := settings.Region.Pixels(frame.Width, frame.Height)
	if region != s.region || settings.PixelShape != s.settings.PixelShape {
		s.Reset()
	}
	s.settings, s.region, s.nearest, s.near = settings, region, Find{}, s.near[:0]
	if err := s.pyramid.load(frame, colors, region, settings.PixelShape); err != nil {
		return err
	}
	if e := (extent{s.pyramid.bounds, frame.Height, settings.MinSize, settings.MaxSize}); e != s.extent {
		s.extent = e
		s.levels, s.unfit = e.levels(s.labels)
		s.rounds = spread(s.levels)
	}
	for _, r := range settings.Near {
		if r = r.Intersect(region).Sub(region.Min); !r.Empty() {
			shape := settings.PixelShape
			s.near = append(s.near, box{float64(r.Min.X) * shape, float64(r.Min.Y), float64(r.Max.X) * shape, float64(r.Max.Y)})
		}
	}
	return nil
}

func (s *Searcher) threshold(label int) float64 {
	if s.settings.Threshold >= 0 {
		return s.settings.Threshold
	}
	return s.labels[label].Threshold
}

// describe returns a fit as a find with no Label, which shares the coefficients.
func (s *Searcher) describe(label int, f fit, coefficients []float32) Find {
	l := &s.labels[label]
	b, shape := f.box(l.Target.Fine.Size()), s.settings.PixelShape
	round := func(x float64) int { return int(math.Round(x)) }
	return Find{
		Result: eigen.Result{Nearest: l.Name, Error: f.error, Margin: s.threshold(label) - f.error, View: l.ClosestView(coefficients), Coefficients: coefficients},
		Box:    image.Rect(round(b.left/shape), round(b.top), round(b.right/shape), round(b.bottom)).Add(s.region.Min).Intersect(s.region),
	}
}

func (s *Searcher) listFinds() {
	s.finds = s.finds[:0]
	for _, t := range s.tracks {
		if t.visible() {
			f := s.describe(t.label, t.fit, t.coefficients)
			f.Label, f.ID, f.Age = f.Nearest, t.id, t.age
			s.finds = append(s.finds, f)
		}
	}
	slices.SortStableFunc(s.finds, func(a, b Find) int { return cmp.Compare(a.Error, b.Error) })
}
