package pipelines

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/config"
	"github.com/mgvision/mgvision/internal/event"
	"github.com/mgvision/mgvision/internal/media"
)

// WatchOptions tunes Watch. The zero value asks for the defaults.
type WatchOptions struct {
	// Elements is for the cameras that are given as URLs: the properties of mgdenoise, mgflow and
	// eigenmatch, by those names. mgflow always runs there, and the others if they are present.
	Elements map[string]map[string]string

	// Listen is the address of /metrics and /healthz, such as 127.0.0.1:9464; empty for none.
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
	Type   string // motion, cut, match, online or offline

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
	shards := max(options.Shards, 1)
	if options.Shard < 0 || options.Shard >= shards {
		return fmt.Errorf("there is no shard %d of %d; they count from 0", options.Shard, shards)
	}
	plan, err := readSources(sources, options.Elements)
	if err != nil {
		return err
	}
	plan.Cameras = slices.DeleteFunc(plan.Cameras, func(c config.Camera) bool { return config.ShardOf(c.Name, shards) != options.Shard })
	if plan.MQTT != nil && shards > 1 {
		plan.MQTT.Name += fmt.Sprint("-", options.Shard)
	}

	w := newWatcher()
	defer w.close()
	if err := w.open(ctx, plan, options.Listen); err != nil {
		if ctx.Err() != nil {
			err = nil
		}
		return err
	}
	if len(plan.Cameras) == 0 {
		w.notice(fmt.Sprintf("shard %d of %d has no camera", options.Shard, shards))
	}
	return w.run(ctx, newReporter(nil, options.Notice).notice, func(e event.Event) error {
		return emit(WatchEvent{Time: e.Time, Camera: e.Camera, Type: e.Type, Fields: e.Fields})
	})
}

func readSources(sources []string, given map[string]map[string]string) (plan *config.Config, err error) {
	var files, urls []string
	for _, source := range sources {
		// A mistyped URL must not be quoted, password and all, as a file that is missing.
		if strings.Contains(source, ":/") || strings.Contains(source, ":") && strings.Contains(source, "@") {
			urls = append(urls, source)
		} else {
			files = append(files, source)
		}
	}
	for factory := range given {
		if !slices.Contains(config.Factories, factory) {
			return nil, fmt.Errorf("a camera cannot run %q; it runs %s", factory, strings.Join(config.Factories, ", "))
		}
	}
	switch {
	case len(sources) == 0:
		return nil, errors.New("there is nothing to watch; give a configuration file or a camera's URL")
	case len(files) > 1:
		return nil, fmt.Errorf("%d configuration files are given; keep the cameras in one", len(files))
	case len(urls) == 0 && len(given) > 0:
		return nil, fmt.Errorf("%s: its cameras take their properties from the file; set them there", files[0])
	case len(files) == 0:
		plan = &config.Config{}
	default:
		plan, err = config.Read(files[0], func(factory, property, value string) error {
			return media.Element{Factory: factory, Properties: map[string]string{property: value}}.Check()
		})
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; if it is a camera, start it with its scheme, such as rtsp://", err)
		} else if err != nil {
			return nil, err
		}
	}
	for i, url := range urls {
		own := map[string]map[string]string{"mgflow": {}}
		for factory, properties := range given {
			own[factory] = map[string]string{}
			maps.Copy(own[factory], properties)
		}
		if err := plan.AddURL(url, own); err != nil {
			return nil, fmt.Errorf("camera %d: %w", i+1, err)
		}
	}
	return plan, nil
}
