package main

import (
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/watch/cameratest"
	"github.com/mgvision/mgvision/internal/watch/config"
)

func moves(camera string, active bool) fields {
	return fields{"camera": camera, "type": "motion", "active": active}
}

func TestWatchResumesAfterEachFault(t *testing.T) {
	t.Parallel()
	const password = `se"cret !\`
	moving, still, larger := film(t, 320, 180, true), film(t, 320, 180, false), film(t, 480, 270, true)
	faulty, sound := cameratest.New(t, moving), cameratest.New(t, moving).Start()
	faulty.User, faulty.Password = "viewer", password
	faulty.Start()
	mute, err := net.Listen("tcp", "127.0.0.1:0") // connects, and never answers
	must(t, err)
	defer mute.Close()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "password"), []byte("wrong cret\n"), 0o600))
	w := startWatch(t, configFile(t, dir, fmt.Sprintf(`
cameras:
  faulty: {url: "%s", user: viewer, password-file: password, mgflow: {zones: "left:0,0,0.5,1;right:0.6,0,1,1"}}
  sound: {url: "%s", timeout: 30s, mgflow: {}}
  mute: {url: "rtsp://u:secret@%s/password=secret"}
mqtt: {url: "mqtt://u:secret@%s"}`, faulty.URL(), sound.URL(), mute.Addr(), cameratest.FreeAddress(t))))

	offline := fields{"camera": "faulty", "type": "offline"}
	resumes := func(fault string, mend func()) {
		t.Helper()
		start := time.Now()
		mend()
		w.next(moves("faulty", true))
		t.Logf("%s: events resumed after %v", fault, time.Since(start))
	}
	if reason := w.next(offline)["reason"]; !strings.Contains(fmt.Sprint(reason), "check the user and the password") {
		t.Errorf("a wrong password gave %q", reason)
	}
	w.get("/healthz")
	cameratest.Eventually(t, "the other camera", func() bool { return w.metric(`camera_online{camera="sound"}`) == 1 })
	resumes("wrong password", func() { must(t, os.WriteFile(filepath.Join(dir, "password"), []byte(password+"\n"), 0o600)) })

	faulty.Kill()
	w.next(moves("faulty", false))
	w.next(offline)
	time.Sleep(4 * time.Second) // for the longest pause between tries
	resumes("kill", func() { faulty.Start() })

	faulty.Stalled.Store(true)
	w.next(moves("faulty", false))
	w.next(offline)
	time.Sleep(time.Second)
	resumes("stall", func() { faulty.Stalled.Store(false) })

	faulty.Show(still)
	w.next(moves("faulty", false))
	resumes("resize", func() { faulty.Show(larger) })

	metrics := w.get("/metrics")
	w.stop()
	if w.count(fields{"zone": "right"}) > 0 || w.count(fields{"camera": "sound", "type": "online"}) != 1 {
		t.Error("the still zone moved, or the sound camera was disturbed")
	}
	if w.count(fields{"camera": "sound", "type": "cut"}) > 0 {
		t.Error("joining a stream between key frames made a cut")
	}
	for _, camera := range []string{"faulty", "sound"} {
		if opened := w.count(moves(camera, true)); opened == 0 || opened != w.count(moves(camera, false)) {
			t.Errorf("%s: not each of %d events was closed once", camera, opened)
		}
	}
	if !strings.Contains(metrics, "\nprocess_cpu_seconds_total ") {
		t.Error("the standard names are missing")
	}
	if all := fmt.Sprint(w.events, &w.stderr, metrics); strings.Contains(all, "cret") {
		t.Errorf("a password shows in %s", all)
	}
}

func TestWatchPublishesServesAndRecords(t *testing.T) {
	t.Parallel()
	const name, escaped = `../Entrée "1" ! +#`, `%2E.%2FEntrée "1" ! %2B%23`
	camera := cameratest.New(t, film(t, 320, 180, true)).Start()
	dir, brokerAddress, served := t.TempDir(), cameratest.FreeAddress(t), cameratest.FreeAddress(t)
	broker, _ := cameratest.StartBroker(t, brokerAddress)
	w := startWatch(t, configFile(t, dir, fmt.Sprintf(`
cameras:
  '%s':
    url: %s
    timeout: 30s
    mgdenoise: {preset: fast}
    mgflow: {zones: "left:0,0,0.5,1"}
    serve: true
    record: {folder: "a ! b", segment: 1s}
mqtt: {url: "mqtt://%s", discovery: true, snapshots: true}
rtsp: {listen: "%s"}`, name, camera.URL(), brokerAddress, served)))
	topic := "mgvision/" + escaped + "/"
	broker.Await(topic+"left/motion", "ON")
	broker.Await(topic+"available", "online")

	// A second process watches what the first one serves, and is killed to show its last will.
	second := startWatch(t, "rtsp://"+served+"/"+url.PathEscape(name),
		configFile(t, t.TempDir(), fmt.Sprintf("cameras: {b: {url: '%s'}}\nmqtt: {url: 'mqtt://%s', name: second}", camera.URL(), brokerAddress)))
	second.next(fields{"camera": "127.0.0.1", "zone": "all", "active": true})
	broker.Await("mgvision/second/status", "online")
	must(t, second.cmd.Process.Kill())
	broker.Await("mgvision/second/status", "offline")

	snapshot := func(width int) func() bool {
		return func() bool {
			pictures := append([]string{""}, broker.Heard()[topic+"snapshot"]...)
			size, err := jpeg.DecodeConfig(strings.NewReader(pictures[len(pictures)-1]))
			return err == nil && size.Width == width
		}
	}
	cameratest.Eventually(t, "a snapshot of the motion", snapshot(320))
	camera.Show(film(t, 480, 270, false))
	cameratest.Eventually(t, "a snapshot on request, at the new size", func() bool {
		broker.Send(topic+"snapshot/get", "")
		time.Sleep(300 * time.Millisecond)
		return snapshot(480)()
	})
	broker.Await(topic+"left/motion", "OFF")
	camera.Show(film(t, 480, 270, true))
	broker.Await(topic+"left/motion", "ON")

	w.stop()
	retained := cameratest.Listen(t, brokerAddress)
	retained.Await(topic+"left/motion", "OFF")
	retained.Await(topic+"available", "offline")
	retained.Await("mgvision/watch/status", "offline")
	cameratest.Eventually(t, "each event at the broker", func() bool { return len(broker.Heard()[topic+"events"]) == len(w.events) })
	sensors := 0
	for at, payloads := range broker.Heard() {
		var entity fields
		if strings.HasPrefix(at, "homeassistant/binary_sensor/") && json.Unmarshal([]byte(payloads[0]), &entity) == nil &&
			matches(entity, fields{"device_class": "motion", "state_topic": topic + "left/motion"}) {
			sensors++
		}
	}
	if sensors != 1 {
		t.Errorf("Home Assistant would find %d motion sensors", sensors)
	}

	segments, _ := filepath.Glob(filepath.Join(dir, "a ! b", escaped, "*"))
	if len(segments) < 2 {
		t.Errorf("the segments are %v", segments)
	}
	for _, segment := range segments {
		_, err := gsttest.Play(fmt.Sprintf("filesrc location=%q ! tsdemux ! h264parse ! avdec_h264 ! fakesink", segment))
		if err != nil || filepath.Ext(segment) != ".ts" {
			t.Errorf("%s does not play: %v", segment, err)
		}
	}
}

