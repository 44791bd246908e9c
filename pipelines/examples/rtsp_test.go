package examples

import "testing"

func TestCamera(t *testing.T) {
	usePlugin(t)
	// A patterned square slides within itself, in the right half of a still picture.
	url := start(t, python, "testdata/camera.py", `( videotestsrc is-live=true pattern=circular horizontal-speed=2 !
		video/x-raw,format=I420,width=96,height=96,framerate=10/1 ! videobox left=-200 right=-24 top=-72 bottom=-72 !
		x264enc tune=zerolatency key-int-max=10 ! rtph264pay name=pay0 config-interval=-1 )`)("rtsp://")
	t.Setenv("SINK", "fakesink")
	start(t, "./camera.sh", url)("mgflow-motion", "zone=(string)right", "active=(boolean)true")
}
