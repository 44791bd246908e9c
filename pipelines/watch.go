package pipelines

import (
	"context"
	"time"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/watch"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// WatchOptions tunes Watch. The zero value asks for the defaults.
type WatchOptions struct {
	// Elements is for the cameras that are given as URLs: the properties of mgstabilize, mgdenoise,
	// mgflow and eigenmatch, by those names. mgflow always runs there, and the others if they are present.
	Elements map[string]map[string]string

	// Clips is a folder for the clips, the pictures and the index of the cameras that are given as URLs. The oldest go
	// after Keep, or while all is larger than MaxSize bytes; 0 is no limit.
	Clips   string
	Keep    time.Duration
	MaxSize int64
	// Each value from Reload has the configuration file read again.
	Reload <-chan struct{}
	// Listen is the address of the page, its API, /metrics and /healthz, such as 127.0.0.1:9464; empty for none.
	Listen string

	// With Shards above 1, only the cameras of Shard are watched, which counts from 0.
	Shard, Shards int

	// Notice gets what is worth telling but is no event. It is called on the goroutine that called Watch.
	Notice func(string)

	_ struct{}
}

// WatchEvent is one thing that happened at a camera.
type WatchEvent struct {
	Time   time.Time
	Camera string
	Type   string // motion, crossing, alarm, cut, match, clip, armed, online or offline

	// Fields are those of the element's message, or the reason for being offline. A value is a string,
	// bool, int, float64, uint64 of nanoseconds, []float32, another such map, or nil if it is unknown.
	// Do not change them.
	Fields map[string]any

	_ struct{}
}

// MarshalJSON returns one flat object, as mgvision watch prints it.
func (e WatchEvent) MarshalJSON() ([]byte, error) {
	return event.Event{Time: e.Time, Camera: e.Camera, Type: e.Type, Fields: e.Fields}.MarshalJSON()
}

// Watch keeps cameras connected and gives their events to emit, on the goroutine that called it.
// The sources are cameras' URLs and at most one configuration file, as docs/cameras.md describes.
//
// A camera's failure is an event, not an error. When ctx ends, Watch closes the open events and
// recordings and returns nil. It also stops at an error from emit, and returns that.
func Watch(ctx context.Context, sources []string, options WatchOptions, emit func(WatchEvent) error) error {
	if err := elements.Register(); err != nil {
		return err
	}
	return watch.Run(ctx, sources, watch.Options{
		Elements: options.Elements, Listen: options.Listen, Shard: options.Shard, Shards: options.Shards,
		Storage: config.Storage{Folder: options.Clips, Keep: options.Keep, MaxSize: options.MaxSize}, Reload: options.Reload,
		Notice: newReporter(nil, options.Notice).notice, Version: elements.Version,
	}, func(e event.Event) error {
		return emit(WatchEvent{Time: e.Time, Camera: e.Camera, Type: e.Type, Fields: e.Fields})
	})
}
