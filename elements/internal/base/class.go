// Package base is what all the elements share: properties, statistics, the choice of a device, and the way of a
// frame to it and back. An element describes itself in a Class, and does its work in a Processor.
package base

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/go-gst/go-glib/glib"
	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// Class describes an element, whose own settings are an S. No two may have the same S, since go-glib tells
// classes apart by their Go type.
type Class[S any] struct {
	Name, LongName, Classification, Description string

	Meta       gstbridge.Meta // the one that it attaches, if any
	Defaults   S
	Properties []Property[S]
	// Writes reports whether these settings give a frame new pixels.
	Writes func(*S) bool
	// Delay is set in place of Writes where the Processor is a Queue. It returns the frames that are held back.
	Delay func(*S) int
	// ChangesRate lets a Queue's output have another frame rate than its input.
	ChangesRate bool
	// Speed, with ChangesRate, returns the input's seconds in one of the output's. It follows Start, and holds until the next.
	Speed func(*S) float64
	// Open begins the work on frames of one format, on one device.
	Open func(compute.Device, gstbridge.VideoFormat) (Processor[S], error)

	// The rest is optional.

	// Start and Stop keep in the settings what outlasts a format and a device. Stop also follows a
	// start that failed.
	Start func(*S) error
	Stop  func(*S)
	// GPU returns the card for frames in system memory where cuda-device-id leaves it open, or -1.
	GPU func(*S) int
	// IsLight reports whether the CPU does a frame in less time than its upload takes, so that backend=auto
	// leaves system memory there.
	IsLight func(*S) bool

	log gstbridge.Category
}

// Processor is an element's work on a stream. Only the streaming thread uses it.
type Processor[S any] interface {
	// Process issues a frame's work to the device.
	Process(*Frame, *S) error
	// Publish follows once the device has finished. It attaches and posts the frame's results, and appends
	// the element's own numbers for the stats property.
	Publish(*Frame, *S, []Stat) ([]Stat, error)
	// Reset drops what is known of earlier frames.
	Reset()
	Close()
}

// Idler is a Processor that does not need every frame's pixels.
type Idler[S any] interface {
	// Idle reports whether the frame can go straight to Publish, unmapped.
	Idle(*Frame, *S) bool
}

// LumaReader is a Processor that may need no chroma, which then is not uploaded.
type LumaReader interface {
	ReadsOnlyLuma(*Frame, *compute.Format) bool
}

// Finisher is a Processor that has something to post at the end of the stream.
type Finisher interface{ Finish() }

// Register makes the element part of a plugin, or with nil of the process.
func (c *Class[S]) Register(plugin *gst.Plugin) error {
	c.log = gstbridge.NewCategory(c.Name, c.Description)
	if c.Meta.Name != "" {
		if err := c.Meta.Register(); err != nil {
			return err
		}
	}
	if !gst.RegisterElement(plugin, c.Name, gst.RankNone, &element[S]{class: c}, gstbridge.ExtendsFilter) {
		return fmt.Errorf("GStreamer refused to register %s", c.Name)
	}
	return nil
}

// ClassInit implements glib.GoObjectSubclass.
func (e *element[S]) ClassInit(object *glib.ObjectClass) {
	c, class := e.class, gst.ToElementClass(object)
	class.SetMetadata(c.LongName, c.Classification, c.Description, "The mgvision authors")
	caps := gst.NewCapsFromString(gstbridge.TemplateCaps())
	sink := gst.NewPadTemplate("sink", gst.PadDirectionSink, gst.PadPresenceAlways, caps)
	source := gst.NewPadTemplate("src", gst.PadDirectionSource, gst.PadPresenceAlways, caps)
	class.AddPadTemplate(sink)
	class.AddPadTemplate(source)
	runtime.KeepAlive([]any{caps, sink, source})
	object.InstallProperties(slices.Concat(
		specs(c.Properties, c.Defaults), specs(deviceProperties, deviceDefaults), []*glib.ParamSpec{statsSpec()}))
}

// start readies the settings for a start.
func (c *Class[S]) start(s *S) (err error) {
	if c.Start != nil {
		err = c.Start(s)
	}
	for _, p := range c.Properties {
		if err == nil && p.resolve != nil {
			err = p.resolve(s)
		}
	}
	return err
}

// stop undoes start.
func (c *Class[S]) stop(s *S) {
	if c.Stop != nil {
		c.Stop(s)
	}
}
