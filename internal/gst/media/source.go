package media

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/files/pipe"
)

// feed is an input that this package reads itself: a pipe, since a stalled one would block GStreamer
// for good; Y4M; or a GIF, at whose end GStreamer 1.22 spins for ever.
type feed struct {
	video rawLayout // if it has a next
	bytes io.Reader // otherwise
	// The input's length is zero if unknown. Both are in bytes or in frames.
	length int64
	read   atomic.Int64

	release func()
	ended   chan struct{} // nil before start
}

// openFeed returns nil for an input that GStreamer reads.
func openFeed(ctx context.Context, input string) (*feed, error) {
	path, local := LocalPath(input)
	switch {
	case !local:
		return nil, nil
	case pipe.Is(path):
		return openBytes(pipe.Open(ctx, path), 0)
	case picture.IsGIF(path):
		return openGIF(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	start := make([]byte, len(y4mMagic))
	info, err := file.Stat()
	if _, failure := file.ReadAt(start, 0); err != nil || failure != nil || string(start) != y4mMagic {
		return nil, file.Close()
	}
	return openBytes(file, info.Size())
}

func openBytes(in io.ReadCloser, length int64) (*feed, error) {
	f := &feed{length: length, release: func() { _ = in.Close() }} // nothing was written
	buffered := bufio.NewReaderSize(counter{in, &f.read}, 1<<18)
	start, err := buffered.Peek(len(y4mMagic))
	switch {
	case string(start) == y4mMagic:
		f.video, err = openY4M(buffered)
	case len(start) == 0 && errors.Is(err, io.EOF):
		err = errors.New("it is empty; check the program that writes to it")
	case errors.Is(err, io.EOF) || strings.HasPrefix(string(start), "GIF8"):
		err = fmt.Errorf("%w, or give it as a file", errUnknownType)
	}
	if f.bytes = buffered; err != nil {
		f.release()
		return nil, err
	}
	return f, nil
}

type counter struct {
	io.Reader
	count *atomic.Int64
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

func openGIF(path string) (*feed, error) {
	reader, err := picture.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	first, err := reader.Page(0)
	if err != nil {
		reader.Close()
		return nil, errors.Unwrap(err)
	}
	shortest := reader.Delay(0)
	for i := range reader.Pages() {
		shortest = min(shortest, reader.Delay(i))
	}
	f := &feed{length: int64(reader.Pages()), release: func() { reader.Close() }}
	f.video.depth = 8
	f.video.caps = (&feeder{rate: Ratio{1000, int(shortest.Milliseconds())}, pixelShape: Ratio{1, 1}}).capsOf(first)
	f.video.next = func(frame Frame) (time.Duration, error) {
		i := int(f.read.Load())
		if i == reader.Pages() {
			return 0, io.EOF
		}
		page, err := reader.Page(i)
		if err != nil {
			return 0, errors.Unwrap(err)
		}
		f.read.Add(1)
		frame.Buffer.FillBytes(0, page.Pix)
		return frame.Time + reader.Delay(i), nil
	}
	return f, nil
}

// source returns the appsrc to give to start.
func (f *feed) source() Element {
	source := element("appsrc", "name", sourceName, "block", "true")
	if f.video.next != nil {
		source.Properties["format"], source.Properties["caps"] = "time", f.video.caps
	}
	return source
}

// start pushes the input from a goroutine of its own.
func (f *feed) start(p *pipeline, source *gst.Element) {
	f.ended = make(chan struct{})
	go func() {
		defer close(f.ended)
		var err error
		if f.video.next != nil {
			err = pushFrames(source, f.video)
		} else {
			err = pushBytes(source, f.bytes)
		}
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			p.sayLater("%s: cut short; its last frame is not whole, and is left out", p.input)
			endStream(source)
		case errors.Is(err, io.EOF):
			endStream(source)
		case !errors.Is(err, errStopped):
			p.failures.report(p.errorf("%w", err))
		}
	}()
}

// close waits for the goroutine. The pipeline must have stopped, and the context of openFeed ended.
func (f *feed) close() {
	if f.ended != nil {
		<-f.ended
	}
	f.release()
}
