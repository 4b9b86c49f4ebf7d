package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

const (
	// usualReach is how far back Google's Snappy copies from. So a page of any size can be decoded in usualWindow bytes.
	usualReach, usualWindow = 64 << 10, 1 << 20
	// snappyStep is how much is read, or decoded, at a time. It stays in the core's own cache.
	snappyStep = 64 << 10
	// One move of shortElement bytes does the work of nearly every element.
	shortElement = 32
	longestCopy  = 64
	longestHead  = 5
)

var errSnappy = errors.New("its Snappy data is corrupt")

// element describes the elements that start with some tag. Each is a literal, or a copy of earlier output.
type element struct {
	// head is the size of the tag and its operand, which operandMask takes from the four bytes after the tag.
	head        uint8
	operandMask uint32
	// The operand is added to a literal's length, or to a copy's distance.
	length, distance uint16
	// isShort says that one move is enough, unless a copy overlaps its own output.
	isShort bool
}

func isLiteral(tag byte) bool { return tag&3 == 0 }

var elements = func() (all [256]element) {
	for tag := range all {
		e, upper := &all[tag], uint16(tag>>2)
		switch kind := tag & 3; {
		case kind == 0 && upper < 60:
			*e = element{head: 1, length: upper + 1}
		case kind == 0:
			*e = element{head: uint8(upper - 58), length: 1}
		case kind == 1:
			*e = element{head: 2, length: 4 + upper&7, distance: upper >> 3 << 8}
		default:
			*e = element{head: uint8(2*kind - 1), length: upper + 1}
		}
		e.operandMask = 1<<(8*(e.head-1)) - 1
		e.isShort = e.length <= shortElement && e.head == 1+uint8(tag&3)
	}
	return all
}()

// snappyReader decodes a Snappy block as a stream. The libraries decode only whole blocks, and DuckDB writes pages of 100 MB.
type snappyReader struct {
	budget *buffer.Budget
	source io.Reader
	// reopen gives the block once more, and reopened is what it gave.
	reopen   func() (io.ReadCloser, error)
	reopened io.Closer

	// data holds the output in its first window bytes, and the input after them, so that an index can point into either.
	data   []byte
	window int
	// data[given:out] is decoded and not yet read, and data[in:inEnd] is not yet decoded.
	given, out, in, inEnd int
	// The block's output has size bytes, and dropped of them came before data. literal is how much of a literal is still to come.
	size, dropped, literal int
}

func (s *snappyReader) reset(source io.Reader, storedSize, size int, reopen func() (io.ReadCloser, error)) error {
	if err := s.close(); err != nil {
		return err
	}
	s.size, s.window, s.reopen = size, min(size, usualWindow), reopen
	need := s.window + min(storedSize+longestCopy, snappyStep)
	s.data, s.given = slices.Grow(s.data[:0], need)[:need], 0
	return s.start(source)
}

func (s *snappyReader) start(source io.Reader) error {
	s.source = source
	s.out, s.dropped, s.literal, s.in, s.inEnd = 0, 0, 0, s.window, s.window
	if err := s.fill(); err != nil {
		return err
	}
	size, length := binary.Uvarint(s.data[s.in:s.inEnd])
	if length <= 0 || size != uint64(s.size) {
		return errSnappy
	}
	s.in += length
	return nil
}

// startWhole starts again with room for the whole page. Only a few writers copy from further back than usualReach.
func (s *snappyReader) startWhole() error {
	if err := s.budget.Resize(buffer.Page, &s.data, s.size+snappyStep); err != nil {
		return largePage(s.size, err)
	}
	source, err := s.reopen()
	if err != nil {
		return err
	}
	s.reopened, s.window, s.given = source, s.size, s.dropped+s.given
	return s.start(source)
}

func (s *snappyReader) close() (err error) {
	if s.reopened != nil {
		err, s.reopened = s.reopened.Close(), nil
	}
	return err
}

