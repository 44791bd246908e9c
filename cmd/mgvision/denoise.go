package main

import (
	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

func denoiseCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("mgdenoise")
	if err != nil {
		return nil, err
	}
	return properties.addTo(&cli.Command{
		Name:      "denoise",
		Usage:     "remove the noise from a picture, a folder of pictures, a video or a URI",
		ArgsUsage: "IN OUT",
		Description: "OUT's extension picks the format:\n" +
			"  for a picture, " + picture.Extensions + "\n" +
			"  for a video, " + media.Extensions + "\n" +
			"For a folder, OUT is a folder. " + pipesHelp + "\nThe options after --quality are the properties of mgdenoise.",
		Flags: encodingFlags(),
	}, denoise), nil
}

func denoise(c *cli.Context, properties map[string]string) error {
	return convert(c, properties, func(in, out string, options pipelines.VideoOptions) error {
		return pipelines.Denoise(c.Context, in, out, pipelines.DenoiseOptions{
			Properties: options.Properties, Codec: options.Codec, Quality: options.Quality, Progress: options.Progress, Notice: options.Notice,
		})
	})
}
