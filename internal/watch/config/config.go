// Package config reads what mgvision watch is to do. It does not import GStreamer, and none of its
// errors quotes a URL or a password.
package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mgvision/mgvision/internal/vision/area"
)

// Factories are the elements that a camera may run, in the order that frames pass them.
var Factories = []string{"mgdenoise", "mgflow", "eigenmatch"}

// FlowDefaults replace mgflow's own for a camera, where nothing reads the vectors.
var FlowDefaults = map[string]string{"preset": "fast", "grid-size": "8", "zones": "all:0,0,1,1"}

// Config is a set of cameras, and where their results go.
type Config struct {
	Cameras []Camera
	MQTT    *MQTT // nil for none
	RTSP    RTSP
}

// Camera is one stream to watch.
type Camera struct {
	Name string
	URL  *url.URL
	Login
	Timeout  time.Duration                // without a frame, before it counts as stalled
	Elements map[string]map[string]string // the properties of each element that runs, by its factory
	Serve    bool
	Record   *Record // nil for none
}

// Record says how a camera is recorded.
type Record struct {
	Folder  string
	Segment time.Duration
	Keep    time.Duration // 0 is for ever
}

// MQTT is a broker, and what it gets besides the events.
type MQTT struct {
	URL *url.URL
	Login
	Name                 string // of this process
	Discovery, Snapshots bool
}

// RTSP is the server for the cameras with Serve.
type RTSP struct {
	Listen string
	Login
}

// Login is a user, and where the password is.
type Login struct {
	User               string
	literal, env, file string
}

// Password looks the password up anew, so that a changed file takes effect.
func (l Login) Password() (string, error) {
	switch {
	case l.env != "":
		if password, set := os.LookupEnv(l.env); set {
			return password, nil
		}
		// The name is left out, in case it is the password itself.
		return "", errors.New("the variable that password-env names is not set")
	case l.file != "":
		content, err := os.ReadFile(l.file)
		if err != nil {
			return "", fmt.Errorf("password-file %s: %w", l.file, errors.Unwrap(err))
		}
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
		return strings.TrimRight(string(text), "\r\n"), err
	}
	return l.literal, nil
}

// adopt moves a URL's user and password into the login, where that has none.
func (l *Login) adopt(u *url.URL) {
	if l.User == "" {
		l.User = u.User.Username()
	}
	l.literal, _ = u.User.Password()
	u.User = nil
}

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	// An @ past the host is the sign of a password that was cut in two.
	if err != nil || u.Scheme != "file" && (u.Host == "" || u.Scheme == "" || strings.Contains(u.RawQuery+u.Fragment+u.EscapedPath(), "@")) {
		return nil, errors.New("the URL is not of the form scheme://user:password@host/path; percent-encode any / ? # % or @ in its parts")
	}
	if u.Scheme == "file" && (u.Host != "" && u.Host != "localhost" || !path.IsAbs(u.Path)) {
		return nil, errors.New("a file's URL has its whole path, as in file:///videos/night.mp4")
	}
	return u, nil
}

// complete fills in a camera's defaults.
func (c *Camera) complete() {
	if c.Timeout == 0 {
		c.Timeout = 3 * time.Second
	}
	if strings.HasPrefix(c.URL.Scheme, "rtsp") || strings.HasPrefix(c.URL.Scheme, "http") {
		c.adopt(c.URL)
	}
	if flow, runs := c.Elements["mgflow"]; runs {
		for name, value := range FlowDefaults {
			if _, set := flow[name]; !set {
				flow[name] = value
			}
		}
	}
}

// AddURL adds a camera that is named after its host or file, and takes over elements.
func (c *Config) AddURL(text string, elements map[string]map[string]string) error {
	u, err := parseURL(text)
	if err != nil {
		return err
	}
	base := u.Hostname() // a path may hold a password
	if u.Scheme == "file" {
		base = strings.ToValidUTF8(path.Base(u.Path), "\uFFFD")
	}
	camera := Camera{Name: base, URL: u, Elements: elements}
	for n := 2; slices.ContainsFunc(c.Cameras, func(other Camera) bool { return other.Name == camera.Name }); n++ {
		camera.Name = fmt.Sprintf("%s-%d", base, n)
	}
	camera.complete()
	c.Cameras = append(c.Cameras, camera)
	return nil
}

// Zones returns the names of the camera's zones.
func (c Camera) Zones() (names []string) {
	zones, _ := area.ParseZones(c.Elements["mgflow"]["zones"], false) // mgflow reports a fault
	for _, zone := range zones {
		names = append(names, zone.Name)
	}
	return names
}
