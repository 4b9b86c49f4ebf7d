package queue

import (
	"context"
	"time"
)

// MeasureLatency times a request to JetStream, for Latency. A slow answer is checked with a
// second request, because one may be slow by chance. A request that fails changes nothing.
func (q *Queue) MeasureLatency(ctx context.Context) {
	quickest := maxTimeout
	for try := 0; try < 2 && quickest >= SlowLatency; try++ {
		started := time.Now()
		tryCtx, cancel := context.WithTimeout(ctx, maxTimeout)
		_, err := q.js.Stream(tryCtx, HistoryStream)
		if cancel(); err != nil {
			return
		}
		quickest = min(quickest, time.Since(started))
	}
	q.latency.Store(int64(quickest))
}

// SlowLatency is the round trip at which the requests of one short task take a second or more.
const SlowLatency = 100 * time.Millisecond

// Latency is the round trip to JetStream that was last measured, or zero.
func (q *Queue) Latency() time.Duration { return time.Duration(q.latency.Load()) }
