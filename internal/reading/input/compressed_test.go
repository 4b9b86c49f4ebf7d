package input

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func gzipped(t testing.TB, text string) string {
	t.Helper()
	return encodeWith(t, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) }, text)
}

func zstdWith(t testing.TB, text string) string {
	t.Helper()
	return encodeWith(t, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }, text)
}

// streams gives "x\n" and "y\n" in each format.
func streams(t testing.TB) map[string][2]string {
	t.Helper()
	both := func(compress func(text string) string) [2]string { return [2]string{compress("x\n"), compress("y\n")} }
	return map[string][2]string{
		"a.gz":  both(func(text string) string { return gzipped(t, text) }),
		"a.ZST": both(func(text string) string { return zstdWith(t, text) }),
		"a.xz":  both(func(text string) string { return encodeWith(t, xz.WriterConfig{DictCap: 4096}.NewWriter, text) }),
		"a.deflate": both(func(text string) string {
			return encodeWith(t, func(w io.Writer) (*zlib.Writer, error) { return zlib.NewWriter(w), nil }, text)
		}),
		// These two are from the bzip2 program.
		"a.Bz2": both(func(text string) string {
			return fromHex(t, map[string]string{
				"x\n": "425a68393141592653592b3ecf7f000000c080001000402000210082b1772453850902b3ecf7f0",
				"y\n": "425a6839314159265359f9270ea3000000c080001000202000210082b177245385090f9270ea30",
			}[text])
		}),
	}
}

func TestJoinedStreamsAreAllRead(t *testing.T) {
	t.Parallel()
	all := testenv.Files{}
	for name, s := range streams(t) {
		all[name], all["empty-"+name] = s[0]+s[1], ""
		trial{files: testenv.Files{name: s[0] + s[1]}, splitSize: 1, readSize: 1}.run(t).wantWords(t, "x y")
	}
	trial{files: all}.run(t).wantWords(t, strings.Repeat("x y ", 5))
}

func TestWhatMayLieBetweenAndAfterStreams(t *testing.T) {
	t.Parallel()
	s, zeros := streams(t), strings.Repeat("\x00", 512)
	const skippableFrame = "\x50\x2a\x4d\x18\x02\x00\x00\x00hi"
	trial{files: testenv.Files{
		"a.gz":  s["a.gz"][0] + gzipped(t, "") + s["a.gz"][1] + zeros,
		"a.xz":  s["a.xz"][0] + zeros + s["a.xz"][1] + zeros,
		"a.zst": skippableFrame + s["a.ZST"][0] + skippableFrame + zstdWith(t, strings.Repeat(" ", 300<<10)) + s["a.ZST"][1],
	}}.run(t).wantWords(t, "x y x y x y")
	wantError(t, trial{files: testenv.Files{"a.gz": s["a.gz"][0] + zeros + s["a.gz"][1]}}.run(t).err, "a.gz", "damaged")
}

func TestAFileCutAnywhereFails(t *testing.T) {
	t.Parallel()
	for name, s := range streams(t) {
		whole := s[0] + s[1]
		for length := 1; length < len(whole); length++ {
			if o := (trial{files: testenv.Files{name: whole[:length]}}).run(t); length != len(s[0]) && (o.err == nil || !strings.Contains(o.err.Error(), name+" is cut short")) {
				t.Errorf("%s, cut at %d of %d+%d, gave %q and %v", name, length, len(s[0]), len(s[1]), o.tally, o.err)
			}
		}
		for _, content := range []string{"plain text, by mistake\n", whole + "more\n", strings.Repeat("\x00", 100)} {
			wantError(t, trial{files: testenv.Files{name: content}}.run(t).err, name, "damaged")
		}
	}
}

func TestAFlippedBitNeverChangesTheCounts(t *testing.T) {
	t.Parallel()
	for name, s := range streams(t) {
		for at := range len(s[0]) {
			damaged := []byte(s[0])
			damaged[at] ^= 1 << (at % 8)
			if o := (trial{files: testenv.Files{name: string(damaged)}}).run(t); o.err == nil {
				o.wantWords(t, "x")
			} else {
				wantError(t, o.err, name)
			}
		}
	}
}

func TestALargeFileIsDecompressedAhead(t *testing.T) {
	t.Parallel()
	text := testenv.Prose(1, 1500<<10)
	packed := gzipped(t, text)
	if len(packed) < minDecompressAhead {
		t.Fatalf("%d bytes are too few", len(packed))
	}
	o := trial{files: testenv.Files{"a.gz": packed}}.run(t).wantWords(t, text)
	if o.fetched != int64(len(packed)) {
		t.Errorf("progress is %d of %d bytes", o.fetched, len(packed))
	}
	wantError(t, trial{files: testenv.Files{"a.gz": packed[:len(packed)-4]}}.run(t).err, "a.gz is cut short")
	// The goroutine that inflates must stop when the count does.
	wantError(t, trial{files: testenv.Files{"a.gz": gzipped(t, "abc\xff") + packed}}.run(t).err, "offset 3 once decompressed")
}

func TestAStoresErrorIsNotTakenForDamage(t *testing.T) {
	t.Parallel()
	denied := errors.New("access denied")
	for name, content := range map[string]string{"a.gz": gzipped(t, "{}"), "a.zst": zstdWith(t, "{}"), "a.parquet": fixture(t, "polars")} {
		err := trial{files: testenv.Files{name: content}, reading: job.Reading{Field: "text"}, failure: denied}.run(t).err
		if !errors.Is(err, denied) || err.Error() != denied.Error() {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWindowsStayWithinTheBudget(t *testing.T) {
	t.Parallel()
	s := streams(t)
	// A frame of one raw block, whose header asks for a window of 2²⁴ bytes.
	const longWindow = "\x28\xb5\x2f\xfd\x00\x70\x11\x00\x00y\n"
	for name, c := range map[string]struct{ content, says string }{
		"a.zst": {s["a.ZST"][0] + longWindow, "zstd window is 16 MiB"},
		"a.xz":  {s["a.xz"][0] + encodeWith(t, xz.WriterConfig{DictCap: 12 << 20}.NewWriter, "y\n"), "xz dictionary is 12 MiB"},
	} {
		files := testenv.Files{name: c.content, "b" + name: c.content}
		wantError(t, trial{files: files, allowance: 12 << 20}.run(t).err, name, c.says, "--memory")
		trial{files: files, allowance: 20 << 20}.run(t).wantWords(t, "x y x y")
	}
}

func TestOneFilesWindowIsNotHeldAgainstTheNext(t *testing.T) {
	t.Parallel()
	files := testenv.Files{"a.zst": "\x28\xb5\x2f\xfd\x00\x60\x11\x00\x00x\n", "b.zst": "\x28\xb5\x2f\xfd\x00\x68\x11\x00\x00y\n"}
	trial{files: files, allowance: 9 << 20}.run(t).wantWords(t, "x y") // of 4 MiB, and then 8
}

func TestPlainTextLeavesTheMemoryToTheTable(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]int64{"a.txt": 32 << 20, "a.gz": 32 << 20, "a.zip": 512 << 20, "a.zst": 512 << 20, "a.jsonl": 512 << 20} {
		if got := (Reader{Memory: 1040 << 20, Frugal: true}).MemoryFor(job.Split{{File: job.File{Location: job.Location(name), Size: 1}}}); got != want {
			t.Errorf("%s takes %d MiB, want %d", name, got>>20, want>>20)
		}
	}
}
