package camera

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/event"
)

const (
	// keyFrameWait is allowed for the first frame, on top of the camera's timeout.
	keyFrameWait = 12 * time.Second
	// maxLag is how far decoding may fall behind. Encoded frames cannot be dropped one by one, so
	// the backlog goes with the connection.
	maxLag = 5 * time.Second
)

var eventTypes = map[string]string{
	"mgflow-motion": event.Motion, "mgflow-cut": event.Cut, "mgflow-crossing": event.Crossing, "mgflow-alarm": event.Alarm, "eigenmatch": event.Match,
}

// session is one connection.
type session struct {
	*Camera
	onlineAt time.Time
	moving   map[string]bool // the zones with an open event
	alarms   map[string]bool // that are active

	counts  media.FrameCounts
	frameAt time.Time // when the last frame arrived
	busyAt  time.Time // when the elements got a frame after their last result; zero if they have none
	epoch   time.Time // the earliest that timestamp zero could have arrived
}

// run follows the camera until something ends that. It ends the open events, and calls ended
// before it disconnects, which can be slow.
func (s *session) run(ctx context.Context, ended func(error)) {
	s.Connections.Add(1)
	live, err := s.open(ctx)
	if err != nil {
		s.decoding.after(err, false, false)
		ended(err)
		return
	}
	s.live.Store(live)
	var forwarding sync.WaitGroup
	if len(s.Outputs) > 0 {
		forwarding.Go(func() { s.forwarder(live) })
	}
	err = s.follow(ctx, live)
	for _, zone := range slices.Sorted(maps.Keys(s.moving)) {
		s.emit(event.Motion, map[string]any{
			"zone": zone, "active": false, "area": 0.0, "direction": 0.0, "speed": 0.0,
			"timestamp": nil, "stream-time": nil, "running-time": nil, "duration": nil,
		})
	}
	for _, alarm := range slices.Sorted(maps.Keys(s.alarms)) {
		s.emit(event.Alarm, map[string]any{"alarm": alarm, "active": false, "timestamp": nil, "stream-time": nil, "running-time": nil, "duration": nil})
	}
	s.decoding.after(err, live.UsesHardware(), !s.onlineAt.IsZero())
	ended(err)
	s.live.Store(nil)
	live.Close()
	forwarding.Wait()
}

func (s *session) open(ctx context.Context) (*media.Live, error) {
	password, err := s.Password()
	if err != nil {
		return nil, err
	}
	return media.OpenLive(ctx, media.LiveOptions{
		URL: s.URL, User: s.User, Password: password, Timeout: s.Timeout,
		Filters: s.filters(), Encode: len(s.Outputs) > 0, Message: s.message, Notice: s.notice,
		GPU: s.GPU, Software: s.decoding.cause != nil,
	})
}

func (s *session) follow(ctx context.Context, live *media.Live) error {
	s.frameAt = time.Now()
	for {
		s.heartbeat()
		err := live.Poll(ctx)
		trouble := s.observe(live.FrameCounts(), time.Now())
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("the stream ended")
		case err != nil:
			return err
		case trouble != nil:
			return trouble
		}
	}
}

// observe takes in the frame counts, and reports a stall, stuck elements or a growing delay.
func (s *session) observe(counts media.FrameCounts, now time.Time) error {
	before := s.counts
	s.counts = counts
	s.Frames.Add(counts.Processed - before.Processed)
	s.Dropped.Add(counts.Dropped - before.Dropped)
	if counts.Processed > 0 {
		s.goOnline()
	}
	switch {
	case counts.Processed != before.Processed:
		s.busyAt = time.Time{}
	case counts.Arrived == before.Arrived:
	case s.busyAt.IsZero():
		s.busyAt = now
	case now.Sub(s.busyAt)-hangLimit > s.Timeout:
		return errors.New("frames arrive, but the elements have stopped giving results")
	}
	if counts.Arrived == before.Arrived {
		timeout := s.Timeout
		if counts.Arrived == 0 {
			timeout += keyFrameWait
		}
		if now.Sub(s.frameAt) > timeout {
			return fmt.Errorf("no frame for %v", timeout)
		}
		return nil
	}
	s.frameAt = now
	if counts.Latest < 0 {
		return nil
	}
	epoch := now.Add(-counts.Latest)
	if s.epoch.IsZero() || epoch.Before(s.epoch) || counts.Latest < before.Latest-time.Second {
		s.epoch = epoch
	}
	if epoch.Sub(s.epoch) > maxLag {
		return fmt.Errorf("frames came more than %v late; use a smaller stream or fewer cameras", maxLag)
	}
	return nil
}

func (s *session) goOnline() {
	if s.onlineAt.IsZero() {
		s.onlineAt = time.Now()
		s.Online.Store(true)
		s.emit(event.Online, nil)
	}
	if d := &s.decoding; d.cause != nil && !d.proven {
		d.proven = true
		s.notice(fmt.Sprintf("decoding in software from now on, because the hardware decoder failed: %v", d.cause))
	}
}

func (s *session) message(name string, fields map[string]any) {
	kind, ours := eventTypes[name]
	if !ours {
		return
	}
	s.goOnline() // the first frame's message comes before the frame is counted
	switch active, _ := fields["active"].(bool); {
	case kind == event.Motion && active:
		s.moving[fmt.Sprint(fields["zone"])] = true
	case kind == event.Motion:
		delete(s.moving, fmt.Sprint(fields["zone"]))
	case kind == event.Alarm && active:
		s.alarms[fmt.Sprint(fields["alarm"])] = true
	case kind == event.Alarm:
		delete(s.alarms, fmt.Sprint(fields["alarm"]))
	}
	s.emit(kind, fields)
}
