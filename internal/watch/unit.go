package watch

import (
	"context"
	"sync"

	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/clips"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/record"
)

// unit is a running camera, and what writes its results to disks.
type unit struct {
	*camera.Camera
	record  *record.Recorder // nil for none
	clips   *clips.Recorder  // nil without storage
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// newUnit returns one that is yet to start. served may be nil.
func (w *watcher) newUnit(settings config.Camera, store *storage, served camera.Output) *unit {
	c := &camera.Camera{Camera: settings, Emit: w.publish, Notice: w.notice}
	u := &unit{Camera: c}
	if served != nil {
		c.Outputs = append(c.Outputs, served)
	}
	if settings.Record != nil {
		u.record = record.Start(c.Name, *settings.Record, c.Complain)
		c.Outputs = append(c.Outputs, u.record)
	}
	if store != nil {
		u.clips = clips.Start(clips.Options{Camera: c.Name, Index: store.Index, Emit: w.publish, Complain: func(err error) { c.Complain(store.explain(err)) }})
		c.Packets, c.Emit = u.clips, func(e event.Event) {
			w.publish(e)
			u.clips.Event(e)
		}
	}
	return u
}

// tune applies settings that need no new connection.
func (u *unit) tune(settings config.Camera) {
	if u.Tune(settings); u.record != nil {
		u.record.Configure(*settings.Record)
	}
	if settings.Clips != nil {
		u.clips.Configure(*settings.Clips)
	}
}

func (u *unit) start(ctx context.Context) {
	ctx, u.cancel = context.WithCancel(ctx)
	u.running.Go(func() { u.Run(ctx) })
}

// stopUnits stops all at once, but for those that are kept.
func stopUnits(units, kept map[string]*unit) {
	var stopping sync.WaitGroup
	for name, u := range units {
		if kept[name] == u {
			continue
		}
		stopping.Go(func() {
			u.cancel()
			if u.running.Wait(); u.record != nil {
				stopping.Go(u.record.Close)
			}
			if u.clips != nil {
				u.clips.Close()
			}
		})
	}
	stopping.Wait()
}
