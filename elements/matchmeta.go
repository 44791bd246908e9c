package elements

import (
	"fmt"
	"image"
	"runtime"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// Match is what eigenmatch took a frame for. With roi-type, or a model that searches, it is the best region's
// result: the least error among those with a label, or else among all. Nearest is empty if nothing was matched.
type Match struct {
	Label        string    // empty when unknown
	Nearest      string    // the best label regardless
	View         string    // the name of the closest training picture
	Error        float64   // mean squared, of the normalized picture
	Margin       float64   // the runner-up's error less this one
	Coefficients []float32 // in the eigenspace of Nearest
	Fresh        bool      // false where interval has repeated an earlier frame's result

	// A find has a box in pixels, which is empty after a scale, a crop or a flip, and an ID from 1 that lasts while it is
	// followed. Its Error is the share of its edges that the label leaves unexplained, and its Margin is to the threshold.
	Box image.Rectangle
	ID  int

	Regions   []RegionMatch     // each find, the best first; or each region of roi-type, in upstream's order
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
	fields, found := matching.Meta.Find(gstbridge.BufferOf(buffer))
	if !found {
		return nil, ErrNoMeta
	}
	return readMatch(fields)
}

func boxOf(fields gstbridge.Structure) image.Rectangle {
	if box, found := fields.Nested("box"); found {
		return box.Box()
	}
	return image.Rectangle{}
}

func readMatch(fields gstbridge.Structure) (*Match, error) {
	m := &Match{
		Label: fields.Text("label"), Nearest: fields.Text("nearest"), View: fields.Text("view"),
		Error: fields.Double("error"), Margin: fields.Double("margin"), Fresh: fields.Bool("fresh"), ID: fields.Int("id"),
	}
	if m.ID > 0 {
		m.Box = boxOf(fields)
	}
	err := fields.ReadBytes("coefficients", func(content []byte) error {
		m.Coefficients = make([]float32, len(content)/4)
		copy(compute.AsBytes(m.Coefficients), content)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", matching.Meta.Name, err)
	}
	for _, region := range fields.Within("regions") {
		match, err := readMatch(region)
		if err != nil {
			return nil, err
		}
		m.Regions = append(m.Regions, RegionMatch{boxOf(region), *match})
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
