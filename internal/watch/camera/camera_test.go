package camera

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

func TestRedactLeavesOnlyTheHost(t *testing.T) {
	u, err := url.Parse("http://host:81/user=a&password=secret?token=a secret")
	if err != nil {
		t.Fatal(err)
	}
	c := &Camera{Camera: config.Camera{Source: config.Source{URL: u}}}
	got := c.redact("Not Found (URL: " + u.String() + ", Redirect to: rtsp://a:secret@other/secret)")
	if want := "Not Found (URL: http://host:81, Redirect to: rtsp://other)"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAGrowingDelayEndsTheConnection(t *testing.T) {
	// follow gives a frame a second for a minute, and returns the first trouble.
	follow := func(timestamp func(second time.Duration) time.Duration) error {
		s, start := &pace{}, time.Now()
		for n := range time.Duration(60) {
			if err := s.observe(media.FrameCounts{Arrived: uint64(n + 1), Latest: timestamp(n)}, start.Add(n*time.Second)); err != nil {
				return err
			}
		}
		return nil
	}
	if err := follow(func(n time.Duration) time.Duration { return n * 800 * time.Millisecond }); err == nil || !strings.Contains(err.Error(), "late") {
		t.Errorf("a decoder that falls behind: %v", err)
	}
	if err := follow(func(n time.Duration) time.Duration { return n % 20 * time.Second }); err != nil {
		t.Errorf("timestamps that start over: %v", err)
	}
	if err := follow(func(time.Duration) time.Duration { return -1 }); err != nil {
		t.Errorf("no timestamps: %v", err)
	}
}

func TestStuckElementsEndTheConnection(t *testing.T) {
	// follow gives a frame a second for five minutes, and returns the first trouble.
	follow := func(processed func(arrived uint64) uint64) error {
		s, start := &pace{}, time.Now()
		for n := range uint64(300) {
			counts := media.FrameCounts{Arrived: n + 1, Processed: processed(n + 1), Latest: -1}
			if err := s.observe(counts, start.Add(time.Duration(n)*time.Second)); err != nil {
				return err
			}
		}
		return nil
	}
	if err := follow(func(n uint64) uint64 { return min(n, 5) }); err == nil || !strings.Contains(err.Error(), "stopped giving") {
		t.Errorf("elements that stop: %v", err)
	}
	if err := follow(func(n uint64) uint64 { return n / 30 }); err != nil {
		t.Errorf("slow elements: %v", err)
	}
}

func TestArmingStartsAndStopsVisits(t *testing.T) {
	var events []event.Event
	r := newReporter(&config.Camera{}, func(e event.Event) { events = append(events, e) })
	move := func(active bool) { r.message("", "mgflow-motion", map[string]any{"zone": "door", "active": active}) }
	move(true)
	r.message("", "mgflow-crossing", map[string]any{"line": "gate"})
	r.message("", "mgflow-alarm", map[string]any{"alarm": "tamper", "active": true})
	r.arm(true)
	r.arm(false)
	move(false)
	r.arm(true)
	move(true)
	r.finish()
	story := ""
	for _, e := range events {
		story += e.Type + map[bool]string{true: "+ ", false: "- "}[e.Is("active")]
	}
	if story != "alarm+ motion+ motion- motion+ motion- alarm- " {
		t.Fatalf("got %s", story)
	}
	if first, second := events[1].Text("id"), events[3].Text("id"); first == second || events[2].Text("id") != first || events[4].Text("id") != second {
		t.Errorf("got %v", events)
	}
}

func TestAWholeMoverInTheZoneIsBestSeen(t *testing.T) {
	zone := area.Polygon{{X: 0, Y: 0}, {X: 0.5, Y: 0}, {X: 0.5, Y: 1}, {X: 0, Y: 1}}
	score := func(kind string, left, width float64) float64 {
		return visibility([]media.Object{{Type: kind, Rect: area.Rect{Left: left, Top: 0.2, Right: left + width, Bottom: 0.8}}}, zone)
	}
	for name, other := range map[string]float64{
		"smaller": score("motion", 0.1, 0.1), "cut off": score("motion", 0, 0.3), "outside": score("motion", 0.6, 0.3), "a logo": score("logo", 0.1, 0.3),
	} {
		if other >= score("motion", 0.1, 0.2) {
			t.Errorf("one that is %s is seen better", name)
		}
	}
}
