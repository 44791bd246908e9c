package media

/*
#include <gst/gst.h>
*/
import "C"

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
)

// cause is the part of an error's domain and code that changes the advice.
type cause int

const (
	causeOther cause = iota
	causeDiskFull
	causeUnknownType
	causeMissingPlugin
	causeDamage
	causeRefusal
)

// report is an error or a warning from the bus. go-gst drops its domain and code.
type report struct {
	cause        cause
	source, text string
}

func nativeMessage(m *gst.Message) *C.GstMessage {
	return (*C.GstMessage)(unsafe.Pointer(m.Instance()))
}

func parseReport(message *gst.Message) report {
	defer runtime.KeepAlive(message)
	parse := nativeMessage(message)
	var gerr *C.GError
	var debug *C.gchar
	if message.Type() == gst.MessageError {
		C.gst_message_parse_error(parse, &gerr, &debug)
	} else {
		C.gst_message_parse_warning(parse, &gerr, &debug)
	}
	defer C.g_error_free(gerr)
	defer C.g_free(C.gpointer(debug))

	// The debug text is a source position, then the detail if there is any.
	text := strings.TrimSuffix(C.GoString(gerr.message), ".")
	if _, detail, _ := strings.Cut(C.GoString(debug), "\n"); detail != "" && !strings.Contains(text, detail) {
		text += " (" + detail + ")"
	}
	return report{cause: causeOf(gerr), source: message.Source(), text: strings.Join(strings.Fields(text), " ")}
}

func causeOf(gerr *C.GError) cause {
	switch gerr.domain {
	case C.gst_resource_error_quark():
		if gerr.code == C.GST_RESOURCE_ERROR_NO_SPACE_LEFT {
			return causeDiskFull
		}
		if gerr.code == C.GST_RESOURCE_ERROR_NOT_AUTHORIZED {
			return causeRefusal
		}
	case C.gst_core_error_quark():
		if gerr.code == C.GST_CORE_ERROR_MISSING_PLUGIN {
			return causeMissingPlugin
		}
	case C.gst_stream_error_quark():
		switch gerr.code {
		case C.GST_STREAM_ERROR_TYPE_NOT_FOUND, C.GST_STREAM_ERROR_WRONG_TYPE:
			return causeUnknownType
		case C.GST_STREAM_ERROR_CODEC_NOT_FOUND:
			return causeMissingPlugin
		case C.GST_STREAM_ERROR_DECODE, C.GST_STREAM_ERROR_DEMUX:
			return causeDamage
		}
	}
	return causeOther
}

// explain turns an error from the bus into one line for the user.
func (p *pipeline) explain(r report) error {
	switch {
	case r.cause == causeDiskFull && r.source == outputName:
		return atomicfile.Explain(p.output, syscall.ENOSPC)
	case r.source == outputName:
		return fmt.Errorf("%s: cannot be written: %s", p.output, afterTempName(r.text))
	case r.cause == causeMissingPlugin && len(p.missing) > 0:
		return p.errorf("%w", p.missing[0])
	case r.source == sourceName && strings.Contains(r.text, "(403)"):
		return p.errorf("%w", ErrForbidden)
	case r.source == sourceName && r.cause == causeRefusal:
		return p.errorf("%w", ErrLogin)
	case r.source == sourceName:
		return p.errorf("cannot be read: %s; check its name and that it can be reached", hideQueryPasswords(credentials.ReplaceAllString(r.text, "://")))
	case r.cause == causeUnknownType:
		return p.errorf("%w", errUnknownType)
	case r.cause == causeDamage && strings.HasPrefix(r.source, "y4mdec"):
		return p.errorf("damaged, or a gray or deep Y4M, which is read only from a file or a pipe")
	case r.cause == causeDamage:
		return p.errorf("damaged or cut short: %s", r.text)
	}
	if strings.Contains(r.text, "not-negotiated") || r.cause == causeDiskFull {
		if err := p.unknownPixels(); err != nil {
			return err
		}
	}
	return p.errorf("%s: %s", strings.TrimRight(r.source, "0123456789"), r.text)
}

// sourceName is what uridecodebin calls the element that reads its URI.
const sourceName = "source"

// credentials matches the user and password of a URI that a message quotes.
var credentials = regexp.MustCompile(`://[^/\s]*@`)

// A server's refusals.
var (
	ErrLogin     = errors.New("cannot be read: access is refused; check the user and the password")
	ErrForbidden = errors.New("cannot be read: it is forbidden (403); the user may lack the right to this stream or be locked out, or this address may be blocked")
)

var errUnknownType = errors.New("neither a picture nor a video of a known format; check that the file is whole")

// afterTempName keeps the detail of a filesink's error, and drops the sentence
// before it, which names the temporary file.
func afterTempName(text string) string {
	if i := strings.LastIndex(text, `" (`); i >= 0 {
		return strings.TrimSuffix(text[i+len(`" (`):], ")")
	}
	return text
}

// warn passes on the warnings that a user can act on. Missing plugins are
// judged later, once it is known whether their streams matter.
func (p *pipeline) warn(r report) {
	switch {
	case r.cause == causeDamage:
		p.say("%s: damaged in places; some frames or sound may be missing", p.input)
	case strings.HasPrefix(r.source, "mg"), strings.HasPrefix(r.source, "eigenmatch"):
		p.say("%s", r.text)
	}
}
