// Embed is a Go program with the elements built in, so it needs no plugin. For each frame of a video, it prints
// how the picture moves and what it shows:
//
//	go run ./pipelines/examples/embed slates.eigen clip.mp4
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/elements"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: embed MODEL VIDEO")
	}
	if err := describe(os.Stdout, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func describe(w io.Writer, model, video string) error {
	if err := elements.Register(); err != nil {
		return err
	}
	pipeline, err := gst.NewPipelineFromString(
		"filesrc name=in ! decodebin ! videoconvert ! mgdenoise ! mgflow grid-size=8 ! eigenmatch name=match ! fakesink")
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(pipeline) // go-gst would let a finalizer free it during its last call
	in, inErr := pipeline.GetElementByName("in")
	match, matchErr := pipeline.GetElementByName("match")
	if err := errors.Join(inErr, matchErr); err != nil {
		return err
	}
	// Set as properties, paths cannot be taken for pipeline syntax.
	if err := errors.Join(in.SetProperty("location", video), match.SetProperty("model", model)); err != nil {
		return err
	}

	// A probe borrows each buffer. A sample from an appsink would hold it until Go collects garbage.
	match.GetStaticPad("src").AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		if err := describeFrame(w, info.GetBuffer()); err != nil {
			match.Error("describing a frame", err)
		}
		return gst.PadProbeOK
	})

	_ = pipeline.SetState(gst.StatePlaying) // the bus has the cause of a failure
	end := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageEOS|gst.MessageError)
	defer runtime.KeepAlive(end)
	if end.Type() == gst.MessageError {
		err = end.ParseError()
	}
	return errors.Join(err, pipeline.SetState(gst.StateNull))
}

func describeFrame(w io.Writer, buffer *gst.Buffer) error {
	flow, err := elements.ReadFlow(buffer)
	if err != nil {
		return err
	}
	match, err := elements.ReadMatch(buffer)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "moves %+.1f, %+.1f; shows %q\n", flow.GlobalX, flow.GlobalY, match.Label)
	return err
}
