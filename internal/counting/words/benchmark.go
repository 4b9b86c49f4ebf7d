package words

import (
	"bytes"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/bitmap"
	"github.com/wordmill/wordmill/internal/support/hugepage"
)

const (
	// MaxItem is the size in bytes of the longest item of a benchmark.
	MaxItem = 1 << 20
	// In the list of a benchmark's items, itemEnd follows each. UTF-8 has no such byte.
	itemEnd = 0xFF
)

// AppendItem adds an item to the list of a benchmark.
func AppendItem(list, item []byte) []byte { return append(append(list, item...), itemEnd) }

// Benchmark holds the n-grams of some items. An item with fewer words than an n-gram has one n-gram, which is all of it.
//
// The words of all items are numbered in one sequence, and an n-gram goes by the number of its last word.
// Where an n-gram comes several times, the first is the one that scanners find.
type Benchmark struct {
	// Items has the number of each item's first word, and then the number of all words.
	Items []uint32
	// Found has, for the last word of each n-gram, the n-gram that scanners find for it.
	// Next leads from that one through its repeats, and is zero after the last.
	Found, Next []uint32
	// Common has the n-grams that come very often, as those of a prompt's template do. Any set of them covers as many
	// words of an item as of its entry in Peers, and Next leads them only through those. Peers is nil if none is common.
	Common bitmap.Bitmap
	Peers  []uint32

	grams *phraseSet
	// starts has the offset of each word in the text, and then its length.
	starts []uint32
	// wordEnds has a bit for each offset at which a word ends, and endsBefore counts those in the earlier elements.
	wordEnds   []uint64
	endsBefore []uint32
}

// benchmarkMemory returns how many bytes a Benchmark and one search for it may hold.
func benchmarkMemory(list []byte, c job.Counting) int64 {
	const perByte, perWord, perItem, search = 3, 44, 160, 16 << 20
	longest := 0
	for item := range items(list) {
		longest = max(longest, len(item))
	}
	return int64(perByte*len(list)+perWord*likelyWords(list, c)+perItem*bytes.Count(list, []byte{itemEnd})+32*longest) + search
}

// likelyWords estimates generously how many words the items have. Blanks, punctuation and Han characters each make one.
// A model may also make one of each digit, and of each byte of a rare character.
func likelyWords(list []byte, c job.Counting) (words int) {
	if c.Regex != "" {
		return len(list)
	}
	below, above, least := uint('0'), uint(0xDF), 0
	if c.Tokenizer.IsModel() {
		below, above, least = 'A', 'z', len(list)/3
	}
	// One byte in a few is sample enough.
	const step = 7
	for at := 0; at < len(list); at += step {
		words += step * int(isBelow(uint(list[at]), below)|isBelow(above, uint(list[at])))
	}
	return max(words, least)
}

func items(list []byte) iter.Seq[[]byte] {
	return bytes.SplitSeq(bytes.TrimSuffix(list, []byte{itemEnd}), []byte{itemEnd})
}

func newBenchmark(list []byte, n int, newScanner func(job.Span, Sink) Scanner) (*Benchmark, error) {
	p := &phraseSet{text: hugepage.Make[byte](len(list) + len(list)/8 + Padding)[:0], powers: []uint64{1}, nGram: n}
	b := &Benchmark{Items: []uint32{0}, grams: p, starts: hugepage.Make[uint32](1 + len(list)/5)[:1]}
	scanner := newScanner(job.Document, func(batch Batch) error {
		for _, pos := range batch.Positions {
			word := batch.Text[pos.Start:pos.End]
			p.text = appendJoined(slices.Grow(p.text, len(word)+1+Padding), word)
			b.starts = append(b.starts, uint32(len(p.text)))
		}
		return nil
	})
	var copied []byte
	whole, short := 0, 0
	for item := range items(list) {
		copied = append(slices.Grow(copied[:0], len(item)+Padding), item...)
		if _, err := scanner.Scan(copied, true); err != nil {
			return nil, fmt.Errorf("in item %d, %w", len(b.Items), err)
		}
		b.Items = append(b.Items, uint32(len(b.starts)-1))
		if length := b.Length(len(b.Items) - 2); length >= n {
			whole += length - n + 1
		} else {
			short++
		}
	}
	p.nGramFilter, p.filter, p.lengths, p.ends = newHashFilter(whole/2), newHashFilter(short), newHashIndex(short), newHashIndex(whole+short)
	b.rankWords()
	b.index()
	b.findPeers()
	return b, nil
}

