package words

import (
	"bytes"
	"fmt"
	"slices"
)

// A phrase is first looked up by its anchor, which is its last few words.
// One with fewer words than minAnchored is its own anchor.
const minAnchored, longAnchor = 4, 8

// anchorOf returns the number of words in the anchor of a phrase that has so many.
func (p *phraseSet) anchorOf(length int) int {
	switch {
	case p.isOwnAnchor(length):
		return length
	case length >= longAnchor:
		return longAnchor
	}
	return minAnchored
}

func (p *phraseSet) isOwnAnchor(length int) bool { return length < minAnchored || length == p.nGram }

// filterOf returns the filter for the anchors of some length. One test serves for stride anchors in a row,
// since that filter holds the shorter sequences that so many neighbours have in common.
func (p *phraseSet) filterOf(anchor int) (_ hashFilter, stride int) {
	filter := p.filter
	if anchor == p.nGram {
		filter = p.nGramFilter
	}
	return filter, max(anchor/3, 1)
}

// phraseSet answers which phrases end at some word of a text.
//
// The hash of a sequence is a polynomial in the hashes of its words, so that of any
// sequence follows in one step from two running sums. At nearly every word of a text, a small
// filter shows that no anchor ends there. Otherwise the anchor gives the lengths to try, and
// the bytes decide. Unlike an automaton, this takes no memory and next to no time to build for each word of a phrase.
type phraseSet struct {
	// text holds each phrase once, as the job spells it, followed by a LF.
	text []byte
	// longest is the size in bytes of the longest phrase.
	longest int
	// anchors lists the anchors' lengths, and filter holds the hashes of all anchors.
	anchors []int
	filter  hashFilter
	// lengths gives the numbers of words in the phrases that have an anchor, and ends says where a phrase ends in text.
	lengths, ends hashIndex
	// powers holds those of the polynomial's base, up to the most words in a phrase.
	powers []uint64

	// In a benchmark, text holds the items, and most phrases are their n-grams, which overlap. Those have nGram words, and a filter of their own.
	nGram       int
	nGramFilter hashFilter
	// startsAt reports whether the phrase that ends at one place in text starts at another.
	startsAt func(start, end int) bool
}

// bytesPerEntry is what the indexes of a list take for each of its entries.
const bytesPerEntry = 64

// phrasesMemory returns how many bytes the phraseSet of a list and one phraseFinder may hold.
func phrasesMemory(list []byte) int64 {
	const perByteOfLongest = 32
	size, longest := 0, 0
	for entry := range entries(list) {
		size, longest = size+len(entry)+bytesPerEntry, max(longest, len(entry))
	}
	return int64(size + perByteOfLongest*longest)
}

// newPhraseSet cuts each entry of a list into words with a tokenizer.
func newPhraseSet(list []byte, tokenizer func(Sink) Scanner) (*phraseSet, error) {
	count := bytes.Count(list, []byte("\n"))
	p := &phraseSet{
		text: make([]byte, 0, len(list)+Padding), powers: []uint64{1},
		filter: newHashFilter(count), lengths: newHashIndex(count), ends: newHashIndex(count),
	}
	p.startsAt = func(start, _ int) bool { return start == 0 || p.text[start-1] == '\n' }
	var line []byte
	var sums []uint64
	scanner := tokenizer(func(batch Batch) error {
		for _, pos := range batch.Positions {
			word := batch.Text[pos.Start:pos.End]
			p.text = appendJoined(slices.Grow(p.text, len(word)+1+Padding), word)
			sums = append(sums, nextSum(sums[len(sums)-1], hashWord(word)))
		}
		return nil
	})
	for entry := range entries(list) {
		start := len(p.text)
		line, sums = append(slices.Grow(line[:0], len(entry)+Padding), entry...), append(sums[:0], 0)
		_, err := scanner.Scan(line, true)
		switch {
		case err != nil:
			return nil, err
		case len(sums) == 1:
			return nil, fmt.Errorf("the job finds no word in the phrase %.60q, so it could never be counted: remove that line", entry)
		case len(p.text)-start-1 > MaxLength:
			return nil, fmt.Errorf("the phrase that starts with %.60q is longer than 16 MiB", entry)
		}
		if parts := p.text[start : len(p.text)-1]; len(sums)-1-2*bytes.Count(parts, []byte(glue)) <= shortPhrase {
			if err := checkSymbols(entry, appendRow(nil, parts, false)); err != nil {
				return nil, err
			}
		}
		p.index(start, sums)
	}
	return p, nil
}

// index takes the phrase at the end of text, or removes it if it is a repeat.
func (p *phraseSet) index(start int, sums []uint64) {
	phrase, length := p.text[start:len(p.text)-1], len(sums)-1
	if _, found := p.find(sums[length], phrase); found {
		p.text = p.text[:start]
		return
	}
	p.text[len(p.text)-1], p.longest = '\n', max(p.longest, len(phrase))
	p.ends.add(sums[length], uint32(len(p.text)-1))
	p.addAnchor(sums)
}

func (p *phraseSet) growPowers(length int) {
	for len(p.powers) <= length {
		p.powers = append(p.powers, p.powers[len(p.powers)-1]*hashBase)
	}
}

// addAnchor takes the sums before, between and after the words of a phrase.
func (p *phraseSet) addAnchor(sums []uint64) {
	length := len(sums) - 1
	p.growPowers(length)
	anchor := p.anchorOf(length)
	if !slices.Contains(p.anchors, anchor) {
		p.anchors = append(p.anchors, anchor)
	}
	filter, stride := p.filterOf(anchor)
	for dropped := range stride {
		filter.add(p.hashOfLast(sums[:len(sums)-dropped], anchor+1-stride))
	}
	if !p.isOwnAnchor(anchor) {
		p.lengths.add(p.hashOfLast(sums, anchor), uint32(length))
	}
}

// find returns the slot of a phrase in ends, or else the free one where it belongs.
func (p *phraseSet) find(hash uint64, phrase []byte) (slot int, found bool) {
	tag, at := p.ends.first(hash)
	for ; p.ends[at].value != 0; at = p.ends.find(tag, at+1) {
		end := int(p.ends[at].value)
		if start := end - len(phrase); start >= 0 && bytes.Equal(p.text[start:end], phrase) && p.startsAt(start, end) {
			return at, true
		}
	}
	return at, false
}

// hashOfLast returns the hash of the last n words that went into sums.
func (p *phraseSet) hashOfLast(sums []uint64, n int) uint64 {
	return sums[len(sums)-1] - sums[len(sums)-1-n]*p.powers[n]
}
