package cli

import (
	"errors"
	"slices"
	"syscall"

	"golang.org/x/sys/windows"
)

func isClosedPipe(err error) bool {
	return slices.ContainsFunc([]error{syscall.EPIPE, windows.ERROR_BROKEN_PIPE, windows.ERROR_NO_DATA, windows.ERROR_PIPE_NOT_CONNECTED},
		func(closed error) bool { return errors.Is(err, closed) })
}
