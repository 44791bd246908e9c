package camera

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

func TestScrubLeavesOnlyTheHost(t *testing.T) {
	u, err := url.Parse("http://host:81/user=a&password=secret?token=a secret")
	if err != nil {
		t.Fatal(err)
	}
	c := &Camera{Camera: config.Camera{URL: u}}
	got := c.redact("Not Found (URL: " + u.String() + ", Redirect to: rtsp://a:secret@other/secret)")
	if want := "Not Found (URL: http://host:81, Redirect to: rtsp://other)"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAGrowingDelayEndsTheConnection(t *testing.T) {
	// follow gives a frame a second for a minute, and returns the first trouble.
	follow := func(timestamp func(second time.Duration) time.Duration) error {
		s, start := &session{Camera: &Camera{Emit: func(event.Event) {}}}, time.Now()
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
		s, start := &session{Camera: &Camera{Emit: func(event.Event) {}}}, time.Now()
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
