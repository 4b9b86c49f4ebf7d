package words

// A sequencer finds sequences of words, such as n-grams. It copies the words into
// one text with a space after each, and the sequences are overlapping ranges of that text.
type sequencer interface {
	// add takes the next words. It is a Sink. No sequence crosses an empty word.
	add(Batch) error
	// interrupt keeps the words so far from being joined with later ones.
	interrupt()
	// flush is called after each block. At the end of a text, it must hand on all sequences that are left.
	flush(atEnd bool) error
}

// sequenceScanner feeds a sequencer from a tokenizer, and interrupts it at the end of each text.
type sequenceScanner struct {
	words     Scanner
	sequences sequencer
}

func (s sequenceScanner) Scan(block []byte, atEnd bool) (int, error) {
	consumed, err := s.words.Scan(block, atEnd)
	if atEnd {
		s.sequences.interrupt()
	}
	return consumed, err
}

// flushingScanner flushes a sequencer once for each block, so that many short lines share a batch.
type flushingScanner struct {
	next      Scanner
	sequences sequencer
}

func (s flushingScanner) Scan(block []byte, atEnd bool) (int, error) {
	consumed, err := s.next.Scan(block, atEnd)
	if err != nil {
		return 0, err
	}
	return consumed, s.sequences.flush(atEnd)
}

// shortWord is the size of a word that is copied in one move. A call of copy would branch on the length.
const shortWord = 16

// appendJoined appends a word and a space. Padding must follow the word, and there must be room for both and for Padding.
func appendJoined(joined, word []byte) []byte {
	start := len(joined)
	joined = joined[:start+len(word)+1]
	if len(word) <= shortWord {
		*(*[shortWord]byte)(joined[start : start+shortWord]) = [shortWord]byte(word[:shortWord])
	} else {
		copy(joined[start:], word)
	}
	joined[start+len(word)] = ' '
	return joined
}
