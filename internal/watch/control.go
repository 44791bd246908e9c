package watch

import (
	"errors"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/index"
	"github.com/mgvision/mgvision/internal/watch/web"
)

// control is the watcher as the page and the broker see it.
type control struct{ *watcher }

func (w control) unit(name string) (*unit, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.units[name] == nil {
		return nil, web.ErrNoCamera
	}
	return w.units[name], nil
}

func (w control) Cameras() (cameras []web.Camera) {
	w.lock.Lock()
	defer w.lock.Unlock()
	for i, c := range w.plan.Cameras {
		if state := w.states[c.Name]; state != nil {
			cameras = append(cameras, web.Camera{Settings: c, State: state.Clone(), Unsaved: unsaved(c, w.saved.Cameras[i])})
		}
	}
	return cameras
}

// unsaved returns the properties of mgflow that the page has changed.
func unsaved(running, saved config.Camera) config.Properties {
	changes := config.Properties{}
	for name, value := range running.Flow {
		if saved.WithFlow(nil).Flow[name] != value || saved.Flow == nil && name == "zones" {
			changes[name] = value
		}
	}
	return changes
}

func (w control) Index() *index.Index {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.storage == nil {
		return nil
	}
	return w.storage.Index
}

func (w control) Snapshot(name string, maxWidth int) ([]byte, []media.Object, error) {
	u, err := w.unit(name)
	if err != nil {
		return nil, nil, err
	}
	return u.Snapshot(maxWidth)
}

func (w control) Arm(name string, armed bool) error {
	w.arming.Lock()
	defer w.arming.Unlock()
	u, err := w.unit(name)
	if err != nil || u.Armed.Swap(armed) == armed {
		return err
	}
	w.publish(event.Event{Time: time.Now().UTC(), Camera: name, Type: event.Armed, Fields: map[string]any{"armed": armed}})
	w.storeSwitch(switchesOf(w.plan), name, armed) // the plan does not change while arming is held
	return nil
}

// edit calls change with a camera's running and saved settings, and then runs what that has made of them.
func (w control) edit(name string, change func(running, saved *config.Camera) error) error {
	w.configuring.Lock()
	defer w.configuring.Unlock()
	if _, err := w.unit(name); err != nil {
		return err
	}
	plan, saved, i := *w.plan, *w.saved, w.plan.Find(name)
	plan.Cameras, saved.Cameras = slices.Clone(plan.Cameras), slices.Clone(saved.Cameras)
	if err := change(&plan.Cameras[i], &saved.Cameras[i]); err != nil {
		return err
	}
	return w.apply(&plan, &saved)
}

func (w control) Tune(name string, changes func(running, saved config.Properties) (config.Properties, error)) error {
	return w.edit(name, func(running, saved *config.Camera) error {
		changed, err := changes(running.Flow, saved.WithFlow(nil).Flow)
		*running = saved.WithFlow(changed)
		return err
	})
}

func (w control) Revert(name string) error {
	return w.edit(name, func(running, saved *config.Camera) error {
		*running = *saved
		return nil
	})
}

func (w control) Save(name string) error {
	return w.edit(name, func(running, saved *config.Camera) error {
		changes := unsaved(*running, *saved)
		if *saved = *running; len(changes) == 0 {
			return nil
		}
		err := errors.New("this camera was given as a URL, so there is no file to save to")
		if !running.FromURL {
			err = config.SaveFlow(w.plan.Path, name, changes)
		}
		if err != nil {
			return web.UnsavedError{Cause: err, Text: config.FlowText(changes)}
		}
		return nil
	})
}
