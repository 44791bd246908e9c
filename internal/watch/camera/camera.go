// Package camera keeps one camera connected, and turns what its elements post into events.
package camera

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// Output takes a camera's processed picture as H.264. It does not wait.
type Output interface {
	// Write takes the NAL units of one frame, and must not change them.
	Write(unit [][]byte, at time.Time) error
	// Pause follows the last frame of a connection.
	Pause()
}

// PacketOutput takes a camera's own stream. It does not wait.
type PacketOutput interface {
	Packet(media.Packet)
	Pause()
}

// Camera is one supervised camera. Set its exported fields before Run.
type Camera struct {
	config.Camera           // as it started; Tune may have changed its elements' properties since
	StartAt       time.Time // of the first connection
	Outputs       []Output
	Packets       PacketOutput      // if it has Clips
	Emit          func(event.Event) // must not wait
	Notice        func(string)      // called from several goroutines

	// Any goroutine may set these. Pictures gives visits theirs.
	Armed, Pictures atomic.Bool
	// Any goroutine may read these.
	Online                                     atomic.Bool
	Frames, Dropped, Connections, OutputErrors atomic.Uint64

	gpu          int
	placed       bool
	decoding     decoding
	clipLink     *link                         // outlasts the sessions, with its pauses
	tuned        atomic.Pointer[config.Camera] // nil until Tune
	live         atomic.Pointer[media.Live]
	heartbeatAt  atomic.Pointer[time.Time] // when Run last came round
	complainedAt atomic.Pointer[time.Time]
	encoding     sync.Mutex // of snapshots
}

// hangLimit is far longer than any step takes that is not waiting for the camera.
const hangLimit = time.Minute

func (c *Camera) heartbeat() { c.heartbeatAt.Store(new(time.Now())) }

// Hung reports whether Run is stuck, as in an element or a file system that never answers. Only a
// new process mends that. A camera that is merely offline is not hung. Any goroutine may call it.
func (c *Camera) Hung(now time.Time) bool {
	last := c.heartbeatAt.Load()
	// Disconnecting may wait for two answers of the camera.
	return last != nil && (now.Sub(*last)-hangLimit)/2 > c.Timeout
}

// Check finds the faults that no second try would mend: a bad property or model, or no password.
func Check(ctx context.Context, c config.Camera) error {
	if err := CheckFilters(ctx, c); err != nil {
		return err
	}
	if c.Clips != nil && c.Clips.Source != nil {
		if err := c.Clips.Source.Check(); err != nil {
			return err
		}
	}
	return c.Check()
}

// CheckFilters is Check for the elements alone.
func CheckFilters(ctx context.Context, c config.Camera) error {
	for _, e := range filters(c) {
		filter, err := media.NewFilter(ctx, "", e)
		if err != nil {
			return err
		}
		filter.Close()
	}
	return nil
}

// matcherName is that of the eigenmatch of a camera's model.
func matcherName(model int) string { return fmt.Sprint("eigenmatch", model) }

func filters(c config.Camera) (all []media.Element) {
	for _, e := range []media.Element{
		{Factory: "mgstabilize", Properties: c.Stabilize}, {Factory: "mgdenoise", Properties: c.Denoise}, {Factory: "mgflow", Properties: c.Flow},
	} {
		if e.Properties != nil {
			all = append(all, e)
		}
	}
	for i, model := range c.Models {
		properties := config.Properties{"name": matcherName(i)}
		maps.Copy(properties, model.Properties)
		all = append(all, media.Element{Factory: "eigenmatch", Properties: properties})
	}
	return all
}

// settings returns the camera's, as they were last tuned.
func (c *Camera) settings() *config.Camera {
	if tuned := c.tuned.Load(); tuned != nil {
		return tuned
	}
	return &c.Camera
}

// CanTune reports whether the camera can take other settings without a new connection.
func (c *Camera) CanTune(next config.Camera) bool {
	before, after := filters(c.Camera), filters(next)
	// An open match goes by its model's name, and would never end under another.
	sameNames := slices.EqualFunc(c.Models, next.Models, func(a, b config.Model) bool { return a.Name == b.Name })
	if len(before) != len(after) || !sameNames || !c.SameStreams(next) {
		return false
	}
	for i, e := range before {
		if _, possible := e.Changes(after[i]); !possible {
			return false
		}
	}
	return true
}

// Tune applies settings that have passed Check and CanTune. Any goroutine may call it.
func (c *Camera) Tune(next config.Camera) { c.tuned.Store(&next) }

// Run connects again and again until ctx ends. Its last event is always offline.
func (c *Camera) Run(ctx context.Context) {
	link := &link{Source: c.Source, timeout: c.Timeout, heartbeat: c.heartbeat, notBefore: c.StartAt}
	link.run(ctx, func(ended func(error)) time.Time {
		s := &session{Camera: c, link: link}
		s.run(ctx, ended)
		return s.onlineAt
	}, func(err error, news bool) {
		reason := c.redact(err.Error())
		if ctx.Err() != nil {
			reason = "stopped"
		}
		if wasOnline := c.Online.Swap(false); wasOnline || news {
			c.emit(event.Event{Type: event.Offline, Fields: map[string]any{"reason": reason}})
		}
	})
}

func (c *Camera) emit(e event.Event) {
	e.Time, e.Camera = time.Now().UTC(), c.Name
	c.Emit(e)
}

func (c *Camera) notice(text string) { c.Notice(c.Name + ": " + c.redact(text)) }

// Complain counts a failure to record or serve, and tells of one a minute. Any goroutine may call it.
func (c *Camera) Complain(err error) {
	c.OutputErrors.Add(1)
	if last := c.complainedAt.Load(); (last == nil || time.Since(*last) > time.Minute) && c.complainedAt.CompareAndSwap(last, new(time.Now())) {
		c.notice(err.Error())
	}
}

var anyURL = regexp.MustCompile(`\b((?:rtsp|rtmp|http|srt)[a-z]*://)(?:[^/\s]*@)?([^/?\s,)]*)(?:[^\s)]*[^\s),])?`)

// redact cuts the URLs in a text down to their hosts. Cameras take passwords in paths and queries too.
func (c *Camera) redact(text string) string {
	sources := []*config.Source{&c.Source}
	if c.Clips != nil && c.Clips.Source != nil {
		sources = append(sources, c.Clips.Source)
	}
	for _, s := range sources {
		if s.URL.Scheme != "file" {
			text = strings.ReplaceAll(text, s.URL.String(), s.URL.Scheme+"://"+s.URL.Host)
		}
	}
	return anyURL.ReplaceAllString(text, "$1$2")
}

// ErrOffline is Snapshot's error for a camera that gives no frames.
var ErrOffline = errors.New("the camera is offline")

// Snapshot returns the latest processed frame as a JPEG of at most that width, and the objects in it.
func (c *Camera) Snapshot(maxWidth int) ([]byte, []media.Object, error) {
	c.encoding.Lock() // however many look, a camera takes no more than one core
	defer c.encoding.Unlock()
	var still *media.Still
	if live := c.live.Load(); live != nil && c.Online.Load() {
		still = live.Latest()
	}
	if still == nil {
		return nil, nil, ErrOffline
	}
	defer still.Close()
	picture, err := still.JPEG(maxWidth)
	return picture, still.Objects(), err
}
