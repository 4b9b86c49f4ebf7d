package queue

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/sleep"
)

// Some accounts, as on hosted NATS, require every stream to have a size limit,
// and take that size from their quota at once. The quota is then shared out so:
//
//	1/4  state    A new job is refused when 3/4 of this is used, so that running jobs can still end.
//	1/8  tasks    submit waits while half of this is used, so that a worker can always queue the next phase.
//	1/8  history  The oldest events are dropped.
//	1/2  ledgers  Each job reserves what its commits may need, and waits if that is not free.
//
// A worker must never wait for room, since it may be the one that would make
// room. It does not have to: the ledgers have eight times the room that is kept
// for the later phases, and each task reserves more than eight times its own size there.
//
// On other accounts only the history has a limit.

const (
	// maxSharedQuota is the most of a quota that is shared out, and stands in for
	// an account without one. It holds about a million tasks and 200,000 statuses.
	maxSharedQuota = 2 << 30
	// minStreamBytes is the smallest limit with which a stream is of any use.
	minStreamBytes = 64 << 10
)

// sharedStreamBytes returns the size limit of a new shared stream, or zero for no limit.
func sharedStreamBytes(stream string, account *jetstream.AccountInfo, replicas int) int64 {
	// An account has either a quota for each number of replicas, or one quota in which every replica counts.
	limits, copies := account.Limits, int64(replicas)
	if tier, ok := account.Tiers[fmt.Sprint("R", replicas)]; ok {
		limits, copies = tier.Limits, 1
	}
	if stream != HistoryStream && !limits.MaxBytesRequired {
		return 0
	}
	quota := int64(maxSharedQuota)
	if limits.MaxStore > 0 {
		quota = min(quota, limits.MaxStore/copies)
	}
	size := quota / 8
	if stream == StateStream {
		size = quota / 4
	}
	if limits.StoreMaxStreamBytes > 0 {
		size = min(size, limits.StoreMaxStreamBytes)
	}
	return size
}

// ledgerBytes is a generous estimate of the size of all the commits of a job.
func ledgerBytes(spec job.Spec) int64 {
	const (
		runCommit  = 2 << 10 // the counters, the subject and the headers
		perSection = 32      // the place of one reducer's section in a run, in base64
		partCommit = 8 << 10 // the commonest words and the name of the output file
		// A mapper's counter is two names, and a number with the JSON around them.
		mapperCounters = job.MaxMapperCounters * (2*job.MaxCounterName + 64)
		// An output file's commit also lists its upload parts: 40 bytes for each 5 MiB
		// or more, and at most 10,000 of them. The output is taken as 16 times the input.
		longestPartList = 400 << 10
		inputPerByte    = (5 << 20) / 40 / 16
	)
	reducers := int64(spec.Reducers)
	size := longestPartList + min(spec.InputBytes/inputPerByte, reducers*longestPartList)
	for _, phase := range spec.Phases() {
		commit := runCommit + perSection*reducers
		switch {
		case phase == job.Reduce || phase == job.Rank:
			commit = partCommit
		case phase == job.Map && spec.MergeTasks > 0:
			commit = runCommit // The list of sections is in the run itself.
		}
		if phase == job.Map && spec.Counting.Mapper != "" {
			commit += mapperCounters
		}
		size += commit * int64(spec.Tasks(phase))
	}
	return size
}

// usedShare returns how full a shared stream is, from 0 to 1. A stream without a size limit costs no request.
func (q *Queue) usedShare(ctx context.Context, shared jetstream.Stream) (share float64, err error) {
	config := shared.CachedInfo().Config
	if config.MaxBytes <= 0 {
		return 0, nil
	}
	err = q.retry(ctx, func(ctx context.Context) error {
		stream, err := q.js.Stream(ctx, config.Name)
		if err == nil {
			share = float64(stream.CachedInfo().State.Bytes) / float64(stream.CachedInfo().Config.MaxBytes)
		}
		return err
	})
	return share, err
}

// checkRoomForJob refuses a new job when the state stream is nearly full. Waiting
// would not help, because statuses stay for seven days after their jobs end.
func (q *Queue) checkRoomForJob(ctx context.Context) error {
	share, err := q.usedShare(ctx, q.state)
	if err == nil && share > 0.75 {
		return fmt.Errorf("%w (the stream %s is nearly full with the jobs of the last seven days): raise the account's quota and that stream's max_bytes",
			ErrFull, StateStream)
	}
	return err
}

var errTaskBacklog = fmt.Errorf("the stream %s has no room for more of this job's tasks until the workers have done some of those in it", TaskStream)

// awaitRoomForMapTasks waits until the task stream is less than half full.
func (q *Queue) awaitRoomForMapTasks(ctx context.Context, id job.ID) error {
	return q.awaitRoom(ctx, id, func(ctx context.Context) (obstacle, err error) {
		share, err := q.usedShare(ctx, q.tasks)
		if share >= 0.5 {
			obstacle = errTaskBacklog
		}
		return obstacle, err
	})
}

// awaitRoom repeats try for as long as it names an obstacle and the job has not ended.
func (q *Queue) awaitRoom(ctx context.Context, id job.ID, try func(context.Context) (obstacle, err error)) error {
	wait := q.outage.newWait()
	defer wait.end(ctx)
	for {
		obstacle, err := try(ctx)
		if obstacle == nil || err != nil {
			return err
		}
		wait.note(obstacle)
		if sleep.For(ctx, q.Timing().roomCheck()) != nil {
			return wait.interrupted(ctx)
		}
		record, err := q.Status(ctx, id)
		if err != nil {
			return err
		}
		if record.Value.State.Ended() {
			return fmt.Errorf("%w: %s", ErrJobEnded, record.Value.Error)
		}
	}
}
