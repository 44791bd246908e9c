// Package camera keeps one camera connected, and turns what its elements post into events.
package camera

import (
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// The pause between connections doubles from firstPause to longestPause. It starts over after a
// connection that gave frames for steady.
const (
	firstPause   = 250 * time.Millisecond
	longestPause = 2 * time.Second
	steady       = 10 * time.Second
)

// Output takes a camera's processed picture as H.264, on a goroutine of its own.
type Output interface {
	// Write takes the NAL units of one frame, and must not change them.
	Write(unit [][]byte, at time.Time) error
	// Pause follows the last frame of a connection.
	Pause() error
}

// Camera is one supervised camera. Set its exported fields before Run.
type Camera struct {
	config.Camera
	GPU     int // from Place
	Outputs []Output
	Emit    func(event.Event) // must not wait
	Notice  func(string)      // called from several goroutines

	// Any goroutine may read these.
	Online                                     atomic.Bool
	Frames, Dropped, Connections, OutputErrors atomic.Uint64

	decoding decoding
	live     atomic.Pointer[media.Live]
	pulse    atomic.Pointer[time.Time] // when Run last came round
}

// hangLimit is far longer than any step takes that is not waiting for the camera.
const hangLimit = time.Minute

func (c *Camera) heartbeat() { c.pulse.Store(new(time.Now())) }

// Hung reports whether Run is stuck, as in an element or a file system that never answers. Only a
// new process mends that. A camera that is merely offline is not hung. Any goroutine may call it.
func (c *Camera) Hung(now time.Time) bool {
	last := c.pulse.Load()
	// Disconnecting may wait for two answers of the camera.
	return last != nil && (now.Sub(*last)-hangLimit)/2 > c.Timeout
}

// Check finds the faults that no second try would mend: a bad property or model, or no password.
func (c *Camera) Check(ctx context.Context) error {
	for _, e := range c.filters() {
		filter, err := media.NewFilter(ctx, "", e)
		if err != nil {
			return err
		}
		filter.Close()
	}
	_, err := c.Password()
	return err
}

func (c *Camera) filters() (filters []media.Element) {
	for _, factory := range config.Factories {
		if properties, runs := c.Elements[factory]; runs {
			filters = append(filters, media.Element{Factory: factory, Properties: properties})
		}
	}
	return filters
}

// Run connects again and again until ctx ends. Its last event is always offline.
func (c *Camera) Run(ctx context.Context) {
	reported := "" // the reason in the last event, if that was offline
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		c.heartbeat()
		s := &session{Camera: c, moving: map[string]bool{}, alarms: map[string]bool{}}
		s.run(ctx, func(err error) {
			reason := c.redact(err.Error())
			if ctx.Err() != nil {
				reason = "stopped"
			}
			wasOnline := c.Online.Swap(false)
			if wasOnline || reported == "" || withoutNumbers(reason) != withoutNumbers(reported) && ctx.Err() == nil {
				c.emit(event.Offline, map[string]any{"reason": reason})
			}
			reported = reason
		})
		if !s.onlineAt.IsZero() && time.Since(s.onlineAt) > steady {
			pause = firstPause
		}
		if ctx.Err() != nil {
			return
		}
		runtime.GC() // finalizers free the pipeline and its descriptors, and an idle heap would put them off
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause - rand.N(pause/4)): // cameras that failed together spread out
		}
	}
}

// withoutNumbers drops what differs between two reports of one fault, such as elements' names.
func withoutNumbers(reason string) string {
	return strings.Join(strings.FieldsFunc(reason, unicode.IsDigit), "")
}

func (c *Camera) emit(kind string, fields map[string]any) {
	c.Emit(event.Event{Time: time.Now().UTC(), Camera: c.Name, Type: kind, Fields: fields})
}

func (c *Camera) notice(text string) { c.Notice(c.Name + ": " + c.redact(text)) }

var anyURL = regexp.MustCompile(`\b((?:rtsp|rtmp|http|srt)[a-z]*://)(?:[^/\s]*@)?([^/?\s,)]*)(?:[^\s)]*[^\s),])?`)

// redact cuts the URLs in a text down to their hosts. Cameras take passwords in paths and queries too.
func (c *Camera) redact(text string) string {
	if c.URL.Scheme != "file" {
		text = strings.ReplaceAll(text, c.URL.String(), c.URL.Scheme+"://"+c.URL.Host)
	}
	return anyURL.ReplaceAllString(text, "$1$2")
}

// Snapshot returns the latest processed frame as a JPEG.
func (c *Camera) Snapshot() ([]byte, error) {
	live := c.live.Load()
	if live == nil || !c.Online.Load() {
		return nil, errors.New("the camera is offline")
	}
	return live.Snapshot()
}
