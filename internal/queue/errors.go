package queue

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var (
	// ErrFull means that NATS refuses a write because a stream, the account or the
	// server is full. The caller should end its job, since that is what makes room.
	ErrFull = errors.New("NATS is out of storage")
	// ErrDenied matches the error of a request that the NATS user may not make.
	ErrDenied = nats.ErrPermissionViolation
)

// These are the server's error codes that the client library has no names for.
const (
	codeAccountFull         jetstream.ErrorCode = 10002
	codeNoPlacement         jetstream.ErrorCode = 10005
	codeServerFull          jetstream.ErrorCode = 10023
	codeTooManyConsumers    jetstream.ErrorCode = 10026
	codeTooManyStreams      jetstream.ErrorCode = 10027
	codeNoMemoryForStream   jetstream.ErrorCode = 10028
	codeNoDiskForStream     jetstream.ErrorCode = 10047
	codeInvalidStreamConfig jetstream.ErrorCode = 10052
	codeMessageTooLarge     jetstream.ErrorCode = 10054
	codeDeleteFailed        jetstream.ErrorCode = 10057
	codeSubjectsOverlap     jetstream.ErrorCode = 10065
	codeReplicasNeedCluster jetstream.ErrorCode = 10074
	codeStoreFailed         jetstream.ErrorCode = 10077
	codeMaxBytesRequired    jetstream.ErrorCode = 10113
	codeNoTier              jetstream.ErrorCode = 10120
	codeStreamTooLarge      jetstream.ErrorCode = 10122
	codeDuplicateInFlight   jetstream.ErrorCode = 10158
	codeWriteInFlight       jetstream.ErrorCode = 10164
)

var codesWithoutJetStream = []jetstream.ErrorCode{jetstream.JSErrCodeJetStreamNotEnabled, jetstream.JSErrCodeJetStreamNotEnabledForAccount}

// advice gives the way out of each refusal that a user can do something about.
var advice = map[jetstream.ErrorCode]string{
	codeTooManyStreams:      "raise the account's max_streams, since Wordmill needs three streams and one more for each running job",
	codeTooManyConsumers:    "raise the account's max_consumers to 4 or more",
	codeMessageTooLarge:     "remove max_msg_size from Wordmill's streams",
	codeSubjectsOverlap:     `another stream takes subjects that start with "wordmill.", so change that stream or use another account`,
	codeReplicasNeedCluster: "it is a single server, so set --replicas or WORDMILL_REPLICAS to 1",
	codeMaxBytesRequired:    "the stream was made before the account required this, so set its max_bytes with the nats tool",
	codeNoTier:              "set --replicas or WORDMILL_REPLICAS to a number of replicas for which the account has storage",
	codeStreamTooLarge:      "raise the account's limit on the size of one stream",
}

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	apiErr, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, apiErr.ErrorCode)
}

// describes tells apart the causes that the server reports under one code.
func describes(err error, code jetstream.ErrorCode, phrase string) bool {
	apiErr, ok := errors.AsType[*jetstream.APIError](err)
	return ok && apiErr.ErrorCode == code && strings.Contains(apiErr.Description, phrase)
}

// lostRace reports whether a conditional write failed because another write came first.
func lostRace(err error) bool {
	return hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence, codeWriteInFlight)
}

// streamFull reports whether a stream has reached a limit of its own.
func streamFull(err error) bool {
	return describes(err, codeStoreFailed, "maximum bytes exceeded") || describes(err, codeStoreFailed, "maximum messages exceeded")
}

// storageFull reports whether the account or the servers have no room for a message or a new stream.
func storageFull(err error) bool {
	return hasCode(err, codeAccountFull, codeServerFull, codeNoMemoryForStream, codeNoDiskForStream) ||
		describes(err, codeNoPlacement, "insufficient storage") && !describes(err, codeNoPlacement, "offline")
}

