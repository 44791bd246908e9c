package clips

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/clipfile"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/index"
)

const (
	// fragmentTime is what a crash may lose.
	fragmentTime = time.Second
	// maxClipBytes splits a clip well before MP4's offsets of 32 bits run out.
	maxClipBytes = 1 << 30
	// A timestamp that goes further back or on than this begins a new clip.
	maxStepBack, maxStepOn = 2 * time.Second, time.Minute
	// retryTime is the pause after a clip could not be written.
	retryTime = 10 * time.Second
)

// visit is one that still wants clips, or whose clip is open.
type visit struct {
	*index.Row
	zone       string
	start, end time.Time // the end is zero while it lasts
	parts      int
}

// clip is the open one.
type clip struct {
	*index.Clip
	file         *clipfile.Writer
	began        time.Time
	first, last  time.Duration // the least and the greatest time of its frames
	bytes        int
	video, sound []clipfile.Sample // not yet written
	visits       []*visit
}

// cutter makes one camera's clips from its packets and its visits.
type cutter struct {
	*Options
	settings config.Clips

	parser  parser
	backlog backlog
	last    time.Duration // the time of the frame before
	visits  []*visit
	clip    *clip // nil if none is open
	retryAt time.Time
}

func (c *cutter) begin(v *visit) {
	if c.visits = append(c.visits, v); c.clip != nil {
		c.link(v)
	}
}

func (c *cutter) link(v *visit) {
	if err := c.Index.Link(v.Row, c.clip.Clip, v.parts); err != nil {
		c.Complain(err)
		return
	}
	c.clip.visits = append(c.clip.visits, v)
}

// expire drops the visits that want nothing of that time.
func (c *cutter) expire(now time.Time) {
	c.visits = slices.DeleteFunc(c.visits, func(v *visit) bool { return !v.end.IsZero() && now.Sub(v.end) > c.settings.After })
}

func (c *cutter) addSound(packet media.Packet) {
	if c.parser.parseSound(packet) {
		c.close()
		c.backlog = backlog{}
	}
	s := clipfile.Sample{Data: packet.Data, Time: packet.Time}
	if c.backlog.sound = appendSound(c.backlog.sound, s); c.clip != nil {
		c.clip.sound = appendSound(c.clip.sound, s)
	}
}

func (c *cutter) addVideo(packet media.Packet) {
	f, changed, err := c.parser.parseVideo(packet)
	step := f.Time - c.last
	if c.last = f.Time; err != nil || changed || step < -maxStepBack || step > maxStepOn {
		c.restart()
	}
	if err != nil {
		return
	}
	// The frames up to a new latest one are complete, however they are reordered.
	if open := c.clip; open != nil && f.Time > open.last {
		switch c.expire(f.arrived); {
		case len(c.visits) == 0:
			c.close()
		case f.Key && (f.arrived.Sub(open.began) >= c.settings.Length || open.bytes > maxClipBytes) || open.bytes > 3*maxClipBytes:
			c.restart()
		case len(open.video) > 0 && f.Time-open.video[0].Time >= fragmentTime && !c.flush():
			c.restart()
		}
	}
	since := f.arrived
	if len(c.visits) > 0 && c.clip == nil {
		since = c.visits[0].start
	}
	switch c.backlog.add(f, since.Add(-c.settings.Before)); {
	case c.clip != nil:
		c.clip.add(f)
	case len(c.visits) > 0 && len(c.backlog.frames) > 0 && f.arrived.After(c.retryAt):
		c.open()
	default:
		c.expire(f.arrived)
	}
}

// restart has the next clip begin at the next key frame.
func (c *cutter) restart() {
	c.close()
	c.backlog = backlog{sound: c.backlog.sound}
}

func (c *clip) add(f frame) {
	if f.Time >= c.first { // else it leads an open group, and needs frames from before the clip
		c.video, c.last, c.bytes = append(c.video, f.Sample), max(c.last, f.Time), c.bytes+len(f.Data)
	}
}

func (c *cutter) open() {
	first := c.backlog.frames[0]
	open := &clip{began: first.arrived, first: first.Time, last: first.Time, sound: slices.Clone(c.backlog.sound)}
	var err error
	if open.Clip, err = c.Index.AddClip(c.Camera, first.arrived); err == nil {
		if open.file, err = clipfile.Create(c.Index.Path(open.Path), c.parser.video, c.parser.sound, first.Time); err != nil {
			err = cmp.Or(err, c.Index.FinishClip(open.Clip))
		}
	}
	if err != nil {
		c.fail(err)
		return
	}
	c.clip = open
	for _, f := range c.backlog.frames {
		open.add(f)
	}
	for _, v := range c.visits {
		c.link(v)
	}
}

func (c *cutter) fail(err error) {
	c.Complain(err)
	c.retryAt = time.Now().Add(retryTime)
}

// flush writes the frames so far, and the sound up to the last of them.
func (c *cutter) flush() (written bool) {
	open := c.clip
	if len(open.video) == 0 {
		return true
	}
	heard := slices.IndexFunc(open.sound, func(s clipfile.Sample) bool { return s.Time > open.last })
	if heard < 0 {
		heard = len(open.sound)
	}
	err := open.file.Write(open.video, open.sound[:heard])
	if open.video, open.sound = nil, open.sound[heard:]; err != nil {
		c.fail(err)
	}
	return err == nil
}

// close finishes the open clip, if there is one, and tells of it.
func (c *cutter) close() {
	open := c.clip
	if open == nil {
		return
	}
	c.flush()
	c.clip = nil
	if err := open.file.Close(); err != nil {
		c.fail(err)
	}
	if err := c.Index.FinishClip(open.Clip); errors.Is(err, clipfile.ErrEmpty) {
		return
	} else if err != nil {
		c.fail(err)
		return
	}
	for _, v := range open.visits {
		fields := map[string]any{"id": v.ID, "zone": v.zone, "part": v.parts, "clip": c.Index.Path(open.Path), "snapshot": c.Index.Path(v.Picture)}
		if _, err := os.Stat(c.Index.Path(v.Picture)); err != nil {
			fields["snapshot"] = nil
		}
		c.Emit(event.Event{Time: time.Now().UTC(), Camera: c.Camera, Type: event.Clip, Fields: fields})
		v.parts++
	}
}

// pause follows the last packet of a connection.
func (c *cutter) pause() {
	c.close()
	c.parser, c.backlog = parser{}, backlog{}
	c.visits = slices.DeleteFunc(c.visits, func(v *visit) bool { return !v.end.IsZero() })
}
