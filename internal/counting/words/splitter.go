package words

import "unsafe"

// chunkSize is how much text makes one batch. It is so small that the text and
// its positions are still in the first-level cache when the sink reads them.
const chunkSize = 8 << 10

// splitter finds the runs of bytes that lie between separators.
type splitter struct {
	separators *separators
	sink       Sink
	// edges holds the offsets at which words start and end, alternately.
	edges []uint32
}

func newSplitter(at *separators, sink Sink) Scanner { return &splitter{separators: at, sink: sink} }

func (s *splitter) Scan(block []byte, atEnd bool) (int, error) {
	if need := 1 + min(len(block), chunkSize) + edgeSlack; len(s.edges) < need {
		s.edges = make([]uint32, need)
	}
	open := 0 // 1 while edges[0] is the start of a word whose end is not yet known
	for from := 0; from < len(block); from += chunkSize {
		to := min(from+chunkSize, len(block))
		found := open + findEdges(s.edges[open:], block[:to], from, uint64(open), s.separators)
		if err := s.emit(block, found/2); err != nil {
			return 0, err
		}
		if open = found % 2; open == 1 {
			s.edges[0] = s.edges[found-1]
		}
	}
	switch {
	case open == 0:
		return len(block), nil
	case atEnd:
		s.edges[1] = uint32(len(block))
		return len(block), s.emit(block, 1)
	default:
		return int(s.edges[0]), nil
	}
}

// emit hands on the first n pairs of edges.
func (s *splitter) emit(block []byte, n int) error {
	if n == 0 {
		return nil
	}
	return s.sink(Batch{Text: block, Positions: positionsOf(s.edges[:2*n])})
}

// positionsOf pairs up edges, which are laid out as Positions are.
func positionsOf(edges []uint32) []Position {
	return unsafe.Slice((*Position)(unsafe.Pointer(unsafe.SliceData(edges))), len(edges)/2)
}

// NewLineScanner returns a Scanner whose words are the lines that are not empty.
func NewLineScanner(sink Sink) Scanner { return newSplitter(lineEnds, sink) }
