package matching

import (
	"image"
	"slices"
	"strconv"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// Meta is EigenMatchMeta.
var Meta = gstbridge.Meta{Name: "EigenMatchMeta", GeometryMarker: "EigenMatchBoxWitness"}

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
	if earlier, found := Meta.Find(buffer); found {
		for name, result := range earlier.Within("by-element") {
			all.SetNested(name, result.Copy())
		}
	}
	all.SetNested(element, own)
	if len(o.boxes) > 0 {
		Meta.MarkGeometry(buffer)
	}
	o.fill(Meta.Replace(buffer)).SetNested("by-element", all)
}
