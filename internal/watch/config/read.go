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
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	config, err := reader{folder: filepath.Dir(path), check: check}.config(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	config.Path = path
	return config, nil
}

func readFile(path string) ([]byte, error) {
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
	return content, nil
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
	if c.Storage, err = r.storage(&keys.Storage); err != nil {
		return nil, err
	}
	for i, e := range cameras {
		if c.Cameras[i], err = r.camera(e.name, e.value); err != nil {
			return nil, err
		}
		if c.Cameras[i].Clips != nil && c.Storage.Folder == "" {
			return nil, at(e.value, "the camera %s has clips, and nowhere to keep them; add storage: {folder: events} at the top level", e.name)
		}
	}
	if c.Web, err = r.web(&keys.Web); err != nil {
		return nil, err
	}
	if c.MQTT, err = r.mqtt(&keys.MQTT); err != nil {
		return nil, err
	}
	if c.RTSP, err = r.rtsp(&keys.RTSP); err == nil && len(cameras) == 0 {
		err = errors.New("there are no cameras; list them by name under cameras")
	}
	return c, err
}

func (r reader) storage(n *yaml.Node) (Storage, error) {
	keys, err := decodeKeys[storageKeys](n)
	if err == nil && !n.IsZero() && keys.Folder == "" {
		err = at(n, "storage has no folder")
	} else if err == nil && strings.IndexAny(keys.Folder, "~$") == 0 {
		err = at(n, "only a shell expands ~ and $; give the folder's whole path")
	}
	return Storage{r.path(keys.Folder), time.Duration(keys.Keep), int64(keys.MaxSize)}, err
}

func (r reader) web(n *yaml.Node) (Login, error) {
	keys, err := decodeKeys[passwordKeys](n)
	if err != nil {
		return Login{}, err
	}
	return r.password(n, keys)
}

func (r reader) mqtt(n *yaml.Node) (*MQTT, error) {
	if n.IsZero() {
		return nil, nil
	}
	keys, err := decodeKeys[mqttKeys](n)
	if err != nil {
		return nil, err
	}
	m := &MQTT{
		Source: Source{URL: keys.URL.url, TLS: TLS{CAFile: r.path(keys.CAFile), CertFile: r.path(keys.CertFile), KeyFile: r.path(keys.KeyFile)}},
		Name:   cmp.Or(keys.Name, "watch"), Discovery: keys.Discovery, Snapshots: keys.Snapshots,
		Prefix: string(cmp.Or(keys.Prefix, "mgvision")), DiscoveryPrefix: string(cmp.Or(keys.DiscoveryPrefix, "homeassistant")),
	}
	ports := map[string]string{"mqtt": "1883", "mqtts": "8883", "ws": "80", "wss": "443"}
	if m.URL == nil || ports[m.URL.Scheme] == "" {
		return nil, at(n, "mqtt needs a url that starts with mqtt://, mqtts://, ws:// or wss://")
	}
	if m.TLS != (TLS{}) && m.URL.Scheme != "mqtts" && m.URL.Scheme != "wss" {
		return nil, at(n, "ca-file, cert-file and key-file are for a url that starts with mqtts:// or wss://")
	}
	if (m.CertFile == "") != (m.KeyFile == "") {
		return nil, at(n, "give cert-file and key-file together")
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
	l, err := r.password(n, keys.passwordKeys)
	if l.User = keys.User; err == nil && l.env+l.file != "" && l.User == "" && u.User == nil {
		err = at(n, "a password needs a user")
	}
	return l, err
}

func (r reader) password(n *yaml.Node, keys passwordKeys) (Login, error) {
	if keys.PasswordEnv != "" && keys.PasswordFile != "" {
		return Login{}, at(n, "give password-env or password-file, not both")
	}
	return Login{env: keys.PasswordEnv, file: r.path(keys.PasswordFile)}, nil
}

func (r reader) path(given string) string {
	if given == "" || filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(r.folder, given)
}
