package examples

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// freeSRTAddress returns an address on loopback that nothing uses.
func freeSRTAddress(t *testing.T) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	return "srt://" + socket.LocalAddr().String()
}

func TestBroadcastOverSRT(t *testing.T) {
	usePlugin(t)
	const size = "video/x-raw,format=I420,width=192,height=144,framerate=10/1"
	model := train(t, map[string]string{"bars": "videotestsrc pattern=smpte75 ! " + size})
	in, out := freeSRTAddress(t), freeSRTAddress(t)
	sender := gsttest.Parse(t, fmt.Sprintf(`%s name=camera is-live=true ! %s,interlace-mode=interleaved !
		x264enc tune=zerolatency pass=quant quantizer=12 key-int-max=5 ! h264parse ! queue ! mux.
		audiotestsrc is-live=true ! avenc_aac ! aacparse ! queue ! mux.
		mpegtsmux name=mux alignment=7 ! srtsink uri=%s?mode=listener localaddress=127.0.0.1 wait-for-connection=false`, grainy, size, in)).Start()
	receiver := gsttest.Parse(t, fmt.Sprintf(`srtsrc uri=%s?mode=listener localaddress=127.0.0.1 ! tsdemux name=demux
		demux. ! audio/mpeg ! queue name=sound ! fakesink async=false
		demux. ! video/x-h264 ! queue ! h264parse ! avdec_h264 max-threads=1`, out)+toTest)
	sound := receiver.Record("sound")
	receiver.Start()
	await := start(t, "./broadcast.sh", model, in, out)

	last := time.Duration(-1)
	for range 10 {
		f := receiver.Pull()
		if noise := grain(f, 0); noise > 3 || f.Time <= last || f.Width != 192 || f.Flags&gsttest.Interlaced == 0 {
			t.Fatalf("after %v came a frame at %v with noise of %.1f, flags %#x and caps %s", last, f.Time, noise, f.Flags, f.Caps)
		}
		last = f.Time
	}
	if got := sound(); len(got) == 0 || !strings.Contains(got[0], "audio/mpeg") {
		t.Errorf("the sound is %q", got)
	}

	sender.Set("camera", "foreground-color", "0xffffffff")
	sender.Set("camera", "background-color", "0xff000000")
	sender.Set("camera", "pattern", "smpte75")
	await("mgflow-cut")
	await("eigenmatch", " label=(string)bars")
}
