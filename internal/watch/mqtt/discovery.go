package mqtt

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/mgvision/mgvision/internal/watch/config"
)

// addDiscovery adds the topics that describe a camera to Home Assistant, as a device with entities.
func (o *Options) addDiscovery(topics map[string]string, c config.Camera) {
	type object = map[string]any
	// Identifiers there take few characters, and names may have any.
	id := func(name string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(name))) }
	device := "mgvision_" + id(c.Name)
	add := func(component, key, name string, entity object) {
		needs := []object{{"topic": o.statusTopic()}, {"topic": o.topic(c.Name, "available")}}
		if component == "switch" {
			needs = needs[:1]
		}
		maps.Copy(entity, object{
			"name": name, "unique_id": device + "_" + key, "availability_mode": "all", "availability": needs,
			"device": object{"identifiers": []string{device}, "name": c.Name, "model": "mgvision", "sw_version": o.Version},
		})
		payload, _ := json.Marshal(entity) // it holds only text
		topics[fmt.Sprintf("%s/%s/%s/%s/config", o.DiscoveryPrefix, component, device, key)] = string(payload)
	}
	add("switch", "armed", "Armed", object{"icon": "mdi:shield-home", "state_topic": o.topic(c.Name, "armed"), "command_topic": o.topic(c.Name, "armed", "set")})
	for _, zone := range c.Zones() {
		add("binary_sensor", "motion_"+id(zone), zone, object{"device_class": "motion", "state_topic": o.topic(c.Name, zone, "motion")})
	}
	for _, line := range c.Lines() {
		for _, way := range []string{"forward", "backward"} {
			add("sensor", way+"_"+id(line), line+" "+way, object{"state_class": "total_increasing", "state_topic": o.topic(c.Name, line, way)})
		}
	}
	for _, alarm := range c.Alarms() {
		class := map[bool]string{true: "tamper", false: "problem"}[alarm == "tamper"]
		add("binary_sensor", "alarm_"+alarm, "Alarm: "+alarm, object{"device_class": class, "state_topic": o.topic(c.Name, alarm, "alarm")})
	}
	for i, model := range c.Models {
		key, name := "label", "Label"
		if i > 0 {
			key, name = "label_"+id(model.Name), "Label: "+model.Name
		}
		add("sensor", key, name, object{"state_topic": o.labelTopic(c, i), "value_template": "{{ value or 'None' }}"})
	}
	if o.Snapshots {
		add("camera", "snapshot", "Snapshot", object{"topic": o.topic(c.Name, "snapshot")})
		add("button", "take_snapshot", "Take a snapshot", object{"command_topic": o.topic(c.Name, "snapshot", "get")})
	}
}

// leftovers returns the topics that an entity of this process reads, and false if it is another's.
func (o *Options) leftovers(payload []byte) (topics []string, own bool) {
	var entity struct {
		Availability []struct{ Topic string }
		State        string `json:"state_topic"`
		Topic        string
	}
	if json.Unmarshal(payload, &entity) != nil || len(entity.Availability) == 0 || entity.Availability[0].Topic != o.statusTopic() {
		return nil, false
	}
	for _, topic := range []string{entity.State, entity.Topic, entity.Availability[len(entity.Availability)-1].Topic} {
		if strings.HasPrefix(topic, o.Prefix+"/") && topic != o.statusTopic() && !strings.ContainsAny(topic, "+#") {
			topics = append(topics, topic)
		}
	}
	return topics, true
}
