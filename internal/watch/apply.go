package watch

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/mqtt"
	"github.com/mgvision/mgvision/internal/watch/record"
	"github.com/mgvision/mgvision/internal/watch/restream"
)

// change is what a new plan needs, made ready. Until it is committed, nothing that runs knows of it.
type change struct {
	plan         *config.Config
	fromFile     bool            // and not from the page
	cameras      []config.Camera // of this shard
	storage      *storage
	rtsp         *restream.Server
	rtspPassword string
}

// apply makes a plan the running one, or fails and changes nothing. configuring must be held.
func (w *watcher) apply(plan, saved *config.Config) error {
	c := &change{plan: plan, fromFile: plan == saved, cameras: w.own(plan), storage: w.storage, rtsp: w.rtsp}
	if err := cmp.Or(w.ctx.Err(), w.check(c)); err != nil {
		return err
	}
	if err := w.openFor(c); err != nil {
		if c.storage != nil && c.storage != w.storage {
			c.storage.close()
		}
		return err
	}
	w.commit(c, saved)
	return nil
}

func (w *watcher) own(plan *config.Config) []config.Camera {
	return slices.DeleteFunc(slices.Clone(plan.Cameras), func(c config.Camera) bool { return config.ShardOf(c.Name, w.options.Shards) != w.options.Shard })
}

// affects reports whether a camera is to be checked and tuned, which loads its models again. The page's changes
// come often, and concern one camera.
func (w *watcher) affects(c *change, settings config.Camera) bool {
	return c.fromFile || !reflect.DeepEqual(settings, w.plan.Cameras[w.plan.Find(settings.Name)])
}

func (w *watcher) check(c *change) error {
	for _, settings := range c.cameras {
		if !w.affects(c, settings) {
			continue
		}
		err := camera.Check(w.ctx, settings)
		if err == nil && settings.Record != nil {
			err = record.Prepare(settings.Name, *settings.Record)
		}
		if err != nil {
			return fmt.Errorf("camera %s: %w", settings.Name, err)
		}
	}
	if c.plan.MQTT != nil {
		if err := c.plan.MQTT.Check(); err != nil {
			return fmt.Errorf("mqtt: %w", err)
		}
	}
	return nil
}

// openFor opens the storage and the RTSP server that a plan needs, unless they are those that are open.
func (w *watcher) openFor(c *change) (err error) {
	if folder := c.plan.Storage.Folder; folder == "" {
		c.storage = nil
	} else if w.storage == nil || !w.storage.isIn(folder) {
		if c.storage, err = openStorage(folder, w.options.Shard, w.notice); err != nil {
			return err
		}
	}
	rtsp := c.plan.RTSP
	if !slices.ContainsFunc(c.cameras, func(c config.Camera) bool { return c.Serve }) {
		c.rtsp = nil
		return nil
	}
	if c.rtspPassword, err = rtsp.Password(); err != nil {
		return fmt.Errorf("rtsp: %w", err)
	}
	if rtsp.User != "" && c.rtspPassword == "" {
		return fmt.Errorf("rtsp: the user %s has no password; give password-env or password-file", rtsp.User)
	}
	if w.rtsp == nil || rtsp.Listen != w.plan.RTSP.Listen {
		c.rtsp, err = restream.Listen(rtsp.Listen, rtsp.User, c.rtspPassword)
	}
	return err
}

func (w *watcher) commit(c *change, saved *config.Config) {
	units := map[string]*unit{}
	for _, settings := range c.cameras {
		if u := w.units[settings.Name]; u != nil && u.CanTune(settings) && c.storage == w.storage && (!settings.Serve || c.rtsp == w.rtsp) {
			units[settings.Name] = u
		}
	}
	stopUnits(w.units, units)
	w.replaceServers(c)
	var cameras []*camera.Camera
	var added []*unit
	for _, settings := range c.cameras {
		if units[settings.Name] == nil {
			units[settings.Name] = w.newUnit(settings, c.storage, w.serve(settings))
			added = append(added, units[settings.Name])
		}
		u := units[settings.Name]
		if u != w.units[settings.Name] || w.affects(c, settings) {
			u.tune(settings)
		}
		u.Pictures.Store(c.storage != nil || c.plan.MQTT != nil && c.plan.MQTT.Snapshots)
		cameras = append(cameras, u.Camera)
	}
	camera.Place(cameras, media.GPUs())
	w.metrics.SetCameras(cameras)
	before := w.plan
	w.install(c, saved, units)
	w.connectBroker(c, before)
	// Cameras that start together drop frames, and their decoders keep the memory of that backlog.
	const startGap, startSpread = 100 * time.Millisecond, 5 * time.Second
	for i, u := range added {
		u.StartAt = time.Now().Add(time.Duration(i) * min(startGap, startSpread/time.Duration(len(added))))
		u.start(w.ctx)
	}
}

