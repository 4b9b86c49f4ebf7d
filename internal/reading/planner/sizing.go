package planner

import "github.com/wordmill/wordmill/internal/job"

// Every map task sorts and writes its own vocabulary, so fewer splits mean less work in all.
// More splits keep more workers busy, and lose less work when a worker dies.
const (
	// A split on a cluster is at most maxClusterSplit, which is a few seconds of work.
	// A task can then finish on a machine that is reclaimed soon after it starts.
	maxClusterSplit Work = 1 << 30
	// Every slot that is alive gets a split, unless that would be less than minClusterSplit.
	minClusterSplit Work = 16 << 20
	// However few slots are alive, a job has up to baseSplits of at least minBaseSplit. Workers
	// that join can then help, and the job does not hold a slot for long while a small job waits.
	baseSplits        = 8
	minBaseSplit Work = 64 << 20
	// With no worker alive, an autoscaler starts a slot for each task. The job
	// asks for up to coldStartSplits, each with at least minColdStartSplit to do.
	coldStartSplits        = 32
	minColdStartSplit Work = 128 << 20

	// In one process no task can be lost on its own, so there is one split for each core.
	minEmbeddedSplit Work = 2 << 20

	// A mapper may take any time for a line, so a free slot is worth about one line of input.
	minMapperSplit = 64 * mapperCost
)

// Layout says how to divide the input into splits.
type Layout struct {
	// SplitSize is the user's choice of bytes in a split. Zero leaves it to the planner.
	SplitSize int64
	// Slots is the number of map tasks that a cluster can run at once. It is zero if no worker is known.
	Slots int
}

// NeedsSlots reports whether the splits depend on layout.Slots, so that it is worth asking the workers.
func (l *Listing) NeedsSlots(layout Layout) bool {
	return layout.SplitSize == 0 && !l.spec.Embedded && l.mostSplits(minClusterSplit) > 1
}

// mostSplits is the number of splits that can each have at least some work.
func (l *Listing) mostSplits(least Work) int64 {
	if l.spec.Counting.Mapper != "" {
		least = minMapperSplit
	}
	return max(1, int64(l.Work()/least))
}

func (l *Listing) embeddedSplits() int64 {
	return min(int64(l.cores), l.mostSplits(minEmbeddedSplit))
}

// clusterSplits is the number of splits that a job on a cluster aims at.
func (l *Listing) clusterSplits(layout Layout) int64 {
	work, slots := l.Work(), int64(layout.Slots)
	splits := min(baseSplits, l.mostSplits(minBaseSplit))
	// With a multiple of the slots, none of them is idle during the last round of tasks.
	if slots > 0 {
		splits = max(splits/slots*slots, min(slots, l.mostSplits(minClusterSplit)))
	} else {
		splits = max(splits, min(coldStartSplits, l.mostSplits(minColdStartSplit)))
	}
	if short := int64((work + maxClusterSplit/2) / maxClusterSplit); short > splits {
		round := max(slots, 1)
		splits = divideUp(short, round) * round
	}
	// Files that cannot be cut may add splits, so this stays well below the limit.
	return min(splits, job.MaxMapTasks/2)
}
