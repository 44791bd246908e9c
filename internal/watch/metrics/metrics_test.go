package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/cameratest"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

func TestHealthNamesAHungCameraAndNoOther(t *testing.T) {
	gst.Init(nil)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	m := New()
	start := func(name string, u *url.URL, emit func(event.Event)) {
		c := &camera.Camera{Camera: config.Camera{Name: name, Source: config.Source{URL: u}, Timeout: 30 * time.Second}, Emit: emit, Notice: func(string) {}}
		m.SetCameras(append(*m.cameras.Load(), c))
		running.Go(func() { c.Run(ctx) })
	}
	absent := &url.URL{Scheme: "file", Path: t.TempDir() + "/absent"}
	streaming, err := url.Parse(cameratest.New(t, cameratest.Film(t, 320, 180, false)).Start().URL())
	if err != nil {
		t.Fatal(err)
	}
	stuck, online := make(chan bool, 10), make(chan bool, 10)
	start("offline", absent, func(event.Event) {})
	start("online", streaming, func(event.Event) { online <- true })
	start("stuck", absent, func(event.Event) { stuck <- true; <-ctx.Done() })
	<-stuck
	<-online

	ask := func(now time.Time) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		m.health(answer, now)
		return answer
	}
	if answer := ask(time.Now()); answer.Code != http.StatusOK {
		t.Errorf("at first: %d %s", answer.Code, answer.Body)
	}
	later := time.Now().Add(2 * time.Minute) // when a camera that does not come round again counts as hung
	cameratest.Eventually(t, "the others to come round", func() bool { return ask(later).Body.String() == "camera stuck is hung\n" })
	if code := ask(later).Code; code != http.StatusServiceUnavailable {
		t.Errorf("the status is %d", code)
	}
}
