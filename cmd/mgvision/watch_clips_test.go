package main

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/watch/cameratest"
)

// tracksIn returns a clip's codecs and its first frame, after decoding all of it.
func tracksIn(t *testing.T, path any) (kinds string, first []byte) {
	t.Helper()
	content, err := os.ReadFile(fmt.Sprint(path))
	must(t, err)
	var clip pmp4.Presentation
	must(t, clip.Unmarshal(bytes.NewReader(content)))
	pipeline := fmt.Sprintf("filesrc location=%q ! qtdemux name=d", path)
	for i, track := range clip.Tracks {
		kinds += strings.TrimPrefix(fmt.Sprintf("%T ", track.Codec), "*codecs.")
		pipeline += fmt.Sprintf(" d.%s_0 ! queue ! decodebin force-sw-decoders=true ! fakesink", []string{"video", "audio"}[i])
	}
	_, err = gsttest.Play(pipeline)
	must(t, err)
	first, err = clip.Tracks[0].Samples[0].GetPayload()
	must(t, err)
	return strings.TrimSpace(kinds), first
}

func startsClip(clip cameratest.Clip, frame []byte) bool {
	return slices.ContainsFunc(clip, func(units h264.AnnexB) bool { return bytes.HasSuffix(frame, units[len(units)-1]) })
}

// reencoded returns the URL of a file with a clip in another codec.
func reencoded(t *testing.T, clip cameratest.Clip, encoder string) string {
	dir := t.TempDir()
	var stream []byte
	for _, units := range slices.Concat(clip, clip) {
		frame, err := units.Marshal()
		must(t, err)
		stream = append(stream, frame...)
	}
	must(t, os.WriteFile(dir+"/in", stream, 0o600))
	_, err := gsttest.Play(fmt.Sprintf("filesrc location=%q ! h264parse ! avdec_h264 ! videorate ! %s ! matroskamux ! filesink location=%q", dir+"/in", encoder, dir+"/clip.mkv"))
	must(t, err)
	return "file://" + dir + "/clip.mkv"
}

func TestWatchKeepsEachKindOfCamerasClips(t *testing.T) {
	t.Parallel()
	small, large := film(t, 320, 180, true), film(t, 480, 270, true)
	talking, main := cameratest.New(t, small), cameratest.New(t, large)
	talking.Sound, main.User, main.Password = true, "viewer", "secret"
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/password", []byte("secret"), 0o600))
	w := startWatch(t, configFile(t, dir, fmt.Sprintf(`
storage: {folder: events}
cameras:
  g711: {url: '%[1]s', timeout: 30s, clips: {length: 2s}}
  mute: {url: '%[1]s', timeout: 30s, clips: {length: 2s, sound: false}}
  two: {url: '%[1]s', timeout: 30s, user: viewer, password-file: password, clips: {length: 2s, url: '%s'}}
  h265: {url: '%s', clips: {}}
  jpeg: {url: '%s', clips: {}}`, talking.Start().URL(), main.Start().URL(),
		reencoded(t, small, "x265enc speed-preset=ultrafast log-level=none option-string=pools=none ! h265parse"), reencoded(t, small, "jpegenc"))))
	for camera, want := range map[string]struct {
		kinds string
		from  cameratest.Clip
	}{"g711": {"H264 MPEG4Audio", small}, "mute": {"H264", small}, "two": {"H264", large}, "h265": {"H265", nil}, "jpeg": {"H264", nil}} {
		e := w.await(fields{"camera": camera, "type": "clip"})
		if kinds, first := tracksIn(t, e["clip"]); kinds != want.kinds || want.from != nil && !startsClip(want.from, first) {
			t.Errorf("%s: the clip has %s, or not the camera's own frames", camera, kinds)
		}
		picture, err := jpeg.DecodeConfig(strings.NewReader(w.get(fmt.Sprintf("/api/visits/%s/snapshot.jpg", e["id"]))))
		if err != nil || picture.Width != 320 || w.count(fields{"id": e["id"], "active": true}) != 1 {
			t.Errorf("%s: the picture is %+v, %v", camera, picture, err)
		}
	}
	w.stop()
}

func TestWatchLosesNothingFinishedToAKill(t *testing.T) {
	t.Parallel()
	camera, dir := cameratest.New(t, film(t, 320, 180, true)).Start(), t.TempDir()
	w := startWatch(t, "--clips", dir, camera.URL())
	visit := w.next(moves("127.0.0.1", true))
	var open []string
	cameratest.Eventually(t, "a fragment", func() bool {
		open, _ = filepath.Glob(dir + "/*/*/*.part")
		info, err := os.Stat(append(open, "")[0])
		return err == nil && info.Size() > 0
	})
	w.kill()
	_, err := gsttest.Play(fmt.Sprintf("filesrc location=%q ! qtdemux ! h264parse ! avdec_h264 ! fakesink", open[0]))
	must(t, err)

	camera.Kill()
	w = startWatch(t, "--clips", dir, camera.URL())
	w.next(fields{"type": "offline"})
	if visits := w.list("/api/visits?zone=all&after=2020-01-01"); len(visits) != 1 || visits[0]["id"] != visit["id"] || visits[0]["end"] == nil {
		t.Errorf("the visits are %v", visits)
	}
	whole, err := os.ReadFile(strings.TrimSuffix(open[0], ".part"))
	if tracksIn(t, strings.TrimSuffix(open[0], ".part")); err != nil || w.get(fmt.Sprintf("/api/visits/%s/clip.mp4", visit["id"])) != string(whole) {
		t.Errorf("the clip is not served: %v", err)
	}
	for route, want := range map[string]int{
		"/api/visits/..%2Findex.sqlite/clip.mp4": 404, "/api/visits?limit=0": 400, "/api/visits?after=monday": 400,
		"/api/cameras/nobody/snapshot.jpg": 404, "/api/cameras/127.0.0.1/snapshot.jpg": 503,
	} {
		if status, answer := w.ask(http.MethodGet, route, ""); status != want {
			t.Errorf("%s: %d %s", route, status, answer)
		}
	}
	w.stop()

	w = startWatch(t, "--clips", dir, "--keep", "1s", camera.URL())
	w.next(fields{"type": "offline"})
	cameratest.Eventually(t, "an offline camera's files to expire", func() bool {
		left, _ := filepath.Glob(dir + "/*/*/*")
		return len(left)+len(w.list("/api/visits")) == 0
	})
}

