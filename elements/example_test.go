package elements_test

import (
	"fmt"
	"log"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/elements"
)

func ExampleReadFlow() {
	if err := elements.Register(); err != nil {
		log.Fatal(err)
	}
	pipeline, err := gst.NewPipelineFromString(
		"videotestsrc pattern=circular horizontal-speed=-3 num-buffers=3 ! mgflow name=flow grid-size=4 ! fakesink")
	if err != nil {
		log.Fatal(err)
	}
	element, err := pipeline.GetElementByName("flow")
	if err != nil {
		log.Fatal(err)
	}
	element.GetStaticPad("src").AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		flow, err := elements.ReadFlow(info.GetBuffer())
		if err != nil {
			log.Fatal(err)
		}
		u, _ := flow.At(flow.Width/2, flow.Height/2)
		fmt.Printf("%dx%d vectors; the centre moves %.0f pixels to the right\n", flow.Width, flow.Height, u)
		return gst.PadProbeOK
	})

	if err := pipeline.SetState(gst.StatePlaying); err != nil {
		log.Fatal(err)
	}
	if end := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageEOS|gst.MessageError); end.Type() == gst.MessageError {
		log.Fatal(end.ParseError())
	}
	if err := pipeline.SetState(gst.StateNull); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 80x60 vectors; the centre moves 0 pixels to the right
	// 80x60 vectors; the centre moves 3 pixels to the right
	// 80x60 vectors; the centre moves 3 pixels to the right
}

func ExampleReadMatch() {
	if err := elements.Register(); err != nil {
		log.Fatal(err)
	}
	// mgvision train made the model from two folders, bars and black, with a picture in each.
	pipeline, err := gst.NewPipelineFromString(`concat name=air ! eigenmatch name=match model=testdata/slates.eigen ! fakesink
		videotestsrc num-buffers=1 pattern=smpte ! air.
		videotestsrc num-buffers=1 pattern=pinwheel ! air.
		videotestsrc num-buffers=1 pattern=black ! air.`)
	if err != nil {
		log.Fatal(err)
	}
	element, err := pipeline.GetElementByName("match")
	if err != nil {
		log.Fatal(err)
	}
	element.GetStaticPad("src").AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		match, err := elements.ReadMatch(info.GetBuffer())
		if err != nil {
			log.Fatal(err)
		}
		if match.Label == "" {
			fmt.Println("unknown")
		} else {
			fmt.Printf("%s, with an error of %.1f\n", match.Label, match.Error)
		}
		return gst.PadProbeOK
	})

	if err := pipeline.SetState(gst.StatePlaying); err != nil {
		log.Fatal(err)
	}
	if end := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageEOS|gst.MessageError); end.Type() == gst.MessageError {
		log.Fatal(end.ParseError())
	}
	if err := pipeline.SetState(gst.StateNull); err != nil {
		log.Fatal(err)
	}
	// Output:
	// bars, with an error of 0.0
	// unknown
	// black, with an error of 0.0
}
