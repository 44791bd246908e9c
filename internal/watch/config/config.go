// Package config reads what mgvision watch is to do. It does not import GStreamer, and none of its
// errors quotes a URL or a password.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mgvision/mgvision/internal/vision/area"
)

// Factories are the elements that a camera may run, in the order that frames pass them.
var Factories = []string{"mgstabilize", "mgdenoise", "mgflow", "eigenmatch"}

// FlowDefaults replace mgflow's own for a camera, where nothing reads the vectors.
var FlowDefaults = Properties{"preset": "fast", "grid-size": "8", "zones": "all:0,0,1,1", "skip-still": "true"}

// StabilizeDefaults replace mgstabilize's own for a camera, which is mounted and live.
var StabilizeDefaults = Properties{"mode": "fixed", "lookahead": "0"}

// Properties are an element's, as text.
type Properties = map[string]string

// Config is a set of cameras, and where their results go. It is replaced, never changed in place.
type Config struct {
	Path    string // of the file, if there is one
	Cameras []Camera
	MQTT    *MQTT // nil for none
	RTSP    RTSP
	Storage Storage
	Web     Login // of the page; it has no user
}

// Camera is one stream to watch.
type Camera struct {
	Name    string
	FromURL bool // it is in no file
	Source
	Timeout                  time.Duration // without a frame, before it counts as stalled
	Stabilize, Denoise, Flow Properties    // nil unless that element runs
	Models                   []Model
	Serve                    bool
	Record                   *Record // nil for none
	Clips                    *Clips  // nil for none
}

// Model is one eigenmatch.
type Model struct {
	Name string
	Properties
}

// Record says how a camera is recorded.
type Record struct {
	Folder  string
	Segment time.Duration
	Keep    time.Duration // 0 is for ever
}

// Clips says what a visit leaves.
type Clips struct {
	Before, After, Length time.Duration
	Sound                 bool
	Source                *Source // nil for the stream that is analyzed
}

// DefaultClips returns those of a camera that sets none of their keys.
func DefaultClips() *Clips {
	return &Clips{Before: 5 * time.Second, After: 5 * time.Second, Length: 2 * time.Minute, Sound: true}
}

// Storage is where the index, the clips and their pictures are. A limit of 0 is none.
type Storage struct {
	Folder  string // empty for none
	Keep    time.Duration
	MaxSize int64
}

// MQTT is a broker, and what it gets besides the events.
type MQTT struct {
	Source
	Name                    string // of this process
	Prefix, DiscoveryPrefix string
	Discovery, Snapshots    bool
}

// RTSP is the server for the cameras with Serve.
type RTSP struct {
	Listen string
	Login
}

// complete fills in a camera's defaults.
func (c *Camera) complete() {
	c.Timeout = cmp.Or(c.Timeout, 3*time.Second)
	if c.adoptLogin(); c.Flow != nil || c.Clips != nil {
		*c = c.WithFlow(nil)
	}
	if given := c.Stabilize; given != nil {
		c.Stabilize = maps.Clone(StabilizeDefaults)
		maps.Copy(c.Stabilize, given)
	}
	for i := range c.Models {
		m := &c.Models[i]
		file := strings.ToValidUTF8(filepath.Base(m.Properties["model"]), "\uFFFD")
		name := cmp.Or(m.Properties["name"], strings.TrimSuffix(file, filepath.Ext(file)), "model")
		delete(m.Properties, "name")
		m.Name = unique(name, func(name string) bool {
			return slices.ContainsFunc(c.Models[:i], func(other Model) bool { return other.Name == name })
		})
	}
}

func unique(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// WithFlow returns a camera that runs mgflow, with some of its properties changed.
func (c Camera) WithFlow(changes Properties) Camera {
	flow := maps.Clone(FlowDefaults)
	maps.Copy(flow, c.Flow)
	maps.Copy(flow, changes)
	c.Flow = flow
	return c
}

// SameStreams reports whether two cameras connect alike, and need the same of their streams.
func (c Camera) SameStreams(other Camera) bool {
	streams := func(c Camera) []any {
		all := []any{c.Source, c.Timeout, c.Serve, c.Record != nil}
		if c.Clips != nil {
			all = append(all, c.Clips.Source, c.Clips.Sound)
		}
		return all
	}
	return reflect.DeepEqual(streams(c), streams(other))
}

// AddURL adds a camera that is named after its host or file. It runs mgflow, and the other elements that have properties.
func (c *Config) AddURL(text string, elements map[string]Properties, clips *Clips) error {
	u, err := parseURL(text)
	if err != nil {
		return err
	}
	base := u.Hostname() // a path may hold a password
	if u.Scheme == "file" {
		base = strings.ToValidUTF8(path.Base(u.Path), "\uFFFD")
	}
	camera := Camera{FromURL: true, Source: Source{URL: u}, Clips: clips}.WithFlow(elements["mgflow"])
	camera.Name = unique(base, func(name string) bool { return c.Find(name) >= 0 })
	own := func(given Properties) Properties { return maps.Collect(maps.All(given)) }
	if given, runs := elements["mgstabilize"]; runs {
		camera.Stabilize = own(given)
	}
	if given, runs := elements["mgdenoise"]; runs {
		camera.Denoise = own(given)
	}
	if given, runs := elements["eigenmatch"]; runs {
		camera.Models = []Model{{Properties: own(given)}}
	}
	camera.complete()
	c.Cameras = append(c.Cameras, camera)
	return nil
}

// Find returns the place of a camera, or -1.
func (c *Config) Find(name string) int {
	return slices.IndexFunc(c.Cameras, func(camera Camera) bool { return camera.Name == name })
}

// Zones returns the names of the camera's zones.
func (c Camera) Zones() []string {
	zones, _ := area.ParseZones(c.Flow["zones"], false) // mgflow reports a fault
	return names(zones)
}

// Lines returns the names of the camera's lines.
func (c Camera) Lines() []string {
	lines, _ := area.ParseLines(c.Flow["lines"]) // mgflow reports a fault
	return names(lines)
}

// Alarms returns those that the camera may raise.
func (c Camera) Alarms() []string {
	return slices.DeleteFunc([]string{"freeze", "black", "tamper"}, func(name string) bool { return !strings.Contains(c.Flow["alarms"], name) })
}

func names(zones []area.Zone) (all []string) {
	for _, zone := range zones {
		all = append(all, zone.Name)
	}
	return all
}