func (b *Benchmark) rankWords() {
	b.wordEnds = make([]uint64, len(b.grams.text)/64+1)
	for _, next := range b.starts[1:] {
		b.wordEnds[(next-1)/64] |= 1 << ((next - 1) % 64)
	}
	b.endsBefore = make([]uint32, len(b.wordEnds))
	for i, ends := range b.wordEnds[:len(b.wordEnds)-1] {
		b.endsBefore[i+1] = b.endsBefore[i] + uint32(bits.OnesCount64(ends))
	}
}

func (b *Benchmark) index() {
	p := b.grams
	p.startsAt = func(start, end int) bool {
		last := b.NGramAt(Position{End: uint32(end)})
		return b.starts[max(int(last)+1-p.nGram, int(b.Items[b.ItemOf(last)]))] == uint32(start)
	}
	b.Found, b.Next = hugepage.Make[uint32](len(b.starts)-1), make([]uint32, len(b.starts)-1)
	// The job waits for this, so two cores share it.
	batches := make(chan []candidate, 8)
	go b.hash(batches)
	clear(p.ends) // A page that is read before it is written faults twice.
	for grams := range batches {
		b.add(grams)
	}
}

// hash fills the filters, and sends all n-grams in batches, so that the cache misses of a batch overlap.
func (b *Benchmark) hash(batches chan<- []candidate) {
	defer close(batches)
	p := b.grams
	clear(p.nGramFilter)
	_, stride := p.filterOf(p.nGram)
	var sums, shared []uint64
	var grams []candidate
	for item := range len(b.Items) - 1 {
		length := min(b.Length(item), p.nGram)
		sums = append(sums[:0], 0)
		for word := b.Items[item]; word < b.Items[item+1]; word++ {
			sums = append(sums, nextSum(sums[len(sums)-1], hashWord(b.word(word))))
			switch words := len(sums) - 1; {
			case words < length:
				continue
			case words == length:
				p.addAnchor(sums)
			default:
				shared = append(shared, p.hashOfLast(sums, length+1-stride))
			}
			grams = append(grams, candidate{p.hashOfLast(sums, length), word, uint32(length)})
		}
		if len(grams) >= batchSize || item == len(b.Items)-2 {
			for _, hash := range shared {
				p.nGramFilter.add(hash)
			}
			batches <- grams
			grams, shared = make([]candidate, 0, batchSize+batchSize/4), shared[:0]
		}
	}
}

func (b *Benchmark) add(grams []candidate) {
	p := b.grams
	p.ends.prefetch(grams)
	for _, gram := range grams {
		at := Position{b.starts[gram.end+1-gram.length], b.starts[gram.end+1] - 1}
		if slot, repeats := p.find(gram.hash, p.text[at.Start:at.End]); repeats {
			first := b.NGramAt(Position{End: p.ends[slot].value})
			b.Found[gram.end] = first
			b.link(gram.end)
		} else {
			p.ends[slot] = taggedValue{tagOf(gram.hash), at.End}
			b.Found[gram.end], p.longest = gram.end, max(p.longest, at.length())
		}
	}
}

// link adds a repeat to the chain of Next.
func (b *Benchmark) link(repeat uint32) {
	first := b.Found[repeat]
	b.Next[repeat], b.Next[first] = b.Next[first], repeat
}

func (b *Benchmark) word(number uint32) []byte {
	return b.grams.text[b.starts[number] : b.starts[number+1]-1]
}

// NGram returns the number of words in an n-gram.
func (b *Benchmark) NGram() int { return b.grams.nGram }

// NGramAt returns the n-gram that a scanner has handed on.
func (b *Benchmark) NGramAt(found Position) uint32 {
	return b.endsBefore[found.End/64] + uint32(bits.OnesCount64(b.wordEnds[found.End/64]&(1<<(found.End%64)-1)))
}

// ItemOf returns the item that holds a word.
func (b *Benchmark) ItemOf(word uint32) int {
	after, _ := slices.BinarySearch(b.Items, word+1)
	return after - 1
}

// Length returns the number of an item's words.
func (b *Benchmark) Length(item int) int { return int(b.Items[item+1] - b.Items[item]) }

// Words yields the words of an item.
func (b *Benchmark) Words(item int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for word := b.Items[item]; word < b.Items[item+1] && yield(b.word(word)); {
			word++
		}
	}
}
