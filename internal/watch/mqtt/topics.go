package mqtt

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// The payloads of the topics of availability.
const (
	online  = "online"
	offline = "offline"
)

func topic(levels ...string) string {
	joined := "mgvision"
	for _, level := range levels {
		joined += "/" + event.Escape(level)
	}
	return joined
}

func statusTopic(process string) string { return topic(process, "status") }

// stateAfter returns the retained topic that an event changes, if any, and its new payload.
func stateAfter(e event.Event) (string, string) {
	switch e.Type {
	case event.Online:
		return topic(e.Camera, "available"), online
	case event.Offline:
		return topic(e.Camera, "available"), offline
	case event.Match:
		label, _ := e.Fields["label"].(string)
		return topic(e.Camera, "label"), label
	case event.Motion:
		zone, active := e.Zone()
		if active {
			return topic(e.Camera, zone, "motion"), "ON"
		}
		return topic(e.Camera, zone, "motion"), "OFF"
	}
	return "", ""
}

// initialStates returns the retained topics before any event. They replace what a process that was
// killed has left.
func initialStates(options Options) map[string]string {
	states := map[string]string{}
	for _, c := range options.Cameras {
		states[topic(c.Name, "available")] = offline
		for _, zone := range c.Zones() {
			states[topic(c.Name, zone, "motion")] = "OFF"
		}
		if _, matches := c.Elements["eigenmatch"]; matches {
			states[topic(c.Name, "label")] = ""
		}
		if options.Discovery {
			maps.Copy(states, discovery(c, options))
		}
	}
	return states
}

// discovery returns the topics that describe a camera to Home Assistant, as a device with entities.
func discovery(c config.Camera, options Options) map[string]string {
	type object = map[string]any
	// Identifiers there take few characters, and names may have any.
	id := func(name string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(name))) }
	device := "mgvision_" + id(c.Name)
	topics := map[string]string{}
	add := func(component, key, name string, entity object) {
		maps.Copy(entity, object{
			"name": name, "unique_id": device + "_" + key, "availability_mode": "all",
			"availability": []object{{"topic": statusTopic(options.Name)}, {"topic": topic(c.Name, "available")}},
			"device":       object{"identifiers": []string{device}, "name": c.Name, "model": "mgvision", "sw_version": options.Version},
		})
		payload, _ := json.Marshal(entity) // it holds only text
		topics[fmt.Sprintf("homeassistant/%s/%s/%s/config", component, device, key)] = string(payload)
	}
	for _, zone := range c.Zones() {
		add("binary_sensor", "motion_"+id(zone), zone, object{"device_class": "motion", "state_topic": topic(c.Name, zone, "motion")})
	}
	if _, matches := c.Elements["eigenmatch"]; matches {
		add("sensor", "label", "Label", object{"state_topic": topic(c.Name, "label"), "value_template": "{{ value or 'None' }}"})
	}
	if options.Snapshots {
		add("camera", "snapshot", "Snapshot", object{"topic": topic(c.Name, "snapshot")})
		add("button", "take_snapshot", "Take a snapshot", object{"command_topic": topic(c.Name, "snapshot", "get")})
	}
	return topics
}
