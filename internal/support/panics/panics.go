// Package panics turns a panic into an error.
//
// A panic that no goroutine recovers ends the whole worker, with the tasks of other jobs, and the
// same input then ends the next worker. So every goroutine that a task starts runs under Catch.
package panics

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Catch runs work and returns its error. If work panics, Catch returns an error that says why and where.
func Catch(work func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			// The reason is not wrapped, so that no caller mistakes it for an error that a retry would cure.
			err = fmt.Errorf("internal error: panic at %s: %v", origin(), reason)
		}
	}()
	return work()
}

// origin returns the file and line that caused the panic that Catch is recovering.
func origin() string {
	const ownFrames = 3 // runtime.Callers, origin, and the deferred function
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line)
		}
	}
}
