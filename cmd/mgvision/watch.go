package main

import (
	"encoding/json"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/pipelines"
)

// maxShards bounds the work of finding a camera's shard.
const maxShards = 10000

func watchCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("mgflow")
	if err != nil {
		return nil, err
	}
	properties.only("preset", "zones", "ignore", "lines", "sensitivity", "min-area", "hold-time", "alarms", "alarm-time")
	for name, value := range config.FlowDefaults {
		properties.showDefault(name, value)
	}
	return properties.addTo(&cli.Command{
		Name:      "watch",
		Usage:     "turn cameras into events, printed as JSON lines",
		ArgsUsage: "CONFIG|URL...",
		Description: "CONFIG is a YAML file of cameras, which can also ask for MQTT, RTSP and recordings.\n" +
			"The options after --shard are for cameras given as URLs; those after --model are properties of mgflow.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "listen", Value: "127.0.0.1:9464", Usage: "serve /metrics and /healthz at `ADDR`; empty for none"},
			&cli.StringFlag{Name: "shard", Value: "0/1", Usage: "watch share I of N of the cameras, given as `I/N` with I from 0"},
			&cli.BoolFlag{Name: "denoise", Usage: "run mgdenoise first"},
			&cli.StringFlag{Name: "model", Usage: "run eigenmatch with the file `MODEL`, from mgvision train"},
		},
	}, watch), nil
}

func watch(c *cli.Context, properties map[string]string) error {
	index, count, _ := strings.Cut(c.String("shard"), "/")
	shard, badIndex := strconv.Atoi(index)
	shards, badCount := strconv.Atoi(count)
	switch {
	case c.NArg() == 0:
		return misuse(c, "watch needs a configuration file or a camera's URL")
	case badIndex != nil || badCount != nil || shard < 0 || shard >= shards || shards > maxShards:
		return misuse(c, "--shard cannot be %q; give I/N, with I from 0 to N-1 and N up to %d", c.String("shard"), maxShards)
	}
	elements := map[string]map[string]string{}
	if len(properties) > 0 {
		elements["mgflow"] = properties
	}
	if c.Bool("denoise") {
		elements["mgdenoise"] = nil
	}
	if c.IsSet("model") {
		elements["eigenmatch"] = map[string]string{"model": c.String("model")}
	}

	signal.Ignore(syscall.SIGPIPE) // a reader that leaves is then an error, after which the recordings are closed
	lines := json.NewEncoder(c.App.Writer)
	return pipelines.Watch(c.Context, c.Args().Slice(), pipelines.WatchOptions{
		Elements: elements, Listen: c.String("listen"), Shard: shard, Shards: shards,
		Notice: func(text string) { say(c.App.ErrWriter, text) },
	}, func(e pipelines.WatchEvent) error { return lines.Encode(e) })
}
