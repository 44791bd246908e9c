package elements

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// While frames flow, one thread changes the state and seeks, two write and read properties, and
// another reads the metas. It shows hangs and crashes, and more under the race detector.
func TestRacingAStream(t *testing.T) {
	for _, backend := range backends {
		rounds := map[string]int{"cpu": 60, "cuda": 4}[backend] * *effort
		eachFactory(t, backend, func(t *testing.T, s subject) {
			// GStreamer itself can lose a change to PLAYING that races a preroll, so the sink waits for none.
			p := gsttest.Parse(t, "videotestsrc pattern=ball ! video/x-raw,format=I420,width=40,height=24 ! "+s.launch+
				" name=e ! queue name=q max-size-buffers=3 ! appsink name=out async=false sync=false drop=true max-buffers=2")
			p.Watch("q", func(buffer *gst.Buffer) {
				_, flowErr := ReadFlow(buffer)
				_, matchErr := ReadMatch(buffer)
				if flowErr != nil && matchErr != nil && s.readsOnly {
					t.Error(errors.Join(flowErr, matchErr))
				}
			})

			var done atomic.Bool
			var meddlers sync.WaitGroup
			defer meddlers.Wait()
			defer done.Store(true)
			for seed := range 2 {
				d, properties := newDice(seed), tunables(t, s.factory)
				meddlers.Go(func() {
					for !done.Load() {
						property := pick(d, properties...)
						p.Set("e", property.Name, d.value(property))
						p.Set("e", "n-threads", fmt.Sprint(d.IntN(4)))
						p.Get("e", pick(d, "stats", pick(d, properties...).Name))
						time.Sleep(time.Duration(d.IntN(500)) * time.Microsecond)
					}
				})
			}

			d := newDice(2)
			for range rounds {
				for range d.IntN(4) {
					p.Go(pick(d, gst.StateNull, gst.StateReady, gst.StatePaused, gst.StatePlaying))
					time.Sleep(time.Duration(d.IntN(2000)) * time.Microsecond)
				}
				p.Go(gst.StatePlaying)
				for range 1 + d.IntN(4) {
					p.Pull()
				}
				if d.IntN(2) == 0 {
					p.Seek(time.Duration(d.IntN(100)) * gsttest.FrameTime)
				}
			}
		})
	}
}
