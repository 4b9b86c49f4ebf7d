package worker

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
)

const (
	// samplesPerWindow is how often an attempt is looked at within Config.BackupAfter.
	samplesPerWindow = 6
	// slowLink is the rate, in bytes a second, below which waiting for the store counts as lagging.
	slowLink = 1 << 20
	// lagFactor is how many times the usual time a task may take.
	lagFactor = 3
	// commitsCompared is how many committed tasks the usual time is taken from.
	commitsCompared = 5
	// windowsUntilStopped is how long an attempt may show no progress at all: 30 s by
	// default. Sorting a large table shows none for some seconds.
	windowsUntilStopped = 20
)

// sample is the state of an attempt at one moment.
type sample struct {
	// elapsed is the time since the attempt began, and done and total are bytes of its input.
	elapsed     time.Duration
	done, total int64
	// waiting and moved are those of its store.Meter.
	waiting bool
	moved   int64
	// far says that the attempt has only requests left to make, and that other workers are much nearer to NATS.
	far bool
}

// lag says why an attempt needs a backup. The zero value means that it needs none.
type lag struct {
	cause string
	// onStore is set if the attempt is waiting for the store. It may then never finish.
	onStore bool
	// onNATS is set if it is waiting for a NATS that is far away.
	onNATS bool
}

// lagDetector decides whether one attempt lags, from its samples and from the tasks of its phase that are done.
type lagDetector struct {
	window time.Duration
	// recent holds the samples of the last window, and lastMoved the last one that showed progress.
	recent    []sample
	lastMoved sample
	compared  []job.Commit
	// nextRead is when the ledger is worth reading again.
	nextRead time.Duration
}

func (d *lagDetector) add(now sample) {
	d.recent = append(d.recent[max(0, len(d.recent)-samplesPerWindow):], now)
	if now.done != d.lastMoved.done || now.moved != d.lastMoved.moved {
		d.lastMoved = now
	}
}

func (d *lagDetector) verdict() lag {
	if len(d.recent) < samplesPerWindow {
		return lag{}
	}
	first, now := d.recent[0], d.recent[len(d.recent)-1]
	rate := float64(now.moved-first.moved) / (now.elapsed - first.elapsed).Seconds()
	if rate < slowLink && !slices.ContainsFunc(d.recent, func(s sample) bool { return !s.waiting }) {
		return lag{cause: fmt.Sprintf("it is waiting for the store, at %s/s", humanize.Bytes(uint64(rate))), onStore: true}
	}
	if now.far && now.done == first.done && !now.waiting {
		return lag{cause: "it is waiting for NATS, which other workers reach much sooner", onNATS: true}
	}
	if usual := d.usualTime(now.total); usual > 0 && d.farBehind(now, usual) {
		return lag{cause: fmt.Sprintf("it is far behind the other tasks, which took about %v", usual.Round(time.Millisecond))}
	}
	if stopped := now.elapsed - d.lastMoved.elapsed; len(d.compared) == 0 && stopped > windowsUntilStopped*d.window {
		return lag{cause: fmt.Sprintf("it has made no progress for %v", stopped.Round(time.Second))}
	}
	return lag{}
}

// usualTime is the median time of the compared tasks, allowing for a task that has more input. It is zero if none is known.
func (d *lagDetector) usualTime(bytes int64) time.Duration {
	if len(d.compared) == 0 {
		return 0
	}
	times := make([]time.Duration, len(d.compared))
	for i, commit := range d.compared {
		times[i] = time.Duration(float64(commit.Took) * max(1, float64(bytes)/float64(max(commit.InputBytes, 1))))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// farBehind reports whether the attempt has taken far too long, or will at its present pace.
func (d *lagDetector) farBehind(now sample, usual time.Duration) bool {
	expected := now.elapsed
	if now.done > 0 && now.elapsed > usual {
		expected = time.Duration(float64(now.elapsed) * max(1, float64(now.total)/float64(now.done)))
	}
	return expected > lagFactor*usual+d.window
}

// compare reads the latest commits of the task's phase, at growing intervals, until it has enough.
func (d *lagDetector) compare(ctx context.Context, q *queue.Queue, spec job.Spec, phase job.Phase) {
	elapsed := d.recent[len(d.recent)-1].elapsed
	if len(d.compared) == commitsCompared || len(d.recent) < samplesPerWindow || elapsed < d.nextRead {
		return
	}
	d.nextRead = elapsed + elapsed/4
	ledger, err := q.OpenLedger(ctx, spec.ID)
	if err != nil {
		return
	}
	first, last := spec.Sequences(phase)
	last = min(last, ledger.Length)
	if last >= first+commitsCompared {
		first = last + 1 - commitsCompared
	}
	var compared []job.Commit
	for entry, err := range ledger.Read(ctx, first, last) {
		if err == nil && entry.Took > 0 {
			compared = append(compared, job.Commit{Took: entry.Took, InputBytes: entry.InputBytes})
		}
	}
	d.compared = compared
}
