// Package area reads parts of a frame as people write them: points as fractions of the frame, with
// commas or spaces between the numbers. Two points are a rectangle, and more a polygon.
package area

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Point is a place in a frame, from (0, 0) at the top left to (1, 1).
type Point struct{ X, Y float64 }

// Rect is a part of a frame.
type Rect struct{ Left, Top, Right, Bottom float64 }

// Whole is all of a frame.
var Whole = Rect{0, 0, 1, 1}

// Valid reports whether the rectangle lies in the frame and is not empty.
func (r Rect) Valid() bool {
	return r.Left >= 0 && r.Top >= 0 && r.Left < r.Right && r.Top < r.Bottom && r.Right <= 1 && r.Bottom <= 1
}

func (r Rect) String() string { return fmt.Sprintf("%g,%g %g,%g", r.Left, r.Top, r.Right, r.Bottom) }

// ParseRect reads two opposite corners.
func ParseRect(text string) (Rect, error) {
	points, err := parsePoints(text)
	if err != nil {
		return Rect{}, err
	}
	if len(points) != 2 {
		return Rect{}, fmt.Errorf("a rectangle is two corners, such as 0,0 0.5,1, and this has %d", len(points))
	}
	return between(points[0], points[1])
}

func between(a, b Point) (Rect, error) {
	r := Rect{min(a.X, b.X), min(a.Y, b.Y), max(a.X, b.X), max(a.Y, b.Y)}
	if !r.Valid() {
		return Rect{}, errors.New("the rectangle has no area; its points are opposite corners, not a corner and a size")
	}
	return r, nil
}

func parsePoints(text string) ([]Point, error) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	numbers := make([]float64, len(words))
	for i, word := range words {
		var err error
		if numbers[i], err = strconv.ParseFloat(word, 64); err != nil {
			return nil, fmt.Errorf("%q is not a number", word)
		}
		if !(numbers[i] >= 0 && numbers[i] <= 1) {
			return nil, fmt.Errorf("%s is outside 0 to 1; points are fractions of the frame, not pixels", word)
		}
	}
	if len(numbers)%2 == 1 {
		return nil, fmt.Errorf("the last point, %s, lacks its y", words[len(words)-1])
	}
	var points []Point
	for i := 0; i < len(numbers); i += 2 {
		points = append(points, Point{numbers[i], numbers[i+1]})
	}
	return points, nil
}

// Pixels returns the pixels of a frame that the rectangle touches, and at least one.
func (r Rect) Pixels(width, height int) image.Rectangle {
	const slack = 1e-6 // a fraction that stands for a whole pixel takes no further one
	span := func(low, high float64, length int) (first, end int) {
		first = min(int(low*float64(length)+slack), length-1)
		return first, max(int(math.Ceil(high*float64(length)-slack)), first+1)
	}
	left, right := span(r.Left, r.Right, width)
	top, bottom := span(r.Top, r.Bottom, height)
	return image.Rect(left, top, right, bottom)
}
