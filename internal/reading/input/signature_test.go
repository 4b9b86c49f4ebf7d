package input

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/testenv"
)

func xzInBlocks(t testing.TB, text string, blockSize int64) string {
	t.Helper()
	return encodeWith(t, xz.WriterConfig{DictCap: 4096, BlockSize: blockSize}.NewWriter, text)
}

func TestCompressionIsKnownByItsSignature(t *testing.T) {
	t.Parallel()
	signed := streams(t)
	delete(signed, "a.deflate")
	for _, s := range signed {
		for _, name := range []string{"a", "a.gz", "a.bz2", "a.deflate"} {
			for _, size := range []int64{0, 9} {
				trial{files: testenv.Files{name: s[0] + s[1]}, splitSize: size}.run(t).wantWords(t, "x y")
			}
		}
	}
	for _, text := range []string{"BZh", "BZh9 is how bzip2 starts", "BZh91AY&SY is how a block starts", "P*M is no frame"} {
		trial{files: testenv.Files{"a": text}, splitSize: 5}.run(t).wantWords(t, text)
	}
}

func TestACompressedFileIsExactAtAnySplitSize(t *testing.T) {
	t.Parallel()
	prose := testenv.Prose(1, 6000) + strings.Repeat("long", 500)
	for _, tr := range []trial{
		{files: testenv.Files{"": prose}},
		{files: testenv.Files{"": prose}, counting: job.Counting{Tokenizer: "whitespace", NGram: 2}},
		{files: testenv.Files{"": encoded(t, "utf-16be", "\uFEFF"+prose)}},
		{files: testenv.Files{"": "\uFEFF" + strings.Repeat("{\"text\":\"red fox\"}\r\n", 200)}, reading: job.Reading{Field: "text"}},
		{files: testenv.Files{"": "[" + strings.Repeat("{\"text\":\"red fox\"},\n", 200) + "{}]"}, reading: job.Reading{Field: "text"}},
	} {
		text, want := tr.files[""], tr.run(t)
		for _, content := range []string{gzipped(t, text), zstdWith(t, text), xzInBlocks(t, text, 700), xzInBlocks(t, text[:9], 5) + xzInBlocks(t, text[9:], 700)} {
			tr.files = testenv.Files{"a": content}
			for _, tr.textSize = range []int64{0, 3, int64(len(text)), 3 * int64(len(text))} {
				tr.splitSize = int64(len(content)/13 + 1)
				if got := tr.run(t).want(t, want.tally); got.counters != want.counters {
					t.Fatalf("got %+v, want %+v", got.counters, want.counters)
				}
			}
		}
	}
}

func TestAPieceOfACompressedFileNamesTheOffsetOfAnError(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("red fox ", 1000) + "\xff"
	for content, textSize := range map[string]int64{gzipped(t, text): 8001, xzInBlocks(t, text, 700): 0} {
		wantError(t, trial{files: testenv.Files{"a": content}, splitSize: 20, textSize: textSize}.run(t).err, "offset 8000 once decompressed")
	}
	wantError(t, trial{files: testenv.Files{"a": bzipped(text[:5000], text[5000:7000], text[7000:])}, splitSize: 20}.run(t).err, "in the text of the blocks from byte")
}

func TestDamageFailsWhicheverPieceHoldsIt(t *testing.T) {
	t.Parallel()
	text := testenv.Prose(1, 3000)
	for content, textSize := range map[string]int64{gzipped(t, text): 3000, xzInBlocks(t, text, 700): 0} {
		for at := 20; at < len(content); at += 37 {
			for _, damaged := range []string{content[:at], content[:at] + string([]byte{^content[at]}) + content[at+1:]} {
				wantError(t, trial{files: testenv.Files{"a": damaged}, splitSize: 400, textSize: textSize}.run(t).err, "a is ")
			}
		}
	}
}

func TestUnusualFilesAreNotCalledDamaged(t *testing.T) {
	t.Parallel()
	zeros := strings.Repeat("\x00", 100)
	commented := encodeWith(t, func(w io.Writer) (*gzip.Writer, error) {
		packer := gzip.NewWriter(w)
		packer.Name, packer.Comment, packer.Extra = strings.Repeat("n", 600), strings.Repeat("c", 600), []byte(zeros)
		return packer, nil
	}, "red fox")
	for _, content := range []string{commented, bzipped("red fox") + zeros, zstdWith(t, "red fox") + zeros, fromHex(t, "fd377a585a0000016922de360201040021010000da33ad0301000772656420666f780a00ac76885a00011c0844602ac89042990d010000000001595a")} {
		trial{files: testenv.Files{"a": content}}.run(t).wantWords(t, "red fox")
	}
	for says, content := range map[string]string{
		"a cannot be read, because it uses an xz filter":       fromHex(t, "fd377a585a0000016922de3602010a0021010000aa52a73901000772656420666f780a00ac76885a00011c0844602ac89042990d010000000001595a"),
		"a cannot be read, because it needs a zstd dictionary": "\x28\xb5\x2f\xfd\x01\x00\x07\x11\x00\x00y\n",
	} {
		wantError(t, trial{files: testenv.Files{"a": content}}.run(t).err, says)
	}
}

func TestAFrugalReaderAsksForTheMemoryOfAWindowThatWasNotPlannedFor(t *testing.T) {
	t.Parallel()
	// This is a zstd frame with a window of 64 MiB.
	tr := trial{files: testenv.Files{"a": "\x28\xb5\x2f\xfd\x00\x80\x19\x00\x00red"}}
	reader := Reader{Store: memoryStore{files: tr.files}, Memory: 1 << 30, Frugal: true, Progress: new(atomic.Int64)}
	split := tr.splits(t)[0]
	planned := reader.MemoryFor(split)
	_, err := reader.Read(t.Context(), split, Consumer{Text: new(recordingScanner)})
	if short, ok := errors.AsType[buffer.ShortError](err); !ok || short.TaskMemory() > reader.Memory {
		t.Fatalf("got %v, want a shortage that the task's own memory covers", err)
	}
	reader.Frugal = false
	if _, err = reader.Read(t.Context(), split, Consumer{Text: new(recordingScanner)}); err != nil || reader.MemoryFor(split) <= planned {
		t.Errorf("got %v, and %d bytes in place of %d", err, reader.MemoryFor(split), planned)
	}
}

func FuzzCompressed(f *testing.F) {
	f.Add(gzipped(f, "red fox") + gzipped(f, "hen"))
	f.Add(xzInBlocks(f, "red fox and red hen", 5))
	f.Fuzz(func(t *testing.T, data string) {
		wantSameAtSplitSize(t, trial{files: testenv.Files{"a.gz": data}, allowance: 16 << 20}, int64(len(data)/4+1))
	})
}
