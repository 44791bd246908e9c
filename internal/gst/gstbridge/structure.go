package gstbridge

/*
#include "bridge.h"

static void set_int(GstStructure *s, const char *k, int v) { gst_structure_set(s, k, G_TYPE_INT, v, NULL); }
static void set_uint64(GstStructure *s, const char *k, guint64 v) { gst_structure_set(s, k, G_TYPE_UINT64, v, NULL); }
static void set_double(GstStructure *s, const char *k, double v) { gst_structure_set(s, k, G_TYPE_DOUBLE, v, NULL); }
static void set_bool(GstStructure *s, const char *k, gboolean v) { gst_structure_set(s, k, G_TYPE_BOOLEAN, v, NULL); }
static void set_string(GstStructure *s, const char *k, char *v) { gst_structure_set(s, k, G_TYPE_STRING, v, NULL); }

static void take_boxed(GstStructure *s, const char *k, GType type, void *boxed) {
	GValue value = G_VALUE_INIT;
	g_value_take_boxed(g_value_init(&value, type), boxed);
	gst_structure_take_value(s, k, &value);
}

static void *get_boxed(GstStructure *s, const char *k, GType type) {
	return gst_structure_has_field_typed(s, k, type) ? g_value_get_boxed(gst_structure_get_value(s, k)) : NULL;
}
*/
import "C"

import (
	"fmt"
	"iter"
	"sync"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// Structure is a GstStructure. Its names and keys come from a fixed set, since each is kept for good;
// only those of nested structures may be any text. A field that is missing, or of another type, reads as zero.
type Structure struct{ c *C.GstStructure }

// NewStructure returns an empty structure, which the caller must hand on.
func NewStructure(name string) Structure { return Structure{C.gst_structure_new_empty(key(name))} }

// Copy returns a deep copy, which the caller must hand on. Buffers are shared.
func (s Structure) Copy() Structure { return Structure{C.gst_structure_copy(s.c)} }

// GiveTo hands the structure to a value.
func (s Structure) GiveTo(value *glib.Value) { value.TakeBoxed(unsafe.Pointer(s.c)) }

// SetInt sets a field of type int.
func (s Structure) SetInt(name string, value int) { C.set_int(s.c, key(name), C.int(value)) }

// SetUint64 sets a field of type uint64.
func (s Structure) SetUint64(name string, value uint64) {
	C.set_uint64(s.c, key(name), C.guint64(value))
}

// SetDouble sets a field of type double.
func (s Structure) SetDouble(name string, value float64) {
	C.set_double(s.c, key(name), C.double(value))
}

// SetBool sets a field of type boolean.
func (s Structure) SetBool(name string, value bool) { C.set_bool(s.c, key(name), boolean(value)) }

// SetString sets a field of type string.
func (s Structure) SetString(name, value string) {
	withText(value, func(text *C.char) { C.set_string(s.c, key(name), text) })
}

// SetBytes sets a field to a GstBuffer with a copy of a few bytes. SetPooled is for many.
func (s Structure) SetBytes(name string, content []byte) {
	if len(content) == 0 {
		s.takeBuffer(name, C.gst_buffer_new())
	} else {
		s.takeBuffer(name, C.gst_buffer_new_memdup(C.gconstpointer(&content[0]), C.gsize(len(content))))
	}
}

func (s Structure) takeBuffer(name string, buffer *C.GstBuffer) {
	C.take_boxed(s.c, key(name), C.gst_buffer_get_type(), unsafe.Pointer(buffer))
}

// SetNested hands a structure to a field.
func (s Structure) SetNested(name string, nested Structure) {
	withText(name, func(name *C.char) { C.take_boxed(s.c, name, C.gst_structure_get_type(), unsafe.Pointer(nested.c)) })
}

// Int returns a field of type int.
func (s Structure) Int(name string) int {
	var value C.int
	C.gst_structure_get_int(s.c, key(name), &value)
	return int(value)
}

// Uint64 returns a field of type uint64.
func (s Structure) Uint64(name string) uint64 {
	var value C.guint64
	C.gst_structure_get_uint64(s.c, key(name), &value)
	return uint64(value)
}

// Double returns a field of type double.
func (s Structure) Double(name string) float64 {
	var value C.double
	C.gst_structure_get_double(s.c, key(name), &value)
	return float64(value)
}

// Bool returns a field of type boolean.
func (s Structure) Bool(name string) bool {
	var value C.gboolean
	C.gst_structure_get_boolean(s.c, key(name), &value)
	return value != C.FALSE
}

// Text returns a field of type string.
func (s Structure) Text(name string) string {
	return C.GoString(C.gst_structure_get_string(s.c, key(name)))
}

// Nested returns the structure in a field, which still owns it.
func (s Structure) Nested(name string) (nested Structure, found bool) {
	withText(name, func(name *C.char) { nested.c = (*C.GstStructure)(C.get_boxed(s.c, name, C.gst_structure_get_type())) })
	return nested, nested.c != nil
}

// Within visits the structures in a nested one, with the names of their fields, in the order in which they were set.
func (s Structure) Within(name string) iter.Seq2[string, Structure] {
	return func(yield func(string, Structure) bool) {
		outer, found := s.Nested(name)
		if !found {
			return
		}
		for i := range C.gst_structure_n_fields(outer.c) {
			name := C.GoString(C.gst_structure_nth_field_name(outer.c, C.guint(i)))
			if inner, found := outer.Nested(name); found && !yield(name, inner) {
				return
			}
		}
	}
}

// ReadBytes maps the GstBuffer in a field for as long as read runs, and returns read's error.
func (s Structure) ReadBytes(name string, read func([]byte) error) error {
	buffer := (*C.GstBuffer)(C.get_boxed(s.c, key(name), C.gst_buffer_get_type()))
	if buffer == nil {
		return fmt.Errorf("there is no buffer %q", name)
	}
	var mapped C.GstMapInfo
	if C.gst_buffer_map(buffer, &mapped, C.GST_MAP_READ) == C.FALSE {
		return fmt.Errorf("the buffer %q cannot be mapped; GST_DEBUG=1 gives the cause", name)
	}
	defer C.gst_buffer_unmap(buffer, &mapped)
	return read(unsafe.Slice((*byte)(mapped.data), mapped.size))
}

var keys struct {
	sync.RWMutex
	interned map[string]*C.char
}

// key is intern without the copy after the first time.
func key(name string) *C.char {
	keys.RLock()
	interned := keys.interned[name]
	keys.RUnlock()
	if interned != nil {
		return interned
	}
	keys.Lock()
	defer keys.Unlock()
	if keys.interned == nil {
		keys.interned = map[string]*C.char{}
	}
	keys.interned[name] = intern(name)
	return keys.interned[name]
}

// Unsafe returns the GstStructure, for another package's C.
func (s Structure) Unsafe() unsafe.Pointer { return unsafe.Pointer(s.c) }
