package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/event"
)

type api struct{ Backend }

// badRequest is an error in a request.
type badRequest struct{ error }

func (a api) routes() *http.ServeMux {
	routes := http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /api/cameras":                     a.cameras,
		"GET /api/cameras/{name}/snapshot.jpg": a.snapshot,
		"PUT /api/cameras/{name}/armed":        a.arm,
		"GET /api/cameras/{name}/tuning":       a.tuning,
		"PUT /api/cameras/{name}/tuning":       a.tune,
		"DELETE /api/cameras/{name}/tuning":    a.command(a.Revert),
		"POST /api/cameras/{name}/tuning/save": a.command(a.Save),
		"GET /api/visits":                      a.events(event.Motion),
		"GET /api/crossings":                   a.events(event.Crossing),
		"GET /api/matches":                     a.events(event.Match),
		"GET /api/alarms":                      a.events(event.Alarm),
		"GET /api/visits/{id}/clip.mp4":        a.clip,
		"GET /api/visits/{id}/snapshot.jpg":    a.picture,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				fail(w, err)
			}
		})
	}
	return routes
}

func fail(w http.ResponseWriter, err error) {
	status, body := http.StatusInternalServerError, map[string]string{"error": err.Error()}
	switch unsaved, is := errors.AsType[UnsavedError](err); {
	case is:
		status, body["text"] = http.StatusConflict, unsaved.Text
	case errors.Is(err, ErrNoCamera), errors.Is(err, errNoStorage), errors.Is(err, errNoFile):
		status = http.StatusNotFound
	case errors.As(err, new(badRequest)):
		status = http.StatusBadRequest
	case errors.Is(err, camera.ErrOffline):
		status = http.StatusServiceUnavailable
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has left
}

func reply(w http.ResponseWriter, body any) error {
	encoded, err := json.Marshal(body)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(encoded, '\n')) // the client has left
	}
	return err
}

func readJSON(w http.ResponseWriter, r *http.Request, to any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(to); err != nil {
		return badRequest{fmt.Errorf("the body cannot be read: %w", err)}
	}
	return nil
}

// number reads a parameter that may be absent.
func number(r *http.Request, name string, absent, minimum, maximum int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < minimum || n > maximum {
		return 0, badRequest{fmt.Errorf("%s is a whole number from %d to %d", name, minimum, maximum)}
	}
	return n, nil
}

func (a api) cameras(w http.ResponseWriter, _ *http.Request) error {
	type entry struct {
		Name string `json:"name"`
		event.State
		Zones   []string `json:"zones"`
		Clips   bool     `json:"clips"`
		Unsaved bool     `json:"unsaved"`
	}
	entries := []entry{}
	for _, c := range a.Cameras() {
		entries = append(entries, entry{c.Settings.Name, c.State, append([]string{}, c.Settings.Zones()...), c.Settings.Clips != nil, len(c.Unsaved) > 0})
	}
	return reply(w, entries)
}

// snapshot sends the objects with their own frame, in a header.
func (a api) snapshot(w http.ResponseWriter, r *http.Request) error {
	const maxObjects = 32 // which keeps the header within what proxies take
	width, err := number(r, "width", math.MaxInt32, 16, 16384)
	if err != nil {
		return err
	}
	picture, objects, err := a.Snapshot(r.PathValue("name"), width)
	if err != nil {
		return err
	}
	boxes := url.Values{}
	for _, o := range objects[:min(len(objects), maxObjects)] {
		boxes.Add(o.Type, fmt.Sprintf("%d %.3f %.3f %.3f %.3f", o.ID, o.Left, o.Top, o.Right, o.Bottom))
	}
	w.Header().Set("Mgvision-Objects", boxes.Encode())
	w.Header().Set("Content-Type", "image/jpeg")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(picture) // the client has left
	return nil
}

func (a api) arm(w http.ResponseWriter, r *http.Request) error {
	var armed *bool
	if err := readJSON(w, r, &armed); err != nil || armed == nil {
		return badRequest{errors.New("the body is true or false")}
	}
	if err := a.Arm(r.PathValue("name"), *armed); err != nil {
		return err
	}
	return reply(w, armed)
}
