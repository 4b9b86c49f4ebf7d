package words

// javaSplitter finds the words of Java's line.split(" "). Those that are not
// empty are the Space tokenizer's. The empty ones are worked out from the gaps
// between them, and handed on once per block, as one word with a count.
type javaSplitter struct {
	words splitter
	sink  Sink

	read     uint32 // how many bytes of the block have been read
	previous byte   // the last separator read, or inWord
	pending  uint64 // empty words that count only if a word follows on their line
	empties  uint64 // empty words that count and are not yet handed on
}

const inWord = 0

func newJavaSplitter(sink Sink) *javaSplitter {
	j := &javaSplitter{sink: sink, previous: '\n'}
	j.words = splitter{separators: spaceAndLineEnds, sink: j.readWords}
	return j
}

func (j *javaSplitter) Scan(block []byte, atEnd bool) (int, error) {
	j.read = 0
	consumed, err := j.words.Scan(block, atEnd)
	if err != nil {
		return 0, err
	}
	j.readGap(block[j.read:consumed])
	if atEnd {
		j.previous, j.pending = '\n', 0
	}
	if j.empties > 0 {
		err = j.sink(Batch{Text: block, Positions: []Position{{}}, Counts: []uint64{j.empties}})
		j.empties = 0
	}
	return consumed, err
}

func (j *javaSplitter) readWords(batch Batch) error {
	for _, pos := range batch.Positions {
		j.readGap(batch.Text[j.read:pos.Start])
		j.empties += j.pending
		j.read, j.previous, j.pending = pos.End, inWord, 0
	}
	return j.sink(batch)
}

func (j *javaSplitter) readGap(gap []byte) {
	for _, b := range gap {
		switch {
		case b == ' ':
			if j.previous != inWord {
				j.pending++
			}
		case j.previous == '\n', j.previous == '\r' && b == '\r':
			j.empties++ // an empty line
		default:
			j.pending = 0
		}
		j.previous = b
	}
}
