package compressed

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/testenv"
)

// writers has one for each format that Go can write. Package bzip2 and package input test the other.
var writers = map[Format]func(io.Writer) (io.WriteCloser, error){
	Gzip:    func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	Deflate: func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil },
	Zstd:    func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithWindowSize(1<<20)) },
	XZ: func(w io.Writer) (io.WriteCloser, error) {
		return xz.WriterConfig{DictCap: 1 << 20, BlockSize: 2000}.NewWriter(w)
	},
}

func compress(t *testing.T, format Format, text string) string {
	t.Helper()
	var stored strings.Builder
	w, err := writers[format](&stored)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	if err = cmp.Or(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return stored.String()
}

func decompress(format Format, stored string, memory int64) (string, error) {
	reader, err := NewDecoder(context.Background(), buffer.NewBudget(memory)).Open(format, strings.NewReader(stored))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}

func fileOf(format Format, stored string) File {
	return File{File: job.File{Size: int64(len(stored))}, Format: format, Open: func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(stored[offset:][:length])), nil
	}}
}

var prose = testenv.Prose(1, 9000)

func TestJoinedStreamsAreReadToTheEnd(t *testing.T) {
	t.Parallel()
	for format := range writers {
		stored := compress(t, format, prose) + compress(t, format, "the end")
		if got, err := decompress(format, stored, 1<<30); err != nil || got != prose+"the end" {
			t.Errorf("%s gives %d bytes and %v", format, len(got), err)
		}
		// Hadoop's format has no signature.
		if shown := BySignature([]byte(stored)); BySuffix(string(format)) != format || shown != format && format != Deflate {
			t.Errorf("%s is taken for %q", format, shown)
		}
	}
}

func TestAStreamThatIsCutShortFails(t *testing.T) {
	t.Parallel()
	for format := range writers {
		stored := compress(t, format, prose[:300])
		for size := range len(stored) {
			if _, err := decompress(format, stored[:size], 1<<30); err == nil {
				t.Errorf("%d of the %d bytes of %s give no error", size, len(stored), format)
			}
		}
	}
}

func TestAWindowMustFitTheBudget(t *testing.T) {
	t.Parallel()
	for format := range writers {
		_, err := decompress(format, compress(t, format, prose), 1<<10)
		if _, short := errors.AsType[buffer.ShortError](err); short != format.Properties().HasWindow {
			t.Errorf("%s gives %v", format, err)
		}
	}
}

func TestPiecesMakeUpTheTextAndEndAtSeparators(t *testing.T) {
	t.Parallel()
	for format := range writers {
		file := fileOf(format, compress(t, format, prose))
		var err error
		if file.Blocks, file.TextSize, err = Measure(t.Context(), file); err != nil || file.Blocks < 2 && file.TextSize != int64(len(prose)) {
			t.Fatalf("%s measures as %+v (%v)", format, file.File, err)
		}
		var texts []string
		for start, step := int64(0), file.Size/3+1; start < file.Size; start += step {
			piece, err := NewDecoder(context.Background(), buffer.NewBudget(1<<30)).OpenPiece(file, start, min(start+step, file.Size), "\n")
			text, readErr := io.ReadAll(piece)
			before := strings.Join(texts, "")
			if err = cmp.Or(err, readErr, piece.Close()); err != nil || len(text) == 0 || piece.Offset != int64(len(before)) || start > 0 && !strings.HasSuffix(before, "\n") {
				t.Errorf("the piece of %s at %d has %d bytes from offset %d (%v)", format, start, len(text), piece.Offset, err)
			}
			texts = append(texts, string(text))
		}
		if strings.Join(texts, "") != prose {
			t.Errorf("the pieces of %s are not its text", format)
		}
	}
}

func TestReadingAheadKeepsTheTextAndItsError(t *testing.T) {
	t.Parallel()
	text := strings.Repeat(prose, 300)
	ahead := ReadAhead(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF)))
	defer ahead.Close()
	if got, err := io.ReadAll(ahead); string(got) != text || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %d of %d bytes, and %v", len(got), len(text), err)
	}
}

func TestDecompressionStopsWithItsContext(t *testing.T) {
	t.Parallel()
	var stored bytes.Buffer
	w := gzip.NewWriter(&stored)
	if _, err := w.Write(make([]byte, 1<<20)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	text, err := NewDecoder(ctx, buffer.NewBudget(1<<30)).Open(Gzip, &stored)
	if cancel(); err == nil {
		_, err = io.Copy(io.Discard, text)
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