func TestWatchDropsFramesUnderOverload(t *testing.T) {
	camera := cameratest.New(t, film(t, 640, 360, true)).Start()
	w := startWatch(t, configFile(t, t.TempDir(), fmt.Sprintf(
		"cameras: {slow: {url: '%s', timeout: 30s, mgdenoise: {preset: best, sigma: 20, cycles: 100, n-threads: 1, backend: cpu}}}", camera.URL())))
	w.next(fields{"type": "online"})
	cameratest.Eventually(t, "dropped frames", func() bool { return w.metric("frames_dropped_total") > 10 })
	if w.metric("connections_total") != 1 {
		t.Error("the overload broke the connection")
	}
}

// trainOnPatterns writes set/PATTERN/clip.avi in a folder, and returns the model of those beside it.
func trainOnPatterns(t *testing.T, dir string) string {
	t.Helper()
	must(t, elements.Register())
	for _, pattern := range []string{"smpte", "circular"} {
		must(t, os.MkdirAll(filepath.Join(dir, "set", pattern), 0o700))
		_, err := gsttest.Play(fmt.Sprintf("videotestsrc pattern=%s num-buffers=10 ! jpegenc ! avimux ! filesink location=%q",
			pattern, filepath.Join(dir, "set", pattern, "clip.avi")))
		must(t, err)
	}
	model := filepath.Join(dir, "model")
	if status, _, stderr := tool(t, "train", "-o", model, filepath.Join(dir, "set")); status != 0 {
		t.Fatal(stderr)
	}
	return model
}

func TestWatchMatchesAFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a ! 'b'")
	model := trainOnPatterns(t, dir)
	w := startWatch(t, "--model", model, "--hold-time", "2s", "file://"+filepath.Join(dir, "set", "circular", "clip.avi"))
	e := w.next(fields{"camera": "clip.avi", "type": "match", "label": "circular"})
	if at, err := time.Parse(time.RFC3339, fmt.Sprint(e["time"])); err != nil || at.Location() != time.UTC || e["coefficients"] == nil {
		t.Errorf("the event is %v", e)
	}
	w.next(fields{"type": "offline", "reason": "the stream ended"})

	file := configFile(t, dir, "cameras: {a: {url: 'rtsp://a/', eigenmatch: [{model: model}, {model: model, name: strict, threshold: 0}]}}")
	_, stdout, stderr := tool(t, "scan", "--config", file, filepath.Join(dir, "set", "smpte", "clip.avi"))
	if !regexp.MustCompile(`"label":"smpte",.*"model":"model".*\n.*"label":"",.*"model":"strict"`).MatchString(stdout) {
		t.Errorf("two models gave %s%s", stdout, stderr)
	}
}

