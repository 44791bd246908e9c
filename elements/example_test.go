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
