// Package words cuts text into the words that are counted.
//
// A Scanner takes a text a block at a time and hands its words to a Sink in
// batches, as positions in the block, so that no word is copied or allocated.
// Rules put a job's tokenizer, lower-casing, stop words, n-grams and phrases together.
package words

// MaxLength is the size in bytes of the longest word that can be counted.
const MaxLength = 16 << 20

// Padding is how many bytes past the end of a text must be readable, that is,
// within the slice's capacity. It lets the kernels load whole vectors. What the
// bytes hold does not matter.
const Padding = 64

// Position is where a word is in a text.
type Position struct{ Start, End uint32 }

// Batch holds some words of one text. Its memory is reused once the Sink returns.
// The Sink may overwrite the positions. Only that of Rules.Respell may overwrite the text, from the first word to the last.
type Batch struct {
	// Text is followed by Padding.
	Text []byte
	// A tokenizer's Positions are in the order of the text, and do not overlap. Those of later steps may do otherwise.
	Positions []Position
	// Counts says how often each word occurs. Nil means once each.
	Counts []uint64
}

// Sink receives words. An empty batch gives it the chance to stop the scan with an error.
type Sink func(Batch) error

// Scanner finds the words of one text after another.
type Scanner interface {
	// Scan takes the next block of a text: valid UTF-8, followed by Padding. It
	// reports how many bytes it has consumed, and the caller puts the rest at
	// the start of the next block. With atEnd it consumes every byte, and is
	// then ready for another text. It may overwrite the bytes that it consumes,
	// and may replace the rest with an equivalent text.
	Scan(block []byte, atEnd bool) (consumed int, err error)
}
