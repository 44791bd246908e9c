package pipelines

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// The layout of a preview, in pixels, and the most that it shows.
const (
	previewTile, previewGap, previewText = 96, 4, 14
	previewLabels, previewComponents     = 150, 16
)

func (r reporter) writePreview(ctx context.Context, file *atomicfile.File, model *eigen.Model) error {
	if len(model.Labels) > previewLabels {
		r.notice(fmt.Sprintf("%s: it shows the first %d of the %d labels", file.Path(), previewLabels, len(model.Labels)))
	}
	sheet, err := drawPreview(model)
	if err != nil {
		return err
	}
	if err := picture.Encode(file.File, file.Path(), sheet); err != nil {
		return atomicfile.Explain(file.Path(), err)
	}
	return file.Commit(ctx)
}

// drawPreview gives each label a row: its name, its mean and its eigen-images.
func drawPreview(model *eigen.Model) (*picture.Picture, error) {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: previewText, DPI: 72, Hinting: font.HintingFull})
	if err != nil {
		return nil, err
	}
	labels := model.Labels[:min(len(model.Labels), previewLabels)]
	left, columns, tile := 0, 0, image.Point{}
	for i, l := range labels {
		left = max(left, font.MeasureString(face, l.Name).Ceil()+2*previewText)
		columns = max(columns, min(model.Pictures(i), 1+previewComponents))
		own := tileOf(model, i)
		tile = image.Pt(max(tile.X, own.X), max(tile.Y, own.Y))
	}
	cell, top := tile.Add(image.Pt(previewGap, previewGap)), 2*previewText

	sheet := image.NewGray(image.Rect(0, 0, left+columns*cell.X, top+len(labels)*cell.Y))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.Gray{Y: 40}), image.Point{}, draw.Src)
	write := func(text string, x, y int) {
		(&font.Drawer{Dst: sheet, Src: image.White, Face: face, Dot: fixed.P(x, y)}).DrawString(text)
	}
	write("mean", left, top-previewText/2)
	for column := 1; column < columns; column++ {
		write(fmt.Sprint(column), left+column*cell.X, top-previewText/2)
	}
	for row, l := range labels {
		write(l.Name, previewText, top+row*cell.Y+(tile.Y+previewText)/2)
		for column := range min(model.Pictures(row), columns) {
			corner, shown := image.Pt(left+column*cell.X, top+row*cell.Y), eigenImage(model, row, column)
			draw.CatmullRom.Scale(sheet, image.Rectangle{Min: corner, Max: corner.Add(tileOf(model, row))}, shown, shown.Rect, draw.Src, nil)
		}
	}
	return picture.FromImage(sheet)
}

func tileOf(model *eigen.Model, label int) image.Point {
	size := model.PictureSize(label)
	longest := max(size.Width, size.Height)
	return image.Pt(max(size.Width*previewTile/longest, previewText), max(size.Height*previewTile/longest, previewText))
}

// eigenImage returns a label's mean, for an index of 0, stretched from black to
// white, or one of its components, in which gray is zero.
func eigenImage(model *eigen.Model, label, index int) *image.Gray {
	size := model.PictureSize(label)
	values, shown := model.Picture(label, index), image.NewGray(image.Rect(0, 0, size.Width, size.Height))
	low, high := -128, 127
	if index == 0 && !model.Searches() {
		if brightness, flat := model.Flat(label); flat {
			shown.Pix = slices.Repeat([]byte{byte(255*brightness + 0.5)}, len(values))
			return shown
		}
		low, high = int(slices.Min(values)), int(slices.Max(values))
	}
	for i, v := range values {
		shown.Pix[i] = byte((int(v) - low) * 255 / max(high-low, 1))
	}
	return shown
}
