package destination

import (
	"errors"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

// Every test in this file runs for every kind of destination.

// earlier is a result of Hadoop's, with more parts than the new one.
var earlier = testenv.Files{
	"part-r-00000": "old 0", "part-r-00001": "old 1", "part-r-00002.gz": "old 2", "_SUCCESS": "",
	".part-r-00000.crc": "sum", "._SUCCESS.crc": "sum",
}

var errBadInput = errors.New("bad input")

func TestAResultIsInvisibleUntilItIsPublished(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		j := p.newJob(false)
		check(t, j.destination().Check(t.Context()))
		j.prepared()
		p.visible().MustEqual(t, nil)
		check(t, j.end(j.publish()))
		p.wantOnly(j.result)
	})
}

func TestPublishAndRecoverCanBeRepeated(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		p.put(earlier)
		for _, overwrite := range []bool{true, false} {
			j := p.newJob(overwrite).prepared()
			check(t, j.publish())
			check(t, j.end(j.publish()))
			check(t, j.destination().Recover(t.Context(), j.moveTo(job.Succeeded)))
			p.wantOnly(j.result)
			p.empty()
		}
	})
}

func TestAnEarlierResultNeedsOverwrite(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		p.put(earlier)
		j := p.newJob(false)
		wantError(t, j.destination().Check(t.Context()), ErrRefused)
		wantError(t, j.end(j.reserve()), ErrRefused)
		p.wantOnly(earlier)
	})
}

func TestAnEarlierResultStaysWholeUntilTheJobIsCommitting(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		p.put(earlier)
		failing := p.newJob(true).prepared()
		_ = failing.destination().MakeRoom(t.Context()) // This comes too early, and must do nothing.
		wantError(t, failing.end(errBadInput), errBadInput)
		p.wantOnly(earlier)

		j := p.newJob(true).prepared()
		p.visible().MustEqual(t, earlier)
		check(t, j.end(j.publish()))
		p.wantOnly(j.result)
	})
}

func TestOverwriteRefusesAnOutWithAFileOfTheUsers(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		j := p.newJob(true)
		for _, name := range []string{
			"part-r-00000.bak", "part-r-00000.crc", "part-r-00000.gz.old", "part-r-00000~", "part-r-000001", "part-m-00000",
			"_SUCCESS.old", "_SUCCESS.crc", ".part-r-00000.bak.crc", ".notes.crc", "old/part-r-00000", "part-r-00007/notes",
		} {
			held := testenv.Files{"part-r-00000": "old", "_SUCCESS": "", name: "mine"}
			p.put(held)
			for _, err := range []error{j.destination().Check(t.Context()), j.reserve()} {
				if top, _, _ := strings.Cut(name, "/"); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), top) {
					t.Errorf("%s gave %v, want a refusal that names it", name, err)
				}
			}
			j.release()
			p.visible().MustEqual(t, held)
			p.empty()
		}
	})
}

func TestAFileThatArrivesDuringTheJobIsNotDeleted(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		p.put(earlier)
		j := p.newJob(true).prepared()
		held := maps.Clone(earlier)
		held["part-r-00000.bak"] = "mine"
		p.put(held)
		wantError(t, j.end(j.publish()), ErrRefused)
		p.wantOnly(held)
	})
}

func TestAFailedJobLeavesNothingAndCannotStageAgain(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		j := p.newJob(false).prepared()
		wantError(t, j.end(errBadInput), errBadInput)
		p.wantOnly(nil)
		wantError(t, j.end(j.stage()), queue.ErrJobEnded)
		p.wantOnly(nil)
	})
}

func TestALateWorkerLeavesTheNextResultAlone(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		p.put(earlier)
		late := p.newJob(true).prepared()
		check(t, late.end(late.publish()))
		check(t, late.queue.ReleaseClaim(t.Context(), p.out, late.spec.ID))
		next := p.newJob(true).prepared()
		check(t, next.end(next.publish()))

		_ = late.destination().MakeRoom(t.Context())
		_ = late.publish()
		check(t, late.destination().Recover(t.Context(), late.moveTo(job.Succeeded)))
		p.wantOnly(next.result)
	})
}

// race takes some jobs to their ends at once, and returns those that succeeded.
func race(t *testing.T, jobs ...*testJob) (winners []*testJob) {
	errs := make([]error, len(jobs))
	for i, j := range jobs {
		if errs[i] = j.reserve(); errs[i] == nil {
			errs[i] = j.stage()
		}
	}
	var racing sync.WaitGroup
	for i, j := range jobs {
		racing.Go(func() {
			if errs[i] == nil {
				errs[i] = j.publish()
			}
			errs[i] = j.end(errs[i])
		})
	}
	racing.Wait()
	for i, err := range errs {
		if err == nil {
			winners = append(winners, jobs[i])
		} else if !errors.Is(err, store.ErrTaken) && !errors.Is(err, ErrRefused) {
			t.Fatal(err)
		}
	}
	return winners
}

func TestOfRacingJobsExactlyOneWins(t *testing.T) {
	forEachKind(t, func(t *testing.T, p *place) {
		for range 3 {
			winners := race(t, p.newJob(false), p.newJob(false), p.newJob(false))
			if len(winners) != 1 {
				t.Fatalf("%d jobs succeeded", len(winners))
			}
			p.wantOnly(winners[0].result)
			p.empty()
		}
	})
}
