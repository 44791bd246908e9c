package pipelines_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mgvision/mgvision/pipelines"
)

func ExampleDenoise() {
	err := pipelines.Denoise(context.Background(), "night.mp4", "clean.mp4", pipelines.DenoiseOptions{
		Properties: map[string]string{"preset": "best"},
		Progress:   func(p pipelines.Progress) { fmt.Printf("\r%d frames", p.Done) },
		Notice:     func(line string) { log.Print(line) },
	})
	if err != nil {
		log.Print(err)
	}
}
