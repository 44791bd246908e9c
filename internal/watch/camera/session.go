package camera

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// session is one connection.
type session struct {
	*Camera
	link     *link
	reporter *reporter
	onlineAt time.Time
}

// run follows the camera until something ends that. It ends the open events, and calls ended
// before it disconnects, which can be slow.
func (s *session) run(ctx context.Context, ended func(error)) {
	s.Connections.Add(1)
	s.reporter = newReporter(s.settings(), s.emit)
	options := media.LiveOptions{
		Filters: filters(*s.reporter.settings), Encode: len(s.Outputs) > 0, Message: s.message, Notice: s.notice,
		GPU: s.gpu, Software: s.decoding.cause != nil,
	}
	if s.Clips != nil && s.Clips.Source == nil {
		options.Packet, options.Sound = s.Packets.Packet, s.Clips.Sound
		defer s.Packets.Pause()
	}
	live, err := s.link.open(ctx, options)
	if err != nil {
		s.decoding.after(err, false, false)
		ended(err)
		return
	}
	s.live.Store(live)
	var helpers sync.WaitGroup
	if len(s.Outputs) > 0 {
		helpers.Go(func() { s.forwarder(live) })
	}
	clipping, stopClipping := context.WithCancel(context.WithoutCancel(ctx))
	// The second stream waits for the first, so that a wrong password is tried by one alone.
	online := sync.OnceFunc(func() {
		if s.Clips != nil && s.Clips.Source != nil {
			helpers.Go(func() { s.followClipStream(clipping) })
		}
	})
	err = s.follow(ctx, live, online)
	s.reporter.finish()
	stopClipping()
	s.decoding.after(err, live.UsesHardware(), !s.onlineAt.IsZero())
	if !s.onlineAt.IsZero() {
		s.link.distrust = nil // GStreamer has trusted it
	}
	ended(err)
	s.live.Store(nil)
	live.Close()
	helpers.Wait()
}

func (s *session) follow(ctx context.Context, live *media.Live, online func()) error {
	pace := pace{timeout: s.Timeout, frameAt: time.Now()}
	for {
		s.heartbeat()
		if tuned := s.settings(); tuned != s.reporter.settings {
			s.reporter.settings = tuned
			if err := live.Tune(filters(*tuned)); err != nil {
				return err
			}
		}
		if s.reporter.latest = nil; s.Pictures.Load() {
			s.reporter.latest = live.Latest
		}
		err := live.Poll(ctx)
		s.reporter.arm(s.Armed.Load())
		counts, before := live.FrameCounts(), pace.counts
		s.Frames.Add(counts.Processed - before.Processed)
		s.Dropped.Add(counts.Dropped - before.Dropped)
		if counts.Processed > before.Processed {
			s.goOnline()
			online()
			s.reporter.keepBestFrames()
		}
		if err := cmp.Or(err, pace.observe(counts, time.Now())); err != nil {
			return err
		}
	}
}

func (s *session) goOnline() {
	if s.onlineAt.IsZero() {
		s.onlineAt = time.Now()
		s.Online.Store(true)
		s.emit(event.Event{Type: event.Online})
	}
	if d := &s.decoding; d.cause != nil && !d.proven {
		d.proven = true
		s.notice(fmt.Sprintf("decoding in software from now on, because the hardware decoder failed: %v", d.cause))
	}
}

func (s *session) message(source, name string, fields map[string]any) {
	if _, ours := eventTypes[name]; ours {
		s.goOnline() // the first frame's message comes before the frame is counted
		s.reporter.arm(s.Armed.Load())
		s.reporter.message(source, name, fields)
	}
}

// followClipStream keeps the stream of clips.url connected, until ctx ends.
func (c *Camera) followClipStream(ctx context.Context) {
	if c.clipLink == nil {
		c.clipLink = &link{Source: *c.Clips.Source, timeout: c.Timeout, heartbeat: func() {}}
	}
	c.clipLink.run(ctx, func(ended func(error)) (onlineAt time.Time) {
		live, err := c.clipLink.open(ctx, media.LiveOptions{
			NoFrames: true, Sound: c.Clips.Sound, GPU: -1, Software: true,
			Packet: c.Packets.Packet, Notice: c.notice, Message: func(string, string, map[string]any) {},
		})
		if err != nil {
			ended(err)
			return onlineAt
		}
		defer live.Close()
		defer c.Packets.Pause()
		for pace := (pace{timeout: c.Timeout, frameAt: time.Now()}); err == nil; {
			if err = cmp.Or(live.Poll(ctx), pace.observe(live.FrameCounts(), time.Now())); pace.counts.Arrived > 0 && onlineAt.IsZero() {
				onlineAt, c.clipLink.distrust = time.Now(), nil
			}
		}
		ended(err)
		return onlineAt
	}, func(err error, _ bool) {
		if ctx.Err() == nil {
			c.Complain(fmt.Errorf("no clips, since clips.url fails: %w", err))
		}
	})
}
