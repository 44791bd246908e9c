package search

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/clutter"
	"github.com/mgvision/mgvision/internal/vision/exposure"
)

// The limits of what can be learned.
const (
	minSide     = 12  // pixels
	maxAspect   = 12  // the coarse window is then four samples thick
	maxMismatch = 2.5 // of a crop's aspect with its label's median
)

// example is a crop, or a logo, at no more than a few times the fine window's size.
type example struct {
	name          string
	width, height float64     // of the thing as it was given, in square pixels
	gray          *image.Gray // a logo's is multiplied by its alpha
	alpha         *image.Gray // nil for a crop
}

func (e *example) aspect() float64 { return e.width / e.height }

// newExample takes a part of a picture. If that has alpha, it is a logo, whose box is what shows of it.
func newExample(name string, picture image.Image, part image.Rectangle, pixelShape float64) (*example, error) {
	const (
		storedArea = 12000
		logoMargin = 0.04 // of each side, so that the window holds both flanks of the outermost edges
	)
	shown, peak, logo := visiblePart(picture, part)
	switch aspect := float64(shown.Dx()) * pixelShape / float64(shown.Dy()); {
	case peak == 0:
		return nil, errors.New("it is wholly transparent; give a logo that shows, or a crop")
	case min(shown.Dx(), shown.Dy()) < minSide:
		return nil, fmt.Errorf("%dx%d pixels are too few to search for; give at least %d a side, from a larger picture", shown.Dx(), shown.Dy(), minSide)
	case float64(shown.Dx())*pixelShape < minSide/2:
		return nil, fmt.Errorf("%d pixels of this narrow shape are too few to search for; crop a wider part", shown.Dx())
	case max(aspect, 1/aspect) > maxAspect:
		return nil, fmt.Errorf("%dx%d pixels are too narrow to search for; crop a part that is at most %d times as long as wide", shown.Dx(), shown.Dy(), maxAspect)
	}
	shrink := min(math.Sqrt(storedArea/float64(shown.Dx()*shown.Dy())), 1)
	inner := image.Rect(0, 0, int(math.Round(shrink*float64(shown.Dx()))), int(math.Round(shrink*float64(shown.Dy()))))
	bounds := inner
	if logo {
		margin := int(math.Round(logoMargin * math.Sqrt(float64(inner.Dx()*inner.Dy()))))
		bounds = inner.Inset(-margin).Add(image.Pt(margin, margin))
		inner = bounds.Inset(margin)
	}
	scaled := image.NewRGBA64(bounds)
	draw.CatmullRom.Scale(scaled, inner, picture, shown, draw.Src, nil)

	e := &example{name: name, width: float64(bounds.Dx()) * pixelShape / shrink, height: float64(bounds.Dy()) / shrink, gray: image.NewGray(bounds)}
	if logo {
		e.alpha = image.NewGray(bounds)
	}
	dim := isDim(picture)
	for i := range e.gray.Pix {
		c := scaled.RGBA64At(i%bounds.Dx(), i/bounds.Dx())
		full := max(peak, uint32(c.A)) // a logo that was saved half transparent is learned as if it were not
		if dim {
			full = exposure.White
		}
		if e.gray.Pix[i] = byte(min(255*uint32(color.Gray16Model.Convert(c).(color.Gray16).Y)/full, 255)); logo {
			e.alpha.Pix[i] = byte(255 * uint32(c.A) / full)
		}
	}
	return e, nil
}

// isDim reports whether a picture is 16-bit gray that holds 12 bits or fewer.
func isDim(picture image.Image) bool {
	gray, deep := picture.(*image.Gray16)
	for i := 0; deep && i < len(gray.Pix); i += 2 {
		deep = gray.Pix[i] <= exposure.White>>8
	}
	return deep
}

// visiblePart returns the rectangle around what is not transparent, the greatest alpha, and whether there is any less.
func visiblePart(picture image.Image, part image.Rectangle) (shown image.Rectangle, peak uint32, hasAlpha bool) {
	const opaque = 0xffff
	if p, can := picture.(interface{ Opaque() bool }); can && p.Opaque() {
		return part, opaque, false
	}
	eachAlpha := func(visit func(x, y int, alpha uint32)) {
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for x := part.Min.X; x < part.Max.X; x++ {
				_, _, _, alpha := picture.At(x, y).RGBA()
				visit(x, y, alpha)
			}
		}
	}
	eachAlpha(func(_, _ int, alpha uint32) { peak, hasAlpha = max(peak, alpha), hasAlpha || alpha < opaque })
	eachAlpha(func(x, y int, alpha uint32) {
		if alpha > peak/8 { // a faint glow or shadow is no part of the box
			shown = shown.Union(image.Rect(x, y, x+1, y+1))
		}
	})
	return shown, peak, hasAlpha
}

// render returns a picture with the thing in its middle. A logo stands on clutter, at an opacity from lowest to 1.
func (e *example) render(random *rand.Rand, lowest float64) *image.Gray {
	if e.alpha == nil {
		return e.gray
	}
	margin := int(math.Sqrt(float64(len(e.gray.Pix))) / 4)
	scene := clutter.Paint(compute.Size{Width: e.gray.Rect.Dx() + 2*margin, Height: e.gray.Rect.Dy() + 2*margin}, random.Int())
	e.stamp(scene, image.Pt(margin, margin), lowest+(1-lowest)*random.Float64())
	return scene
}

func (e *example) stamp(scene *image.Gray, corner image.Point, opacity float64) {
	for i, alpha := range e.alpha.Pix {
		p := &scene.Pix[scene.PixOffset(corner.X+i%e.gray.Stride, corner.Y+i/e.gray.Stride)]
		*p = byte(min(float64(*p)*(1-opacity*float64(alpha)/255)+opacity*float64(e.gray.Pix[i])+0.5, 255))
	}
}

// placement returns the pixel shape that gives the thing a window's aspect, and the window's pose in a rendered picture.
func (e *example) placement(rendered *image.Gray, window compute.Size) (pixelShape float64, at pose) {
	step := float64(e.gray.Rect.Dy()) / float64(window.Height)
	pixelShape = step * float64(window.Width) / float64(e.gray.Rect.Dx())
	return pixelShape, pose{x: pixelShape * float64(rendered.Rect.Dx()) / 2, y: float64(rendered.Rect.Dy()) / 2, step: step}
}
