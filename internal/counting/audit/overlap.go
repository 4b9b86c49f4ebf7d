package audit

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/support/bitmap"
)

// Overlap says how much of one item of a benchmark a corpus holds.
type Overlap struct {
	// Item is its number, from 1.
	Item int `json:"item"`
	// NGrams is how many n-grams it has, by position, and Found is how many of those occur in the corpus.
	NGrams int `json:"ngrams"`
	Found  int `json:"found"`
	// Coverage is the share of its words that lie in such n-grams.
	Coverage float64 `json:"coverage"`
	// Document names the one that covers most of it, and DocumentCoverage is that share. Of equal
	// documents, it is the name that sorts first. It is nil if nothing was found.
	Document         *string `json:"document"`
	DocumentCoverage float64 `json:"document_coverage"`
}

// A key of overlap is the index of an item, and then one of these. Numbers take 4 bytes, and are big-endian. The counts say nothing.
const (
	// sizeKey is followed by the number of the item's words.
	sizeKey = 'a'
	// coverKey is followed by the complement of how many words a document covers, and by its name. So the best sorts first.
	coverKey = 'c'
	// foundKey is followed by a bitmap with the last word of each n-gram that a task has found.
	foundKey = 'f'
	// wordsKey is followed by the item's words, each with a wordEnd. Only a report needs them.
	wordsKey = 'w'

	numberSize = 4
	wordEnd    = 0xFF
)

// Covered yields each word of an item that lies in a found n-gram, in order. isFound is asked about the last word of each n-gram.
func Covered(length, n int, isFound func(last int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		n = min(n, length)
		for last, next := n-1, 0; last < length && n > 0; last++ {
			if !isFound(last) {
				continue
			}
			for next = max(next, last+1-n); next <= last; next++ {
				if !yield(next) {
					return
				}
			}
		}
	}
}

// OverlapKeys writes the keys of items.
type OverlapKeys struct {
	words.Collector
	key []byte
}

func (k *OverlapKeys) start(item int, kind byte) []byte {
	return append(binary.BigEndian.AppendUint32(k.key[:0], uint32(item)), kind)
}

// AddItem gives an item its row. Some task must do so for each.
func (k *OverlapKeys) AddItem(item, length int) error {
	k.key = binary.BigEndian.AppendUint32(k.start(item, sizeKey), uint32(length))
	return k.Add(nil, k.key)
}

// AddCover says that a document covers so many words of an item.
func (k *OverlapKeys) AddCover(item, covered int, document string) error {
	k.key = append(binary.BigEndian.AppendUint32(k.start(item, coverKey), ^uint32(covered)), document...)
	return k.Add(nil, k.key)
}

// AddFound says which n-grams of an item a task has found.
func (k *OverlapKeys) AddFound(item int, found bitmap.Bitmap, itsWords iter.Seq[[]byte]) error {
	if err := k.Add(k.start(item, foundKey), found); err != nil {
		return err
	}
	k.key = k.start(item, wordsKey)
	for word := range itsWords {
		k.key = append(append(k.key, word...), wordEnd)
	}
	return k.Add(nil, k.key)
}

// OverlapFolder makes a row of each item's keys.
type OverlapFolder struct {
	NGram int
	// Row also gets the words of an item that was hit, and which of them are covered. They are valid during the call.
	Row func(_ Overlap, words iter.Seq[[]byte], covered bitmap.Bitmap) error

	row    Overlap
	length int
	found  bitmap.Bitmap
	words  []byte
}

// Add takes the next key.
func (f *OverlapFolder) Add(key []byte, _ uint64) error {
	if len(key) <= numberSize {
		return errUnknownKey
	}
	item, kind, rest := 1+int(binary.BigEndian.Uint32(key)), key[numberSize], key[numberSize+1:]
	switch {
	case kind == sizeKey && len(rest) == numberSize:
		err := f.Flush()
		f.row, f.length, f.words = Overlap{Item: item}, int(binary.BigEndian.Uint32(rest)), f.words[:0]
		f.found = bitmap.New(f.length)
		return err
	case item != f.row.Item:
		return errUnknownKey
	case kind == coverKey && len(rest) >= numberSize:
		if f.row.Document == nil {
			f.row.Document, f.row.DocumentCoverage = new(string(rest[numberSize:])), float64(^binary.BigEndian.Uint32(rest))/float64(f.length)
		}
	case kind == foundKey && len(rest) == len(f.found):
		for i, bits := range rest {
			f.found[i] |= bits
		}
	case kind == wordsKey:
		f.words = append(f.words[:0], rest...)
	default:
		return errUnknownKey
	}
	return nil
}

// Flush ends the current row, if there is one.
func (f *OverlapFolder) Flush() error {
	row := f.row
	if f.row = (Overlap{}); row.Item == 0 {
		return nil
	}
	covered, words := bitmap.New(f.length), 0
	for word := range Covered(f.length, f.NGram, func(last int) bool {
		if row.NGrams++; f.found.Has(uint32(last)) {
			row.Found++
		}
		return f.found.Has(uint32(last))
	}) {
		covered.Set(uint32(word))
		words++
	}
	row.Coverage = float64(words) / float64(max(f.length, 1))
	return f.Row(row, bytes.SplitSeq(bytes.TrimSuffix(f.words, []byte{wordEnd}), []byte{wordEnd}), covered)
}
