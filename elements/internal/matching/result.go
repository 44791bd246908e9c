package matching

import (
	"strconv"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/search"
)

// Meta is EigenMatchMeta.
var Meta = gstbridge.Meta{Name: "EigenMatchMeta", GeometryMarker: "EigenMatchBoxWitness"}

// result is a find, or else a fixed view's result with no more than upstream's box.
type result = search.Find

// frameResult is the results of one frame.
type frameResult struct {
	best     result
	results  []result // by region, or else the only one
	state    string   // what a message announces when it changes: the label, or those of all finds
	fresh    bool
	byRegion bool
	searched bool // the regions are finds
}

// fill gives a structure the result's fields, and returns it.
func (o *frameResult) fill(fields gstbridge.Structure) gstbridge.Structure {
	o.fillResult(fields, &o.best, o.searched && len(o.results) > 0)
	if o.byRegion {
		regions := gstbridge.NewStructure("regions")
		for i := range o.results {
			region := gstbridge.NewStructure("result")
			o.fillResult(region, &o.results[i], true)
			regions.SetNested("region-"+strconv.Itoa(i), region)
		}
		fields.SetNested("regions", regions)
	}
	return fields
}

func (o *frameResult) fillResult(fields gstbridge.Structure, r *result, withBox bool) {
	fields.SetString("label", r.Label)
	fields.SetString("nearest", r.Nearest)
	fields.SetDouble("error", r.Error)
	fields.SetDouble("margin", r.Margin)
	fields.SetString("view", r.View)
	fields.SetBytes("coefficients", compute.AsBytes(r.Coefficients))
	fields.SetBool("fresh", o.fresh)
	if withBox {
		fields.SetNested("box", gstbridge.NewBox(r.Box))
	}
	if r.ID > 0 {
		fields.SetInt("id", r.ID)
	}
}

// attach gives a buffer its meta, which keeps what earlier elements have found, and a region meta for each find.
func (o *frameResult) attach(buffer gstbridge.Buffer, element string, timestamp uint64) {
	all, own := gstbridge.NewStructure("by-element"), o.fill(gstbridge.NewStructure("result"))
	if earlier, found := Meta.Find(buffer); found {
		for name, result := range earlier.Within("by-element") {
			all.SetNested(name, result.Copy())
		}
	}
	all.SetNested(element, own)
	if o.byRegion && len(o.results) > 0 {
		Meta.MarkGeometry(buffer)
	}
	o.fill(Meta.Replace(buffer)).SetNested("by-element", all)
	for i := 0; o.searched && i < len(o.results); i++ {
		r := &o.results[i]
		buffer.AddObject(gstbridge.Region{Type: r.Label, ID: r.ID, X: r.Box.Min.X, Y: r.Box.Min.Y, Width: r.Box.Dx(), Height: r.Box.Dy()},
			1-r.Error, gstbridge.Before(timestamp, r.Age))
	}
}
