package worker

import (
	"errors"
	"io/fs"
	"syscall"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

var (
	errNoSuchTask = errors.New("the job has no such task")
	// errTooEarly is for a task whose commit would upset the count of the phase before its own.
	errTooEarly = errors.New("the task's phase has not begun")
	// errCommitting is for an attempt that failed although the job got as far as
	// publishing. Its message may be the one that the publisher depends on.
	errCommitting = errors.New("a duplicate attempt is publishing the job's output")
	// errJobLost is for a task whose job has been cleaned up because NATS lost its records.
	errJobLost = errors.New("NATS has lost the job")
	// errJobFound is for an attempt that stopped because NATS briefly did not know its job.
	errJobFound = errors.New("NATS did not find the job for a moment")
)

// response is what a worker does about an error.
type response int

const (
	// failJob ends the job with the error as its cause.
	failJob response = iota
	// tryElsewhere is for a fault that may be this worker's. It becomes passOn if
	// another worker can try the task, and otherwise failJob.
	tryElsewhere
	// passOn offers the task to the other workers now, and leaves the job alone.
	passOn
	// postpone offers the task again after a while, and leaves the job alone.
	postpone
	// dropIfRepeated is postpone at a message's first delivery, and drop afterwards.
	// A NATS server that has just lost its leadership may answer from the past.
	dropIfRepeated
	// drop deletes the message, and leaves the job alone.
	drop
	// forget neither acknowledges the message nor hands it back. If NATS has lost its
	// storage, the message's number may now be that of another job's task.
	forget
)

// responses lists the errors that do not fail a job at once. The first row that matches
// counts. Outages are not among them, because the queue and the store wait those out.
var responses = []struct {
	matches  func(error) bool
	response response
}{
	{is(job.ErrNewerFormat), postpone},
	{is(errTooEarly), postpone},
	{is(errStillRunning), postpone},
	{is(errCommitting), postpone},
	{is(lifecycle.ErrStillSubmitting), postpone},
	{is(errJobFound), postpone},
	{is(errJobLost), forget},
	{is(errHandedOver), passOn},
	{is(queue.ErrNoJob), dropIfRepeated},
	{is(errNoSuchTask), dropIfRepeated},
	{is(queue.ErrBadMessage), drop},

	{is(store.ErrBadCredentials), tryElsewhere},
	{is(store.ErrDenied), tryElsewhere},
	{isA[shortOfMemory], tryElsewhere},
	{isA[missingMapperError], tryElsewhere},
	// A worker of a fleet reads no local input, so these concern its own disk or system.
	{isA[*fs.PathError], tryElsewhere},
	{isA[syscall.Errno], tryElsewhere},
}

func responseTo(err error) response {
	for _, row := range responses {
		if row.matches(err) {
			return row.response
		}
	}
	return failJob
}

func is(target error) func(error) bool {
	return func(err error) bool { return errors.Is(err, target) }
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
