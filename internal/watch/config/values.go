package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"
)

// ParseDuration reads a time of a second or more, in Go's units or in days, weeks or years.
func ParseDuration(text string) (time.Duration, error) {
	parsed, err := time.ParseDuration(text)
	if long, failure := model.ParseDuration(text); err != nil && failure == nil {
		parsed = time.Duration(long)
	}
	if parsed < time.Second {
		return 0, errors.New("expected a time of a second or more, with its unit, such as 30s, 5m, 72h or 7d")
	}
	return parsed, nil
}

// ParseSize reads a number of bytes with its unit.
func ParseSize(text string) (int64, error) {
	parsed, err := humanize.ParseBytes(text)
	// The library would take 1,5GB for 15.
	if err != nil || strings.Contains(text, ",") || !strings.ContainsFunc(text, unicode.IsLetter) || parsed < 1000 || parsed > math.MaxInt64 {
		return 0, errors.New("expected a size with its unit and no comma, such as 500MB, 20GB or 1.5TB")
	}
	return int64(parsed), nil
}

// atNode gives an error, if there is one, the node's line.
func atNode(n *yaml.Node, err error) error {
	if err != nil {
		return at(n, "%v", err)
	}
	return nil
}

type duration time.Duration

func (d *duration) UnmarshalYAML(n *yaml.Node) error {
	parsed, err := ParseDuration(n.Value)
	*d = duration(parsed)
	return atNode(n, err)
}

// margin is a time before or after a visit.
type margin time.Duration

func (m *margin) UnmarshalYAML(n *yaml.Node) error {
	parsed, err := time.ParseDuration(n.Value)
	if *m = margin(parsed); err != nil || parsed < 0 || parsed > 5*time.Minute {
		return at(n, "expected a time from 0s to 5m, with its unit")
	}
	return nil
}

type size int64

func (s *size) UnmarshalYAML(n *yaml.Node) error {
	parsed, err := ParseSize(n.Value)
	*s = size(parsed)
	return atNode(n, err)
}

type address struct{ url *url.URL }

func (a *address) UnmarshalYAML(n *yaml.Node) (err error) {
	a.url, err = parseURL(strings.TrimSpace(n.Value))
	return atNode(n, err)
}

type fingerprint string

func (f *fingerprint) UnmarshalYAML(n *yaml.Node) error {
	sum, err := hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(n.Value))
	if *f = fingerprint(hex.EncodeToString(sum)); err != nil || len(sum) != sha256.Size {
		return at(n, "expected a certificate's SHA-256 fingerprint: 64 hexadecimal digits, with or without colons")
	}
	return nil
}

// prefix is the first levels of MQTT topics.
type prefix string

func (p *prefix) UnmarshalYAML(n *yaml.Node) error {
	if *p = prefix(strings.TrimRight(n.Value, "/")); *p == "" || strings.ContainsAny(n.Value, "+#$") || strings.ContainsFunc(n.Value, unicode.IsControl) {
		return at(n, "expected the start of a topic, such as home/cameras, with no + # or $")
	}
	return nil
}
