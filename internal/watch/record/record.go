// Package record writes H.264 to a folder as MPEG-TS segments, which play even if they are cut short.
package record

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/worker"
)

// Recorder records one camera, on a goroutine of its own. No method but Close waits for the disk.
type Recorder struct {
	camera   string
	worker   *worker.Worker
	complain func(error)
	gap      bool // frames were dropped

	segments segments
	prunedAt time.Time
}

func within(camera string, settings config.Record) config.Record {
	settings.Folder = filepath.Join(settings.Folder, event.Escape(camera))
	return settings
}

// Prepare makes the camera's own folder within the settings' one.
func Prepare(camera string, settings config.Record) error {
	return explain(os.MkdirAll(within(camera, settings).Folder, 0o777))
}

// Start returns a recorder that gives complain its failures. Close it after use.
func Start(camera string, settings config.Record, complain func(error)) *Recorder {
	return &Recorder{camera: camera, worker: worker.Start(), complain: complain, segments: segments{Record: within(camera, settings)}}
}

// Configure applies other settings; another folder counts from the next segment.
func (r *Recorder) Configure(settings config.Record) {
	r.worker.Must(func() { r.segments.Record = within(r.camera, settings) })
}

// Write queues a frame. One goroutine at a time may call it.
func (r *Recorder) Write(unit [][]byte, at time.Time) error {
	bytes := 0
	for _, nal := range unit {
		bytes += len(nal)
	}
	gap := r.gap
	r.gap = !r.worker.Try(bytes, func() {
		if gap {
			r.check(r.segments.finish())
		}
		r.check(r.segments.write(unit, at))
	})
	if r.gap {
		return explain(errors.New("the disk is too slow"))
	}
	return nil
}

func (r *Recorder) check(err error) {
	if err != nil {
		r.complain(err)
	}
}

// Pause ends the open segment.
func (r *Recorder) Pause() { r.worker.Must(func() { r.check(r.segments.finish()) }) }

// Prune removes old segments, even while no new one starts. It looks once in a segment's time.
func (r *Recorder) Prune(now time.Time) {
	r.worker.Try(0, func() {
		if now.Sub(r.prunedAt) >= min(r.segments.Segment, time.Minute) {
			r.prunedAt = now
			r.segments.prune(now)
		}
	})
}

// Close finishes what is queued.
func (r *Recorder) Close() {
	r.Pause()
	r.worker.Close()
}
