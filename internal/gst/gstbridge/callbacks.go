package gstbridge

// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-gst/go-glib/glib"

	"github.com/mgvision/mgvision/internal/compute"
)

// panicError is a panic that was recovered.
type panicError struct{ cause any }

func (p panicError) Error() string {
	return fmt.Sprintf("internal error: %v; please report it", p.cause)
}

// Recovering returns what call returns, or its panic as an error.
func Recovering(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError{cause}
		}
	}()
	return call()
}

// guard runs a call from C, where a panic would abort the host. It posts what goes wrong as an
// error of that kind, and returns whether all went well.
func (e Element) guard(kind errorKind, call func() error) C.gboolean {
	err := Recovering(call)
	if err == nil {
		return C.TRUE
	}
	if errors.As(err, new(panicError)) {
		kind = internalError
	}
	e.post(C.GST_MESSAGE_ERROR, kind, err.Error())
	return C.FALSE
}

// shield is guard for a call that returns no error.
func (e Element) shield(call func()) {
	e.guard(internalError, func() error {
		call()
		return nil
	})
}

//export mgConstructed
func mgConstructed(c *C.MgFilter) {
	e := Element{c}
	e.shield(func() { e.filter().Attach(e) })
}

//export mgSetProperty
func mgSetProperty(c *C.MgFilter, index C.guint, value *C.GValue) {
	e := Element{c}
	e.shield(func() { e.filter().WriteProperty(int(index), glib.ValueFromNative(unsafe.Pointer(value))) })
}

//export mgGetProperty
func mgGetProperty(c *C.MgFilter, index C.guint, value *C.GValue) {
	e := Element{c}
	e.shield(func() { e.filter().ReadProperty(int(index), glib.ValueFromNative(unsafe.Pointer(value))) })
}

//export mgStart
func mgStart(c *C.MgFilter) C.gboolean {
	e := Element{c}
	return e.guard(resourceError, func() error { return e.filter().Start() })
}

//export mgStop
func mgStop(c *C.MgFilter) {
	e := Element{c}
	e.shield(func() { e.filter().Stop() })
}

//export mgCheckSize
func mgCheckSize(c *C.MgFilter, width, height C.int) C.gboolean {
	return Element{c}.guard(formatError, func() error {
		return compute.CheckSize(compute.Size{Width: int(width), Height: int(height)})
	})
}

//export mgNarrowCaps
func mgNarrowCaps(c *C.MgFilter, caps *C.GstCaps) (usable *C.GstCaps) {
	e := Element{c}
	e.shield(func() { usable = e.narrow(caps) })
	return usable
}

//export mgShareContext
func mgShareContext(c *C.MgFilter, query *C.GstQuery) (answered C.gboolean) {
	e := Element{c}
	e.shield(func() { answered = boolean(e.shareContext(query)) })
	return answered
}

//export mgSetFormat
func mgSetFormat(c *C.MgFilter, cudaMemory C.gboolean) C.gboolean {
	e := Element{c}
	if cudaMemory == C.FALSE {
		C.mg_filter_set_context(c, nil)
	} else if c.context == nil && e.guard(resourceError, e.findContext) == C.FALSE {
		return C.FALSE
	}
	return e.guard(formatError, func() error {
		if err := e.filter().SetFormat(e.format()); err != nil {
			return err
		}
		e.prepare() // the pools are negotiated next, and depend on the mode
		return nil
	})
}

//export mgInterrupt
func mgInterrupt(c *C.MgFilter) {
	e := Element{c}
	e.shield(func() { e.filter().Interrupt() })
}

//export mgEnd
func mgEnd(c *C.MgFilter) {
	e := Element{c}
	e.shield(func() { e.filter().End() })
}

//export mgPrepare
func mgPrepare(c *C.MgFilter) {
	e := Element{c}
	e.shield(e.prepare)
}

//export mgProcess
func mgProcess(c *C.MgFilter, in, out *C.GstBuffer) C.gboolean {
	e := Element{c}
	return e.guard(streamError, func() error { return e.filter().Process(Buffer{in}, Buffer{out}) })
}
