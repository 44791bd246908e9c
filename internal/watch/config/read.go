package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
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
	var first struct{ Version yaml.Node } // since another version has other keys
	switch err := decode(root, &first); {
	case err != nil:
		return nil, err
	case first.Version.IsZero():
		return nil, errors.New("there is no version; start the file with version: 1")
	case first.Version.Value != "1":
		return nil, at(&first.Version, "this mgvision reads version 1, not %q", first.Version.Value)
	}
	keys, err := decodeKeys[fileKeys](root)
	if err != nil {
		return nil, err
	}
	cameras, err := entries(&keys.Cameras)
	if err != nil {
		return nil, err
	}
	c := &Config{Cameras: make([]Camera, len(cameras))}
	for i, e := range cameras {
		if c.Cameras[i], err = r.camera(e.name, e.value); err != nil {
			return nil, err
		}
	}
	if c.MQTT, err = r.mqtt(&keys.MQTT); err != nil {
		return nil, err
	}
	if c.RTSP, err = r.rtsp(&keys.RTSP); err == nil && len(cameras) == 0 {
		err = errors.New("there are no cameras; list them by name under cameras")
	}
	return c, err
}

func (r reader) camera(name string, n *yaml.Node) (c Camera, err error) {
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return c, at(n, "a camera's name is one line of 1 to %d bytes", maxName)
	}
	keys, err := decodeKeys[cameraKeys](n)
	if err != nil {
		return c, err
	}
	c = Camera{Name: name, URL: keys.URL.url, Timeout: time.Duration(keys.Timeout), Serve: keys.Serve, Elements: map[string]map[string]string{}}
	if c.URL == nil {
		return c, at(n, "the camera %s has no url", name)
	}
	for _, e := range []entry{{"mgdenoise", &keys.Denoise}, {"mgflow", &keys.Flow}, {"eigenmatch", &keys.Match}} {
		if e.value.IsZero() {
			continue
		}
		if c.Elements[e.name], err = r.properties(e.name, e.value); err != nil {
			return c, err
		}
	}
	if c.Record, err = r.record(&keys.Record); err != nil {
		return c, err
	}
	c.Login, err = r.login(n, keys.loginKeys, c.URL)
	c.complete()
	return c, err
}

func (r reader) properties(factory string, n *yaml.Node) (map[string]string, error) {
	given, err := entries(n)
	if err != nil {
		return nil, err
	}
	properties := map[string]string{}
	for _, e := range given {
		var value string
		if err := decode(e.value, &value); err != nil {
			return nil, err
		}
		if e.name == "model" {
			value = r.path(value)
		}
		if err := r.check(factory, e.name, value); err != nil {
			return nil, at(e.value, "%v", err)
		}
		properties[e.name] = value
	}
	return properties, nil
}

func (r reader) record(n *yaml.Node) (*Record, error) {
	if n.IsZero() {
		return nil, nil
	}
	keys, err := decodeKeys[recordKeys](n)
	if err == nil && keys.Folder == "" {
		err = at(n, "record has no folder")
	}
	return &Record{Folder: r.path(keys.Folder), Segment: cmp.Or(time.Duration(keys.Segment), time.Minute), Keep: time.Duration(keys.Keep)}, err
}

func (r reader) mqtt(n *yaml.Node) (*MQTT, error) {
	if n.IsZero() {
		return nil, nil
	}
	keys, err := decodeKeys[mqttKeys](n)
	if err != nil {
		return nil, err
	}
	m := &MQTT{URL: keys.URL.url, Name: cmp.Or(keys.Name, "watch"), Discovery: keys.Discovery, Snapshots: keys.Snapshots}
	ports := map[string]string{"mqtt": "1883", "mqtts": "8883", "ws": "80", "wss": "443"}
	if m.URL == nil || ports[m.URL.Scheme] == "" {
		return nil, at(n, "mqtt needs a url that starts with mqtt://, mqtts://, ws:// or wss://")
	}
	if m.URL.Port() == "" {
		m.URL.Host = strings.TrimSuffix(m.URL.Host, ":") + ":" + ports[m.URL.Scheme]
	}
	m.Login, err = r.login(n, keys.loginKeys, m.URL)
	m.adopt(m.URL)
	return m, err
}

func (r reader) rtsp(n *yaml.Node) (RTSP, error) {
	keys, err := decodeKeys[rtspKeys](n)
	if err != nil {
		return RTSP{}, err
	}
	login, err := r.login(n, keys.loginKeys, &url.URL{})
	return RTSP{Listen: cmp.Or(keys.Listen, "127.0.0.1:8554"), Login: login}, err
}

// login checks the keys of a login, whose user may be in the URL instead.
func (r reader) login(n *yaml.Node, keys loginKeys, u *url.URL) (Login, error) {
	l := Login{User: keys.User, env: keys.PasswordEnv, file: r.path(keys.PasswordFile)}
	switch {
	case l.env != "" && l.file != "":
		return l, at(n, "give password-env or password-file, not both")
	case l.env+l.file != "" && l.User == "" && u.User == nil:
		return l, at(n, "a password needs a user")
	}
	return l, nil
}

func (r reader) path(given string) string {
	if given == "" || filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(r.folder, given)
}
