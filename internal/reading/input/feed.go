package input

import (
	"context"
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
)

// blockSize lets a block stay in the core's own cache from the read to the count.
const blockSize = 128 << 10

// longWordError is a word longer than words.MaxLength or, if short is set, too long for the memory budget.
type longWordError struct {
	offset int64
	short  error
}

func (longWordError) Error() string { return "a word is too long" }

// feeder passes one text after another to a scanner, as blocks of valid UTF-8.
// The offsets in its errors count from the start of the text.
type feeder struct {
	ctx     context.Context
	scanner words.Scanner
	budget  *buffer.Budget
	// verbatim says that no text gets a line feed.
	verbatim bool
	buffer   []byte
	// The scanner has not yet consumed buffer[:filled], and buffer[:checked] is known to be valid
	// UTF-8. The next scan happens when filled reaches limit. passed is the text's offset of buffer[0].
	filled, checked, limit int
	passed                 int64
}

func newFeeder(ctx context.Context, consumer Consumer, budget *buffer.Budget, expectedBytes int64) *feeder {
	const minBlock = 512
	size := int(min(blockSize, expectedBytes+minBlock))
	return &feeder{ctx: ctx, scanner: consumer.Text, verbatim: consumer.Verbatim, budget: budget, buffer: paddedBuffer(size), limit: size}
}

func paddedBuffer(size int) []byte { return make([]byte, size, size+words.Padding) }

// feed reads a whole text that starts at an offset of its piece. It first scans any records that are waiting.
func (f *feeder) feed(text io.Reader, offset int64) error {
	if f.filled > 0 {
		if err := f.end(); err != nil {
			return err
		}
	}
	f.passed = offset
	for last := byte('\n'); ; {
		n, err := text.Read(f.buffer[f.filled:f.limit])
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if n > 0 {
			last = f.buffer[f.filled+n-1]
		}
		if err := f.advance(n); err != nil {
			return err
		}
		if err == nil {
			continue
		}
		if last != '\n' && !f.verbatim {
			if err := f.write(lineFeed); err != nil {
				return err
			}
		}
		return f.end()
	}
}

// lineFeed ends each file and record that lacks one, so that nothing spans two.
var lineFeed = []byte{'\n'}

// writeRecord adds whole lines to the text.
func (f *feeder) writeRecord(record []byte) error {
	if err := f.write(record); err != nil || f.verbatim || len(record) > 0 && record[len(record)-1] == '\n' {
		return err
	}
	return f.write(lineFeed)
}

func (f *feeder) write(data []byte) error {
	for len(data) > 0 {
		n := copy(f.buffer[f.filled:f.limit], data)
		if err := f.advance(n); err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

// advance accounts for n new bytes in the buffer. If it is full, it scans them to make room for more.
func (f *feeder) advance(n int) error {
	if f.filled += n; f.filled < f.limit {
		return nil
	}
	// A text with no words never reaches a sink, which would otherwise stop the task.
	if f.ctx.Err() != nil {
		return context.Cause(f.ctx)
	}
	block := charset.WholeRunes(f.buffer[:f.filled])
	consumed, err := f.scan(block, false)
	if err != nil {
		return err
	}
	rest := f.buffer[consumed:f.filled]
	f.filled, f.checked, f.passed = len(rest), len(block)-consumed, f.passed+int64(consumed)
	if f.filled > words.MaxLength {
		return longWordError{offset: f.passed}
	}
	if 2*f.filled > len(f.buffer) && len(f.buffer) <= words.MaxLength {
		size := min(4*len(f.buffer), words.MaxLength+1)
		if err := f.budget.Hold(buffer.Word, int64(min(size, words.MaxLength))); err != nil {
			return longWordError{f.passed, err}
		}
		f.buffer = paddedBuffer(size)
	}
	copy(f.buffer, rest)
	f.limit = min(len(f.buffer), max(blockSize, 2*f.filled))
	return nil
}

// end finishes the text, and prepares for the next one.
func (f *feeder) end() error {
	_, err := f.scan(f.buffer[:f.filled], true)
	f.filled, f.checked, f.passed, f.limit = 0, 0, 0, min(len(f.buffer), blockSize)
	return err
}

func (f *feeder) scan(block []byte, atEnd bool) (consumed int, err error) {
	if at := charset.FirstInvalid(block[f.checked:]); at >= 0 {
		at += f.checked
		return 0, charset.InvalidError{Charset: charset.UTF8, Byte: block[at], Offset: f.passed + int64(at)}
	}
	return f.scanner.Scan(block, atEnd)
}
