package media

import (
	"context"
	"strconv"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/picture"
)

// Filter sends pictures through one element, which sees them as a video.
type Filter struct {
	feeder feeder
	chain  chain
}

// NewFilter starts e. Unless only Feed and Next are used, it must give one frame for each frame, without delay.
// Errors start with name. Close the Filter after use.
func NewFilter(ctx context.Context, name string, e Element) (*Filter, error) {
	p, err := newPipeline(name, nil)
	if err != nil {
		return nil, err
	}
	c, err := p.add(pictureSource, e, frameSink)
	if err == nil {
		err = p.play(ctx)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return &Filter{feeder: feeder{pipeline: p, source: c[0], rate: defaultRate, pixelShape: Ratio{1, 1}}, chain: c}, nil
}

// Restart tells the element that the next picture begins another stream.
func (f *Filter) Restart() {
	if f.feeder.pushed > 0 {
		f.chain[1].GetStaticPad("sink").SendEvent(gst.NewStreamStartEvent(strconv.Itoa(f.feeder.pushed)))
	}
}

// Visit sends in through the element and shows visit the frame that comes out.
func (f *Filter) Visit(ctx context.Context, in *picture.Picture, visit func(Frame) error) error {
	if err := f.feeder.push(ctx, in); err != nil {
		return err
	}
	frame, release, err := f.feeder.pipeline.pull(ctx, f.chain.last())
	if err != nil {
		return err
	}
	defer release()
	return visit(frame)
}

// VisitLast sends the pictures through the element in order, and shows visit
// the frame that comes out for the last.
func (f *Filter) VisitLast(ctx context.Context, pictures []*picture.Picture, visit func(Frame) error) error {
	last := len(pictures) - 1
	for _, p := range pictures[:last] {
		if err := f.Visit(ctx, p, func(Frame) error { return nil }); err != nil {
			return err
		}
	}
	return f.Visit(ctx, pictures[last], visit)
}

// Apply returns what the element makes of in, with in's metadata.
func (f *Filter) Apply(ctx context.Context, in *picture.Picture) (out *picture.Picture, err error) {
	err = f.Visit(ctx, in, func(frame Frame) (err error) {
		out, err = frame.Picture()
		return err
	})
	if err != nil {
		return nil, err
	}
	out.Metadata = in.Metadata
	return out, nil
}

// Feed sends a picture into the element.
func (f *Filter) Feed(ctx context.Context, in *picture.Picture) error { return f.feeder.push(ctx, in) }

// Next waits for the next picture that the element gives.
func (f *Filter) Next(ctx context.Context) (*picture.Picture, error) {
	frame, release, err := f.feeder.pipeline.pull(ctx, f.chain.last())
	if err != nil {
		return nil, err
	}
	defer release()
	return frame.Picture()
}

// Close stops the element.
func (f *Filter) Close() { f.feeder.pipeline.close() }
