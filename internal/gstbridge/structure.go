package gstbridge

/*
#include "bridge.h"

static void set_int(GstStructure *s, const char *k, int v) { gst_structure_set(s, k, G_TYPE_INT, v, NULL); }
static void set_uint64(GstStructure *s, const char *k, guint64 v) { gst_structure_set(s, k, G_TYPE_UINT64, v, NULL); }
static void set_double(GstStructure *s, const char *k, double v) { gst_structure_set(s, k, G_TYPE_DOUBLE, v, NULL); }
static void set_string(GstStructure *s, const char *k, char *v) { gst_structure_set(s, k, G_TYPE_STRING, v, NULL); }
*/
import "C"

import (
	"sync"
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// Structure is a GstStructure. Its names and keys come from a fixed set, since each is kept for good.
type Structure struct{ c *C.GstStructure }

// NewStructure returns an empty structure, which the caller must hand on.
func NewStructure(name string) Structure { return Structure{C.gst_structure_new_empty(key(name))} }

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

// SetString sets a field of type string.
func (s Structure) SetString(name, value string) {
	withText(value, func(text *C.char) { C.set_string(s.c, key(name), text) })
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
