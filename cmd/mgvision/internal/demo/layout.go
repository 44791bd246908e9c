package demo

import (
	"fmt"
	"image"
	"image/color"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/mgvision/mgvision/internal/files/picture"
)

const (
	columns       = 2
	magnification = 3
	longestSide   = 1920 // of a panel; two of them still fit a 4K player
	minWidth      = 256  // of a panel, to hold its caption
)

var (
	paper = image.NewUniform(color.RGBA{R: 22, G: 24, B: 30, A: 255})
	ink   = image.NewUniform(color.RGBA{R: 236, G: 238, B: 242, A: 255})
)

// view is a picture with its caption.
type view struct {
	image   *image.RGBA
	caption string
	remarks []string // laid over its top left corner
}

// toRGBA copies an RGB picture. Being opaque, it is the same with straight and
// with premultiplied alpha.
func toRGBA(p *picture.Picture) *image.RGBA {
	return (*image.RGBA)(p.Image().(*image.NRGBA))
}

// magnified returns a part from a little below the middle, where the subject
// usually is.
func (v view) magnified(title string) view {
	whole := v.image.Bounds().Size()
	size := whole.Add(image.Pt(magnification-1, magnification-1)).Div(magnification)
	corner := image.Pt((whole.X-size.X)/2, (whole.Y-size.Y)*2/3)
	return view{
		image:   v.image.SubImage(image.Rectangle{Min: corner, Max: corner.Add(size)}).(*image.RGBA),
		caption: fmt.Sprintf("%s, magnified %d times", title, magnification),
	}
}

// layout places views in a grid, each under its caption.
type layout struct {
	panel    image.Point
	gap, bar int // pixels between panels, and above each for its caption
	face     font.Face
}

// newLayout returns the layout for frames that are displayed at that size.
func newLayout(size image.Point) (*layout, error) {
	size.X = max(size.X, 1)
	if size.X < minWidth {
		size = size.Mul((minWidth + size.X - 1) / size.X)
	}
	if longest := max(size.X, size.Y); longest > longestSide {
		size = size.Mul(longestSide).Div(longest)
	}
	textHeight := max(size.X/36, 14)
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(textHeight), DPI: 72, Hinting: font.HintingFull})
	return &layout{panel: size, gap: textHeight / 4 * 2, bar: 2 * textHeight, face: face}, err
}

func (l *layout) compose(views []view) (*picture.Picture, error) {
	cell := l.panel.Add(image.Pt(l.gap, l.bar))
	rows := (len(views) + columns - 1) / columns
	// Even sizes spare the encoder a crop.
	sheet := image.NewRGBA(image.Rect(0, 0, (columns*cell.X+l.gap+1)&^1, (rows*cell.Y+l.gap+1)&^1))
	draw.Draw(sheet, sheet.Rect, paper, image.Point{}, draw.Src)
	for i, v := range views {
		corner := image.Pt(i%columns*cell.X+l.gap, i/columns*cell.Y+l.bar)
		place, from := image.Rectangle{Min: corner, Max: corner.Add(l.panel)}, v.image.Bounds()
		switch {
		case from.Size() == l.panel:
			draw.Draw(sheet, place, v.image, from.Min, draw.Src)
		case 2*from.Dx() <= l.panel.X:
			draw.NearestNeighbor.Scale(sheet, place, v.image, from, draw.Src, nil) // shows the pixels as they are
		default:
			draw.ApproxBiLinear.Scale(sheet, place, v.image, from, draw.Src, nil)
		}
		pen := font.Drawer{Dst: sheet, Src: ink, Face: l.face, Dot: fixed.P(corner.X, corner.Y-l.bar*3/10)}
		pen.DrawString(v.caption)
		for line, remark := range v.remarks {
			height := l.bar * 3 / 4
			tag := image.Rect(0, 0, pen.MeasureString(remark).Ceil()+2*l.gap, height).Add(corner).Add(image.Pt(0, line*height))
			draw.Draw(sheet, tag, paper, image.Point{}, draw.Src)
			pen.Dot = fixed.P(tag.Min.X+l.gap, tag.Max.Y-height/4)
			pen.DrawString(remark)
		}
	}
	return picture.FromImage(sheet)
}
