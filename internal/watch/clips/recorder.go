// Package clips stores one camera's events, and the clip and the picture of each visit.
package clips

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/index"
	"github.com/mgvision/mgvision/internal/watch/worker"
)

// Options describe a Recorder. It calls the functions on its own goroutine, or on the one that it was called on.
type Options struct {
	Camera   string
	Index    *index.Index
	Emit     func(event.Event)
	Complain func(error)
}

// Recorder works on a goroutine of its own, so that no method but Close waits for the disk.
type Recorder struct {
	worker *worker.Worker
	gap    atomic.Bool // packets were dropped

	cutter cutter
	open   map[[2]string]*visit // by type, and by zone, alarm or model
}

var errSlow = errors.New("the disk is too slow, and some of the recording is lost")

// Start returns a recorder that keeps events and pictures, and clips if it gets packets.
func Start(options Options) *Recorder {
	return &Recorder{worker: worker.Start(), cutter: cutter{Options: &options}, open: map[[2]string]*visit{}}
}

// Configure sets the times of the clips from now on.
func (r *Recorder) Configure(settings config.Clips) {
	r.worker.Must(func() { r.cutter.settings = settings })
}

// Packet takes the next one of the stream.
func (r *Recorder) Packet(p media.Packet) {
	gap := r.gap.Swap(false)
	queued := r.worker.Try(len(p.Data), func() {
		if gap {
			r.cutter.restart()
		}
		if p.Codec == media.AAC {
			r.cutter.addSound(p)
		} else {
			r.cutter.addVideo(p)
		}
	})
	if !queued {
		r.gap.Store(true)
		r.cutter.Complain(errSlow)
	}
}

// Pause follows the last packet of a connection.
func (r *Recorder) Pause() { r.worker.Must(r.cutter.pause) }

// Event takes any of the camera's.
func (r *Recorder) Event(e event.Event) {
	if _, listed := index.Subjects[e.Type]; !listed && e.Type != event.Offline {
		return
	}
	if !r.worker.Try(len(e.Picture), func() { r.store(e) }) {
		if e.Picture = nil; !e.Is("active") && e.Type != event.Crossing { // what is open must end
			r.worker.Must(func() { r.store(e) })
		}
		r.cutter.Complain(errSlow)
	}
}

func (r *Recorder) store(e event.Event) {
	key, begins := [2]string{e.Type, e.Text(index.Subjects[e.Type])}, e.Is("active") || e.Type == event.Crossing
	switch e.Type {
	case event.Offline:
		for key := range r.open {
			r.end(key, e)
		}
	case event.Match:
		key[1], begins = e.Text("model"), e.Text("label") != ""
	}
	if r.end(key, e); !begins {
		return
	}
	row, err := r.cutter.Index.Add(e)
	if err != nil {
		r.cutter.Complain(err)
	}
	if row == nil || e.Type == event.Crossing {
		return
	}
	r.open[key] = &visit{Row: row, zone: key[1], start: e.Time}
	if e.Type == event.Motion {
		r.cutter.expire(e.Time.Add(-time.Minute)) // no packet may come to do so
		r.cutter.begin(r.open[key])
	}
}

func (r *Recorder) end(key [2]string, e event.Event) {
	if v := r.open[key]; v != nil {
		delete(r.open, key)
		v.end = e.Time
		if err := r.cutter.Index.End(v.Row, e.Time, e.Picture); err != nil {
			r.cutter.Complain(err)
		}
	}
}

// Close finishes what is queued and the open clip.
func (r *Recorder) Close() {
	r.Pause()
	r.worker.Close()
}