// replaceServers closes what the plan has no more use for, once the cameras that used it have stopped.
func (w *watcher) replaceServers(c *change) {
	if w.storage != nil && w.storage != c.storage {
		w.storage.close()
	}
	if c.storage != nil {
		c.storage.limits.Store(&c.plan.Storage)
	}
	if w.rtsp != nil && w.rtsp != c.rtsp {
		w.rtsp.Close()
	}
	if w.rtsp = c.rtsp; w.rtsp == nil {
		return
	}
	w.rtsp.SetLogin(c.plan.RTSP.User, c.rtspPassword)
	for name := range w.units {
		if i := c.plan.Find(name); i < 0 || !c.plan.Cameras[i].Serve {
			w.rtsp.Remove(name)
		}
	}
}

// serve returns nil unless the camera is served.
func (w *watcher) serve(settings config.Camera) camera.Output {
	if !settings.Serve {
		return nil
	}
	stream, err := w.rtsp.Add(settings.Name)
	if err != nil {
		w.notice(fmt.Sprintf("%s: cannot be served: %v", settings.Name, err))
		return nil
	}
	return stream
}

// install shows the new plan to other goroutines. A camera that stays keeps its state.
func (w *watcher) install(c *change, saved *config.Config, units map[string]*unit) {
	w.arming.Lock()
	defer w.arming.Unlock()
	switches := switchesOf(c.plan)
	for name, u := range units {
		if before := w.units[name]; before == nil {
			u.Armed.Store(switches.isArmed(name))
		} else if u.Armed.Store(before.Armed.Load()); switches != switchesOf(w.plan) {
			w.storeSwitch(switches, name, u.Armed.Load())
		}
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	w.plan, w.saved, w.units, w.storage = c.plan, saved, units, c.storage
	maps.DeleteFunc(w.states, func(name string, _ *event.State) bool { return units[name] == nil })
	for name, u := range units {
		w.states[name] = cmp.Or(w.states[name], event.NewState(u.Armed.Load()))
		maps.DeleteFunc(w.states[name].Labels, func(model, _ string) bool {
			return !slices.ContainsFunc(u.Models, func(m config.Model) bool { return m.Name == model })
		})
	}
}

func (w *watcher) connectBroker(c *change, before *config.Config) {
	if old := w.broker; old != nil && reflect.DeepEqual(before.MQTT, c.plan.MQTT) {
		old.Configure(c.cameras, c.plan.Cameras)
		return
	} else if old != nil {
		w.setBroker(nil)
		old.Close()
	}
	if c.plan.MQTT == nil {
		return
	}
	options := mqtt.Options{
		MQTT: *c.plan.MQTT, Version: w.options.Version, States: w.cloneStates, Dropped: w.metrics.Drops("mqtt"), Notice: w.notice,
		Arm: func(name string, armed bool) { _ = control{w}.Arm(name, armed) }, // the camera may have been removed
		Snapshot: func(name string) ([]byte, error) {
			picture, _, err := control{w}.Snapshot(name, math.MaxInt32)
			return picture, err
		},
	}
	if w.options.Shards > 1 {
		options.Name += fmt.Sprint("-", w.options.Shard)
	}
	w.setBroker(mqtt.Start(options, c.cameras, c.plan.Cameras))
}

func (w *watcher) setBroker(broker *mqtt.Publisher) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.broker = broker; broker == nil {
		w.metrics.Broker.Store(nil)
	} else {
		w.metrics.Broker.Store(&broker.Connected)
	}
}
