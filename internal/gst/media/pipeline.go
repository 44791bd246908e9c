// Package media builds and runs the GStreamer pipelines behind the tool: it
// decodes a video, sends frames or pictures through elements, and encodes the
// result. GStreamer must be initialized first.
//
// Pipelines are made of element objects, never of launch syntax, so any path
// is safe. No buffer is left to a finalizer, so memory stays flat. go-gst
// does not keep an object alive during a call, so one that nothing else holds
// needs a runtime.KeepAlive after its last.
package media

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/go-gst/go-gst/gst"
)

// tick is the longest that a wait goes without looking at its context.
const tick = 50 * time.Millisecond

// firstError carries an error from a streaming thread to the goroutine that polls.
type firstError chan error

func (f firstError) report(err error) {
	select {
	case f <- err:
	default:
	}
}

// pipeline is a GStreamer pipeline whose bus is read by one goroutine.
type pipeline struct {
	bin *gst.Pipeline
	bus *gst.Bus

	input, output string       // what errors name; either may be empty
	notice        func(string) // may be nil
	noticed       map[string]bool
	lateNotices   chan string

	onPoll    func()                                           // may be nil
	onMessage func(source, name string, fields map[string]any) // may be nil; gets the element messages
	failures  firstError
	missing   []missingPlugin
	ended     bool
}

func newPipeline(input string, notice func(string)) (*pipeline, error) {
	bin, err := gst.NewPipeline("")
	if err != nil {
		return nil, err
	}
	guardDecoders(bin)
	return &pipeline{
		bin: bin, bus: bin.GetPipelineBus(), input: input,
		notice: notice, noticed: map[string]bool{}, lateNotices: make(chan string, 8), failures: make(firstError, 1),
	}, nil
}

// chain is a run of linked elements.
type chain []*gst.Element

func (c chain) last() *gst.Element { return c[len(c)-1] }
func (c chain) sink() *gst.Pad     { return c[0].GetStaticPad("sink") }
func (c chain) source() *gst.Pad   { return c.last().GetStaticPad("src") }

// add creates the elements and links them in order.
func (p *pipeline) add(elements ...Element) (chain, error) {
	var c chain
	for i, e := range elements {
		made, err := e.create()
		if err != nil {
			return nil, err
		}
		if err := p.bin.Add(made); err != nil {
			return nil, err
		}
		if i > 0 && c.last().Link(made) != nil {
			return nil, fmt.Errorf("%s does not take what %s gives", e.Factory, elements[i-1].Factory)
		}
		c = append(c, made)
	}
	return c, nil
}

func link(source, sink *gst.Pad) error {
	if result := source.Link(sink); result != gst.PadLinkOK {
		return fmt.Errorf("cannot link %s to %s: %s", source.GetName(), sink.GetName(), result)
	}
	return nil
}

// play starts the pipeline.
func (p *pipeline) play(ctx context.Context) error {
	return p.startError(ctx, p.bin.SetState(gst.StatePlaying) == nil)
}

// playAdded starts the elements that were added since play.
func (p *pipeline) playAdded(ctx context.Context) error {
	return p.startError(ctx, p.bin.SyncChildrenStates())
}

func (p *pipeline) startError(ctx context.Context, started bool) error {
	if started {
		return nil
	}
	if err := p.poll(ctx, 0); err != nil {
		return err
	}
	return p.errorf("the pipeline did not start; GST_DEBUG=2 shows why")
}

// poll handles the messages on the bus, waiting that long for the first.
func (p *pipeline) poll(ctx context.Context, wait time.Duration) error {
	const wanted = gst.MessageError | gst.MessageWarning | gst.MessageEOS | gst.MessageElement
	if p.onPoll != nil {
		p.onPoll()
	}
	for ; ctx.Err() == nil; wait = 0 {
		message := p.bus.TimedPopFiltered(gst.ClockTime(wait), wanted)
		select {
		case err := <-p.failures:
			return err
		default:
		}
		for len(p.lateNotices) > 0 {
			p.say("%s", <-p.lateNotices)
		}
		if message == nil {
			return nil
		}
		switch message.Type() {
		case gst.MessageError:
			err := p.explain(parseReport(message))
			if fromHardware(message) {
				return hardwareError{err}
			}
			return p.suspectHardware(err)
		case gst.MessageWarning:
			p.warn(parseReport(message))
		case gst.MessageEOS:
			p.ended = true
		default:
			p.noteMissing(message.GetStructure())
			if s := message.GetStructure(); s != nil && p.onMessage != nil {
				p.onMessage(message.Source(), s.Name(), plainFields(s))
			}
			runtime.KeepAlive(message) // it owns the structure
		}
	}
	return ctx.Err()
}

// say passes on a notice, once.
func (p *pipeline) say(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if p.notice != nil && !p.noticed[text] {
		p.noticed[text] = true
		p.notice(text)
	}
}

// sayLater leaves a notice for the goroutine that polls. Any goroutine may call it.
func (p *pipeline) sayLater(format string, args ...any) {
	select {
	case p.lateNotices <- fmt.Sprintf(format, args...):
	default:
	}
}

// errorf returns an error that starts with the input's name.
func (p *pipeline) errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if p.input == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.input, err)
}

// close stops the pipeline and waits for its threads.
func (p *pipeline) close() {
	// An error that an element posts meanwhile, such as the second of a failed source, stops it halfway.
	for tries := 0; p.bin.SetState(gst.StateNull) != nil && tries < 10; tries++ {
		runtime.Gosched()
	}
	runtime.KeepAlive(p)
}
