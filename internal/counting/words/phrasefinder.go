package words

import (
	"math"
	"math/bits"
	"runtime"
	"slices"

	"github.com/wordmill/wordmill/internal/support/hugepage"
)

// phraseFinder is the sequencer of a set of phrases. It gathers a few thousand words, and then searches
// them in stages, so that the cache misses of a stage overlap. It hands on each phrase once for a text, with its count.
type phraseFinder struct {
	phrases *phraseSet
	sink    Sink

	// In joined, a CR follows the last word before an interruption. No phrase holds one, so none matches across it.
	joined []byte
	// starts says where each word is in joined, and sums has the hash of all words before it.
	// Both have one more element, for the next word. No phrase is left to find that ends within the first searched words.
	starts   []uint32
	sums     []uint64
	searched int

	filtered, extended []candidate
	// counts has an element for each slot of phrases.ends, and counted lists those that are not zero.
	counts  []uint32
	counted []countedPhrase
	batch   Batch
}

type countedPhrase struct{ slot, size uint32 }

// candidate is a sequence of words that may be a phrase, or the anchor of one.
type candidate struct {
	hash        uint64
	end, length uint32
}

func newPhraseFinder(phrases *phraseSet, sink Sink) *phraseFinder {
	return &phraseFinder{
		phrases: phrases, sink: sink, joined: make([]byte, 0, joinedSize+2*(phrases.longest+1)+Padding),
		starts: []uint32{0}, sums: []uint64{0}, counts: hugepage.Make[uint32](len(phrases.ends)),
	}
}

func (f *phraseFinder) interrupt() {
	if len(f.joined) > 0 {
		f.joined[len(f.joined)-1] = '\r'
	}
}

func (f *phraseFinder) add(batch Batch) error {
	if len(batch.Positions) == 0 {
		return f.sink(Batch{Text: f.joined})
	}
	text, positions := batch.Text[:len(batch.Text)+Padding], batch.Positions
	for {
		if positions = positions[f.addShort(text, positions):]; len(positions) == 0 {
			return nil
		}
		if err := f.addAny(text[positions[0].Start:positions[0].End]); err != nil {
			return err
		}
		positions = positions[1:]
	}
}

// addShort takes words for as long as they are short and there is room, and returns how many it took.
// Its loop calls nothing, so that its variables stay in registers.
func (f *phraseFinder) addShort(text []byte, positions []Position) (taken int) {
	words := len(f.starts)
	positions = positions[:min(len(positions), max(cap(f.joined)-len(f.joined)-Padding, 0)/(shortWord+1))]
	f.starts, f.sums = slices.Grow(f.starts, len(positions)), slices.Grow(f.sums, len(positions))
	joined, starts, sums := f.joined[:cap(f.joined)], f.starts[words:][:len(positions)], f.sums[words:][:len(positions)]
	end, sum := len(f.joined), f.sums[words-1]
	for ; taken < len(positions) && positions[taken].length() <= shortWord; taken++ {
		start, size := (*[shortWord]byte)(text[positions[taken].Start:]), positions[taken].length()
		*(*[shortWord]byte)(joined[end:]), sum = *start, nextSum(sum, hashShort(start, size))
		joined[end+size] = ' '
		end += size + 1
		starts[taken], sums[taken] = uint32(end), sum
	}
	f.joined, f.starts, f.sums = joined[:end], f.starts[:words+taken], f.sums[:words+taken]
	return taken
}

func (f *phraseFinder) addAny(word []byte) error {
	if len(f.joined)+len(word)+joinedSize/4 > cap(f.joined) {
		if err := f.makeRoom(); err != nil {
			return err
		}
	}
	if len(word) > f.phrases.longest {
		f.interrupt()
		return nil
	}
	f.joined = appendJoined(f.joined, word)
	f.starts, f.sums = append(f.starts, uint32(len(f.joined))), append(f.sums, nextSum(f.sums[len(f.sums)-1], hashWord(word)))
	return nil
}

// makeRoom searches the words, and then drops those that are too far back to start a phrase.
func (f *phraseFinder) makeRoom() error {
	if err := f.search(); err != nil {
		return err
	}
	from := max(len(f.joined)-f.phrases.longest-1, 0)
	dropped, _ := slices.BinarySearch(f.starts, uint32(from))
	f.joined, f.starts, f.sums = append(f.joined[:0], f.joined[from:]...), append(f.starts[:0], f.starts[dropped:]...), append(f.sums[:0], f.sums[dropped:]...)
	for i := range f.starts {
		f.starts[i] -= uint32(from)
	}
	f.searched -= dropped
	return nil
}

