package words

import "bytes"

// isLineEnd is 1 for the bytes that end a line.
var isLineEnd = [256]uint32{'\n': 1, '\r': 1}

// lineMarker finds the words of whole blocks, and puts an empty word wherever a line ends between them.
// It is for a splitter, whose words are never empty. On short lines it is much faster than a lineDivider.
type lineMarker struct {
	words splitter
	sink  Sink
	// gapStart is the end of the last word in the block.
	gapStart uint32
	marked   []Position
}

func newLineMarker(separators *separators, sink Sink) Scanner {
	m := &lineMarker{sink: sink}
	m.words = splitter{separators: separators, sink: m.mark}
	return m
}

func (m *lineMarker) Scan(block []byte, atEnd bool) (int, error) {
	m.gapStart = 0
	consumed, err := m.words.Scan(block, atEnd)
	if err == nil && (atEnd || bytes.ContainsAny(block[m.gapStart:consumed], lineEnds.bytes)) {
		m.marked = append(m.marked[:0], Position{m.gapStart, m.gapStart})
		err = m.sink(Batch{Text: block, Positions: m.marked})
	}
	return consumed, err
}

func (m *lineMarker) mark(batch Batch) error {
	if cap(m.marked) < 2*len(batch.Positions) {
		m.marked = make([]Position, 4*len(batch.Positions))
	}
	text, marked, length, gapStart := batch.Text, m.marked[:cap(m.marked)], uint32(0), m.gapStart
	for _, pos := range batch.Positions {
		// The first byte of the gap usually tells, and then no branch depends on it.
		endsLine := isLineEnd[text[gapStart]]
		if (pos.Start-gapStart-1)&(endsLine-1) != 0 {
			for _, b := range text[gapStart:pos.Start] {
				endsLine |= isLineEnd[b]
			}
		}
		marked[length] = Position{pos.Start, pos.Start}
		marked[length+endsLine] = pos
		length, gapStart = length+endsLine+1, pos.End
	}
	m.gapStart = gapStart
	return m.sink(Batch{Text: text, Positions: marked[:length]})
}
