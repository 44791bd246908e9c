package media

// #include <gst/gst.h>
import "C"

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
)

// plainFields copies the fields of one of our elements' messages as values that JSON can hold. A
// buffer becomes a []float32; an unknown time, or a number that is not finite, becomes nil.
func plainFields(s *gst.Structure) map[string]any {
	defer runtime.KeepAlive(s)
	return fieldsOf((*C.GstStructure)(unsafe.Pointer(s.Instance())))
}

func fieldsOf(s *C.GstStructure) map[string]any {
	fields := map[string]any{}
	for i := range C.guint(C.gst_structure_n_fields(s)) {
		name := C.gst_structure_nth_field_name(s, i)
		fields[C.GoString(name)] = plainValue(C.gst_structure_get_value(s, name))
	}
	return fields
}

func plainValue(value *C.GValue) any {
	switch value.g_type {
	case C.G_TYPE_STRING:
		return C.GoString(C.g_value_get_string(value))
	case C.G_TYPE_BOOLEAN:
		return C.g_value_get_boolean(value) != 0
	case C.G_TYPE_INT:
		return int(C.g_value_get_int(value))
	case C.G_TYPE_UINT64:
		if n := uint64(C.g_value_get_uint64(value)); n != math.MaxUint64 {
			return n
		}
	case C.G_TYPE_DOUBLE:
		if x := float64(C.g_value_get_double(value)); !math.IsNaN(x) && !math.IsInf(x, 0) {
			return x
		}
	case C.gst_structure_get_type():
		return fieldsOf(C.gst_value_get_structure(value))
	case C.gst_buffer_get_type():
		content := bufferBytes((*C.GstBuffer)(C.g_value_get_boxed(value)))
		numbers := make([]float32, len(content)/4)
		copy(compute.AsBytes(numbers), content)
		return numbers
	}
	return nil
}