func TestWatchLoadsAModelOnlyForItsOwnCamera(t *testing.T) {
	camera, dir := cameratest.New(t, film(t, 320, 180, true)).Start(), t.TempDir()
	model := trainOnPatterns(t, dir)
	configure := func(name string) string {
		return configFile(t, dir, fmt.Sprintf(`
cameras:
  matching: {url: '%[1]s', timeout: 30s, mgflow: {}, eigenmatch: {model: model, name: %s, threshold: 1000}}
  tuned: {url: '%[1]s', timeout: 30s, mgflow: {zones: ""}}`, camera.URL(), name))
	}
	w := startWatch(t, configure("old"))
	w.next(fields{"type": "match", "model": "old"})
	configure("new")
	must(t, w.cmd.Process.Signal(syscall.SIGHUP))
	w.next(fields{"type": "match", "model": "new"})
	if labels := w.list("/api/cameras")[0]["labels"].(fields); len(labels) != 1 {
		t.Errorf("after its model was renamed, the labels are %v", labels)
	}

	must(t, os.Remove(model))
	for _, c := range []struct{ camera, body, want string }{
		{"tuned", `{"zones": [{"name": "door", "points": [[0], [1, 1]]}]}`, "not a pair"},
		{"tuned", `{"lines": [{"name": "gate", "points": [[0, 0, 1], [1, 1]]}]}`, "not a pair"},
		{"tuned", `{"zones": [{"name": "door", "points": [[0, 0], [1, 1]]}]}`, `"name":"door"`},
		{"tuned", `{"zone": []}`, "unknown field"},
		{"matching", `{"sensitivity": 0.7}`, model},
	} {
		if _, answer := w.ask(http.MethodPut, "/api/cameras/"+c.camera+"/tuning", c.body); !strings.Contains(answer, c.want) {
			t.Errorf("%s: got %s, want %s", c.body, answer, c.want)
		}
	}
	w.next(moves("tuned", true))
	if w.stop(); w.count(fields{"camera": "matching", "type": "offline"}) != 2 || strings.Contains(w.stderr.String(), model) {
		t.Error("tuning one camera disturbed the other")
	}
}

func TestWatchTakesItsShard(t *testing.T) {
	content, own := "cameras:\n", map[string]bool{}
	for _, name := range strings.Fields("a b c d e f") {
		content += fmt.Sprintf("  %s: {url: 'rtsp://%s/'}\n", name, cameratest.FreeAddress(t))
		own[name] = config.ShardOf(name, 3) == 1
	}
	w := startWatch(t, "--shard", "1/3", configFile(t, t.TempDir(), content))
	w.next(fields{"type": "offline"})
	w.stop()
	for name, want := range own {
		if got := w.count(fields{"camera": name}) > 0; got != want {
			t.Errorf("camera %s watched: %v", name, got)
		}
	}
}

func TestWatchRefusesBadInput(t *testing.T) {
	camera := "rtsp://" + cameratest.FreeAddress(t) + "/"
	with := func(keys string) string {
		return configFile(t, t.TempDir(), fmt.Sprintf("cameras:\n  a: {url: '%s', %s}", camera, keys))
	}
	for want, args := range map[string][]string{
		"watch needs a configuration":        {},
		"--shard cannot be":                  {"--shard", "2/2", camera},
		"camera 1: the URL is not":           {"rtsp:/u:secret@host"},
		"none.yaml: no such file":            {"none.yaml"},
		`line 3: mgflow has no property "x"`: {with("mgflow: {x: 1}")},
		"camera a: mgflow: zones":            {with("mgflow: {zones: 'a:1'}")},
		"none.eigen":                         {with("eigenmatch: {model: none.eigen}")},
		"password-env names is not set":      {with("user: u, password-env: secret")},
		"cannot record":                      {with("record: {folder: cameras.yaml}")},
		"set storage and clips there":        {"--clips", t.TempDir(), with("")},
		"need --clips":                       {"--keep", "7d", camera},
		"--max-size: expected a size":        {"--clips", t.TempDir(), "--max-size", "20", camera},
		"zone-sensitivity: ":                 {"--zone-sensitivity", "door:8", camera},
		"set them there":                     {"--denoise", with("")},
	} {
		status, _, stderr := tool(t, append([]string{"watch", "--listen="}, args...)...)
		if status == 0 || !strings.Contains(stderr, want) || strings.Contains(stderr, "secret") {
			t.Errorf("%v: status %d, %q; want %s", args, status, stderr, want)
		}
	}
}
