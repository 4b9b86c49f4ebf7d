package lifecycle

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// talliesAtOnce hides the store's round trips in a job with many reducers.
const talliesAtOnce = 16

// storeProfile adds up the reducers' tallies, and stores the job's profile. It
// stores nothing unless every reducer has left a tally.
func (s System) storeProfile(ctx context.Context, spec job.Spec, distinct uint64, tallies []job.Commit) error {
	if len(tallies) != spec.Reducers {
		return nil
	}
	var sum profile.Sum
	var adding sync.Mutex
	readers, readCtx := errgroup.WithContext(ctx)
	readers.SetLimit(talliesAtOnce)
	for _, commit := range tallies {
		distinct -= commit.Counters.Distinct
		readers.Go(func() error {
			stored, err := s.Store.Open(readCtx, spec.Tally(commit.Attempt), "", 0, commit.TallyBytes)
			if err != nil {
				return err
			}
			defer stored.Close()
			// Only one tally at a time is in memory.
			adding.Lock()
			defer adding.Unlock()
			tally, err := profile.ReadTally(stored)
			sum.Add(tally)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	sum.AddSingles(distinct) // Any words that no reducer has seen were pruned as such.
	return s.Queue.PutProfile(ctx, spec.ID, sum.Profile(spec))
}
