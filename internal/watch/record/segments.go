package record

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mpegts"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mpegts/codecs"

	"github.com/mgvision/mgvision/internal/watch/config"
)

const (
	nameLayout = "20060102T150405.000Z.ts"
	unfinished = ".part"
)

// segments writes one camera's. It is for one goroutine at a time.
type segments struct {
	config.Record

	// Of the open segment:
	file   *os.File
	buffer *bufio.Writer
	muxer  *mpegts.Writer
	start  time.Time
}

func explain(err error) error {
	if err != nil {
		return fmt.Errorf("cannot record: %w", err)
	}
	return nil
}

// write adds a frame. Segments start at key frames.
func (r *segments) write(unit [][]byte, at time.Time) error {
	var closing error
	if h264.IsRandomAccess(unit) && (r.file == nil || at.Sub(r.start) >= r.Segment) {
		closing = r.finish()
		if err := r.open(at); err != nil {
			return explain(err)
		}
	}
	if r.file == nil {
		return nil
	}
	ticks := (at.Sub(r.start) + time.Second).Microseconds() * 9 / 100 // at 90 kHz; the muxer's clock runs a little before
	if err := r.muxer.WriteH264(r.muxer.Tracks[0], ticks, ticks, unit); err != nil {
		_ = r.finish() // it fails for the same reason
		return explain(err)
	}
	return closing
}

func (r *segments) open(at time.Time) error {
	r.prune(at) // first, since the disk may be full
	if err := os.MkdirAll(r.Folder, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(r.Folder, at.UTC().Format(nameLayout)+unfinished), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	r.file, r.buffer, r.start = file, bufio.NewWriter(file), at
	r.muxer = &mpegts.Writer{W: r.buffer, Tracks: []*mpegts.Track{{Codec: &codecs.H264{}}}}
	return r.muxer.Initialize()
}

// finish ends the open segment, if there is one. An empty one is removed.
func (r *segments) finish() error {
	file := r.file
	if file == nil {
		return nil
	}
	r.file = nil
	if err := errors.Join(r.buffer.Flush(), file.Close()); err != nil {
		if info, _ := os.Stat(file.Name()); info != nil && info.Size() == 0 {
			_ = os.Remove(file.Name())
		}
		return explain(err)
	}
	return explain(os.Rename(file.Name(), strings.TrimSuffix(file.Name(), unfinished)))
}

// prune removes the segments that ended longer ago than Keep. It touches no other file.
func (r *segments) prune(now time.Time) {
	if r.Keep == 0 {
		return
	}
	files, _ := os.ReadDir(r.Folder) // what is left is tried again later
	for _, file := range files {
		start, err := time.Parse(nameLayout, strings.TrimSuffix(file.Name(), unfinished))
		if err == nil && now.Sub(start) > r.Keep+r.Segment && (r.file == nil || file.Name() != filepath.Base(r.file.Name())) {
			_ = os.Remove(filepath.Join(r.Folder, file.Name()))
		}
	}
}
