package main

import (
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/pipelines"
)

// maxShards bounds the work of finding a camera's shard.
const maxShards = 10000

// withCameraFlags adds those that say how a camera is analyzed, and has action get the elements that they ask for.
func withCameraFlags(command *cli.Command, action func(c *cli.Context, elements map[string]map[string]string) error) (*cli.Command, error) {
	properties, err := newPropertyFlags("mgflow")
	if err != nil {
		return nil, err
	}
	properties.only("preset", "zones", "ignore", "lines", "sensitivity", "zone-sensitivity", "min-area", "hold-time", "alarms", "alarm-time")
	for name, value := range config.FlowDefaults {
		properties.showDefault(name, value)
	}
	command.Flags = slices.Concat(command.Flags, []cli.Flag{
		&cli.BoolFlag{Name: "stabilize", Usage: "run mgstabilize first, to hold the view"},
		&cli.BoolFlag{Name: "denoise", Usage: "run mgdenoise before the analysis"},
		&cli.StringFlag{Name: "model", Usage: "run eigenmatch with the file `MODEL`, from mgvision train"},
	})
	return properties.addTo(command, func(c *cli.Context, properties map[string]string) error {
		elements := map[string]map[string]string{}
		if len(properties) > 0 {
			elements["mgflow"] = properties
		}
		if c.Bool("stabilize") {
			elements["mgstabilize"] = nil
		}
		if c.Bool("denoise") {
			elements["mgdenoise"] = nil
		}
		if c.IsSet("model") {
			elements["eigenmatch"] = map[string]string{"model": c.String("model")}
		}
		return action(c, elements)
	}), nil
}

func watchCommand() (*cli.Command, error) {
	return withCameraFlags(&cli.Command{
		Name:      "watch",
		Usage:     "turn cameras into events and clips, with a page to see them on",
		ArgsUsage: "CONFIG|URL...",
		Description: "Events are printed as JSON lines. CONFIG is a YAML file of cameras, which can also ask for MQTT, RTSP and\n" +
			"recordings; SIGHUP reads it again.\n" +
			"The options after --shard are for cameras given as URLs; those after --model are properties of mgflow.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "listen", Value: "127.0.0.1:9464", Usage: "serve the page, /metrics and /healthz at `ADDR`; empty for none"},
			&cli.StringFlag{Name: "shard", Value: "0/1", Usage: "watch share I of N of the cameras, given as `I/N` with I from 0"},
			&cli.StringFlag{Name: "clips", Usage: "keep a clip and a picture of each visit in `DIR`"},
			&cli.StringFlag{Name: "keep", Usage: "remove the clips that are older than `TIME`, such as 14d"},
			&cli.StringFlag{Name: "max-size", Usage: "remove the oldest clips while all are larger than `SIZE`, such as 20GB"},
		},
	}, watch)
}

func watch(c *cli.Context, elements map[string]map[string]string) (err error) {
	index, count, _ := strings.Cut(c.String("shard"), "/")
	shard, badIndex := strconv.Atoi(index)
	shards, badCount := strconv.Atoi(count)
	switch {
	case c.NArg() == 0:
		return misuse(c, "watch needs a configuration file or a camera's URL")
	case badIndex != nil || badCount != nil || shard < 0 || shard >= shards || shards > maxShards:
		return misuse(c, "--shard cannot be %q; give I/N, with I from 0 to N-1 and N up to %d", c.String("shard"), maxShards)
	case (c.IsSet("keep") || c.IsSet("max-size")) && c.String("clips") == "":
		return misuse(c, "--keep and --max-size need --clips DIR")
	}
	stderr := newImpatientWriter(c.Context, c.App.ErrWriter)
	options := pipelines.WatchOptions{
		Elements: elements, Listen: c.String("listen"), Shard: shard, Shards: shards, Clips: c.String("clips"),
		Notice: func(text string) { say(stderr, text) },
	}
	if options.Keep, err = config.ParseDuration(c.String("keep")); err != nil && c.IsSet("keep") {
		return misuse(c, "--keep: %v", err)
	}
	if options.MaxSize, err = config.ParseSize(c.String("max-size")); err != nil && c.IsSet("max-size") {
		return misuse(c, "--max-size: %v", err)
	}
	options.Reload = hangUps(c.Context)
	signal.Ignore(syscall.SIGPIPE) // a reader that leaves is then an error, after which the recordings are closed
	lines := json.NewEncoder(newImpatientWriter(c.Context, c.App.Writer))
	return pipelines.Watch(c.Context, c.Args().Slice(), options, func(e pipelines.WatchEvent) error { return lines.Encode(e) })
}

// hangUps takes SIGHUP from what would end the tool, and gives a value for each.
func hangUps(ctx context.Context) <-chan struct{} {
	signals, reloads := make(chan os.Signal, 1), make(chan struct{})
	signal.Ignore(syscall.SIGHUP)
	signal.Notify(signals, syscall.SIGHUP)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-signals:
			}
			select {
			case <-ctx.Done():
			case reloads <- struct{}{}:
			}
		}
	}()
	return reloads
}
