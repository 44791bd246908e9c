package elements_test

import (
	"fmt"
	"log"
	"runtime"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/elements"
)

// play runs a pipeline to its end, and shows visit each buffer that reaches its element named sink.
func play(description string, visit func(*gst.Buffer)) error {
	if err := elements.Register(); err != nil {
		return err
	}
	pipeline, err := gst.NewPipelineFromString(description)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(pipeline) // go-gst would let a finalizer free it during its last call
	sink, err := pipeline.GetElementByName("sink")
	if err != nil {
		return err
	}
	sink.GetStaticPad("sink").AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		visit(info.GetBuffer())
		return gst.PadProbeOK
	})
	_ = pipeline.SetState(gst.StatePlaying) // a failure is also posted, with its cause
	end := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageEOS|gst.MessageError)
	defer runtime.KeepAlive(end)
	if err = pipeline.SetState(gst.StateNull); end.Type() == gst.MessageError {
		return end.ParseError()
	}
	return err
}

func ExampleReadFlow() {
	const pan = "videotestsrc pattern=circular horizontal-speed=-3 num-buffers=3 ! mgflow grid-size=4 ! fakesink name=sink"
	err := play(pan, func(buffer *gst.Buffer) {
		flow, err := elements.ReadFlow(buffer)
		if err != nil {
			log.Fatal(err)
		}
		u, _ := flow.At(flow.Width/2, flow.Height/2)
		fmt.Printf("%dx%d vectors; the center moves %.0f pixels to the right\n", flow.Width, flow.Height, u)
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 80x60 vectors; the center moves 0 pixels to the right
	// 80x60 vectors; the center moves 3 pixels to the right
	// 80x60 vectors; the center moves 3 pixels to the right
}

func ExampleReadMatch() {
	// mgvision train made the model from two folders, bars and black, with a picture in each.
	const slates = `concat name=air ! eigenmatch model=testdata/slates.eigen ! fakesink name=sink
		videotestsrc num-buffers=1 pattern=smpte ! air.
		videotestsrc num-buffers=1 pattern=pinwheel ! air.
		videotestsrc num-buffers=1 pattern=black ! air.`
	err := play(slates, func(buffer *gst.Buffer) {
		switch match, err := elements.ReadMatch(buffer); {
		case err != nil:
			log.Fatal(err)
		case match.Label == "":
			fmt.Println("unknown")
		default:
			fmt.Printf("%s, with an error of %.1f\n", match.Label, match.Error)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// bars, with an error of 0.0
	// unknown
	// black, with an error of 0.0
}
