// Package metrics serves the figures of mgvision watch to Prometheus, and its health.
package metrics

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// Metrics is the figures of one set of cameras.
type Metrics struct {
	registry        *prometheus.Registry
	make            promauto.Factory
	events, dropped *prometheus.CounterVec
	cameras         []*camera.Camera
}

// New returns figures that include the process's memory and processor time.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	own := prometheus.WrapRegistererWithPrefix("mgvision_", registry)
	own.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &Metrics{registry: registry, make: promauto.With(own)}
	m.events = m.make.NewCounterVec(prometheus.CounterOpts{Name: "events_total", Help: "Events raised."}, []string{"camera", "type"})
	m.dropped = m.make.NewCounterVec(prometheus.CounterOpts{Name: "events_dropped_total", Help: "Events lost to a full queue."}, []string{"queue"})
	return m
}

// AddCamera adds a camera's figures and its health. Call it before Serve.
func (m *Metrics) AddCamera(c *camera.Camera) {
	m.cameras = append(m.cameras, c)
	labels := prometheus.Labels{"camera": c.Name}
	counter := func(name, help string, count *atomic.Uint64) {
		m.make.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(count.Load()) })
	}
	m.flag("camera_online", "1 while the camera gives frames.", labels, &c.Online)
	counter("frames_total", "Frames that passed the elements.", &c.Frames)
	counter("frames_dropped_total", "Frames that the elements had no time for.", &c.Dropped)
	counter("connections_total", "Attempts to connect to the camera.", &c.Connections)
	counter("output_errors_total", "Failures to record or serve a frame.", &c.OutputErrors)
	for _, kind := range []string{event.Motion, event.Cut, event.Crossing, event.Alarm, event.Match, event.Online, event.Offline} {
		m.events.WithLabelValues(c.Name, kind) // a rate needs the zero before the first event
	}
}

// AddBroker adds whether the MQTT broker is connected.
func (m *Metrics) AddBroker(connected *atomic.Bool) {
	m.flag("mqtt_connected", "1 while the broker is connected.", nil, connected)
}

func (m *Metrics) flag(name, help string, labels prometheus.Labels, state *atomic.Bool) {
	m.make.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 {
		if state.Load() {
			return 1
		}
		return 0
	})
}

// Count counts an event.
func (m *Metrics) Count(e event.Event) { m.events.WithLabelValues(e.Camera, e.Type).Inc() }

// Drops returns a function that counts the events that a queue loses.
func (m *Metrics) Drops(queue string) func(int) {
	counter := m.dropped.WithLabelValues(queue)
	return func(n int) { counter.Add(float64(n)) }
}

// Serve answers /metrics and /healthz until it is closed.
func (m *Metrics) Serve(address string) (io.Closer, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w; choose another address to listen on, or an empty one for none", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { m.health(w, time.Now()) })
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = server.Serve(listener) }() // it returns when closed
	return server, nil
}

// health fails only for what a restart would mend.
func (m *Metrics) health(w http.ResponseWriter, now time.Time) {
	var hung []string
	for _, c := range m.cameras {
		if c.Hung(now) {
			hung = append(hung, "camera "+c.Name+" is hung")
		}
	}
	if len(hung) > 0 {
		http.Error(w, strings.Join(hung, "\n"), http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
