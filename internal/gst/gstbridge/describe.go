package gstbridge

/*
#cgo pkg-config: gstreamer-1.0
#include <stdlib.h>
#include <gst/gst.h>

static GObjectClass *describe_class(void *object) { return G_OBJECT_GET_CLASS(object); }
static GType describe_fundamental(GParamSpec *spec) { return G_TYPE_FUNDAMENTAL(spec->value_type); }
static GFlagsClass *describe_flags(GParamSpec *spec) { return G_PARAM_SPEC_FLAGS(spec)->flags_class; }
static GEnumClass *describe_enum(GParamSpec *spec) { return G_PARAM_SPEC_ENUM(spec)->enum_class; }

// Whether the property comes from one of GStreamer's base classes, as name and qos do.
static gboolean describe_inherited(GParamSpec *spec) {
	return g_type_is_a(GST_TYPE_ELEMENT, spec->owner_type) ||
		g_str_has_prefix(g_type_name(spec->owner_type), "GstBase");
}

#define DESCRIBE_RANGE(TYPE) \
	if (G_IS_PARAM_SPEC_##TYPE(spec)) { \
		*min = G_PARAM_SPEC_##TYPE(spec)->minimum; \
		*max = G_PARAM_SPEC_##TYPE(spec)->maximum; \
	}

static void describe_range(GParamSpec *spec, double *min, double *max) {
	DESCRIBE_RANGE(INT) DESCRIBE_RANGE(UINT) DESCRIBE_RANGE(INT64) DESCRIBE_RANGE(UINT64)
	DESCRIBE_RANGE(FLOAT) DESCRIBE_RANGE(DOUBLE)
}

static gboolean describe_set(void *object, GParamSpec *spec, const char *text) {
	GValue value = G_VALUE_INIT;
	gboolean ok = TRUE;
	g_value_init(&value, spec->value_type);
	if (spec->value_type == G_TYPE_STRING)
		g_value_set_string(&value, text); // deserializing would strip quotes and backslashes
	else
		ok = gst_value_deserialize(&value, text) && !g_param_value_validate(spec, &value);
	if (ok)
		g_object_set_property(object, spec->name, &value);
	g_value_unset(&value);
	return ok;
}
*/
import "C"

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-gst/go-gst/gst"
)

// ValueKind is the sort of value that a described property takes.
type ValueKind int

// The kinds of value. ValueText covers strings and every type not listed.
const (
	ValueText ValueKind = iota
	ValueBool
	ValueInteger
	ValueNumber
	ValueChoice
	ValueSet
)

// PropertyInfo describes a property as its GObject class declares it.
type PropertyInfo struct {
	Name, Blurb string
	Kind        ValueKind
	BeforeStart bool     // a change counts only from the next start
	Default     string   // in the form that SetFromText takes
	Min, Max    float64  // of ValueInteger and ValueNumber
	Choices     []string // the nicks of a ValueChoice or a ValueSet
}

// DescribeProperties lists the writable properties that a factory's elements
// add to those of GStreamer's base classes, in the order of their declaration.
func DescribeProperties(factory string) ([]PropertyInfo, error) {
	element, err := gst.NewElement(factory)
	if err != nil {
		return nil, fmt.Errorf("the element %s is not registered", factory)
	}
	defer runtime.KeepAlive(element)
	var count C.guint
	specs := C.g_object_class_list_properties(C.describe_class(element.Unsafe()), &count)
	defer C.g_free(C.gpointer(specs))

	var infos []PropertyInfo
	for _, spec := range unsafe.Slice(specs, count) {
		if specSettable(spec) && C.describe_inherited(spec) == 0 {
			infos = append(infos, describeSpec(spec))
		}
	}
	return infos, nil
}

// SetFromText sets a property from the text that a user would type. The error
// for a bad value says which values are good.
func SetFromText(element *gst.Element, name, text string) error {
	defer runtime.KeepAlive(element)
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	spec := C.g_object_class_find_property(C.describe_class(element.Unsafe()), cName)
	if spec == nil || !specSettable(spec) {
		factory := element.GetFactory().GetName()
		return fmt.Errorf("%s has no property %q to set; gst-inspect-1.0 %s lists them", factory, name, factory)
	}
	info := describeSpec(spec)
	plain, ok := info.normalize(text)
	cText := C.CString(plain)
	defer C.free(unsafe.Pointer(cText))
	if !ok || C.describe_set(element.Unsafe(), spec, cText) == 0 {
		return fmt.Errorf("%s cannot be %q; give %s", name, text, info.Values())
	}
	return nil
}