func TestWatchReloadsAndArmsWithoutReconnecting(t *testing.T) {
	t.Parallel()
	camera, dir, address := cameratest.New(t, film(t, 320, 180, true)).Start(), t.TempDir(), cameratest.FreeAddress(t)
	broker, _ := cameratest.StartBroker(t, address)
	configure := func(cameras string) string {
		return configFile(t, dir, fmt.Sprintf("mqtt: {url: 'mqtt://%s'}\ncameras:\n  stays: &c {url: '%s', timeout: 30s, mgflow: {}}\n%s", address, camera.URL(), cameras))
	}
	w := startWatch(t, configure("  tuned: {<<: *c, mgflow: {min-area: 1}}\n  moved: *c\n  removed: *c"))
	reload := func(cameras string) {
		configure(cameras)
		must(t, w.cmd.Process.Signal(syscall.SIGHUP))
	}
	for _, name := range []string{"stays", "moved", "removed"} {
		w.await(moves(name, true))
	}
	w.await(fields{"camera": "tuned", "type": "online"})
	broker.Await("mgvision/watch/status", "online")
	broker.Send("mgvision/stays/armed/set", "OFF")
	w.next(moves("stays", false))
	broker.Await("mgvision/stays/armed", "OFF")

	reload("  bad: {<<: *c, mgflow: {zones: 'a:1'}}")
	w.awaitNotice("not reloaded, and nothing has changed: camera bad")
	reload("  tuned: {<<: *c, mgflow: {zones: 'new:0,0,1,1'}}\n  moved: {<<: *c, timeout: 40s}\n  added: *c")
	w.await(fields{"camera": "tuned", "zone": "new", "active": true})
	w.await(moves("added", true))
	broker.Await("mgvision/removed/all/motion", "")
	for name, want := range map[string]int{"stays": 0, "tuned": 0, "moved": 1, "removed": 1} {
		if got := w.count(fields{"camera": name, "type": "offline"}); got != want || name == "stays" && w.count(moves(name, true)) != 1 {
			t.Errorf("%s went offline %d times, or moved while disarmed", name, got)
		}
	}
	if strings.Contains(w.get("/metrics"), `camera="removed"`) {
		t.Error("a removed camera has metrics")
	}
	w.kill()

	w = startWatch(t, filepath.Join(dir, "cameras.yaml"))
	w.next(fields{"camera": "stays", "type": "online"})
	if first := w.list("/api/cameras")[0]; first["armed"] != false {
		t.Errorf("after a restart: %v", first)
	}
	w.ask(http.MethodPut, "/api/cameras/stays/armed", "true")
	w.next(moves("stays", true))
}

func TestASignalEndsWatchThoughNobodyReadsIt(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	must(t, writer.SetWriteDeadline(time.Now().Add(100*time.Millisecond)))
	_, _ = writer.Write(make([]byte, 1<<22)) // it fills the pipe
	address := cameratest.FreeAddress(t)
	cmd, _ := process(t, "true", "watch", "--listen", address, "rtsp://"+cameratest.FreeAddress(t))
	cmd.Stdout, cmd.Stderr = writer, writer
	must(t, cmd.Start())
	defer time.AfterFunc(40*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	cameratest.Eventually(t, "its start", func() bool {
		response, err := http.Get("http://" + address + "/healthz")
		return err == nil && response.Body.Close() == nil
	})
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	must(t, cmd.Wait())
}

func TestScanPrintsWhatWatchWould(t *testing.T) {
	video, dir := strings.TrimPrefix(reencoded(t, film(t, 320, 180, true), "jpegenc"), "file://"), t.TempDir()
	file := configFile(t, dir, "cameras:\n  a: {url: 'rtsp://a/', user: u, password-env: UNSET, mgflow: {zones: 'door:0,0,0.5,1'}}\n  b: {url: 'rtsp://b/'}")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"--config", file, "--camera", "a", "-o", dir + "/out.y4m"}, 0, `^{[^\n]*"camera":"a","type":"motion","active":true,.*"file":".*clip.mkv","id":.*"door"}\n.*"active":false.*\n$`},
		{[]string{"--zones", "right:0.6,0,1,1"}, 0, `^$`},
		{[]string{"absent.mp4"}, exitFailure, `(?s)"camera":"clip.mkv".*"zone":"all".*absent.mp4: no such file`},
		{[]string{"--config", file}, exitFailure, `name one of its cameras: a, b`},
		{[]string{"--config", file, "--camera", "b"}, exitFailure, `raises no events`},
	} {
		status, stdout, stderr := tool(t, slices.Concat([]string{"scan"}, c.args, []string{video})...)
		if status != c.status || !regexp.MustCompile(c.want).MatchString(stdout+stderr) {
			t.Errorf("%v: status %d, %s%s", c.args, status, stdout, stderr)
		}
	}
	if drawn, err := os.ReadFile(dir + "/out.y4m"); err != nil || bytes.Count(drawn, []byte("FRAME\n")) < 39 {
		t.Errorf("the drawing has %d bytes, %v", len(drawn), err)
	}
}
