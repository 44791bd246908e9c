// Package cameratest gives tests an RTSP camera and an MQTT broker, each on a loopback port of its
// own. GStreamer must be initialized first.
package cameratest

import (
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/watch/restream"
)

// FrameTime is the time from one frame to the next.
const FrameTime = 100 * time.Millisecond

const clipFrames, keyInterval = 20, 10

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Clip is H.264 frames that can be played in a loop.
type Clip []h264.AnnexB

// Film returns a clip of a patterned box in the left half of a still scene. It may go to and fro.
func Film(t testing.TB, width, height int, moving bool) Clip {
	t.Helper()
	var raw []byte
	for n := range clipFrames {
		left := 0.08
		if moving {
			left += 0.015 * float64(min(n, clipFrames-n))
		}
		for i := range width * height {
			x, y := float64(i%width)/float64(width), float64(i/width)/float64(width)
			level := 100 + 25*math.Sin(71*x+3*math.Sin(23*y)) + 25*math.Sin(59*y+2*math.Sin(31*x))
			if x -= left; x > 0 && x < 0.2 && y > 0.15 && y < 0.4 {
				level = 160 + 35*math.Sin(53*x+2*math.Sin(41*y)) + 35*math.Sin(67*y+29*x)
			}
			raw = append(raw, byte(level))
		}
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "raw"), raw, 0o600))
	_, err := gsttest.Play(fmt.Sprintf("filesrc location=%q ! rawvideoparse format=gray8 width=%d height=%d framerate=10/1 ! "+
		"videoconvert ! video/x-raw,format=I420 ! x264enc tune=zerolatency speed-preset=veryfast threads=1 bitrate=600 "+
		"key-int-max=%d option-string=scenecut=0 ! video/x-h264,stream-format=byte-stream ! multifilesink location=%q",
		filepath.Join(dir, "raw"), width, height, keyInterval, filepath.Join(dir, "%d")))
	must(t, err)
	clip := make(Clip, clipFrames)
	for n := range clip {
		content, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(n)))
		must(t, err)
		must(t, clip[n].Unmarshal(content))
	}
	return clip
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Camera is an RTSP server that plays a clip.
type Camera struct {
	Address        string
	User, Password string // Start reads them
	// Stalled stops the frames, and leaves the connections open.
	Stalled atomic.Bool
	// Sent counts the frames.
	Sent atomic.Int64

	t    testing.TB
	clip atomic.Pointer[Clip]
	kill func()
}

// New returns a camera that is yet to start. It is killed when the test ends.
func New(t testing.TB, clip Clip) *Camera {
	c := &Camera{Address: FreeAddress(t), t: t, kill: func() {}}
	c.Show(clip)
	t.Cleanup(c.Kill)
	return c
}

// URL returns where the stream is.
func (c *Camera) URL() string { return "rtsp://" + c.Address + "/live" }

// Show changes the clip at the next key frame.
func (c *Camera) Show(clip Clip) { c.clip.Store(&clip) }

// Start starts the server, and returns the camera.
func (c *Camera) Start() *Camera {
	server, err := restream.Listen(c.Address, c.User, c.Password)
	must(c.t, err)
	stream, err := server.Add("live")
	must(c.t, err)
	stop := make(chan struct{})
	var playing sync.WaitGroup
	playing.Go(func() { c.play(stream, stop) })
	c.kill = sync.OnceFunc(func() {
		close(stop)
		playing.Wait()
		server.Close()
	})
	return c
}

func (c *Camera) play(stream *restream.Stream, stop chan struct{}) {
	var clip Clip
	for n, at := 0, time.Now(); ; at = at.Add(FrameTime) {
		select {
		case <-stop:
			return
		case <-time.After(time.Until(at)):
		}
		if c.Stalled.Load() {
			continue
		}
		if n%keyInterval == 0 {
			clip = *c.clip.Load()
		}
		if err := stream.Write(clip[n%clipFrames], at); err != nil {
			c.t.Error(err)
		}
		n++
		c.Sent.Add(1)
	}
}

// Kill closes the server and its connections.
func (c *Camera) Kill() { c.kill() }
