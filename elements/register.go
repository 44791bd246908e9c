// Package elements holds mgvision's GStreamer elements. A Go program calls Register and then uses
// them by name, like any others; every other program loads the plugin. ReadFlow and ReadMatch return
// what mgflow and eigenmatch attach to a buffer. docs/elements.md describes the properties and messages.
package elements

import (
	"sync"

	"github.com/go-gst/go-gst/gst"
)

// Version is the version of the plugin and the tool.
const Version = "0.2.0"

// Register initializes GStreamer and makes the elements available in this process, in place of an
// installed plugin, which would bring a second Go runtime. It may be called any number of times.
func Register() error { return registerOnce() }

var registerOnce = sync.OnceValue(func() error {
	gst.Init(nil)
	return RegisterWith(nil)
})

// RegisterWith makes the elements part of a plugin, from its entry point, once a process. A process can
// load only one plugin that is written in Go, so this is how another such plugin offers them too.
// A program calls Register instead.
func RegisterWith(plugin *gst.Plugin) error {
	for _, register := range []func(*gst.Plugin) error{
		denoiseClass.Register, flowClass.Register, matchClass.Register, stabilizeClass.Register, framerateClass.Register,
	} {
		if err := register(plugin); err != nil {
			return err
		}
	}
	return nil
}
