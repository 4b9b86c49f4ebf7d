package result

import (
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
)

// rankedGroupsEncoder takes the keys of a ranking by group, and passes on those of package group.
type rankedGroupsEncoder struct {
	shuffle.Encoder
	key []byte
}

func (e *rankedGroupsEncoder) Add(key []byte, count uint64) {
	prefix, rest := group.Cut(key)
	e.key = append(append(e.key[:0], prefix...), wordOfKey(rest)...)
	e.Encoder.Add(e.key, count)
}

// topOfGroups is a Sink that passes on the first few keys of each group. A group can
// reach across batches, so the keys are chosen and encoded only when their batch's turn comes.
type topOfGroups struct {
	to      shuffle.Sink
	encoder shuffle.Encoder
	limit   uint64
	// prefix is that of the latest group, which has had so many keys.
	prefix []byte
	keys   uint64
}

func (*topOfGroups) NewEncoder() shuffle.Encoder { return &recordEncoder{least: new(atomic.Uint64)} }

func (t *topOfGroups) WriteBatch(entries []byte) error {
	for _, r := range entriesOf([][]byte{entries}) {
		if t.takes(r.word()) {
			t.encoder.Add(r.word(), r.count())
		}
	}
	return t.to.WriteBatch(t.encoder.Flush())
}

func (t *topOfGroups) WriteHuge(key []byte, count uint64) error {
	if !t.takes(key) {
		return nil
	}
	return t.to.WriteHuge(key, count)
}

func (t *topOfGroups) takes(key []byte) bool {
	if !group.Holds(t.prefix, key) {
		prefix, _ := group.Cut(key)
		t.prefix, t.keys = append(t.prefix[:0], prefix...), 0
	}
	t.keys++
	return t.keys <= t.limit
}
