package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	vectorutf8 "github.com/segmentio/asm/utf8"
	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/words"
)

// blockSize lets a block stay in the core's own cache from the read to the count.
const blockSize = 128 << 10

var byteOrderMark = []byte("\uFEFF")

// text is a stretch of one file.
type text struct {
	io.Reader
	name job.Location
	// start gives the offset of the stretch in the file, once something has been read.
	start func() int64
}

// feeder hands texts to a scanner as blocks of valid UTF-8.
type feeder struct {
	scanner   words.Scanner
	onInvalid job.OnInvalid
	buffer    []byte
}

func newFeeder(scanner words.Scanner, onInvalid job.OnInvalid, expectedBytes int64) *feeder {
	const minBlock = 512
	return &feeder{scanner, onInvalid, paddedBuffer(int(min(blockSize, expectedBytes+minBlock)))}
}

func paddedBuffer(size int) []byte { return make([]byte, size, size+words.Padding) }

func (f *feeder) feed(t text) error {
	reader := t.Reader
	if f.onInvalid == job.ReplaceInvalid {
		reader = transform.NewReader(reader, replacer{})
	}
	// The buffer starts with held bytes that the scanner left, of which checked
	// are known to be valid. passed bytes of the text came before them.
	var held, checked int
	var passed int64
	for first := true; ; first = false {
		n, atEnd, err := fill(reader, f.buffer[held:min(len(f.buffer), max(blockSize, 2*held))])
		if err != nil {
			return err
		}
		data := f.buffer[:held+n]
		if first && t.start() == 0 && bytes.HasPrefix(data, byteOrderMark) {
			data, passed = data[len(byteOrderMark):], int64(len(byteOrderMark))
		}

		block := data
		if !atEnd {
			block = wholeRunes(data)
		}
		if !vectorutf8.Valid(block[checked:]) {
			at := firstInvalid(block)
			return fmt.Errorf("%s is not UTF-8 text (byte 0x%02X at offset %d): "+
				"leave it out with --exclude, or count it anyway with --on-invalid replace",
				t.name, block[at], t.start()+passed+int64(at))
		}
		consumed, err := f.scanner.Scan(block, atEnd)
		if err != nil || atEnd {
			return err
		}

		rest := data[consumed:]
		held, checked, passed = len(rest), len(block)-consumed, passed+int64(consumed)
		if held > words.MaxLength {
			return fmt.Errorf("%s has a word longer than 16 MiB at offset %d: "+
				"leave the file out with --exclude, or choose a --tokenizer that fits it", t.name, t.start()+passed)
		}
		if 2*held > len(f.buffer) && len(f.buffer) <= words.MaxLength {
			f.buffer = paddedBuffer(min(4*len(f.buffer), words.MaxLength+1))
		}
		copy(f.buffer, rest)
	}
}

// fill differs from io.ReadFull in that a source's own io.ErrUnexpectedEOF stays an error.
func fill(reader io.Reader, buffer []byte) (n int, atEnd bool, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = reader.Read(buffer[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, true, nil
	}
	return n, false, err
}

// wholeRunes leaves out a last character that the next read may complete.
func wholeRunes(data []byte) []byte {
	for at := len(data) - 1; at >= max(0, len(data)-utf8.UTFMax+1); at-- {
		if utf8.RuneStart(data[at]) && !utf8.FullRune(data[at:]) {
			return data[:at]
		}
	}
	return data
}

func firstInvalid(data []byte) (at int) {
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}
