package clips

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"
	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/cameratest"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/index"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The camera gives 10 frames a second, with a key frame each second. Times are numbers of frames.
func TestVisitsGetTheirClips(t *testing.T) {
	gst.Init(nil)
	small, large := cameratest.Film(t, 64, 48, true), cameratest.Film(t, 96, 48, true)
	for name, c := range map[string]struct {
		visits  [][2]int
		length  int
		trouble func(r *Recorder, p *media.Packet, n int)
		want    []string // the visit, its part, and the clip's first frame and length
	}{
		"one":            {visits: [][2]int{{55, 70}}, want: []string{"0.0 30+51"}},
		"at the start":   {visits: [][2]int{{5, 8}}, want: []string{"0.0 0+19"}},
		"overlapping":    {visits: [][2]int{{55, 70}, {60, 65}, {78, 90}}, want: []string{"0.0 30+71", "1.0 30+71", "2.0 30+71"}},
		"soon after":     {visits: [][2]int{{55, 70}, {85, 90}}, want: []string{"0.0 30+51", "1.0 60+41"}},
		"long":           {visits: [][2]int{{25, 95}}, length: 40, want: []string{"0.0 0+40", "0.1 40+40", "0.2 80+26"}},
		"beyond the end": {visits: [][2]int{{125, 999}}, want: []string{"0.0 100+50"}},
		"a reconnection": {visits: [][2]int{{55, 90}}, want: []string{"0.0 30+35", "0.1 70+31"}, trouble: func(r *Recorder, _ *media.Packet, n int) {
			if n == 65 {
				r.Pause()
			}
		}},
		"another size": {visits: [][2]int{{55, 90}}, want: []string{"0.0 30+40", "0.1 70+31"}, trouble: func(_ *Recorder, p *media.Packet, n int) {
			if n >= 70 {
				p.Data, _ = large[n%len(large)].Marshal()
			}
		}},
		"time starts over": {visits: [][2]int{{55, 90}}, want: []string{"0.0 30+40", "0.1 70+31"}, trouble: func(_ *Recorder, p *media.Packet, n int) {
			p.Time = time.Duration(n%70) * cameratest.FrameTime
		}},
	} {
		t.Run(name, func(t *testing.T) {
			x, err := index.Open(t.TempDir())
			must(t, err)
			defer x.Close()
			var clips []event.Event
			r := Start(Options{Camera: "a", Index: x, Emit: func(e event.Event) { clips = append(clips, e) }, Complain: func(err error) { t.Error(err) }})
			r.Configure(config.Clips{Before: 2 * time.Second, After: time.Second, Length: time.Duration(cmp.Or(c.length, 999)) * cameratest.FrameTime})
			start := time.Now()
			for n := range 150 {
				since := time.Duration(n) * cameratest.FrameTime
				for i, v := range c.visits {
					if slices.Contains(v[:], n) {
						fields := map[string]any{"id": fmt.Sprint(i), "zone": fmt.Sprint(i), "active": n == v[0]}
						r.Event(event.Event{Time: start.Add(since), Camera: "a", Type: event.Motion, Fields: fields, Picture: []byte{byte(n)}})
					}
				}
				p := media.Packet{Time: since, Arrived: start.Add(since)}
				if p.Data, _ = small[n%len(small)].Marshal(); c.trouble != nil {
					c.trouble(r, &p, n)
				}
				p.Data = append(p.Data, 0, 0, 1, 12, byte(n+1)) // a unit of filler numbers the frame
				r.Packet(p)
			}
			r.Close()
			var got []string
			for _, e := range clips {
				content, err := os.ReadFile(e.Text("clip"))
				must(t, err)
				var p pmp4.Presentation
				must(t, p.Unmarshal(bytes.NewReader(content)))
				first, err := p.Tracks[0].Samples[0].GetPayload()
				must(t, err)
				got = append(got, fmt.Sprintf("%s.%d %d+%d", e.Text("id"), e.Fields["part"], first[len(first)-1]-1, len(p.Tracks[0].Samples)))
			}
			if !slices.Equal(got, c.want) {
				t.Fatalf("got %q, want %q", got, c.want)
			}
			if picture, err := os.ReadFile(clips[0].Text("snapshot")); err != nil || c.visits[0][1] < 150 && int(picture[0]) != c.visits[0][1] {
				t.Errorf("the picture is %v, %v", picture, err)
			}
		})
	}
}

func TestOtherEventsAreListedWithTheirEnds(t *testing.T) {
	x, err := index.Open(t.TempDir())
	must(t, err)
	defer x.Close()
	r := Start(Options{Camera: "a", Index: x, Complain: func(err error) { t.Error(err) }})
	for second, e := range []event.Event{
		{Type: event.Match, Fields: map[string]any{"model": "m", "label": "van"}},
		{Type: event.Match, Fields: map[string]any{"model": "n", "label": "cat"}},
		{Type: event.Alarm, Fields: map[string]any{"alarm": "black", "active": true}},
		{Type: event.Crossing, Fields: map[string]any{"line": "gate"}},
		{Type: event.Match, Fields: map[string]any{"model": "m", "label": ""}},
		{Type: event.Alarm, Fields: map[string]any{"alarm": "black"}},
		{Type: event.Offline},
	} {
		e.Camera, e.Time = "a", time.Unix(int64(second), 0)
		r.Event(e)
	}
	r.Close()
	got := ""
	for _, kind := range []string{event.Match, event.Alarm, event.Crossing} {
		entries, err := x.List(index.Query{Type: kind, Limit: 9})
		must(t, err)
		for _, e := range entries {
			got += fmt.Sprintf("%s %d-%d, ", e.Name, e.Start.Unix(), e.End.Unix())
		}
	}
	if got != "cat 1-6, van 0-4, black 2-5, gate 3-3, " {
		t.Errorf("got %s", got)
	}
}
