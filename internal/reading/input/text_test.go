package input

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func encodingNamed(t testing.TB, label string) encoding.Encoding {
	t.Helper()
	if order, wide := strings.CutPrefix(label, "utf-32"); wide {
		return utf32.UTF32(order == "le", utf32.IgnoreBOM)
	}
	found, err := htmlindex.Get(label)
	must(t, err)
	return found
}

func encoded(t testing.TB, label, text string) string {
	t.Helper()
	data, err := encodingNamed(t, label).NewEncoder().String(text)
	must(t, err)
	return data
}

func TestEncodings(t *testing.T) {
	t.Parallel()
	// The wide ones hold characters with a byte that is a space or a line feed.
	const wide = "上 †ਊ\u2020 😀\r\n\uFFFD \u0a00\u0100 上"
	for label, text := range map[string]string{
		"gbk": "词频 a\n词频", "GB18030": "词 😀 \uFFFD\n词", "big5": "詞頻 功\n詞頻", "sjis": "表 ソ ｱ\n表", "euc-jp": "単語 単語",
		"iso-2022-jp": "単語 a 単語\n語", "euc-kr": "단어 단어", "latin1": "café €\ncafé", "koi8-r": "да да",
		"utf-16le": wide, "utf-16be": wide, "utf-32le": wide, "utf-32be": wide, "utf8": wide,
	} {
		for _, splitSize := range []int64{0, 1, 3} {
			tr := trial{reading: job.Reading{Encoding: label}, splitSize: splitSize, readSize: int(splitSize)}
			tr.files = testenv.Files{"a": encoded(t, label, text), "b.gz": gzipped(t, encoded(t, label, text))}
			tr.run(t).wantWords(t, text+" "+text)
			if !strings.HasPrefix(label, "utf") {
				continue
			}
			// A byte order mark needs no flag, and outranks one.
			marked := encoded(t, label, "\uFEFF"+text)
			tr.files = testenv.Files{"a": marked, "b.gz": gzipped(t, marked), "only-mark": encoded(t, label, "\uFEFF")}
			for _, tr.reading.Encoding = range []string{"", "gbk", "utf-16be"} {
				tr.run(t).wantWords(t, text+" "+text)
			}
		}
	}
}

func TestInvalidBytes(t *testing.T) {
	t.Parallel()
	far := strings.Repeat("a ", 5000)
	for _, c := range []struct {
		label, content string
		offset         int
		replaced       string
	}{
		{"", "a \xb4\xca\xc6\xb5", 2, "a \uFFFD\uFFFDƵ"},
		{"", "\uFEFFa \xff", 5, "a \uFFFD"},
		{"gbk", "\xb4\xca \xb4 b", 3, "词 \uFFFD b"},
		{"gbk", far + "\xb4\xca\xb4", len(far) + 2, far + "词\uFFFD"},
		{"gb18030", "\x84\x31\xa4\x37 \xff", 5, "\uFFFD \uFFFD"},
		{"shift_jis", "a \xa0", 2, "a \uFFFD"},
		{"iso-2022-jp", "\x1b$BC1\x1b(B \xff", 9, "単 \uFFFD"},
		{"", "\xff\xfe\xfd\xff \x00\x3d\xd8 \x00b\x00", 6, "\uFFFD \uFFFD b"},
		{"utf-16be", "\x00a\x00 \x00", 4, "a \uFFFD"},
	} {
		for _, splitSize := range []int64{0, 1 + int64(len(c.content))/20} {
			tr := trial{files: testenv.Files{"name": c.content}, reading: job.Reading{Encoding: c.label}, splitSize: splitSize}
			wantError(t, tr.run(t).err, "name is not", fmt.Sprintf("byte 0x%02X at offset %d)", c.content[c.offset], c.offset), "--on-invalid")
			tr.reading.OnInvalid = job.ReplaceInvalid
			tr.run(t).wantWords(t, c.replaced)
		}
	}
}

// recordingScanner is a scanner that keeps what it is given.
type recordingScanner struct{ strings.Builder }

func (s *recordingScanner) Scan(block []byte, _ bool) (int, error) { return s.Write(block) }

func TestEachFileAndRecordEndsWithOneLineFeed(t *testing.T) {
	t.Parallel()
	var got recordingScanner
	f := newFeeder(context.Background(), Consumer{Text: &got}, nil, 0)
	for _, file := range []string{"a", "", "b\n", "c\r"} {
		must(t, f.feed(strings.NewReader(file), 0))
	}
	for _, record := range []string{"d", "", "e\n", "f\r"} {
		must(t, f.writeRecord([]byte(record)))
	}
	must(t, f.end())
	if want := "a\nb\nc\r\nd\n\ne\nf\r\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}

func TestBytesThatTheStandardAccepts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ label, content, want string }{
		{"gbk", "\xb4\xca \x94\x39\xfc\x36", "词 😀"},
		{"latin1", "a\x81 \x80\x9d\xe9", "a\u0081 €\u009dé"},
		{"windows-1251", "\xe4\x98", "д\u0098"},
		{"iso-8859-2", "a\x85", "a\u0085"},
		{"iso-8859-8-i", "\xe0\x85", "א\u0085"},
	} {
		tr := trial{files: testenv.Files{"a": c.content}, reading: job.Reading{Encoding: c.label}}
		for _, tr.splitSize = range []int64{0, 1} {
			tr.run(t).wantWords(t, c.want)
		}
	}
	wantError(t, trial{files: testenv.Files{"a": "a \xdb"}, reading: job.Reading{Encoding: "windows-874"}}.run(t).err, "0xDB at offset 2")
}

// cancellingScanner ends its context at the first block, and counts the bytes that it is given.
type cancellingScanner struct {
	cancel func()
	bytes  int
}

func (s *cancellingScanner) Scan(block []byte, _ bool) (int, error) {
	s.cancel()
	s.bytes += len(block)
	return len(block), nil
}

func TestATaskStopsEvenIfItsInputHasNoWords(t *testing.T) {
	t.Parallel()
	blank := strings.Repeat("\n", 32<<20)
	for name, tr := range map[string]trial{
		"text":    {files: testenv.Files{"a.zst": zstdWith(t, blank)}},
		"lines":   {files: testenv.Files{"a.zst": zstdWith(t, blank)}, reading: job.Reading{InputFormat: "lines"}},
		"records": {files: testenv.Files{"a.zst": zstdWith(t, strings.Repeat(`{"text":" "}`+"\n", 1<<20))}, reading: job.Reading{Field: "text"}},
		"Parquet": {files: testenv.Files{"a.parquet": fixture(t, "blank")}, reading: job.Reading{Field: "text"}},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		scanner := &cancellingScanner{cancel: cancel}
		reader := Reader{Store: memoryStore{files: tr.files}, Spec: job.Spec{Reading: tr.reading}, Memory: 1 << 30, Progress: new(atomic.Int64)}
		if _, err := reader.Read(ctx, tr.splits(t)[0], Consumer{Text: scanner}); err == nil || scanner.bytes > 2*blockSize {
			t.Errorf("%s: got %v after %d bytes", name, err, scanner.bytes)
		}
	}
}
