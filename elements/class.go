package elements

import (
	"runtime"
	"slices"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// class describes one of the elements, whose own settings are an S.
type class[S any] struct {
	name, longName, classification, description string

	meta       gstbridge.Meta // the one that it attaches, if any
	defaults   S
	properties []property[S]
	// writes reports whether these settings give a frame new pixels.
	writes func(*S) bool
	// open begins the work on frames of one format, on one device.
	open func(compute.Device, gstbridge.VideoFormat) (processor[S], error)

	// The rest is optional.

	// start and stop keep in the settings what outlasts a format and a device. stop also follows a
	// start that failed.
	start func(*S) error
	stop  func(*S)
	// gpu returns the card for frames in system memory where cuda-device-id leaves it open, or -1.
	gpu func(*S) int

	log gstbridge.Category
}

// begin readies the settings for a start.
func (c *class[S]) begin(s *S) (err error) {
	if c.start != nil {
		err = c.start(s)
	}
	for _, p := range c.properties {
		if err == nil && p.resolve != nil {
			err = p.resolve(s)
		}
	}
	return err
}

// end undoes begin.
func (c *class[S]) end(s *S) {
	if c.stop != nil {
		c.stop(s)
	}
}

// processor is an element's work on a stream. Only the streaming thread uses it.
type processor[S any] interface {
	// process issues a frame's work to the device.
	process(*frame, *S) error
	// publish follows once the device has finished: it publishes the frame's results, and appends
	// the element's own figures for the stats property.
	publish(*frame, *S, []stat) ([]stat, error)
	// reset drops what is remembered of earlier frames.
	reset()
	close()
}

// idler is a processor that does not need every frame's pixels.
type idler[S any] interface {
	// idle reports whether the frame can go straight to conclude, unmapped.
	idle(*frame, *S) bool
}

// finisher is a processor that has something to say at the end of the stream.
type finisher interface{ finish() }

// frame is what a processor works on.
type frame struct {
	in, out compute.Frame // in the device's memory; out only if the class writes
	writes  bool
	first   bool                  // since the start, a flush or a new stream
	context gstbridge.CUDAContext // of a stream in CUDA memory
	timing  gstbridge.Timing
	device  *device
	element gstbridge.Element
	buffer  gstbridge.Buffer // the one that goes out, with the input's metas, which may change
}

// ClassInit implements glib.GoObjectSubclass.
func (e *element[S]) ClassInit(object *glib.ObjectClass) {
	c, class := e.class, gst.ToElementClass(object)
	class.SetMetadata(c.longName, c.classification, c.description, "The mgvision authors")
	caps := gst.NewCapsFromString(gstbridge.TemplateCaps())
	sink := gst.NewPadTemplate("sink", gst.PadDirectionSink, gst.PadPresenceAlways, caps)
	source := gst.NewPadTemplate("src", gst.PadDirectionSource, gst.PadPresenceAlways, caps)
	class.AddPadTemplate(sink)
	class.AddPadTemplate(source)
	runtime.KeepAlive([]any{caps, sink, source})
	object.InstallProperties(slices.Concat(
		specs(c.properties, c.defaults), specs(deviceProperties, deviceDefaults), []*glib.ParamSpec{statsSpec()}))
}
