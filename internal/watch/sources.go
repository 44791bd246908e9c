package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
)

// readSources returns the cameras of a configuration file, and those given as URLs with the properties for them.
func readSources(sources []string, given map[string]config.Properties, storage config.Storage) (plan *config.Config, err error) {
	var files, urls []string
	for _, source := range sources {
		// A mistyped URL must not be quoted, password and all, as a file that is missing.
		if strings.Contains(source, ":/") || strings.Contains(source, ":") && strings.Contains(source, "@") {
			urls = append(urls, source)
		} else {
			files = append(files, source)
		}
	}
	if err := checkFactories(given); err != nil {
		return nil, err
	}
	switch {
	case len(sources) == 0:
		return nil, errors.New("there is nothing to watch; give a configuration file or a camera's URL")
	case len(files) > 1:
		return nil, fmt.Errorf("%d configuration files are given; keep the cameras in one", len(files))
	case len(urls) == 0 && len(given) > 0:
		return nil, fmt.Errorf("%s: its cameras take their properties from the file; set them there", files[0])
	case len(urls) == 0 && storage != config.Storage{}:
		return nil, fmt.Errorf("%s: its cameras take their clips from the file; set storage and clips there", files[0])
	case storage.Folder == "" && storage != config.Storage{}:
		return nil, errors.New("there are limits for the clips, and no folder; give one")
	case len(files) == 0:
		plan = &config.Config{}
	default:
		plan, err = config.Read(files[0], checkProperty)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%w; if it is a camera, start it with its scheme, such as rtsp://", err)
		} else if err != nil {
			return nil, err
		}
	}
	var clips *config.Clips
	if storage.Folder != "" && plan.Storage.Folder != "" {
		return nil, fmt.Errorf("%s has its own storage; list the other cameras there too", files[0])
	} else if storage.Folder != "" {
		plan.Storage, clips = storage, config.DefaultClips()
	}
	for i, url := range urls {
		if err := plan.AddURL(url, given, clips); err != nil {
			return nil, fmt.Errorf("camera %d: %w", i+1, err)
		}
	}
	return plan, nil
}

func checkProperty(factory, property, value string) error {
	return media.Element{Factory: factory, Properties: config.Properties{property: value}}.Check()
}

func checkFactories(given map[string]config.Properties) error {
	for factory := range given {
		if !slices.Contains(config.Factories, factory) {
			return fmt.Errorf("a camera cannot run %q; it runs %s", factory, strings.Join(config.Factories, ", "))
		}
	}
	return nil
}
