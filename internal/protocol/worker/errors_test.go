package worker

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

func TestWhatAWorkerDoesWithEachKindOfError(t *testing.T) {
	for want, errs := range map[response][]error{
		failJob: {errors.New("invalid UTF-8"), store.ErrNotFound, store.ErrChanged, store.ErrTaken, queue.ErrFull, lifecycle.ErrTimedOut},
		tryElsewhere: {
			store.ErrBadCredentials, store.ErrDenied, tooSmallError{}, missingMapperError{errors.New("no such program")},
			&fs.PathError{Op: "open", Path: "spill", Err: fs.ErrNotExist}, syscall.ENOSPC,
		},
		passOn:         {errHandedOver},
		postpone:       {job.ErrNewerFormat, errTooEarly, errStillRunning, errCommitting, errJobFound},
		dropIfRepeated: {queue.ErrNoJob, errNoSuchTask},
		drop:           {queue.ErrBadMessage},
		forget:         {errJobLost},
	} {
		for _, err := range errs {
			if got := responseTo(fmt.Errorf("in some step: %w", err)); got != want {
				t.Errorf("%q gets response %d, want %d", err, got, want)
			}
		}
	}
}
