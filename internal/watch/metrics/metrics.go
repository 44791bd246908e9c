// Package metrics serves the figures of mgvision watch to Prometheus, and its health.
package metrics

import (
	"io"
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

// Metrics is the figures of a set of cameras.
type Metrics struct {
	// Broker says whether the MQTT broker is connected; it is nil if there is none.
	Broker atomic.Pointer[atomic.Bool]

	registry        *prometheus.Registry
	events, dropped *prometheus.CounterVec
	cameras         atomic.Pointer[[]*camera.Camera]
}

// New returns figures that include the process's memory and processor time.
func New() *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.cameras.Store(new([]*camera.Camera))
	own := prometheus.WrapRegistererWithPrefix("mgvision_", m.registry)
	m.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	own.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), prometheus.CollectorFunc(m.collect))
	m.events = promauto.With(own).NewCounterVec(prometheus.CounterOpts{Name: "events_total", Help: "Events raised."}, []string{"camera", "type"})
	m.dropped = promauto.With(own).NewCounterVec(prometheus.CounterOpts{Name: "events_dropped_total", Help: "Events lost to a full queue."}, []string{"queue"})
	return m
}

// SetCameras says whose figures and health count from now on.
func (m *Metrics) SetCameras(cameras []*camera.Camera) {
	kept := map[string]bool{}
	for _, c := range cameras {
		kept[c.Name] = true
		for _, kind := range event.Types {
			m.events.WithLabelValues(c.Name, kind) // a rate needs the zero before the first event
		}
	}
	for _, c := range *m.cameras.Swap(&cameras) {
		if !kept[c.Name] {
			m.events.DeletePartialMatch(prometheus.Labels{"camera": c.Name})
		}
	}
}

func (m *Metrics) collect(out chan<- prometheus.Metric) {
	var labels prometheus.Labels
	flag := func(name, help string, state *atomic.Bool) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, map[bool]float64{true: 1}[state.Load()])
	}
	counter := func(name, help string, count *atomic.Uint64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.CounterValue, float64(count.Load()))
	}
	if connected := m.Broker.Load(); connected != nil {
		flag("mqtt_connected", "1 while the broker is connected.", connected)
	}
	for _, c := range *m.cameras.Load() {
		labels = prometheus.Labels{"camera": c.Name}
		flag("camera_online", "1 while the camera gives frames.", &c.Online)
		flag("camera_armed", "1 while the camera is armed.", &c.Armed)
		counter("frames_total", "Frames that passed the elements.", &c.Frames)
		counter("frames_dropped_total", "Frames that the elements had no time for.", &c.Dropped)
		counter("connections_total", "Attempts to connect to the camera.", &c.Connections)
		counter("output_errors_total", "Failures to record, store or serve.", &c.OutputErrors)
	}
}

// Count counts an event.
func (m *Metrics) Count(e event.Event) { m.events.WithLabelValues(e.Camera, e.Type).Inc() }

// Drops returns a function that counts the events that a queue loses.
func (m *Metrics) Drops(queue string) func(int) {
	counter := m.dropped.WithLabelValues(queue)
	return func(n int) { counter.Add(float64(n)) }
}

// Routes returns those of /metrics and /healthz.
func (m *Metrics) Routes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { m.health(w, time.Now()) })
	return routes
}

// health fails only for what a restart would mend.
func (m *Metrics) health(w http.ResponseWriter, now time.Time) {
	var hung []string
	for _, c := range *m.cameras.Load() {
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
