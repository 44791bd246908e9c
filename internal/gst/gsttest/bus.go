package gsttest

// #include "gsttest.h"
import "C"

import (
	"errors"
	"time"
)

// Bus holds what elements have posted.
type Bus struct {
	c        *C.GstBus
	ended    bool
	messages map[string][]Fields
	Warnings []string
	// Contexts lists the need-context and have-context messages, by those names.
	Contexts []string
}

// Messages returns the element messages of that name so far.
func (b *Bus) Messages(name string) []Fields { return b.messages[name] }

// drain reads messages until an error, the end of the stream, or a wait that brings none.
func (b *Bus) drain(wait time.Duration) error {
	for !b.ended {
		message := C.gst_bus_timed_pop(b.c, C.GstClockTime(wait))
		if message == nil {
			break
		}
		err := b.note(message)
		C.gst_message_unref(message)
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Bus) note(message *C.GstMessage) error {
	var failure *C.GError
	switch message._type {
	case C.GST_MESSAGE_ERROR:
		C.gst_message_parse_error(message, &failure, nil)
		defer C.g_error_free(failure)
		return errors.New(C.GoString(failure.message))
	case C.GST_MESSAGE_WARNING:
		C.gst_message_parse_warning(message, &failure, nil)
		defer C.g_error_free(failure)
		b.Warnings = append(b.Warnings, C.GoString(failure.message))
	case C.GST_MESSAGE_NEED_CONTEXT, C.GST_MESSAGE_HAVE_CONTEXT:
		b.Contexts = append(b.Contexts, C.GoString(C.gst_message_type_get_name(message._type)))
	case C.GST_MESSAGE_EOS:
		b.ended = true
	case C.GST_MESSAGE_ELEMENT:
		if b.messages == nil {
			b.messages = map[string][]Fields{}
		}
		structure := C.gst_message_get_structure(message)
		name := C.GoString(C.gst_structure_get_name(structure))
		b.messages[name] = append(b.messages[name], fieldsOf(structure))
	}
	return nil
}
