package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/mgvision/mgvision/pipelines"
)

// barSteps is the length of a full bar.
const barSteps = 1000

// display shows notices on standard error and, if that is a terminal, a
// progress bar below them. A failure to draw is no reason to stop the work, so
// the bar's errors are dropped.
type display struct {
	stderr   io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
	endless  bool // the bar is a spinner
}

func newDisplay(stderr io.Writer) *display {
	file, ok := stderr.(*os.File)
	return &display{stderr: stderr, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

// progress takes a negative fraction while the length is unknown.
func (d *display) progress(done int, fraction float64) {
	if !d.terminal {
		return
	}
	if endless := fraction < 0; d.bar == nil || endless != d.endless {
		d.clear()
		steps := barSteps
		if d.endless = endless; endless {
			steps = -1
		}
		d.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(d.stderr),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine of its own
			progressbar.OptionSetPredictTime(!endless),
			progressbar.OptionSetWidth(30))
	}
	d.bar.Describe(fmt.Sprintf("%6d done", done))
	// A bar that fills up stops drawing, and an encoder may still be at work.
	_ = d.bar.Set(min(int(max(fraction, 0)*barSteps), barSteps-1))
}

func (d *display) follow(p pipelines.Progress) { d.progress(p.Done, p.Fraction) }

func (d *display) notice(line string) {
	d.clear()
	say(d.stderr, line)
}

// clear wipes the bar from its line, until the next progress.
func (d *display) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}