// search counts the phrases that end at the words which are new.
func (f *phraseFinder) search() error {
	words := len(f.starts) - 1
	for f.searched < words {
		last := min(f.searched+batchSize, words)
		for _, anchor := range f.phrases.anchors {
			try := f.tryPhrases
			if !f.phrases.isOwnAnchor(anchor) {
				try = f.tryAnchors
			}
			if err := try(f.filter(anchor, last)); err != nil {
				return err
			}
		}
		f.searched = last
		// The empty batch lets the sink stop the scan.
		if err := f.sink(Batch{Text: f.joined}); err != nil {
			return err
		}
	}
	return nil
}

// filter returns the sequences of one length that may be anchors, among those that end at the new words up to last.
func (f *phraseFinder) filter(length, last int) []candidate {
	filter, stride := f.phrases.filterOf(length)
	found, tested, powers := f.filtered[:0], length+1-stride, f.phrases.powers
	for first := max(f.searched+1, length); first <= last; first += 64 * stride {
		ends := f.sums[first:min(first+64*stride, last+1)]
		for passed := filter.mayHaveEach(f.sums[first-tested:], ends, powers[tested], stride); passed != 0; passed &= passed - 1 {
			from := first + stride*bits.TrailingZeros64(passed)
			for end := from; end < min(from+stride, last+1); end++ {
				found = append(found, candidate{f.sums[end] - f.sums[end-length]*powers[length], uint32(end), uint32(length)})
			}
		}
	}
	f.filtered = found
	return found
}

// tryAnchors extends each anchor to the lengths of the phrases that end with it.
func (f *phraseFinder) tryAnchors(anchors []candidate) error {
	lengths := f.phrases.lengths
	lengths.prefetch(anchors)
	for i, anchor := range anchors {
		for tag, at := lengths.first(anchor.hash); lengths[at].value != 0; at = lengths.find(tag, at+1) {
			// A length that came from a longer or shorter anchor, by a collision, must not be tried twice.
			if length := lengths[at].value; length <= anchor.end && f.phrases.anchorOf(int(length)) == int(anchor.length) {
				f.extended = append(f.extended, candidate{f.phrases.hashOfLast(f.sums[:anchor.end+1], int(length)), anchor.end, length})
			}
		}
		if len(f.extended) >= batchSize || i == len(anchors)-1 {
			if err := f.tryPhrases(f.extended); err != nil {
				return err
			}
			f.extended = f.extended[:0]
		}
	}
	return nil
}

// tryPhrases counts the candidates that are phrases.
func (f *phraseFinder) tryPhrases(candidates []candidate) error {
	ends, text := f.phrases.ends, f.phrases.text
	ends.prefetch(candidates)
	var loaded uint32
	for _, c := range candidates {
		slot := ends.home(c.hash)
		loaded += uint32(text[ends[slot].value]) + f.counts[slot]
	}
	runtime.KeepAlive(loaded)

	for _, c := range candidates {
		phrase := f.joined[f.starts[c.end-c.length] : f.starts[c.end]-1]
		slot, found := f.phrases.find(c.hash, phrase)
		if !found {
			continue
		}
		switch f.counts[slot]++; f.counts[slot] {
		case 1:
			f.counted = append(f.counted, countedPhrase{uint32(slot), uint32(len(phrase))})
		case math.MaxUint32:
			if err := f.handOn(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *phraseFinder) flush(atEnd bool) error {
	if !atEnd {
		return nil
	}
	if err := f.search(); err != nil {
		return err
	}
	f.joined, f.starts, f.sums, f.searched = f.joined[:0], append(f.starts[:0], 0), f.sums[:1], 0
	return f.handOn()
}

// handOn empties the counts into the sink.
func (f *phraseFinder) handOn() error {
	text := f.phrases.text
	for some := range slices.Chunk(f.counted, batchSize) {
		f.batch = Batch{Text: text, Positions: f.batch.Positions[:0], Counts: f.batch.Counts[:0]}
		for _, phrase := range some {
			end := f.phrases.ends[phrase.slot].value
			f.batch.Positions = append(f.batch.Positions, Position{end - phrase.size, end})
			f.batch.Counts, f.counts[phrase.slot] = append(f.batch.Counts, uint64(f.counts[phrase.slot])), 0
		}
		if err := f.sink(f.batch); err != nil {
			return err
		}
	}
	f.counted = f.counted[:0]
	return nil
}
