// Package event is what a watched camera reports.
package event

import (
	"bytes"
	"crypto/rand"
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
	Clip     = "clip"
	Armed    = "armed"
	Online   = "online"
	Offline  = "offline"
)

// Types lists them.
var Types = []string{Motion, Cut, Crossing, Alarm, Match, Clip, Armed, Online, Offline}

// Event is one thing that happened at a camera. Nothing changes its Fields once it is sent.
type Event struct {
	Time   time.Time
	Camera string
	Type   string
	Fields map[string]any
	// Picture is a JPEG, if something takes those: the frame at a visit's start, and its best one at its stop.
	Picture []byte
}

// NewID returns a name for what starts at that time. Names sort by it, to the second.
func NewID(at time.Time) string { return at.UTC().Format("20060102T150405Z-") + rand.Text()[:8] }

// Text returns a field that is a string, or "".
func (e Event) Text(field string) string {
	text, _ := e.Fields[field].(string)
	return text
}

// Is reports whether a field is true.
func (e Event) Is(field string) bool { return e.Fields[field] == true }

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