// Values says in words which values the property takes.
func (p PropertyInfo) Values() string {
	number := "a number"
	switch p.Kind {
	case ValueText:
		return "text in the property's own syntax"
	case ValueBool:
		return "true or false"
	case ValueChoice:
		return "one of " + strings.Join(p.Choices, ", ")
	case ValueSet:
		return "any of " + strings.Join(p.Choices, ", ") + ", joined by +"
	case ValueInteger:
		number = "a whole number"
	}
	if p.Max >= math.MaxInt32 {
		return fmt.Sprintf("%s from %g up", number, p.Min)
	}
	return fmt.Sprintf("%s from %g to %g", number, p.Min, p.Max)
}

// normalize rejects what GStreamer's parser would let through: NaN, a negative
// value for an unsigned type, an enum's number. It also keeps 010 decimal.
func (p PropertyInfo) normalize(text string) (string, bool) {
	switch p.Kind {
	case ValueInteger:
		n, err := strconv.ParseInt(text, 10, 64)
		return strconv.FormatInt(n, 10), err == nil && float64(n) >= p.Min && float64(n) <= p.Max
	case ValueNumber:
		x, err := strconv.ParseFloat(text, 64)
		return text, err == nil && x >= p.Min && x <= p.Max
	case ValueChoice:
		return text, slices.Contains(p.Choices, text)
	case ValueSet:
		nicks := strings.FieldsFunc(text, func(r rune) bool { return r == '+' || r == ',' || r == ' ' })
		return strings.Join(nicks, "+"), len(nicks) > 0 && !slices.ContainsFunc(nicks, func(nick string) bool { return !slices.Contains(p.Choices, nick) })
	}
	return text, true
}

func specSettable(spec *C.GParamSpec) bool {
	return spec.flags&C.G_PARAM_WRITABLE != 0 && spec.flags&C.G_PARAM_CONSTRUCT_ONLY == 0
}

func describeSpec(spec *C.GParamSpec) PropertyInfo {
	info := PropertyInfo{Name: C.GoString(spec.name), Blurb: C.GoString(C.g_param_spec_get_blurb(spec))}
	info.BeforeStart = spec.flags&C.GST_PARAM_MUTABLE_READY != 0
	C.describe_range(spec, (*C.double)(&info.Min), (*C.double)(&info.Max))
	initial := C.g_param_spec_get_default_value(spec)
	switch C.describe_fundamental(spec) {
	case C.G_TYPE_STRING:
		info.Default = C.GoString(C.g_value_get_string(initial))
	case C.G_TYPE_BOOLEAN:
		info.Kind, info.Default = ValueBool, strconv.FormatBool(C.g_value_get_boolean(initial) != 0)
	case C.G_TYPE_INT, C.G_TYPE_UINT, C.G_TYPE_INT64, C.G_TYPE_UINT64:
		text := C.gst_value_serialize(initial)
		defer C.g_free(C.gpointer(text))
		info.Kind, info.Default = ValueInteger, C.GoString(text)
	case C.G_TYPE_FLOAT:
		info.Kind, info.Default = ValueNumber, fmt.Sprint(float32(C.g_value_get_float(initial)))
	case C.G_TYPE_DOUBLE:
		info.Kind, info.Default = ValueNumber, fmt.Sprint(float64(C.g_value_get_double(initial)))
	case C.G_TYPE_FLAGS:
		info.Kind = ValueSet
		class := C.describe_flags(spec)
		for _, choice := range unsafe.Slice(class.values, class.n_values) {
			info.Choices = append(info.Choices, C.GoString(choice.value_nick))
			if choice.value == C.g_value_get_flags(initial) {
				info.Default = C.GoString(choice.value_nick)
			}
		}
	case C.G_TYPE_ENUM:
		info.Kind = ValueChoice
		class := C.describe_enum(spec)
		for _, choice := range unsafe.Slice(class.values, class.n_values) {
			info.Choices = append(info.Choices, C.GoString(choice.value_nick))
			if choice.value == C.g_value_get_enum(initial) {
				info.Default = C.GoString(choice.value_nick)
			}
		}
	}
	return info
}
