package charset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

var replacement = []byte("\uFFFD")

// InvalidError is a byte that is not text.
type InvalidError struct {
	Charset Charset
	Byte    byte
	// Offset counts from the first byte that was decoded.
	Offset int64
}

func (e InvalidError) Error() string {
	return fmt.Sprintf("byte 0x%02X is not %s text", e.Byte, strings.ToUpper(e.Charset.Name))
}

// strict finds invalid bytes by the U+FFFD that the library's decoders put for them.
type strict struct {
	transform.Transformer
	charset Charset
	// genuine is how the charset encodes a U+FFFD that is really in the text.
	genuine []byte
	passed  int64
}

// Transform implements transform.Transformer.
func (s *strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	defer func() { s.passed += int64(read) }()
	// A stateful decoder cannot decode the same bytes twice, so it always takes the slow path.
	if !s.charset.IsStateful() {
		if written, read, err = s.Transformer.Transform(dst, src, atEOF); !bytes.Contains(dst[:written], replacement) {
			return written, read, err
		}
	}
	for written, read = 0, 0; written+utf8.UTFMax <= len(dst); {
		out, in, err := decodeOne(s.Transformer, dst[written:], src[read:], atEOF)
		if bytes.Equal(dst[written:][:out], replacement) && !bytes.Equal(src[read:][:in], s.genuine) {
			return written, read, InvalidError{s.charset, src[read], s.passed + int64(read)}
		}
		if written, read = written+out, read+in; !errors.Is(err, transform.ErrShortDst) {
			return written, read, err
		}
	}
	return written, read, transform.ErrShortDst
}

// decodeOne gives a decoder room for just one U+FFFD, which shows exactly which bytes caused it.
func decodeOne(decoder transform.Transformer, dst, src []byte, atEOF bool) (written, read int, err error) {
	if written, read, err = decoder.Transform(dst[:min(len(dst), len(replacement))], src, atEOF); written == 0 && read == 0 {
		return decoder.Transform(dst[:min(len(dst), utf8.UTFMax)], src, atEOF)
	}
	return written, read, err
}

// SourceOffset says which offset in a source corresponds to an offset in its decoded text.
func SourceOffset(source io.Reader, decoder transform.Transformer, decoded int64) (offset int64) {
	input := bufio.NewReaderSize(source, 64<<10)
	output := make([]byte, input.Size())
	for decoded > 0 {
		data, err := input.Peek(input.Size())
		written, read, _ := decoder.Transform(output[:min(decoded, int64(len(output)))], data, err != nil)
		if read == 0 {
			break
		}
		_, _ = input.Discard(read)
		decoded, offset = decoded-int64(written), offset+int64(read)
	}
	return offset
}
