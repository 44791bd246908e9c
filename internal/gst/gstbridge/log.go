package gstbridge

// #include "bridge.h"
import "C"

import "fmt"

// Category is a GST_DEBUG category.
type Category struct{ c *C.GstDebugCategory }

// NewCategory registers a category.
func NewCategory(name, description string) (category Category) {
	withText(name, func(name *C.char) {
		withText(description, func(description *C.char) { category.c = C.mg_new_category(name, description) })
	})
	return category
}

// Level is a level of GST_DEBUG.
type Level C.GstDebugLevel

// The levels, from the rarest lines to the most frequent.
const (
	LevelInfo  Level = C.GST_LEVEL_INFO  // caps, the device, cuts
	LevelDebug Level = C.GST_LEVEL_DEBUG // pools, resets
	LevelLog   Level = C.GST_LEVEL_LOG   // each frame
	LevelTrace Level = C.GST_LEVEL_TRACE // each operation
)

// SetCategory says where the element's lines go.
func (e Element) SetCategory(c Category) { e.c.category = c.c }

// Logs reports whether lines of that level are wanted.
func (e Element) Logs(level Level) bool {
	return level <= Level(C.gst_debug_category_get_threshold(e.c.category))
}

// Logf logs a line about the element.
func (e Element) Logf(level Level, format string, args ...any) {
	if e.Logs(level) {
		withText(fmt.Sprintf(format, args...), func(text *C.char) { C.mg_log(e.c, C.GstDebugLevel(level), text) })
	}
}
