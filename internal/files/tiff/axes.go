package tiff

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Order says which pages of a stack show the same thing. Page i belongs to lane i % Lanes, such as a channel.
// Each lane is a series of runs, such as the slices of one volume, of Run pages each.
type Order struct{ Lanes, Run int }

// Place returns a page's lane, and whether it starts a run.
func (o Order) Place(page int) (lane int, starts bool) {
	return page % o.Lanes, page/o.Lanes%o.Run == 0
}

type axis struct {
	name byte // C, Z or T; any other is unknown
	size int
}

// OrderOf reads the axes in the description of ImageJ, OME or tifffile. Without any, the stack is one run.
// If they do not add up to its pages, as in one file of a set, each page stands alone.
func OrderOf(description string, pages int) Order {
	axes := axesOf(description, pages)
	if axes == nil {
		return Order{1, pages}
	}
	axes = slices.DeleteFunc(axes, func(a axis) bool { return a.size <= 1 })
	if planes := product(axes); len(axes) == 0 || planes < 1 || pages%planes != 0 {
		return Order{1, 1}
	}
	along := slices.IndexFunc(axes, func(a axis) bool { return a.name == 'Z' || a.name == 'T' })
	if along < 0 {
		along = slices.Index(axes, slices.MaxFunc(axes, func(a, b axis) int { return cmp.Compare(a.size, b.size) }))
	}
	if axes[along].name == 'C' {
		return Order{1, 1}
	}
	return Order{product(axes[:along]), axes[along].size}
}

// product returns 0 if it would overflow.
func product(axes []axis) int {
	const limit = 1 << 30
	n := 1
	for _, a := range axes {
		if a.size > limit || n > limit {
			return 0
		}
		n *= a.size
	}
	return n
}

// axesOf returns the axes from the fastest to the slowest, or nil.
func axesOf(description string, pages int) []axis {
	switch {
	case IsImageJ(description):
		axes := []axis{{'C', imageJCount(description, "channels")}, {'Z', imageJCount(description, "slices")}, {'T', imageJCount(description, "frames")}}
		if axes[0].size+axes[1].size+axes[2].size == 0 {
			return nil
		}
		return axes
	case strings.HasPrefix(description, "{"):
		return shapedAxes(description, pages)
	}
	return omeAxes(description)
}

// IsImageJ reports whether ImageJ wrote a description.
func IsImageJ(description string) bool { return strings.HasPrefix(description, "ImageJ=") }

func imageJCount(description, key string) int {
	if !IsImageJ(description) {
		return 0
	}
	_, rest, _ := strings.Cut(description, "\n"+key+"=")
	digits, _, _ := strings.Cut(rest, "\n")
	count, _ := strconv.Atoi(digits) // none give 0, and too many the largest int
	return count
}

func shapedAxes(description string, pages int) (axes []axis) {
	var shaped struct {
		Shape []int
		Axes  string
	}
	if json.Unmarshal([]byte(description), &shaped) != nil {
		return nil
	}
	names := shaped.Axes + strings.Repeat("Q", len(shaped.Shape))
	for i, size := range shaped.Shape {
		if product(axes) < pages { // the rest lie within a page
			axes = slices.Insert(axes, 0, axis{names[i], size})
		}
	}
	return axes
}

func omeAxes(description string) (axes []axis) {
	var ome struct {
		Pixels []struct {
			Order    string `xml:"DimensionOrder,attr"`
			C        int    `xml:"SizeC,attr"`
			Z        int    `xml:"SizeZ,attr"`
			T        int    `xml:"SizeT,attr"`
			Channels []struct {
				Samples int `xml:"SamplesPerPixel,attr"`
			} `xml:"Channel"`
		} `xml:"Image>Pixels"`
	}
	if !strings.Contains(description, "OME") {
		return nil
	}
	if xml.Unmarshal([]byte(description), &ome) != nil || len(ome.Pixels) == 0 {
		return []axis{}
	}
	for i, p := range ome.Pixels {
		if len(p.Channels) > 0 {
			p.C /= max(p.Channels[0].Samples, 1)
		}
		var own []axis
		for _, name := range []byte(strings.TrimPrefix(p.Order, "XY")) {
			own = append(own, axis{name, map[byte]int{'C': p.C, 'Z': p.Z, 'T': p.T}[name]})
		}
		if i > 0 && !slices.Equal(own, axes) {
			return []axis{}
		}
		axes = own
	}
	return axes
}

var omeFileName = regexp.MustCompile(`FileName="[^"]*"`)

// Renamed returns an OME description that refers to its own file by a new name.
func Renamed(description, from, to string) string {
	return omeFileName.ReplaceAllStringFunc(description, func(attribute string) string {
		if html.UnescapeString(attribute) != `FileName="`+from+`"` {
			return attribute
		}
		return `FileName="` + html.EscapeString(to) + `"`
	})
}
