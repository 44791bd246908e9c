package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
)

// readSources returns the cameras of a configuration file, and those given as URLs with the properties for them.
func readSources(sources []string, given map[string]map[string]string) (plan *config.Config, err error) {
	var files, urls []string
	for _, source := range sources {
		// A mistyped URL must not be quoted, password and all, as a file that is missing.
		if strings.Contains(source, ":/") || strings.Contains(source, ":") && strings.Contains(source, "@") {
			urls = append(urls, source)
		} else {
			files = append(files, source)
		}
	}
	for factory := range given {
		if !slices.Contains(config.Factories, factory) {
			return nil, fmt.Errorf("a camera cannot run %q; it runs %s", factory, strings.Join(config.Factories, ", "))
		}
	}
	switch {
	case len(sources) == 0:
		return nil, errors.New("there is nothing to watch; give a configuration file or a camera's URL")
	case len(files) > 1:
		return nil, fmt.Errorf("%d configuration files are given; keep the cameras in one", len(files))
	case len(urls) == 0 && len(given) > 0:
		return nil, fmt.Errorf("%s: its cameras take their properties from the file; set them there", files[0])
	case len(files) == 0:
		plan = &config.Config{}
	default:
		plan, err = config.Read(files[0], func(factory, property, value string) error {
			return media.Element{Factory: factory, Properties: map[string]string{property: value}}.Check()
		})
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; if it is a camera, start it with its scheme, such as rtsp://", err)
		} else if err != nil {
			return nil, err
		}
	}
	for i, url := range urls {
		own := map[string]map[string]string{"mgflow": {}}
		for factory, properties := range given {
			own[factory] = map[string]string{}
			maps.Copy(own[factory], properties)
		}
		if err := plan.AddURL(url, own); err != nil {
			return nil, fmt.Errorf("camera %d: %w", i+1, err)
		}
	}
	return plan, nil
}
