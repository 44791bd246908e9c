package config

import (
	"net/url"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// The maps of version 1. A key that is read further is a Node, which is zero if the key is absent.
type (
	fileKeys struct {
		Version string    `yaml:"version"`
		Cameras yaml.Node `yaml:"cameras"`
		MQTT    yaml.Node `yaml:"mqtt"`
		RTSP    yaml.Node `yaml:"rtsp"`
	}
	loginKeys struct {
		User         string `yaml:"user"`
		PasswordEnv  string `yaml:"password-env"`
		PasswordFile string `yaml:"password-file"`
	}
	cameraKeys struct {
		loginKeys `yaml:",inline"`
		URL       address   `yaml:"url"`
		Timeout   duration  `yaml:"timeout"`
		Serve     bool      `yaml:"serve"`
		Record    yaml.Node `yaml:"record"`
		Denoise   yaml.Node `yaml:"mgdenoise"`
		Flow      yaml.Node `yaml:"mgflow"`
		Match     yaml.Node `yaml:"eigenmatch"`
	}
	recordKeys struct {
		Folder  string   `yaml:"folder"`
		Segment duration `yaml:"segment"`
		Keep    duration `yaml:"keep"`
	}
	mqttKeys struct {
		loginKeys `yaml:",inline"`
		URL       address `yaml:"url"`
		Name      string  `yaml:"name"`
		Discovery bool    `yaml:"discovery"`
		Snapshots bool    `yaml:"snapshots"`
	}
	rtspKeys struct {
		loginKeys `yaml:",inline"`
		Listen    string `yaml:"listen"`
	}
)

type duration time.Duration

func (d *duration) UnmarshalYAML(n *yaml.Node) error {
	parsed, err := time.ParseDuration(n.Value)
	if err != nil || parsed < time.Second {
		return at(n, "expected a time of a second or more, with its unit, such as 30s, 5m or 72h")
	}
	*d = duration(parsed)
	return nil
}

type address struct{ url *url.URL }

func (a *address) UnmarshalYAML(n *yaml.Node) (err error) {
	if a.url, err = parseURL(strings.TrimSpace(n.Value)); err != nil {
		return at(n, "%v", err)
	}
	return nil
}
