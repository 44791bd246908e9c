// Package watch is the daemon behind mgvision watch: it keeps cameras connected, and hands their results to
// all that take them. The elements must be registered first.
package watch

import (
	"context"
	"fmt"
	"slices"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// Options are those of pipelines.WatchOptions, and the version to announce.
type Options struct {
	Elements      map[string]map[string]string
	Listen        string
	Shard, Shards int
	Notice        func(string)
	Version       string
}

// Run does what pipelines.Watch describes.
func Run(ctx context.Context, sources []string, options Options, emit func(event.Event) error) error {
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
	if err := w.open(ctx, plan, options); err != nil {
		if ctx.Err() != nil {
			err = nil
		}
		return err
	}
	if len(plan.Cameras) == 0 {
		w.notice(fmt.Sprintf("shard %d of %d has no camera", options.Shard, shards))
	}
	return w.run(ctx, options.Notice, emit)
}
