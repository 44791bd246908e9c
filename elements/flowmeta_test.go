package elements

import (
	"errors"
	"reflect"
	"runtime"
	"testing"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/elements/internal/flowresult"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func TestFlowMetaHasItsFields(t *testing.T) {
	got := gsttest.New(t, "mgflow backend=cpu grid-size=4").Push(clip("I420", small, 1)[0]).Metas["MgFlowMeta"]
	if want := (gsttest.Fields{
		"vectors": make([]byte, 17*256), "width": 25, "height": 17, "stride": 256, "grid-size": 4,
		"confidence": make([]byte, 17*64), "confidence-stride": 64, "global-x": 0.0, "global-y": 0.0, "scene-cut": false,
		"global-rotation": 0.0, "global-zoom": 1.0, "reference-timestamp": gstbridge.NoTime,
	}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestFlowMetaStaysRightOrIsDropped(t *testing.T) {
	frames := changed(pan("I420", small, 1, 3, -2, 2), func(f *gsttest.Frame) { f.Caps = "pixel-aspect-ratio=1/1" })
	want := flows(t, gsttest.New(t, "mgflow backend=cpu"), frames)[1]
	for chain, kept := range map[string]bool{
		"tee name=t ! fakesink async=false t. ! identity ts-offset=1": true, // copies the buffer
		"videoconvert ! capsfilter caps=video/x-raw,format=RGB":       true,
		"mgdenoise backend=cpu":  true,
		"videoscale ! videocrop": true, // neither has anything to do

		"videoscale ! capsfilter caps=video/x-raw,width=50,height=34":                        false,
		"videoscale ! capsfilter caps=video/x-raw,width=98,height=66,pixel-aspect-ratio=2/1": false, // adds borders
		"videocrop left=10":               false,
		"videoflip video-direction=horiz": false,
		"videoflip video-direction=90r":   false,
	} {
		h := gsttest.New(t, "mgflow backend=cpu ! "+chain)
		h.Hold(frames[0])
		got, err := ReadFlow(h.Hold(frames[1]).Buffer())
		if kept && !reflect.DeepEqual(got, want) || !kept && !errors.Is(err, ErrNoMeta) {
			t.Errorf("after %s: want kept to be %v; the error is %v", chain, kept, err)
		}
	}
}

func TestFlowMetaCrossesAQueue(t *testing.T) {
	pipeline, err := gst.NewPipelineFromString("videotestsrc num-buffers=9 ! mgflow backend=cpu ! queue ! fakesink name=end")
	if err != nil {
		t.Fatal(err)
	}
	end, _ := pipeline.GetElementByName("end")
	read := 0
	end.GetStaticPad("sink").AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		if _, err := ReadFlow(info.GetBuffer()); err == nil {
			read++
		}
		return gst.PadProbeOK
	})
	defer runtime.KeepAlive(pipeline)
	_ = pipeline.SetState(gst.StatePlaying) // a failure is also posted
	pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageEOS|gst.MessageError)
	if err := pipeline.SetState(gst.StateNull); err != nil || read != 9 {
		t.Errorf("%d of 9 metas were read; %v", read, err)
	}
}

func TestALaterFlowReplacesTheMeta(t *testing.T) {
	for _, output := range []string{"video", "arrows"} {
		held := gsttest.New(t, "mgflow backend=cpu ! mgflow backend=cpu grid-size=8 output="+output).Hold(clip("I420", small, 1)[0])
		metas := 0
		held.Buffer().ForEachMeta(func(meta *gst.Meta) bool {
			if meta.Info().Type().Name() == flowresult.Meta.Name {
				metas++
			}
			return true
		})
		if side := mustReadFlow(t, held).GridSize; metas != 1 || side != 8 {
			t.Errorf("output=%s: %d metas, and a grid-size of %d", output, metas, side)
		}
	}
}

// address returns where a held buffer's vectors lie.
func address(t *testing.T, held gsttest.Held) (at uintptr) {
	fields, _ := flowresult.Meta.Find(gstbridge.BufferOf(held.Buffer()))
	if err := fields.ReadBytes("vectors", func(b []byte) error {
		at = uintptr(unsafe.Pointer(&b[0]))
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return at
}

func TestFlowMetasAreReusedOnlyOnceReleased(t *testing.T) {
	eachBackend(t, func(t *testing.T, mgflow string) {
		frames := clip("GRAY8", small, 7)
		want := flows(t, gsttest.New(t, mgflow), frames)
		h := gsttest.New(t, mgflow)
		var held []gsttest.Held
		for _, frame := range frames {
			held = append(held, h.Hold(frame))
		}
		at := address(t, held[6])
		held[6].Release()
		h.Flush()
		if next := h.Hold(frames[0]); address(t, next) != at || at%64 != 0 || !isBlank(mustReadFlow(t, next)) {
			t.Errorf("the vectors at %#x were not reused for a blank frame", at)
		}
		h.Close()
		for i := range held[:6] {
			if !reflect.DeepEqual(mustReadFlow(t, held[i]), want[i]) {
				t.Errorf("the meta of frame %d changed while it was held", i)
			}
		}
	})
}

func TestFlowAt1080pStaysSmall(t *testing.T) {
	frames := pan("NV12", ct.Size(1920, 1080), 1, 3, 0, 2)
	before, _ := gsttest.Usage(t)
	h := gsttest.New(t, "mgflow backend=cpu")
	last := h.Hold(frames[0])
	for i := range 16 {
		next := h.Hold(frames[i%2]) // as a sink holds its last frame
		last.Release()
		last = next
	}
	if after, _ := gsttest.Usage(t); after-before > 200<<20 {
		t.Errorf("the stream takes %d MB", (after-before)>>20)
	}
}

func TestReadFlowRefusesWhatIsNoFlow(t *testing.T) {
	frame := clip("I420", small, 1)[0]
	for _, buffer := range []*gst.Buffer{nil, gsttest.New(t, "identity").Hold(frame).Buffer()} {
		if _, err := ReadFlow(buffer); !errors.Is(err, ErrNoMeta) {
			t.Errorf("got %v", err)
		}
	}
	h := gsttest.New(t, "mgflow backend=cpu")
	for field, value := range map[string]int{"height": 67, "width": -1, "stride": 8, "confidence-stride": 1 << 30, "vectors": 0} {
		buffer := h.Hold(frame).Buffer()
		fields, _ := flowresult.Meta.Find(gstbridge.BufferOf(buffer))
		fields.SetInt(field, value)
		_, err := ReadFlow(buffer)
		wantError(t, err, "MgFlowMeta")
	}
}

func TestFlowAt(t *testing.T) {
	f := Flow{Width: 2, Height: 2, Vectors: []float32{1, 2, 3, 4, 5, 6, 7, 8}}
	for at, want := range map[[2]int][2]float32{{1, 0}: {3, 4}, {0, 1}: {5, 6}, {2, 0}: {}, {0, 2}: {}, {-1, 1}: {}} {
		if u, v := f.At(at[0], at[1]); [2]float32{u, v} != want {
			t.Errorf("At%v is (%v, %v)", at, u, v)
		}
	}
}
