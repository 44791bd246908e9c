package gstbridge

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/go-gst/go-glib/glib"
)

// Choice is one value of an enumerated property. Its number is its index; a zero Choice leaves a gap.
type Choice struct{ Nick, Description string }

// NewEnumParam returns an enumerated property. Its type is registered under typeName on first use,
// and lasts as long as the process.
func NewEnumParam(name, blurb, typeName string, choices []Choice, initial int, flags glib.ParameterFlags) *glib.ParamSpec {
	enum := C.g_type_from_name(intern(typeName))
	if enum == 0 {
		values := unsafe.Slice((*C.GEnumValue)(C.g_malloc0_n(C.gsize(len(choices)+1), C.sizeof_GEnumValue)), len(choices))[:0]
		for i, choice := range choices {
			if choice != (Choice{}) {
				values = append(values, C.GEnumValue{C.gint(i), intern(choice.Description), intern(choice.Nick)})
			}
		}
		enum = C.g_enum_register_static(intern(typeName), &values[0])
	}
	spec := C.g_param_spec_enum(intern(name), intern(name), intern(blurb), enum, C.gint(initial), C.GParamFlags(flags))
	return glib.ToParamSpec(unsafe.Pointer(spec))
}

// NewFlagsParam is NewEnumParam for a set, where the first choice is none, and each further one takes the next bit.
func NewFlagsParam(name, blurb, typeName string, choices []Choice, initial uint, flags glib.ParameterFlags) *glib.ParamSpec {
	set := C.g_type_from_name(intern(typeName))
	if set == 0 {
		values := unsafe.Slice((*C.GFlagsValue)(C.g_malloc0_n(C.gsize(len(choices)+1), C.sizeof_GFlagsValue)), len(choices))
		for i, choice := range choices {
			values[i] = C.GFlagsValue{C.guint(1<<i) >> 1, intern(choice.Description), intern(choice.Nick)}
		}
		set = C.g_flags_register_static(intern(typeName), &values[0])
	}
	spec := C.g_param_spec_flags(intern(name), intern(name), intern(blurb), set, C.guint(initial), C.GParamFlags(flags))
	return glib.ToParamSpec(unsafe.Pointer(spec))
}

// FlagsValue returns the bits in a value that holds a set.
func FlagsValue(value *glib.Value) uint {
	return uint(C.g_value_get_flags((*C.GValue)(value.Unsafe())))
}

// SetFlagsValue is the reverse of FlagsValue.
func SetFlagsValue(value *glib.Value, bits uint) {
	C.g_value_set_flags((*C.GValue)(value.Unsafe()), C.guint(bits))
}

// NewStructureParam returns a read-only property that holds a GstStructure.
func NewStructureParam(name, blurb string) *glib.ParamSpec {
	return glib.NewBoxedParam(name, name, blurb, glib.Type(C.gst_structure_get_type()), glib.ParameterReadable)
}

// EnumValue returns the number in an enumerated value.
func EnumValue(value *glib.Value) int { return int(C.g_value_get_enum((*C.GValue)(value.Unsafe()))) }

// TextValue returns the text in a string value; NULL is empty.
func TextValue(value *glib.Value) string {
	return C.GoString(C.g_value_get_string((*C.GValue)(value.Unsafe())))
}

// intern returns a copy of the text that lasts as long as the process.
func intern(text string) (interned *C.char) {
	withText(text, func(c *C.char) { interned = C.g_intern_string(c) })
	return interned
}
