package watch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/metrics"
	"github.com/mgvision/mgvision/internal/watch/mqtt"
	"github.com/mgvision/mgvision/internal/watch/restream"
	"github.com/mgvision/mgvision/internal/watch/web"
)

// watcher joins the cameras to everything that takes their results.
type watcher struct {
	ctx     context.Context
	sources []string
	options Options
	events  event.Queue
	notices chan string
	metrics *metrics.Metrics
	dropped func(int)
	web     *web.Server // nil unless it is asked for, as are the others below

	configuring sync.Mutex // is held through a change of plan, which may be slow
	rtsp        *restream.Server
	arming      sync.Mutex

	lock    sync.Mutex // is never held for long; what it guards changes only while configuring is held too, but for the states
	plan    *config.Config
	saved   *config.Config // the plan without the page's unsaved changes
	units   map[string]*unit
	states  map[string]*event.State
	storage *storage
	broker  *mqtt.Publisher
}

func newWatcher(ctx context.Context, sources []string, options Options) *watcher {
	m := metrics.New()
	return &watcher{
		ctx: ctx, sources: sources, options: options, events: make(event.Queue, 10000), notices: make(chan string, 100),
		metrics: m, dropped: m.Drops("stdout"), plan: &config.Config{}, units: map[string]*unit{}, states: map[string]*event.State{},
	}
}

func (w *watcher) open() error {
	plan, err := readSources(w.sources, w.options.Elements, w.options.Storage)
	if err == nil && w.options.Listen != "" {
		w.web, err = web.Listen(w.options.Listen)
	}
	if err == nil {
		err = w.adopt(plan)
	}
	if err == nil && w.web != nil {
		w.web.Serve(w.metrics.Routes(), control{w})
	}
	return err
}

// adopt makes a plan that was read the running one.
func (w *watcher) adopt(plan *config.Config) error {
	w.configuring.Lock()
	defer w.configuring.Unlock()
	password, err := plan.Web.Password()
	if err != nil {
		return fmt.Errorf("web: %w", err)
	}
	if password == "" && plan.Web != (config.Login{}) {
		return errors.New("web: the password is empty; set one, or remove the key")
	}
	if err := w.apply(plan, plan); err != nil {
		return err
	}
	for _, warning := range plan.PasswordWarnings() {
		w.notice(warning)
	}
	if len(w.units) == 0 {
		w.notice(fmt.Sprintf("shard %d of %d has no camera", w.options.Shard, w.options.Shards))
	}
	if w.web != nil {
		if news := w.web.SetPassword(password); news != "" {
			w.notice(news)
		}
	}
	return nil
}

// supervise reloads when it is asked to, and has old recordings removed, until the context ends.
func (w *watcher) supervise() {
	for reload, ticks := w.options.Reload, time.Tick(time.Second); ; {
		select {
		case <-w.ctx.Done():
			return
		case now := <-ticks:
			w.lock.Lock()
			for _, u := range w.units {
				if u.record != nil {
					u.record.Prune(now)
				}
			}
			w.lock.Unlock()
		case _, open := <-reload:
			if !open {
				reload = nil
			} else if err := w.reload(); err != nil {
				w.notice(fmt.Sprintf("not reloaded, and nothing has changed: %v", err))
			} else {
				w.notice("reloaded")
			}
		}
	}
}

func (w *watcher) reload() error {
	plan, err := readSources(w.sources, w.options.Elements, w.options.Storage)
	if err != nil {
		return err
	}
	return w.adopt(plan)
}

func (w *watcher) publish(e event.Event) {
	w.metrics.Count(e)
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.broker != nil {
		w.broker.Publish(e)
	}
	if state := w.states[e.Camera]; state != nil {
		state.Apply(e)
	}
	e.Picture = nil
	w.dropped(w.events.Send(e))
}

func (w *watcher) cloneStates() map[string]event.State {
	w.lock.Lock()
	defer w.lock.Unlock()
	states := map[string]event.State{}
	for name, state := range w.states {
		states[name] = state.Clone()
	}
	return states
}

func (w *watcher) notice(text string) {
	select {
	case w.notices <- text:
	default: // nobody is reading
	}
}

// close stops the cameras, and then all that took their results.
func (w *watcher) close() {
	if w.web != nil {
		w.web.Close()
	}
	w.configuring.Lock()
	defer w.configuring.Unlock()
	stopUnits(w.units, nil)
	if w.storage != nil {
		w.storage.close()
	}
	if w.rtsp != nil {
		w.rtsp.Close()
	}
	if w.broker != nil {
		w.broker.Close()
	}
}
