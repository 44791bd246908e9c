package main

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/watch/cameratest"
)

func TestWatchNamesWhyACameraRefuses(t *testing.T) {
	t.Parallel()
	clip, dir := film(t, 160, 90, false), t.TempDir()
	own, other := cameratest.NewCertificate(t, "192.0.2.1"), cameratest.NewCertificate(t, "127.0.0.1")
	locked, modern, secure := cameratest.New(t, clip), cameratest.New(t, clip), cameratest.New(t, clip)
	locked.User, locked.Password, modern.User, modern.Password, modern.OnlySHA256, secure.TLS = "u", "secret", "u", "secret", true, own.Server
	forbidding := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer forbidding.Close()
	must(t, os.WriteFile(dir+"/wrong", []byte("wrong"), 0o600))
	must(t, os.WriteFile(dir+"/right", []byte("secret"), 0o600))
	w := startWatch(t, configFile(t, dir, fmt.Sprintf(`
cameras:
  wrong: {url: '%[1]s', user: u, password-file: wrong}
  nameless: {url: '%[1]s'}
  sha256: {url: '%[2]s', user: u, password-file: right}
  forbidden: {url: '%[3]s', user: u, password-file: right}
  untrusted: {url: '%[4]s'}
  pinned: {url: '%[4]s', fingerprint: '%[5]s'}
  file: {url: '%[4]s', ca-file: '%[6]s'}
  renewed: {url: '%[4]s', fingerprint: '%[7]s'}
  unsigned: {url: '%[4]s', ca-file: '%[8]s'}`,
		locked.Start().URL(), modern.Start().URL(), forbidding.URL, secure.Start().URL(), own.Fingerprint, own.File, other.Fingerprint, other.File)))
	for camera, want := range map[string]string{
		"wrong": "check the user and the password", "nameless": "asks for a login", "sha256": "SHA-256", "forbidden": "forbidden (403)",
		"untrusted": "ca-file, or fingerprint: " + own.Fingerprint, "renewed": "has the fingerprint " + own.Fingerprint, "unsigned": "not trusted",
	} {
		if reason := w.await(fields{"camera": camera, "type": "offline"})["reason"]; !strings.Contains(fmt.Sprint(reason), want) {
			t.Errorf("%s: got %q, want %q", camera, reason, want)
		}
	}
	w.await(fields{"camera": "pinned", "type": "online"})
	w.await(fields{"camera": "file", "type": "online"})
	cameratest.Eventually(t, "many tries by a camera with no password", func() bool { return w.metric(`connections_total{camera="nameless"}`) >= 6 })
	if refused := locked.Refused.Load(); refused == 0 || refused > 4 {
		t.Errorf("%d logins failed", refused)
	}
	must(t, os.WriteFile(dir+"/wrong", []byte("secret"), 0o600))
	w.next(fields{"camera": "wrong", "type": "online"})
}

func TestWatchTakesJPEGsOverHTTP(t *testing.T) {
	t.Parallel()
	must(t, elements.Register())
	var pictures [][]byte
	for n := range 24 {
		scene, encoded := ct.Crop(1, ct.Size(160, 120)), bytes.Buffer{}
		draw.Draw(scene, image.Rect(0, 40, 40, 80).Add(image.Pt(5*n, 0)), ct.Crop(2, ct.Size(40, 40)), image.Point{}, draw.Src)
		must(t, jpeg.Encode(&encoded, scene, nil))
		pictures = append(pictures, encoded.Bytes())
	}
	now := func() []byte { return pictures[int(time.Now().UnixMilli()/200)%len(pictures)] }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		challenge := map[string]string{"/basic.jpg": `Basic realm="a"`, "/digest.jpg": `Digest realm="a", nonce="1", qop="auth"`}[r.URL.Path]
		if scheme, _, _ := strings.Cut(challenge, " "); !strings.HasPrefix(r.Header.Get("Authorization"), scheme) {
			w.Header().Set("WWW-Authenticate", challenge)
			w.WriteHeader(http.StatusUnauthorized)
			return
		} else if scheme != "" {
			_, _ = w.Write(now())
			return
		}
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=b")
		for ; r.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
			picture := now()
			_, _ = fmt.Fprintf(w, "--b\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(picture), picture)
			w.(http.Flusher).Flush()
		}
	}))
	t.Cleanup(server.Close)
	content := "storage: {folder: events}\ncameras:\n"
	for _, name := range []string{"stream", "basic.jpg", "digest.jpg"} {
		content += fmt.Sprintf("  %s: {url: 'http://u:p@%s/%[1]s', timeout: 30s, clips: {}}\n", name, server.Listener.Addr())
	}
	w := startWatch(t, configFile(t, t.TempDir(), content))
	for _, name := range []string{"stream", "basic.jpg", "digest.jpg"} {
		w.await(moves(name, true))
	}
	cameratest.Eventually(t, "the clips to begin", func() bool {
		visits := w.get("/api/visits")
		return strings.Count(visits, `"clips":`) >= 3 && !strings.Contains(visits, `"clips":[]`)
	})
	if w.stop(); w.count(fields{"type": "offline"}) != 3 || w.count(fields{"reason": "stopped"}) != 3 {
		t.Error("a camera flapped")
	}
	for _, name := range []string{"stream", "basic.jpg", "digest.jpg"} {
		tracksIn(t, w.await(fields{"camera": name, "type": "clip"})["clip"])
	}
}
