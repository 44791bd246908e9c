package elements

import (
	"fmt"
	"image"
	"runtime"
	"slices"
	"strconv"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

var matchMeta = gstbridge.Meta{Name: "EigenMatchMeta", GeometryMarker: "EigenMatchBoxWitness"}

// Match is what eigenmatch took a frame for. With roi-type it is the best region's result: the least
// error among those with a label, or else among all. Nearest is empty if nothing was matched.
type Match struct {
	Label        string    // empty when unknown
	Nearest      string    // the best label regardless
	View         string    // the name of the closest training picture
	Error        float64   // mean squared, of the normalized picture
	Margin       float64   // the runner-up's error less this one
	Coefficients []float32 // in the eigenspace of Nearest
	Fresh        bool      // false where interval has repeated an earlier frame's result

	Regions   []RegionMatch     // with roi-type, one for each region of that type, in upstream's order
	ByElement map[string]*Match // the result of each eigenmatch that the buffer has passed, by its name
}

// RegionMatch is the result for one region of a frame.
type RegionMatch struct {
	// Box is the region in pixels, clipped to the frame. It is empty after a scale, a crop or a flip.
	Box image.Rectangle
	Match
}

// ReadMatch returns a copy of a buffer's EigenMatchMeta, or ErrNoMeta.
func ReadMatch(buffer *gst.Buffer) (*Match, error) {
	if buffer == nil {
		return nil, ErrNoMeta
	}
	defer runtime.KeepAlive(buffer)
	fields, found := matchMeta.Find(gstbridge.BufferOf(buffer))
	if !found {
		return nil, ErrNoMeta
	}
	return readMatch(fields)
}

func readMatch(fields gstbridge.Structure) (*Match, error) {
	m := &Match{
		Label: fields.Text("label"), Nearest: fields.Text("nearest"), View: fields.Text("view"),
		Error: fields.Double("error"), Margin: fields.Double("margin"), Fresh: fields.Bool("fresh"),
	}
	err := fields.ReadBytes("coefficients", func(content []byte) error {
		m.Coefficients = make([]float32, len(content)/4)
		copy(compute.AsBytes(m.Coefficients), content)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", matchMeta.Name, err)
	}
	for _, region := range fields.Within("regions") {
		match, err := readMatch(region)
		if err != nil {
			return nil, err
		}
		r := RegionMatch{Match: *match}
		if box, found := region.Nested("box"); found {
			r.Box = box.Box()
		}
		m.Regions = append(m.Regions, r)
	}
	for name, result := range fields.Within("by-element") {
		if m.ByElement == nil {
			m.ByElement = map[string]*Match{}
		}
		if m.ByElement[name], err = readMatch(result); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// frameResult is the results of one frame.
type frameResult struct {
	best     eigen.Result
	fresh    bool
	byRegion bool
	boxes    []image.Rectangle // an empty one lies outside the frame, and has an empty result
	results  []eigen.Result    // by box, or else the only one
}

// collect takes the results from a matcher whose devices have finished.
func (o *frameResult) collect(matcher *eigen.Matcher, threshold float64) {
	count, part := 1, 0
	if o.byRegion {
		count = len(o.boxes)
	}
	o.best, o.results = eigen.Result{}, slices.Grow(o.results[:0], count)[:count]
	for i := range o.results {
		r := &o.results[i]
		if o.byRegion && o.boxes[i].Empty() {
			*r = eigen.Result{}
			continue
		}
		matcher.Result(part, threshold, r)
		known, bestKnown := r.Label != "", o.best.Label != ""
		if part == 0 || known && !bestKnown || known == bestKnown && r.Error < o.best.Error {
			o.best = *r
		}
		part++
	}
}

// fill gives a structure the outcome's fields, and returns it.
func (o *frameResult) fill(fields gstbridge.Structure) gstbridge.Structure {
	o.fillResult(fields, &o.best)
	if o.byRegion {
		regions := gstbridge.NewStructure("regions")
		for i, box := range o.boxes {
			region := gstbridge.NewStructure("result")
			o.fillResult(region, &o.results[i])
			region.SetNested("box", gstbridge.NewBox(box))
			regions.SetNested("region-"+strconv.Itoa(i), region)
		}
		fields.SetNested("regions", regions)
	}
	return fields
}

func (o *frameResult) fillResult(fields gstbridge.Structure, r *eigen.Result) {
	fields.SetString("label", r.Label)
	fields.SetString("nearest", r.Nearest)
	fields.SetDouble("error", r.Error)
	fields.SetDouble("margin", r.Margin)
	fields.SetString("view", r.View)
	fields.SetBytes("coefficients", compute.AsBytes(r.Coefficients))
	fields.SetBool("fresh", o.fresh)
}

// attach gives a buffer its meta, which keeps what earlier elements have found.
func (o *frameResult) attach(buffer gstbridge.Buffer, element string) {
	all, own := gstbridge.NewStructure("by-element"), o.fill(gstbridge.NewStructure("result"))
	if earlier, found := matchMeta.Find(buffer); found {
		for name, result := range earlier.Within("by-element") {
			all.SetNested(name, result.Copy())
		}
	}
	all.SetNested(element, own)
	if len(o.boxes) > 0 {
		matchMeta.MarkGeometry(buffer)
	}
	o.fill(matchMeta.Replace(buffer)).SetNested("by-element", all)
}
