package config

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const (
	maxFileSize = 16 << 20
	maxName     = 80 // bytes; escaped, it still fits a file name
)

// Check says whether an element takes a value for a property.
type Check func(factory, property, value string) error

// Read reads a YAML file. Paths in it start from its folder.
func Read(path string, check Check) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("%s: over 16 MiB, so not a configuration; give a video as a file:// URL", path)
	}
	config, err := reader{folder: filepath.Dir(path), check: check}.config(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

type reader struct {
	folder string
	check  Check
}

func (r reader) config(content []byte) (*Config, error) {
	root, err := parse(content)
	if err != nil {
		return nil, err
	}
	// The version comes first, since another one has other keys.
	top, err := entries(root)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(top, func(e entry) bool { return e.key.Value == "version" })
	if i < 0 {
		return nil, errors.New("there is no version; start the file with version: 1")
	}
	if top[i].value.Value != "1" {
		return nil, at(top[i].key, "this mgvision reads version 1, not %q", top[i].value.Value)
	}

	c := &Config{RTSP: RTSP{Listen: "127.0.0.1:8554"}}
	err = keys{
		"version": func(*yaml.Node) error { return nil },
		"cameras": func(n *yaml.Node) (err error) { c.Cameras, err = r.cameras(n); return err },
		"mqtt":    func(n *yaml.Node) (err error) { c.MQTT, err = r.mqtt(n); return err },
		"rtsp": func(n *yaml.Node) error {
			return r.withLogin(n, &c.RTSP.Login, nil, keys{"listen": text(&c.RTSP.Listen)})
		},
	}.read(root)
	if err == nil && len(c.Cameras) == 0 {
		err = errors.New("there are no cameras; list them by name under cameras")
	}
	return c, err
}

func (r reader) cameras(n *yaml.Node) (cameras []Camera, err error) {
	named, err := entries(n)
	if err != nil {
		return nil, err
	}
	for _, e := range named {
		c := Camera{Name: e.key.Value, Elements: map[string]map[string]string{}}
		if c.Name == "" || len(c.Name) > maxName || strings.ContainsFunc(c.Name, unicode.IsControl) {
			return nil, at(e.key, "a camera's name is one line of 1 to %d bytes", maxName)
		}
		known := keys{
			"url": address(&c.URL), "timeout": duration(&c.Timeout), "serve": boolean(&c.Serve),
			"record": func(n *yaml.Node) (err error) { c.Record, err = r.record(n); return err },
		}
		for _, factory := range Factories {
			known[factory] = func(n *yaml.Node) (err error) { c.Elements[factory], err = r.properties(factory, n); return err }
		}
		if err := r.withLogin(e.value, &c.Login, &c.URL, known); err != nil {
			return nil, err
		}
		if c.URL == nil {
			return nil, at(e.key, "the camera %s has no url", c.Name)
		}
		c.complete()
		cameras = append(cameras, c)
	}
	return cameras, nil
}

func (r reader) properties(factory string, n *yaml.Node) (map[string]string, error) {
	given, err := entries(n)
	if err != nil {
		return nil, err
	}
	properties := map[string]string{}
	for _, e := range given {
		name, value := e.key.Value, ""
		read := text(&value)
		if name == "model" {
			read = r.path(&value)
		}
		if err := read(e.value); err != nil {
			return nil, err
		}
		if err := r.check(factory, name, value); err != nil {
			return nil, at(e.key, "%v", err)
		}
		properties[name] = value
	}
	return properties, nil
}

func (r reader) record(n *yaml.Node) (*Record, error) {
	record := &Record{Segment: time.Minute}
	err := keys{"folder": r.path(&record.Folder), "segment": duration(&record.Segment), "keep": duration(&record.Keep)}.read(n)
	if err == nil && record.Folder == "" {
		err = at(n, "record has no folder")
	}
	return record, err
}

func (r reader) mqtt(n *yaml.Node) (*MQTT, error) {
	m := &MQTT{Name: "watch"}
	err := r.withLogin(n, &m.Login, &m.URL, keys{
		"url": address(&m.URL), "name": text(&m.Name), "discovery": boolean(&m.Discovery), "snapshots": boolean(&m.Snapshots),
	})
	if err != nil {
		return nil, err
	}
	ports := map[string]string{"mqtt": "1883", "mqtts": "8883", "ws": "80", "wss": "443"}
	if m.URL == nil || ports[m.URL.Scheme] == "" {
		return nil, at(n, "mqtt needs a url that starts with mqtt://, mqtts://, ws:// or wss://")
	}
	if m.URL.Port() == "" {
		m.URL.Host = strings.TrimSuffix(m.URL.Host, ":") + ":" + ports[m.URL.Scheme]
	}
	m.adopt(m.URL)
	return m, nil
}

// withLogin reads a map that has the keys of a login besides known. The user may be in *u instead.
func (r reader) withLogin(n *yaml.Node, l *Login, u **url.URL, known keys) error {
	known["user"], known["password-env"], known["password-file"] = text(&l.User), text(&l.env), r.path(&l.file)
	if err := known.read(n); err != nil {
		return err
	}
	switch hasUser := l.User != "" || u != nil && *u != nil && (*u).User != nil; {
	case l.env != "" && l.file != "":
		return at(n, "give password-env or password-file, not both")
	case l.env+l.file != "" && !hasUser:
		return at(n, "a password needs a user")
	}
	return nil
}

func (r reader) path(to *string) field {
	return func(n *yaml.Node) error {
		err := text(to)(n)
		if *to != "" && !filepath.IsAbs(*to) {
			*to = filepath.Join(r.folder, *to)
		}
		return err
	}
}

func address(to **url.URL) field {
	return func(n *yaml.Node) (err error) {
		if *to, err = parseURL(strings.TrimSpace(n.Value)); err != nil {
			return at(n, "%v", err)
		}
		return nil
	}
}
