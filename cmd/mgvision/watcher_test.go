package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/watch/cameratest"
)

type fields = map[string]any

// watcher is mgvision watch in a process of its own.
type watcher struct {
	t       testing.TB
	cmd     *exec.Cmd
	address string
	lines   chan string
	events  []fields // those read so far
	stderr  sharedText
}

type sharedText struct {
	lock sync.Mutex
	text []byte
}

func (s *sharedText) Write(p []byte) (int, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.text = append(s.text, p...)
	return len(p), nil
}

func (s *sharedText) String() string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return string(s.text)
}

func (w *watcher) awaitNotice(text string) {
	w.t.Helper()
	cameratest.Eventually(w.t, "the notice "+text, func() bool { return strings.Contains(w.stderr.String(), text) })
}

// await returns the first event that has those fields, whether it has been read or not.
func (w *watcher) await(want fields) fields {
	w.t.Helper()
	if i := slices.IndexFunc(w.events, func(e fields) bool { return matches(e, want) }); i >= 0 {
		return w.events[i]
	}
	return w.next(want)
}

func (w *watcher) kill() {
	must(w.t, w.cmd.Process.Kill())
	_ = w.cmd.Wait() // it reports the kill
}

func (w *watcher) ask(method, route, body string) (status int, answer string) {
	w.t.Helper()
	request, err := http.NewRequest(method, "http://"+w.address+route, strings.NewReader(body))
	must(w.t, err)
	response, err := http.DefaultClient.Do(request)
	must(w.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(w.t, err)
	return response.StatusCode, string(content)
}

func (w *watcher) list(route string) (all []fields) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(w.get(route)), &all))
	return all
}

func film(t testing.TB, width, height int, moving bool) cameratest.Clip {
	t.Helper()
	must(t, elements.Register())
	return cameratest.Film(t, width, height, moving)
}

func configFile(t testing.TB, dir, content string) string {
	t.Helper()
	path := filepath.Join(dir, "cameras.yaml")
	must(t, os.WriteFile(path, []byte("version: 1\n"+content), 0o600))
	return path
}

func startWatch(t testing.TB, args ...string) *watcher {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	w := &watcher{t: t, address: cameratest.FreeAddress(t), lines: make(chan string, 100000)}
	w.cmd = exec.Command(self, append([]string{"watch", "--listen", w.address}, args...)...)
	w.cmd.Env = append(os.Environ(), asTool+"=1", "G_DEBUG=fatal-criticals", "XDG_STATE_HOME="+filepath.Join(filepath.Dir(t.TempDir()), "state"))
	w.cmd.Stderr = &w.stderr
	stdout, err := w.cmd.StdoutPipe()
	must(t, err)
	must(t, w.cmd.Start())
	go func() {
		defer close(w.lines)
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			w.lines <- lines.Text()
		}
	}()
	t.Cleanup(func() {
		_ = w.cmd.Process.Kill() // it may have ended
		_ = w.cmd.Wait()
		if t.Failed() {
			t.Logf("last events: %v\nstandard error: %s", w.events[max(0, len(w.events)-20):], &w.stderr)
		}
	})
	return w
}

func (w *watcher) take(line string) (e fields) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(line), &e))
	w.events = append(w.events, e)
	return e
}

func matches(e, want fields) bool {
	for name, value := range want {
		if e[name] != value {
			return false
		}
	}
	return true
}

// next skips to the next event that has those fields.
func (w *watcher) next(want fields) fields {
	w.t.Helper()
	for limit := time.After(40 * time.Second); ; {
		select {
		case line, more := <-w.lines:
			if !more {
				w.t.Fatalf("watch ended before %v", want)
			}
			if e := w.take(line); matches(e, want) {
				return e
			}
		case <-limit:
			w.t.Fatalf("no event with %v", want)
		}
	}
}

// stop sends SIGTERM, and reads the remaining events.
func (w *watcher) stop() {
	w.t.Helper()
	must(w.t, w.cmd.Process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(30*time.Second, func() { _ = w.cmd.Process.Kill() }).Stop()
	for line := range w.lines {
		w.take(line)
	}
	must(w.t, w.cmd.Wait())
}

func (w *watcher) count(want fields) (n int) {
	for _, e := range w.events {
		if matches(e, want) {
			n++
		}
	}
	return n
}

func (w *watcher) get(route string) string {
	w.t.Helper()
	status, answer := w.ask(http.MethodGet, route, "")
	if status != http.StatusOK {
		w.t.Fatalf("%s: %d %s", route, status, answer)
	}
	return answer
}

// metric returns the sum of the series that start with that text, after mgvision_.
func (w *watcher) metric(start string) (sum float64) {
	w.t.Helper()
	found := false
	for line := range strings.SplitSeq(w.get("/metrics"), "\n") {
		if strings.HasPrefix(line, "mgvision_"+start) {
			value, err := strconv.ParseFloat(line[strings.LastIndex(line, " ")+1:], 64)
			must(w.t, err)
			sum, found = sum+value, true
		}
	}
	if !found {
		w.t.Fatalf("there is no metric %s", start)
	}
	return sum
}
