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

func ExampleFlow() {
	result, err := pipelines.Flow(context.Background(), "frame10.png", "frame11.png", "motion.flo", pipelines.FlowOptions{
		Properties: map[string]string{"preset": "best"},
		Truth:      "flow10.flo",
	})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%.2f px off\n", result.EndpointError)
}

func ExampleMatch() {
	ctx := context.Background()
	if _, err := pipelines.Train(ctx, "slates", "slates.eigen", pipelines.TrainOptions{}); err != nil {
		log.Print(err)
		return
	}
	err := pipelines.Match(ctx, "slates.eigen", []string{"air.ts"}, pipelines.MatchOptions{}, func(r pipelines.MatchResult) error {
		_, err := fmt.Println(r.Start, r.End, r.Label)
		return err
	})
	if err != nil {
		log.Print(err)
	}
}