// transient reports whether the same request may succeed later without anybody's help.
func transient(err error) bool {
	if _, ok := errors.AsType[waitFor](err); ok {
		return true
	}
	if apiErr, ok := errors.AsType[*jetstream.APIError](err); ok {
		final := streamFull(err) || storageFull(err) || hasCode(err, codeReplicasNeedCluster, codeInvalidStreamConfig, codeDeleteFailed)
		return !final && (apiErr.Code >= http.StatusInternalServerError || apiErr.ErrorCode == codeNoPlacement)
	}
	return unreachable(err) || slices.ContainsFunc([]error{
		errNotYet, context.DeadlineExceeded, context.Canceled, nats.ErrTimeout, nats.ErrNoResponders,
		nats.ErrReconnectBufExceeded, nats.ErrConnectionReconnecting, nats.ErrDisconnected,
		jetstream.ErrNoStreamResponse,
	}, func(passing error) bool { return errors.Is(err, passing) })
}

// explainedError replaces the text of an error from NATS, which holds bare codes, and still matches that error.
type explainedError struct {
	text  string
	cause error
}

func (e explainedError) Error() string { return e.text }
func (e explainedError) Unwrap() error { return e.cause }

// explain gives a final error from NATS a cause and a way out. It leaves other errors as they are.
func (q *Queue) explain(err error) error {
	apiErr, refused := errors.AsType[*jetstream.APIError](err)
	switch {
	case errors.Is(err, ErrDenied):
		return fmt.Errorf("%w: log in as a NATS user who has this right (deploy/access/nats.conf lists what each program needs)", err)
	case errors.Is(err, nats.ErrMaxPayload):
		return fmt.Errorf("%w: set the server's max_payload to 1 MiB or more", err)
	case errors.Is(err, nats.ErrConnectionClosed):
		return fmt.Errorf("%w: check that the NATS credentials are still valid", err)
	case !refused:
		return err
	case streamFull(err):
		return errStreamFull("one of Wordmill's streams", "raise the limits of "+TaskStream+" and "+StateStream+", or cancel some jobs")
	case storageFull(err):
		return explainedError{
			fmt.Sprintf("%v (%s): give JetStream more storage, or cancel some jobs", ErrFull, apiErr.Description), errors.Join(ErrFull, err),
		}
	}
	way, known := advice[apiErr.ErrorCode]
	if !known {
		way = "check the server's log, and that nothing else has changed or deleted Wordmill's streams"
	}
	return explainedError{fmt.Sprintf("NATS at %s refused a request (%s): %s", q.config.hosts(), apiErr.Description, way), err}
}

func errStreamFull(stream, advice string) error {
	return fmt.Errorf("%w (%s is at its size limit): %s", ErrFull, stream, advice)
}

// explainWait says why a request that failed with a transient error has to wait.
func (q *Queue) explainWait(err error) error {
	if reason, ok := errors.AsType[waitFor](err); ok {
		return reason.error
	}
	switch apiErr, refused := errors.AsType[*jetstream.APIError](err); {
	case hasCode(err, codeNoPlacement):
		return fmt.Errorf("NATS at %s has too few servers running for the replicas of a new stream (%s): "+
			"start the server that is down, or check that --replicas is not more than the cluster has", q.config.hosts(), apiErr.Description)
	case refused:
		return fmt.Errorf("JetStream at %s is not ready (%s): if this lasts, check the servers' logs", q.config.hosts(), apiErr.Description)
	case errors.Is(err, nats.ErrReconnectBufExceeded): // The client library says this when it has no connection.
		return fmt.Errorf("%w: the connection is lost", q.errNoAnswer())
	case errors.Is(err, context.DeadlineExceeded):
		return q.errNoAnswer()
	default:
		return fmt.Errorf("NATS at %s does not answer: %w", q.config.hosts(), err)
	}
}

func (q *Queue) errNoAnswer() error {
	return fmt.Errorf("NATS at %s does not answer", q.config.hosts())
}
