package config

import "go.yaml.in/yaml/v3"

// The maps of version 1. A key that is read further is a Node, which is zero if the key is absent.
type (
	fileKeys struct {
		Version string    `yaml:"version"`
		Cameras yaml.Node `yaml:"cameras"`
		MQTT    yaml.Node `yaml:"mqtt"`
		RTSP    yaml.Node `yaml:"rtsp"`
		Storage yaml.Node `yaml:"storage"`
		Web     yaml.Node `yaml:"web"`
	}
	loginKeys struct {
		passwordKeys `yaml:",inline"`
		User         string `yaml:"user"`
	}
	passwordKeys struct {
		PasswordEnv  string `yaml:"password-env"`
		PasswordFile string `yaml:"password-file"`
	}
	cameraKeys struct {
		loginKeys   `yaml:",inline"`
		URL         address     `yaml:"url"`
		Timeout     duration    `yaml:"timeout"`
		CAFile      string      `yaml:"ca-file"`
		Fingerprint fingerprint `yaml:"fingerprint"`
		Clips       yaml.Node   `yaml:"clips"`
		Serve       bool        `yaml:"serve"`
		Record      yaml.Node   `yaml:"record"`
		Stabilize   yaml.Node   `yaml:"mgstabilize"`
		Denoise     yaml.Node   `yaml:"mgdenoise"`
		Flow        yaml.Node   `yaml:"mgflow"`
		Match       yaml.Node   `yaml:"eigenmatch"`
	}
	recordKeys struct {
		Folder  string   `yaml:"folder"`
		Segment duration `yaml:"segment"`
		Keep    duration `yaml:"keep"`
	}
	clipKeys struct {
		URL    address  `yaml:"url"`
		Before *margin  `yaml:"before"`
		After  *margin  `yaml:"after"`
		Length duration `yaml:"length"`
		Sound  *bool    `yaml:"sound"`
	}
	storageKeys struct {
		Folder  string   `yaml:"folder"`
		Keep    duration `yaml:"keep"`
		MaxSize size     `yaml:"max-size"`
	}
	mqttKeys struct {
		loginKeys       `yaml:",inline"`
		URL             address `yaml:"url"`
		Name            string  `yaml:"name"`
		CAFile          string  `yaml:"ca-file"`
		CertFile        string  `yaml:"cert-file"`
		KeyFile         string  `yaml:"key-file"`
		Prefix          prefix  `yaml:"prefix"`
		DiscoveryPrefix prefix  `yaml:"discovery-prefix"`
		Discovery       bool    `yaml:"discovery"`
		Snapshots       bool    `yaml:"snapshots"`
	}
	rtspKeys struct {
		loginKeys `yaml:",inline"`
		Listen    string `yaml:"listen"`
	}
)
