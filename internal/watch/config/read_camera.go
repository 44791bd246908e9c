package config

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"
)

func (r reader) camera(name string, n *yaml.Node) (c Camera, err error) {
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return c, at(n, "a camera's name is one line of 1 to %d bytes", maxName)
	}
	keys, err := decodeKeys[cameraKeys](n)
	if err != nil {
		return c, err
	}
	c = Camera{Name: name, Timeout: time.Duration(keys.Timeout), Serve: keys.Serve}
	if c.URL = keys.URL.url; c.URL == nil {
		return c, at(n, "the camera %s has no url", name)
	}
	c.TLS = TLS{CAFile: r.path(keys.CAFile), Fingerprint: string(keys.Fingerprint)}
	var faults [7]error
	c.Denoise, faults[0] = r.properties("mgdenoise", &keys.Denoise)
	c.Flow, faults[1] = r.properties("mgflow", &keys.Flow)
	c.Models, faults[2] = r.models(&keys.Match)
	c.Record, faults[3] = r.record(&keys.Record)
	c.Clips, faults[4] = r.clips(&keys.Clips)
	c.Login, faults[5] = r.login(n, keys.loginKeys, c.URL)
	c.Stabilize, faults[6] = r.properties("mgstabilize", &keys.Stabilize)
	c.complete()
	secure := c.URL.Scheme == "rtsps"
	if c.Clips != nil && c.Clips.Source != nil {
		large := c.Clips.Source
		if large.adoptLogin(); large.User == "" || large.User == c.User && large.literal == "" {
			large.Login = c.Login
		}
		large.TLS, secure = c.TLS, secure || large.URL.Scheme == "rtsps"
	}
	if c.TLS != (TLS{}) && !secure {
		return c, at(n, "ca-file and fingerprint are for a url that starts with rtsps://")
	}
	return c, cmp.Or(faults[:]...)
}

// models reads one eigenmatch, or a list of them.
func (r reader) models(n *yaml.Node) (models []Model, err error) {
	var list []yaml.Node
	if n.IsZero() {
		return nil, nil
	} else if n.ShortTag() != "!!seq" {
		list = append(list, *n)
	} else if err := decode(n, &list); err != nil {
		return nil, err
	}
	for _, item := range list {
		properties, err := r.properties("eigenmatch", &item)
		if err != nil {
			return nil, err
		}
		models = append(models, Model{Properties: properties})
	}
	return models, nil
}

func (r reader) clips(n *yaml.Node) (*Clips, error) {
	if n.IsZero() {
		return nil, nil
	}
	keys, err := decodeKeys[clipKeys](n)
	c := DefaultClips()
	c.Before, c.After = time.Duration(*cmp.Or(keys.Before, new(margin(c.Before)))), time.Duration(*cmp.Or(keys.After, new(margin(c.After))))
	c.Length, c.Sound = cmp.Or(time.Duration(keys.Length), c.Length), *cmp.Or(keys.Sound, new(true))
	if keys.URL.url != nil {
		c.Source = &Source{URL: keys.URL.url}
	}
	if err == nil && c.Length > time.Hour {
		err = at(n, "a clip's length is at most 1h")
	}
	return c, err
}

func (r reader) properties(factory string, n *yaml.Node) (Properties, error) {
	if n.IsZero() {
		return nil, nil
	}
	given, err := entries(n)
	if err != nil {
		return nil, err
	}
	properties := Properties{}
	for _, e := range given {
		var value string
		if err := decode(e.value, &value); err != nil {
			return nil, err
		}
		if n, err := strconv.ParseUint(value, 0, 63); err == nil && e.name == "hold_time" {
			value = time.Duration(n).String() // so spelt, format 1 takes any number of nanoseconds
		}
		e.name = strings.ReplaceAll(e.name, "_", "-") // GObject takes either, so both must mean one property here too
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
