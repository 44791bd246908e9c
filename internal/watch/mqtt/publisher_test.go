package mqtt

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/watch/cameratest"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

func TestEventsWaitForTheBrokerAndStatesOutliveIt(t *testing.T) {
	address, dropped := cameratest.FreeAddress(t), 0
	p := Start(Options{
		MQTT:    config.MQTT{URL: &url.URL{Scheme: "mqtt", Host: address}, Name: "watch"},
		Cameras: []config.Camera{{Name: "a/#"}}, Dropped: func(n int) { dropped += n }, Notice: func(string) {},
	})
	defer p.Close()
	p.Publish(event.Event{Camera: "a/#", Type: event.Motion, Fields: map[string]any{"zone": "+", "active": true}})
	for n := range queueSize + 9 {
		p.Publish(event.Event{Camera: "a/#", Type: event.Match, Fields: map[string]any{"label": fmt.Sprint(n)}})
	}
	if dropped != 10 {
		t.Errorf("%d events were dropped", dropped)
	}

	// The publisher may connect before the listener does, so only the last events are sure to be heard.
	last := fmt.Sprint(queueSize + 8)
	broker, stop := cameratest.StartBroker(t, address)
	cameratest.Eventually(t, "the last event", func() bool {
		events := broker.Heard()["mgvision/a%2F%23/events"]
		return len(events) > 0 && strings.HasSuffix(events[len(events)-1], `"type":"match","label":"`+last+`"}`)
	})
	stop()
	broker, _ = cameratest.StartBroker(t, address)
	broker.Await("mgvision/a%2F%23/%2B/motion", "ON") // though its event was dropped
	broker.Await("mgvision/a%2F%23/label", last)
	broker.Await("mgvision/watch/status", "online")
}
