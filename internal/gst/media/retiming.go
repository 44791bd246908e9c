package media

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// Retiming is a change of the frame rate or of the speed. A nil one changes nothing.
type Retiming struct {
	Rate  Ratio   // zero keeps the input's
	Speed float64 // which the sound follows, at its own pitch
}

// ParseRate reads a frame rate, such as 50 or 60000/1001. NTSC's rates may be rounded, as in 29.97.
func ParseRate(text string) (Ratio, error) {
	rate, ok := new(big.Rat).SetString(text)
	if !ok || rate.Cmp(big.NewRat(1, 100)) < 0 || rate.Cmp(big.NewRat(1000, 1)) > 0 || max(rate.Num().BitLen(), rate.Denom().BitLen()) > 31 {
		return Ratio{}, fmt.Errorf("fps cannot be %q; give a rate from 0.01 to 1000, such as 50 or 60000/1001", text)
	}
	fps, _ := rate.Float64()
	if whole := math.Round(fps); whole >= 24 && math.Abs(fps-whole/1.001) < 0.005 {
		return Ratio{1000 * int(whole), 1001}, nil
	}
	return Ratio{int(rate.Num().Int64()), int(rate.Denom().Int64())}, nil
}

func (r *Retiming) changesSpeed() bool { return r != nil && r.Speed != 1 }

// keepsSound reports whether the speed is within the range of the element pitch.
func (r *Retiming) keepsSound() bool { return r == nil || r.Speed >= 0.1 && r.Speed <= 10 }

// sound returns the elements that keep raw sound in step.
func (r *Retiming) sound() []Element {
	if !r.changesSpeed() {
		return nil
	}
	return []Element{element("audioconvert"), element("audioresample"), element("pitch", "tempo", strconv.FormatFloat(r.Speed, 'g', -1, 64))}
}

// before returns the elements that make a frame of each field, and what the video then is.
func (r *Retiming) before(p *pipeline, info VideoInfo) ([]Element, VideoInfo) {
	if r == nil || !info.interlaced {
		return nil, info
	}
	if p.say("%s: deinterlaced, to make frames between its fields", p.input); info.depth > 8 {
		p.say("%s: GStreamer's deinterlacer holds 8 of the video's %d bits", p.input, info.depth)
	}
	elements := append(info.toHost(), element("videoconvert"), element("deinterlace", "method", "yadif"))
	info.interlaced, info.mixed, info.onGPU, info.depth = false, false, false, 8
	return elements, info
}

// after returns the elements that ask for the frame rate, and what the video then is.
func (r *Retiming) after(info VideoInfo) ([]Element, VideoInfo) {
	if r == nil {
		return nil, info
	}
	memory := "video/x-raw"
	if info.Rate = cmp.Or(r.Rate, info.Rate.orDefault()); info.onGPU {
		memory = cudaVideo
	}
	return []Element{capsFilter("%s,framerate=%s", memory, info.Rate)}, info
}
