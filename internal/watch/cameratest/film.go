// Package cameratest gives tests an RTSP camera and an MQTT broker, each on a loopback port of its
// own. GStreamer must be initialized first.
package cameratest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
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
