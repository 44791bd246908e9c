package camera

import (
	"context"
	"maps"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// Scan runs a recording through a camera's elements as fast as it decodes, and gives emit the events. It ends at an error from that.
func Scan(ctx context.Context, settings config.Camera, input string, observer media.Observer, emit func(event.Event) error) (failure error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := newReporter(&settings, func(e event.Event) {
		if failure == nil {
			if failure = emit(e); failure != nil {
				stop()
			}
		}
	})
	r.arm(true)
	observer.Message = r.message
	err := media.EachFrame(ctx, input, []media.Branch{{Elements: filters(settings)}}, observer, func([]media.Frame) error { return nil })
	if r.finish(); failure == nil {
		return err
	}
	return failure
}

// Draw writes a recording again, with the zones, lines, objects and finds of a camera's elements drawn over it.
func Draw(ctx context.Context, settings config.Camera, input, output string, observer media.Observer) error {
	all := filters(settings)
	for i, e := range all {
		if drawing := map[string]string{"mgflow": "objects", "eigenmatch": "boxes"}[e.Factory]; drawing != "" {
			all[i].Properties = maps.Clone(e.Properties)
			all[i].Properties["output"] = drawing
		}
	}
	return media.Transcode(ctx, input, output, media.Transcoding{Filters: all, Color: true}, observer)
}
