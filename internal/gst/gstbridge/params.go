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
