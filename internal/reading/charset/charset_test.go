package charset

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/transform"
)

func byLabel(t *testing.T, label string) Charset {
	t.Helper()
	c, err := ByLabel(label)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLabelsLeadToStandardNames(t *testing.T) {
	t.Parallel()
	for label, want := range map[string]string{"": "utf-8", "UTF8": "utf-8", "latin1": "windows-1252", "SJIS": "shift_jis", "utf-16": "utf-16le", "utf-32be": "utf-32be"} {
		if got := byLabel(t, label).Name; got != want {
			t.Errorf("%q is %s, want %s", label, got, want)
		}
	}
	for _, label := range []string{"ebcdic", "iso-2022-kr"} {
		if _, err := ByLabel(label); err == nil {
			t.Errorf("%s is accepted", label)
		}
	}
}

func TestAByteOrderMarkOverridesTheLabel(t *testing.T) {
	t.Parallel()
	for head, want := range map[string]string{
		"\xef\xbb\xbfa": "utf-8 3", "\xff\xfea\x00": "utf-16le 2", "\xff\xfe\x00\x00": "utf-32le 4", "\xfe\xff": "utf-16be 2", "\xef\xbb": "gbk 0",
	} {
		if c, mark := byLabel(t, "gbk").ByMark([]byte(head)); fmt.Sprint(c.Name, " ", mark) != want {
			t.Errorf("%q gives %s and %d, want %s", head, c.Name, mark, want)
		}
	}
}

func TestStrictDecodingNamesTheFirstInvalidByte(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		label, valid, want, invalid string
	}{
		{"gbk", "\xb4\xca ", "词 ", "\xff"},
		{"shift_jis", "\x93\xfa", "日", "\xfd"},
		{"windows-874", "a", "a", "\xdb"},
		// A U+FFFD that is really in the text is no error.
		{"utf-16le", "a\x00\xfd\xff", "a\uFFFD", "\x00\xdc"},
		{"iso-2022-jp", "\x1b$BF|\x1b(B", "日", "\x80"},
	} {
		const times = 3000
		valid := strings.Repeat(c.valid, times)
		got, err := io.ReadAll(transform.NewReader(iotest.HalfReader(strings.NewReader(valid+c.invalid+c.valid)), byLabel(t, c.label).Strict()))
		invalid, _ := errors.AsType[InvalidError](err)
		if string(got) != strings.Repeat(c.want, times) || invalid.Offset != int64(len(valid)) || invalid.Byte != c.invalid[0] {
			t.Errorf("%s gives %d bytes and %#v, want an error at offset %d", c.label, len(got), err, len(valid))
		}
	}
}

func TestInvalidUTF8IsReplacedAsJavaDoes(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"a\xffb": "a?b", "\xe8\xafa": "?a", "\xed\xa0\x80": "?", "\xc0\x80": "??", "\xf0\x9f\x98": "?", "词": "词"} {
		got, err := io.ReadAll(transform.NewReader(iotest.OneByteReader(strings.NewReader(text)), UTF8.Replacing()))
		if err != nil || string(got) != strings.ReplaceAll(want, "?", "\uFFFD") {
			t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
		}
		if at := FirstInvalid([]byte(text)); at != strings.Index(want, "?") {
			t.Errorf("the first invalid byte of %q is at %d", text, at)
		}
	}
}

func TestAnOffsetIsTracedBackToItsSource(t *testing.T) {
	t.Parallel()
	const characters = 50_000
	source := strings.NewReader(strings.Repeat("\xb4\xca", 2*characters))
	if got := SourceOffset(source, byLabel(t, "gbk").Replacing(), int64(characters*len("词"))); got != 2*characters {
		t.Errorf("got %d", got)
	}
}

func TestWideTextIsToldFromTextWithZeroBytes(t *testing.T) {
	t.Parallel()
	for head, want := range map[string]string{
		"h\x00i\x00": "utf-16le", "\x04\x3f\x00 \x04\x3f": "utf-16be", "h\x00\x00\x00i\x00\x00\x00": "utf-32le", "one\x00two\x00": "", "\x00\x00\x00\x00": "", "hi": "",
	} {
		if c, _ := LooksWide([]byte(head)); c.Name != want {
			t.Errorf("%q looks like %q, want %q", head, c.Name, want)
		}
	}
}

func TestCodesThatTheStandardHasAndTheLibraryLacks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ label, stored, want string }{
		{"gbk", "a\xAA\xA1\xB1\xB1\xAA\xA1", "a\uE000北\uE000"},
		{"gb18030", "\xFE\xFE\xA1\x40\xA7\xA0\xA3\xA0", "\uE4C5\uE4C6\uE765\u3000"},
		{"gb18030", "\xA8\xBC\xA6\xD9\xFE\x59\x81\x35\xF4\x37\x90\x30\x81\x30", "ḿ\uFE10\u9FB4\uE7C7\U00010000"},
		{"shift_jis", "\xF0\x40\x95\x5C\xF9\xFC", "\uE000表\uE757"},
	} {
		charset, _ := ByLabel(c.label)
		for _, decoder := range []transform.Transformer{charset.Strict(), charset.Replacing()} {
			for _, stored := range []io.Reader{strings.NewReader(c.stored), iotest.OneByteReader(strings.NewReader(c.stored))} {
				if got, err := io.ReadAll(transform.NewReader(stored, decoder)); string(got) != c.want || err != nil {
					t.Errorf("%s: got %+q (%v), want %+q", c.label, got, err, c.want)
				}
			}
		}
	}
}
