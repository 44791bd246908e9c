package mqtt

import (
	"strconv"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// The payloads of the topics of availability.
const (
	online  = "online"
	offline = "offline"
)

var (
	availability = map[bool]string{true: online, false: offline}
	onOff        = map[bool]string{true: "ON", false: "OFF"}
)

func (o *Options) topic(levels ...string) string {
	joined := o.Prefix
	for _, level := range levels {
		joined += "/" + event.Escape(level)
	}
	return joined
}

func (o *Options) statusTopic() string { return o.topic(o.Name, "status") }

// labelTopic is the camera's own for its first model.
func (o *Options) labelTopic(c config.Camera, model int) string {
	if model == 0 {
		return o.topic(c.Name, "label")
	}
	return o.topic(c.Name, c.Models[model].Name, "label")
}

// addStates adds a camera's retained topics.
func (o *Options) addStates(topics map[string]string, c config.Camera, s event.State) {
	topics[o.topic(c.Name, "available")], topics[o.topic(c.Name, "armed")] = availability[s.Online], onOff[s.Armed]
	for _, zone := range c.Zones() {
		topics[o.topic(c.Name, zone, "motion")] = onOff[s.Moving[zone]]
	}
	for _, line := range c.Lines() {
		topics[o.topic(c.Name, line, "forward")] = strconv.Itoa(s.Counts[line].Forward)
		topics[o.topic(c.Name, line, "backward")] = strconv.Itoa(s.Counts[line].Backward)
	}
	for _, alarm := range c.Alarms() {
		topics[o.topic(c.Name, alarm, "alarm")] = onOff[s.Alarms[alarm]]
	}
	for i, model := range c.Models {
		topics[o.labelTopic(c, i)] = s.Labels[model.Name]
	}
}