// fill reads more input if little is left.
func (s *snappyReader) fill() error {
	if s.inEnd-s.in > shortElement+longestHead {
		return nil
	}
	kept := s.window + copy(s.data[s.window:], s.data[s.in:s.inEnd])
	n, err := s.source.Read(s.data[kept:])
	for err == nil && kept+n < len(s.data) {
		var more int
		more, err = s.source.Read(s.data[kept+n:])
		n += more
	}
	if s.in, s.inEnd = s.window, kept+n; err == io.EOF {
		return nil
	}
	return err
}

func (s *snappyReader) Read(p []byte) (int, error) {
	for s.given >= s.out {
		if err := s.decodeStep(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.data[s.given:s.out])
	s.given += n
	return n, nil
}

func (s *snappyReader) decodeStep() error {
	if s.dropped+s.out == s.size {
		if err := s.fill(); err != nil || s.in < s.inEnd {
			return cmp.Or(err, errSnappy)
		}
		return io.EOF
	}
	if s.window < s.size && s.out+snappyStep+longestCopy > s.window {
		copy(s.data, s.data[s.out-usualReach:s.out])
		s.dropped, s.given, s.out = s.dropped+s.out-usualReach, usualReach, usualReach
	}
	for limit := min(s.out+snappyStep, s.size-s.dropped); s.out < limit; {
		if s.literal == 0 {
			s.in, s.out = decodeShortElements(s.data, s.in, s.inEnd-shortElement-longestHead, s.out, limit-shortElement)
		}
		if err := s.decodeElement(limit); errors.Is(err, errOutOfWindow) {
			return s.startWhole()
		} else if err != nil {
			return err
		}
	}
	return nil
}

// decodeShortElements stops at either limit, and at any element that one move cannot do. It has no branch on the kind of an element, which no CPU can predict.
func decodeShortElements(data []byte, in, inLimit, out, outLimit int) (_, _ int) {
	for in < inLimit && out < outLimit {
		head := (*[longestHead]byte)(data[in : in+longestHead])
		tag, e := int(head[0]), &elements[head[0]]
		operand, length := int(binary.LittleEndian.Uint32(head[1:])&e.operandMask), int(e.length)
		// The place of the next element does not wait for the table.
		literal := (tag&3 - 1) >> 63
		from, size := (out-operand-int(e.distance))&^literal|(in+1)&literal, 1+tag&3+(tag>>2+1)&literal
		if !e.isShort || from < 0 || uint(out-from) < uint(length) {
			break
		}
		// In halves, the bytes do not pass through the stack.
		const half = shortElement / 2
		source, target := data[from:from+shortElement], data[out:out+shortElement]
		*(*[half]byte)(target) = [half]byte(source)
		*(*[half]byte)(target[half:]) = [half]byte(source[half:])
		in, out = in+size, out+length
	}
	return in, out
}

var errOutOfWindow = errors.New("a copy reaches out of the window")

// decodeElement decodes any element. It takes no more of a literal than the input holds and limit allows.
func (s *snappyReader) decodeElement(limit int) error {
	if err := s.fill(); err != nil || s.in == s.inEnd {
		return cmp.Or(err, errSnappy)
	}
	if s.literal > 0 {
		n := copy(s.data[s.out:limit], s.data[s.in:min(s.in+s.literal, s.inEnd)])
		s.in, s.out, s.literal = s.in+n, s.out+n, s.literal-n
		return nil
	}
	var head [longestHead]byte
	e := elements[s.data[s.in]]
	if copy(head[:], s.data[s.in:s.inEnd]) < int(e.head) {
		return errSnappy
	}
	s.in += int(e.head)
	operand, length := int(binary.LittleEndian.Uint32(head[1:])&e.operandMask), int(e.length)
	if isLiteral(head[0]) {
		length += operand
		s.literal = length
	}
	switch distance := operand + int(e.distance); {
	case length > s.size-s.dropped-s.out:
		return errSnappy
	case s.literal > 0:
	case distance == 0 || distance > s.dropped+s.out:
		return errSnappy
	case distance > s.out:
		return errOutOfWindow
	default:
		// A copy may overlap its own output, which then repeats.
		for from, end := s.out-distance, s.out+length; s.out < end; {
			s.out += copy(s.data[s.out:end], s.data[from:s.out])
		}
	}
	return nil
}
