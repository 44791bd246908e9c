// Package event is what a watched camera reports.
package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The types of event.
const (
	Motion   = "motion"
	Cut      = "cut"
	Crossing = "crossing"
	Alarm    = "alarm"
	Match    = "match"
	Online   = "online"
	Offline  = "offline"
)

// Event is one thing that happened at a camera. Nothing changes its Fields once it is sent.
type Event struct {
	Time   time.Time
	Camera string
	Type   string
	Fields map[string]any
}

// Zone returns the zone of a motion event, and whether it has started to move.
func (e Event) Zone() (name string, active bool) {
	if e.Type != Motion {
		return "", false
	}
	name, _ = e.Fields["zone"].(string)
	active, _ = e.Fields["active"].(bool)
	return name, active
}

// MarshalJSON returns one flat object, with time, camera and type first.
func (e Event) MarshalJSON() ([]byte, error) {
	head, err := json.Marshal(struct {
		Time   string `json:"time"`
		Camera string `json:"camera"`
		Type   string `json:"type"`
	}{e.Time.UTC().Format("2006-01-02T15:04:05.000Z"), e.Camera, e.Type})
	if err != nil || len(e.Fields) == 0 {
		return head, err
	}
	fields, err := json.Marshal(e.Fields)
	if err != nil {
		return nil, err
	}
	return bytes.Join([][]byte{head[:len(head)-1], fields[1:]}, []byte(",")), nil
}

// Queue holds events for a reader that may be slow. Sending never waits.
type Queue chan Event

// Send adds an event, and returns how many of the oldest had to make room for it.
func (q Queue) Send(e Event) (dropped int) {
	for {
		select {
		case q <- e:
			return dropped
		default:
		}
		select {
		case <-q:
			dropped++
		default:
		}
	}
}

// Escape makes a name one level of an MQTT topic or of a path, by percent-encoding what would mean
// something there. Different names stay different.
func Escape(name string) string {
	var out strings.Builder
	for i, r := range name {
		if strings.ContainsRune(`/\+#%`, r) || !unicode.IsPrint(r) || r == '.' && i == 0 {
			for _, b := range utf8.AppendRune(nil, r) {
				fmt.Fprintf(&out, "%%%02X", b)
			}
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
