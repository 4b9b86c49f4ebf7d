package result

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/result/profile"
)

const (
	// lowCounts is how many of the lowest counts an encoder tallies in an array. Nearly all words have one of them.
	lowCounts = 1024
	// numberSize is the size of an encoder's number, which it adds to each batch.
	numberSize = 4
)

// Profiler is a Sink that makes the tally of a partition, and passes every word on to another Sink.
//
// Encoders work at the same time, but a group can reach across their batches. So each encoder holds what it has
// found until its batch is written, which happens in order. The number at a batch's end says whose turn that is.
type Profiler struct {
	shuffle.Sink
	Layout Layout

	mu       sync.Mutex
	encoders []*profileEncoder
	// huge stands in for an encoder of the huge words, and passes nothing on.
	huge *profileEncoder

	tally profile.Tally
	// groupFloor is a total that a whole group must exceed to get into the tally.
	groupFloor atomic.Uint64
}

// NewEncoder implements shuffle.Sink.
func (p *Profiler) NewEncoder() shuffle.Encoder { return p.newEncoder(p.Sink.NewEncoder()) }

func (p *Profiler) newEncoder(next shuffle.Encoder) *profileEncoder {
	p.mu.Lock()
	defer p.mu.Unlock()
	e := &profileEncoder{
		next: next, number: uint32(len(p.encoders)), grouped: p.Layout.Grouped, groupFloor: &p.groupFloor,
		top: newTopList(profile.MaxWords, p.Layout.MinCount), groupTop: newTopList(profile.MaxGroupWords, p.Layout.MinCount),
	}
	p.encoders = append(p.encoders, e)
	return e
}

// WriteBatch implements shuffle.Sink.
func (p *Profiler) WriteBatch(encoded []byte) error {
	end := len(encoded) - numberSize
	p.mu.Lock()
	encoder := p.encoders[binary.LittleEndian.Uint32(encoded[end:])]
	p.mu.Unlock()
	if p.collect(encoder); end == 0 {
		return nil
	}
	return p.Sink.WriteBatch(encoded[:end])
}

// WriteHuge implements shuffle.Sink.
func (p *Profiler) WriteHuge(word []byte, count uint64) error {
	if p.huge == nil {
		p.huge = p.newEncoder(noEncoder{})
	}
	p.huge.Add(word, count)
	p.huge.Flush()
	p.collect(p.huge)
	return p.Sink.WriteHuge(word, count)
}

// collect takes what an encoder has found in its last batch.
func (p *Profiler) collect(e *profileEncoder) {
	for _, count := range e.rareCounts {
		p.tally.AddCount(count, 1)
	}
	for _, piece := range e.pieces {
		if floor := p.tally.AddGroup(piece); floor > 0 {
			p.groupFloor.Store(floor)
		}
	}
	clear(e.pieces)
	e.rareCounts, e.pieces = e.rareCounts[:0], e.pieces[:0]
}

// Finish returns the tally, and how many words had a count of zero, as a phrase has that
// never occurs. Call it once, after the merge has ended.
func (p *Profiler) Finish() (tally *profile.Tally, zeros uint64) {
	for _, e := range p.encoders {
		zeros += e.common[0]
		for count, words := range e.common {
			p.tally.AddCount(uint64(count), words)
		}
		p.tally.AddWords(e.top.list())
	}
	return &p.tally, zeros
}

type noEncoder struct{}

func (noEncoder) Add([]byte, uint64) {}
func (noEncoder) Flush() []byte      { return nil }

type profileEncoder struct {
	next   shuffle.Encoder
	number uint32
	top    topList
	// common says how many words had each of the low counts. rareCounts lists the other counts of the batch.
	common     [lowCounts]uint64
	rareCounts []uint64

	grouped    bool
	groupFloor *atomic.Uint64
	// pieces is the batch's share of each group that it has left behind.
	pieces []profile.Group
	// prefix is that of the current group. It is empty at the start of a batch.
	prefix []byte
	// piece and groupTop describe the current group. Its name is filled in only if it is needed.
	piece    profile.Group
	groupTop topList
}

func (e *profileEncoder) Add(key []byte, count uint64) {
	if e.next.Add(key, count); count < lowCounts {
		e.common[count]++
	} else {
		e.rareCounts = append(e.rareCounts, count)
	}
	switch {
	case e.grouped && count > 0:
		e.addInGroup(key, count)
	case count >= e.top.least:
		e.top.add("", key, count)
	}
}

func (e *profileEncoder) addInGroup(key []byte, count uint64) {
	if !group.Holds(e.prefix, key) {
		// The first group of a batch may have begun in an earlier batch.
		e.endPiece(len(e.pieces) > 0)
		prefix, _ := group.Cut(key)
		e.prefix = append(e.prefix, prefix...)
	}
	e.piece.Total += count
	e.piece.Distinct++
	word := key[len(e.prefix):]
	if count >= e.groupTop.least {
		e.groupTop.add("", word, count)
	}
	if count >= e.top.least {
		e.top.add(e.groupName(), word, count)
	}
}

func (e *profileEncoder) groupName() string {
	if e.piece.Name == "" {
		e.piece.Name = shortName(group.Name(e.prefix))
	}
	return e.piece.Name
}

// endPiece keeps the current piece, unless it is a whole group that is too small to matter.
func (e *profileEncoder) endPiece(whole bool) {
	if e.piece.Total > 0 && (!whole || e.piece.Total > e.groupFloor.Load()) {
		e.piece.Name, e.piece.Words = e.groupName(), e.groupTop.list()
		e.pieces = append(e.pieces, e.piece)
	}
	e.piece, e.prefix = profile.Group{}, e.prefix[:0]
	e.groupTop.empty()
}

func (e *profileEncoder) Flush() []byte {
	e.endPiece(false)
	return binary.LittleEndian.AppendUint32(e.next.Flush(), e.number)
}
