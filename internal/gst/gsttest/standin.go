package gsttest

// #include "gsttest.h"
import "C"

import "fmt"

// RegisterNVIDIACodecs adds stand-ins for the H.264 decoders of two cards, with the names and the ranks that they have
// from GStreamer 1.24, and if asked for the encoder. The emulator must be loaded.
func RegisterNVIDIACodecs(encoder bool) error {
	if err := LoadPlugin("nvcodec"); err != nil {
		return err
	}
	const decoder = "avdec_h264 output-corrupt=false max-threads=1 ! videoconvert ! cudaupload cuda-device-id=%d ! capsfilter name=memory"
	if C.register_stand_in(text("nvh264dec"), C.GST_RANK_PRIMARY+1, text(fmt.Sprintf(decoder, 0))) == 0 ||
		C.register_stand_in(text("nvh264device1dec"), C.GST_RANK_PRIMARY, text(fmt.Sprintf(decoder, 1))) == 0 ||
		encoder && C.register_stand_in(text("nvh264enc"), C.GST_RANK_NONE,
			text(`cudadownload ! video/x-raw ! x264enc pass=quant quantizer=20 bframes=0 option-string=deblock=-3,-3`)) == 0 {
		return fmt.Errorf("GStreamer %s refused a stand-in", Version())
	}
	return nil
}
