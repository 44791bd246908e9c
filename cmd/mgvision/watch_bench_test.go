package main

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/watch/cameratest"
)

var (
	benchTime    = flag.Duration("cameras-for", 20*time.Second, "how long BenchmarkCameras watches")
	benchCameras = flag.Int("cameras", 32, "how many it watches")
	benchScene   = flag.String("cameras-scene", "mixed", "mixed, moving, still, or decode for still cameras with no element and no clips")
)

// BenchmarkCameras watches cameras with zones and clips, whose scenes move for half of the time. It fails if a frame
// is lost, or if memory is high or grows.
func BenchmarkCameras(b *testing.B) {
	const samples, megabyte = 20, 1e6
	count, keys := *benchCameras, ", mgflow: {zones: 'door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1'}, clips: {after: 2s}"
	clips := []cameratest.Clip{film(b, 640, 360, true), film(b, 640, 360, false)}
	switch *benchScene {
	case "moving":
		clips[1] = clips[0]
	case "decode":
		keys = ""
		fallthrough
	case "still":
		clips[0] = clips[1]
	}
	var cameras []*cameratest.Camera
	content := "storage: {folder: events, max-size: 500MB}\ncameras:\n"
	for i := range count {
		cameras = append(cameras, cameratest.New(b, clips[0]).Start())
		content += fmt.Sprintf("  camera%d: {url: '%s'%s}\n", i, cameras[i].URL(), keys)
		time.Sleep(cameratest.FrameTime / time.Duration(count)) // real cameras are not in step
	}
	w := startWatch(b, configFile(b, b.TempDir(), content))
	for range count {
		w.next(fields{"type": "online"})
	}
	time.Sleep(2 * time.Second)
	unseen := func() (frames float64) {
		for _, c := range cameras {
			frames += float64(c.Sent.Load())
		}
		return frames - w.metric("frames_total")
	}
	start, unseenBefore := time.Now(), unseen()
	frames, processor := w.metric("frames_total"), w.metric("process_cpu_seconds_total")
	var memory []float64
	for n := 0; time.Since(start) < *benchTime; time.Sleep(time.Second) {
		if n++; n%8 == 0 {
			for i, c := range cameras {
				c.Show(clips[(n/8+i)%2])
			}
		}
		if time.Since(start) >= *benchTime*time.Duration(len(memory))/samples {
			memory = append(memory, w.metric("process_resident_memory_bytes")/megabyte)
		}
	}
	took, lost, dropped := time.Since(start).Seconds(), unseen()-unseenBefore, w.metric("frames_dropped_total")
	growth := memory[len(memory)-1] - memory[len(memory)/2]
	frames, processor = w.metric("frames_total")-frames, w.metric("process_cpu_seconds_total")-processor
	b.ReportMetric(0, "ns/op")
	// A benchmark that fails shows its log, and not its metrics.
	b.Logf("%.1f frames a second on %.2f cores, %.1f ms a frame; %g dropped", frames/took, processor/took, 1000*processor/frames, dropped)
	b.Logf("memory in MB: %.0f", memory)
	connections := w.metric("connections_total")
	w.stop()
	if dropped > 0 || int(connections) != count || int(lost) > 3*count { // a few frames are always on their way
		b.Errorf("%g frames dropped, %g more unseen than at the start, %g connections", dropped, lost, connections)
	}
	if slices.Max(memory) > 600 || growth > 20 {
		b.Error("memory is over 600 MB, or grows")
	}
	visits, moves := w.count(fields{"zone": "door", "active": true}), &clips[0][0] != &clips[1][0] || *benchScene == "moving"
	if b.Logf("%d visits", visits); moves != (visits >= count) || w.count(fields{"type": "clip"}) < visits || w.count(fields{"zone": "yard"}) > 0 {
		b.Error("the events are wrong")
	}
}
