package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func check(_, property, _ string) error {
	if property == "color" {
		return errors.New("no such property")
	}
	return nil
}

func read(content string) (*Config, error) {
	return reader{folder: "testdata", check: check}.config([]byte(content))
}

func TestVersion1OpensHoweverItIsSaved(t *testing.T) {
	flow := func(zones, preset string) map[string]string {
		return map[string]string{
			"zones": zones, "preset": preset, "grid-size": "8", "skip-still": "true",
			"ignore": "clock:0,0,0.3,0.1", "sensitivity": "0.6", "min-area": "0.01", "hold-time": "2s",
		}
	}
	want := &Config{
		Cameras: []Camera{{
			Name: "Entrée", Timeout: 5 * time.Second,
			Source:  Source{URL: &url.URL{Scheme: "rtsp", Host: "192.0.2.10", Path: "/stream2"}, Login: Login{User: "viewer", env: "DOOR_PASSWORD"}},
			Denoise: Properties{"strength": "1.5"}, Flow: flow("door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1", "fast"),
			Serve: true, Record: &Record{Folder: "testdata/recordings", Segment: 5 * time.Minute, Keep: 72 * time.Hour},
		}, {
			Name: "garage", Timeout: 3 * time.Second,
			Source: Source{URL: &url.URL{Scheme: "rtsp", Host: "192.0.2.11:8554", Path: "/sub"}, Login: Login{User: "viewer", file: "testdata/secrets/garage"}},
			Flow:   flow("ramp:0,0.5,1,1", "balanced"), Models: []Model{{"gate", Properties{"model": "testdata/gate.eigen", "hold-time": "500000000"}}},
		}, {
			Name: "lane", Source: Source{URL: &url.URL{Scheme: "http", Host: "192.0.2.12", Path: "/video.mjpg"}}, Timeout: 3 * time.Second,
			Flow: Properties{"zones": "all:0,0,1,1", "preset": "fast", "grid-size": "8", "skip-still": "true"},
		}},
		MQTT: &MQTT{
			Source: Source{URL: &url.URL{Scheme: "mqtt", Host: "192.0.2.2:1883"}, Login: Login{User: "mgvision", file: "/run/secrets/mqtt"}},
			Name:   "house", Prefix: "mgvision", DiscoveryPrefix: "homeassistant", Discovery: true, Snapshots: true,
		},
		RTSP: RTSP{Listen: "0.0.0.0:8554", Login: Login{User: "player", env: "PLAYER_PASSWORD"}},
	}
	content, err := os.ReadFile("testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	plain := string(content)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, saved := range map[string]string{
		"plain": plain, "BOM and CRLF": "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n"), "UTF-16": wide, "markers": "---\n" + plain + "---\n",
	} {
		if got, err := read(saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestFaultsGetTheirLineAndNoPassword(t *testing.T) {
	const start = "version: 1\ncameras:\n  a:\n"
	const camera = start + "    url: rtsp://host/\n"
	for content, want := range map[string]string{
		"":                                                "is empty",
		"cameras:":                                        "no version",
		"new: 1\nversion: 2":                              "line 2: this mgvision reads version 1",
		"version: 1":                                      "no cameras",
		"version: 1\ncameras: [a]":                        "line 2: expected lines of key: value",
		start:                                             "line 3: the camera a has no url",
		start + "    url: rtsp://u:1#secret@h/":           "line 4: the URL is not",
		start + "    url: rtsp://u:secret/x@h/":           "line 4: the URL is not",
		start + "    url: file://night.mp4":               "line 4: a file's URL has its whole path",
		start + "    url: u:secret@h":                     "line 4: the URL is not",
		camera + "    password: secret":                   `line 5: unknown key "password"`,
		camera + "    password-env: secret":               "a password needs a user",
		camera + "    mgflow:\n      color: 1":            "line 6: no such property",
		camera + "    mgflow: {zones: [1]}":               "line 5: expected one value",
		camera + "    timeout: 5":                         "line 5: expected a time",
		camera + "    serve: perhaps":                     "line 5: expected true or false",
		camera + "    record: {}":                         "line 5: record has no folder",
		camera + "  a: {}":                                `line 5: mapping key "a" already defined at line 3`,
		camera + "  caf\xe9: {}":                          "line 5: not UTF-8",
		camera + "    user:\u00A0a":                       "line 5: a no-break space",
		camera + "\tuser: a":                              "indent with spaces",
		camera + "mqtt: {url: 'ftp://secret@h'}":          "line 5: mqtt needs a url",
		camera + "rtsp: &r {<<: *r}":                      "line 5: anchor 'r' value contains itself",
		camera + "rtsp: u:secret@h":                       "line 5: expected lines of key: value",
		camera + "rtsp: {user:secret}":                    `line 5: unknown key "user"`,
		camera + "    flow:\n      zones: a":              `line 5: unknown key "flow"`,
		camera + "    clips: {}":                          "line 3: the camera a has clips, and nowhere",
		camera + "    clips: {before: 5}":                 "line 5: expected a time from 0s",
		camera + "    fingerprint: abc":                   "line 5: expected a certificate's SHA-256",
		camera + "    ca-file: a.pem":                     "are for a url that starts with rtsps://",
		camera + "storage: {keep: 7d}":                    "line 5: storage has no folder",
		camera + "storage: {max-size: 20}":                "line 5: expected a size",
		camera + "storage:\n  max-size: 1,5GB":            "line 6: expected a size",
		camera + "web: {password: secret}":                `line 5: unknown key "password"`,
		camera + "mqtt: {url: 'mqtt://h', prefix: a/#}":   "line 5: expected the start of a topic",
		camera + "mqtt: {url: 'mqtts://h', cert-file: a}": "together",
		camera + "    mgflow: {zones: a:0,0,1,1}":         "line 5: within { }, a comma ends the value",
		camera + "storage: {folder: ~/events}":            "line 5: only a shell expands",
		camera + "---\nversion: 1":                        "a second document",
	} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestTheRecordersKeysOpen(t *testing.T) {
	content, err := os.ReadFile("testdata/recorder.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c, err := read(string(content))
	if err != nil {
		t.Fatal(err)
	}
	porch, large := c.Cameras[0], c.Cameras[0].Clips.Source
	for name, holds := range map[string]bool{
		"storage":   c.Storage == Storage{"testdata/events", 14 * 24 * time.Hour, 20e9} && c.Web.env == "WEB_PASSWORD",
		"clips":     *porch.Clips == Clips{0, 3 * time.Second, time.Minute, false, large} && reflect.DeepEqual(c.Cameras[1].Clips, DefaultClips()),
		"their url": large.URL.Path == "/stream1" && large.Login == porch.Login && large.Fingerprint == strings.Repeat("ab", 32),
		"mgflow":    reflect.DeepEqual(c.Cameras[1].Flow, FlowDefaults),
		"models":    porch.Models[0].Name == "car" && porch.Models[1].Name == "car-2" && porch.Models[2].Name == "post" && len(porch.Models[2].Properties) == 1,
		"mqtt":      c.MQTT.TLS == TLS{CAFile: "testdata/ca.pem", CertFile: "testdata/a.pem", KeyFile: "testdata/a.key"} && c.MQTT.Prefix == "home/cams",
	} {
		if !holds {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestOddKeysAndRepeatedMergesOpen(t *testing.T) {
	c, err := read(`version: 1
cameras:
  z: &z {url: "rtsp://z/"}
  null: &n {url: "rtsp://n/", serve: yes}
  1:
    <<: *z
    <<: *n
`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, camera := range c.Cameras {
		got = append(got, fmt.Sprintln(camera.Name, camera.URL, camera.Serve))
	}
	if want := []string{"z rtsp://z/ false\n", "null rtsp://n/ true\n", "1 rtsp://z/ true\n"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAPropertyMayHaveUnderscores(t *testing.T) {
	c, err := read("version: 1\ncameras: {a: {url: 'rtsp://a/', mgflow: {grid_size: 16}}}")
	if err != nil || c.Cameras[0].Flow["grid-size"] != "16" || len(c.Cameras[0].Flow) != len(FlowDefaults) {
		t.Errorf("got %+v, %v", c, err)
	}
}

func FuzzRead(f *testing.F) {
	content, err := os.ReadFile("testdata/version1.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{string(content), "version: 1\ncameras: &a {<<: [*a], b: *a}", "? [a]\n: b", "\xff\xfev\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		c, err := read(content)
		if err != nil {
			return
		}
		for _, camera := range c.Cameras {
			if camera.Name == "" || camera.URL == nil || camera.Timeout < time.Second {
				t.Errorf("took %+v", camera)
			}
		}
	})
}

func TestPasswordSources(t *testing.T) {
	t.Setenv("CAMERA_PASSWORD", "a b")
	file := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(file, []byte("\uFEFFa b\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var c Config
	if err := c.AddURL("rtsp://u:a%20b@host/", nil, nil); err != nil || c.Cameras[0].URL.String() != "rtsp://host/" {
		t.Fatal(c, err)
	}
	for _, login := range []Login{{env: "CAMERA_PASSWORD"}, {file: file}, c.Cameras[0].Login} {
		if got, err := login.Password(); got != "a b" || err != nil {
			t.Errorf("%+v: got %q, %v", login, got, err)
		}
	}
	for _, login := range []Login{{env: "CAMERA_NOTHING"}, {file: file + "x"}} {
		if _, err := login.Password(); err == nil {
			t.Errorf("%+v has a password", login)
		}
	}
}

func TestADoubtfulPasswordFileGetsAWarning(t *testing.T) {
	login := Login{file: filepath.Join(t.TempDir(), "password")}
	c := Config{Web: login, RTSP: RTSP{Login: login}}
	for content, want := range map[string]struct {
		password string
		warnings int
	}{"a b\n  \n\n": {"a b", 0}, "a \r\n": {"a ", 1}, "user\na\n": {"user\na", 1}, "\n": {"", 1}} {
		if err := os.WriteFile(login.file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := login.Password(); got != want.password || err != nil || len(c.PasswordWarnings()) != want.warnings {
			t.Errorf("%q: got %q, %v, %q", content, got, err, c.PasswordWarnings())
		}
	}
}

func TestANewShardTakesOnlyItsShare(t *testing.T) {
	const cameras = 2000
	for count := 1; count < 8; count++ {
		moved := 0
		for i := range cameras {
			name := fmt.Sprint("camera ", i)
			if before, after := ShardOf(name, count), ShardOf(name, count+1); after == count {
				moved++
			} else if after != before {
				t.Fatalf("%s moved from shard %d to %d", name, before, after)
			}
		}
		if fair := cameras / (count + 1); moved < fair*8/10 || moved > fair*12/10 {
			t.Errorf("shard %d took %d cameras, for a share of %d", count, moved, fair)
		}
	}
	if got := [3]int{ShardOf("door", 100), ShardOf("yard", 100), ShardOf("lane", 100)}; got != [3]int{64, 80, 96} {
		t.Errorf("the hash has changed: %v", got)
	}
}

func TestHoldTimeWithAnUnderscoreTakesAFewNanoseconds(t *testing.T) {
	c, err := read("version: 1\ncameras: {a: {url: 'rtsp://h/', mgflow: {hold_time: 2}}}")
	if err != nil || c.Cameras[0].Flow["hold-time"] != "2ns" {
		t.Errorf("got %+v, %v", c, err)
	}
}
