package gstbridge_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

func TestDescribeProperties(t *testing.T) {
	gst.Init(nil)
	described := map[string]gstbridge.PropertyInfo{}
	for _, factory := range []string{"identity", "queue"} {
		infos, err := gstbridge.DescribeProperties(factory)
		if err != nil {
			t.Fatal(err)
		}
		for _, info := range infos {
			if info.Blurb == "" {
				t.Errorf("%s has no blurb", info.Name)
			}
			info.Blurb = ""
			described[info.Name] = info
		}
	}
	for _, want := range []gstbridge.PropertyInfo{
		{Name: "drop-probability", Kind: gstbridge.ValueNumber, Default: "0", Max: 1},
		{Name: "error-after", Kind: gstbridge.ValueInteger, Default: "-1", Min: -1, Max: 1<<31 - 1},
		{Name: "dump", Kind: gstbridge.ValueBool, Default: "false"},
		{Name: "leaky", Kind: gstbridge.ValueChoice, Default: "no", Choices: []string{"no", "upstream", "downstream"}},
	} {
		if got := described[want.Name]; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	for _, name := range []string{"name", "qos", "last-message"} {
		if _, listed := described[name]; listed {
			t.Errorf("%s is inherited or read-only, yet listed", name)
		}
	}
}

func TestSetFromText(t *testing.T) {
	gst.Init(nil)
	const path = `"a b" \ ! é%20`
	for _, c := range []struct {
		factory, name, text string
		value               any
		refusal             string
	}{
		{"identity", "error-after", "010", 10, ""},
		{"identity", "drop-probability", "0.5", float32(0.5), ""},
		{"identity", "dump", "true", true, ""},
		{"filesink", "location", path, path, ""},
		{"identity", "drop-probability", "NaN", nil, "a number from 0 to 1"},
		{"identity", "drop-probability", "2", nil, "a number from 0 to 1"},
		{"identity", "sleep-time", "-1", nil, "a whole number from 0 up"},
		{"identity", "dump", "perhaps", nil, "true or false"},
		{"queue", "leaky", "1", nil, "one of no, upstream, downstream"},
		{"identity", "last-message", "x", nil, `identity has no property "last-message"`},
	} {
		element, err := gst.NewElement(c.factory)
		if err != nil {
			t.Fatal(err)
		}
		err = gstbridge.SetFromText(element, c.name, c.text)
		if c.refusal != "" {
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s=%s gave %v; want %q", c.name, c.text, err, c.refusal)
			}
		} else if got, _ := element.GetProperty(c.name); err != nil || got != c.value {
			t.Errorf("%s=%s gave %v, %v; want %v", c.name, c.text, got, err, c.value)
		}
	}
}
