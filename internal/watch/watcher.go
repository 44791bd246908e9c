package watch

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/metrics"
	"github.com/mgvision/mgvision/internal/watch/mqtt"
	"github.com/mgvision/mgvision/internal/watch/record"
	"github.com/mgvision/mgvision/internal/watch/restream"
)

// watcher joins the cameras to everything that takes their results.
type watcher struct {
	cameras map[string]*camera.Camera
	events  event.Queue
	notices chan string
	metrics *metrics.Metrics
	dropped func(int)

	// Each is nil unless it is asked for.
	web    io.Closer
	rtsp   *restream.Server
	broker *mqtt.Publisher
}

func newWatcher() *watcher {
	m := metrics.New()
	return &watcher{
		cameras: map[string]*camera.Camera{}, events: make(event.Queue, 10000), notices: make(chan string, 100),
		metrics: m, dropped: m.Drops("stdout"),
	}
}

func (w *watcher) open(ctx context.Context, plan *config.Config, options Options) (err error) {
	var cameras []*camera.Camera
	for _, settings := range plan.Cameras {
		if err := w.addCamera(ctx, settings, plan.RTSP); err != nil {
			return fmt.Errorf("camera %s: %w", settings.Name, err)
		}
		cameras = append(cameras, w.cameras[settings.Name])
	}
	camera.Place(cameras, media.GPUs())
	if options.Listen != "" {
		if w.web, err = w.metrics.Serve(options.Listen); err != nil {
			return err
		}
	}
	if plan.MQTT == nil {
		return nil
	}
	if _, err := plan.MQTT.Password(); err != nil {
		return fmt.Errorf("mqtt: %w", err)
	}
	w.broker = mqtt.Start(mqtt.Options{
		MQTT: *plan.MQTT, Cameras: plan.Cameras, Version: options.Version, Dropped: w.metrics.Drops("mqtt"), Notice: w.notice,
		Snapshot: func(name string) ([]byte, error) { return w.cameras[name].Snapshot() },
	})
	w.metrics.AddBroker(&w.broker.Connected)
	return nil
}

func (w *watcher) addCamera(ctx context.Context, settings config.Camera, rtsp config.RTSP) error {
	c := &camera.Camera{Camera: settings, Emit: w.publish, Notice: w.notice}
	if err := c.Check(ctx); err != nil {
		return err
	}
	if c.Serve {
		stream, err := w.serve(c.Name, rtsp)
		if err != nil {
			return err
		}
		c.Outputs = append(c.Outputs, stream)
	}
	if c.Record != nil {
		recorder, err := record.New(c.Name, *c.Record)
		if err != nil {
			return err
		}
		c.Outputs = append(c.Outputs, recorder)
	}
	w.cameras[c.Name] = c
	w.metrics.AddCamera(c)
	return nil
}

func (w *watcher) serve(name string, rtsp config.RTSP) (*restream.Stream, error) {
	if w.rtsp == nil {
		password, err := rtsp.Password()
		if err != nil {
			return nil, fmt.Errorf("rtsp: %w", err)
		}
		if rtsp.User != "" && password == "" {
			return nil, fmt.Errorf("rtsp: the user %s has no password; give password-env or password-file", rtsp.User)
		}
		if w.rtsp, err = restream.Listen(rtsp.Listen, rtsp.User, password); err != nil {
			return nil, err
		}
	}
	return w.rtsp.Add(name)
}

func (w *watcher) publish(e event.Event) {
	w.metrics.Count(e)
	w.dropped(w.events.Send(e))
	if w.broker != nil {
		w.broker.Publish(e)
	}
}

func (w *watcher) notice(text string) {
	select {
	case w.notices <- text:
	default: // nobody is reading
	}
}

// run supervises the cameras, and returns when ctx has ended and they have stopped.
func (w *watcher) run(ctx context.Context, notice func(string), emit func(event.Event) error) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	for _, c := range w.cameras {
		running.Go(func() { c.Run(ctx) })
	}
	go func() {
		<-ctx.Done()
		running.Wait()
		close(w.events)
	}()
	for {
		select {
		case text := <-w.notices:
			notice(text)
		case e, more := <-w.events:
			if !more {
				for len(w.notices) > 0 {
					notice(<-w.notices)
				}
				return err
			}
			if err == nil {
				if err = emit(e); err != nil {
					stop()
				}
			}
		}
	}
}

func (w *watcher) close() {
	if w.web != nil {
		_ = w.web.Close()
	}
	if w.rtsp != nil {
		w.rtsp.Close()
	}
	if w.broker != nil {
		w.broker.Close()
	}
}
