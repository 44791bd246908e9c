package gstbridge

// #include "bridge.h"
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"
)

// Loan is memory that a GstBuffer borrows. The buffer may outlive the element, and any thread may call.
type Loan interface {
	// Map returns the bytes in host memory outside Go's heap, where they stay until Return.
	Map() (unsafe.Pointer, error)
	// Return ends the loan.
	Return()
}

// SetLoan sets a field to a read-only GstBuffer of that size, which asks for its bytes only when it is mapped.
func (s Structure) SetLoan(name string, loan Loan, size int) {
	s.takeBuffer(name, C.mg_loan_buffer(C.guintptr(cgo.NewHandle(loan)), C.gsize(size)))
}

// logLoanFailure is all that can be done, since there may be no element left to post an error.
func logLoanFailure(cause any) {
	if cause != nil {
		withText(fmt.Sprint(cause), func(text *C.char) { C.mg_log_loan_failure(text) })
	}
}

//export mgMapLoan
func mgMapLoan(handle C.guintptr) unsafe.Pointer {
	defer func() { logLoanFailure(recover()) }()
	bytes, err := cgo.Handle(handle).Value().(Loan).Map()
	if err != nil {
		logLoanFailure(err)
		return nil
	}
	return bytes
}

//export mgReturnLoan
func mgReturnLoan(handle C.guintptr) {
	defer func() { logLoanFailure(recover()) }()
	defer cgo.Handle(handle).Delete()
	cgo.Handle(handle).Value().(Loan).Return()
}
