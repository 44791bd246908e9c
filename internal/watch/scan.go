package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/camera"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// Scanner runs recordings through a camera's settings.
type Scanner struct{ settings config.Camera }

// NewScanner takes a camera of a configuration file, or with no file those elements. A file's only camera needs no name.
func NewScanner(ctx context.Context, file, name string, elements map[string]config.Properties) (*Scanner, error) {
	plan, err := &config.Config{}, checkFactories(elements)
	switch {
	case err != nil:
	case file == "" && name != "":
		err = errors.New("a camera is named, and no configuration file")
	case file == "":
		err = plan.AddURL("file:///scan", elements, nil)
		plan.Cameras[0].Name = ""
	case len(elements) > 0:
		err = fmt.Errorf("%s: its cameras take their properties from the file; set them there", file)
	default:
		plan, err = config.Read(file, checkProperty)
	}
	if err != nil {
		return nil, err
	}
	i := plan.Find(name)
	if name == "" && len(plan.Cameras) == 1 {
		i = 0
	}
	if i < 0 {
		var names []string
		for _, c := range plan.Cameras {
			names = append(names, c.Name)
		}
		return nil, fmt.Errorf("%s: name one of its cameras: %s", file, strings.Join(names, ", "))
	}
	if c := plan.Cameras[i]; c.Flow == nil && c.Models == nil {
		return nil, fmt.Errorf("%s: the camera %s raises no events; give it mgflow or eigenmatch", file, c.Name)
	}
	return &Scanner{plan.Cameras[i]}, camera.CheckFilters(ctx, plan.Cameras[i])
}

// Scan gives emit the events of a recording, each with the field file.
func (s *Scanner) Scan(ctx context.Context, input string, observer media.Observer, emit func(event.Event) error) error {
	return camera.Scan(ctx, s.settings, input, observer, func(e event.Event) error {
		e.Time, e.Camera, e.Fields["file"] = time.Now().UTC(), cmp.Or(s.settings.Name, filepath.Base(media.Name(input))), media.Name(input)
		return emit(e)
	})
}

// Draw writes a recording again, with what the elements see drawn over it.
func (s *Scanner) Draw(ctx context.Context, input, output string, observer media.Observer) error {
	return camera.Draw(ctx, s.settings, input, output, observer)
}
