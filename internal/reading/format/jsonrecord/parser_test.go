package jsonrecord

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// open reads one field, and skips what malformed records it can.
func open(text io.Reader, field string, multiline bool) record.Reader {
	src := record.NewSource(context.Background(), job.Reading{SkipBadRecords: true, OnInvalid: job.ReplaceInvalid}, buffer.NewBudget(1<<30))
	src.Fields, src.Counted = []string{field}, 1
	src.Text.Reset(text)
	return newReader(src, multiline)
}

// readAll returns the texts of each record, or else "bad" or "fatal".
func readAll(t testing.TB, text io.Reader, field string, multiline bool) (records []string) {
	t.Helper()
	for r := open(text, field, multiline); ; {
		var texts []string
		err := r.Next()
		if err == nil {
			err = r.Read(0, func(v *record.Value) error {
				texts = append(texts, string(v.Text))
				return nil
			})
		}
		switch _, fatal := errors.AsType[record.Error](err); {
		case errors.Is(err, io.EOF):
			return records
		case fatal:
			return append(records, "fatal")
		case errors.Is(err, record.ErrSkipped):
			records = append(records, "bad")
		case err != nil:
			t.Fatal(err)
		default:
			records = append(records, fmt.Sprintf("%q", texts))
		}
	}
}

// textsAt follows a path through what encoding/json has decoded. It fails if the path ends at an object.
func textsAt(value any, path []string) (texts []string, ok bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			more, ok := textsAt(item, path)
			if texts = append(texts, more...); !ok {
				return nil, false
			}
		}
	case map[string]any:
		if len(path) == 0 {
			return nil, false
		}
		return textsAt(value[path[0]], path[1:])
	default:
		if len(path) == 0 && value != nil {
			texts = []string{fmt.Sprint(value)}
		}
	}
	return texts, true
}

var seeds = []string{
	`"plain"`, `"\"\\\/\b\f\n\r\t"`, `"\u8bcd\u9891\u0000"`, `"\ud83d\ude00"`, `"\ud83d"`, `"\ude00\ud83d"`, `"\ud83d\ud83d\ude00"`, `"\ud83d\n"`,
	`"\ud83d\u0041"`, `"\\u0041"`, `"a\"`, `"\u12"`, `"\u12g4"`, `"\x"`, "\"more than eight\t\"", `"more than eight ! # [ ] 词"`, `"a","b":"c"`, `"a","\u0062":1`,
	`-0.5e+10`, `01`, `1.`, `-`, `1e`, `true`, `tru`, `null`, `[]`, `[1,]`, `[ "a" , [ 2 , null ] , false ]`, `{}`, `{"c":1,}`, `[{"c":1}]`, "\n1",
}

func FuzzRecordsAreReadAsByEncodingJSON(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, inner string) {
		for field, written := range map[string]string{"b": `{"b":` + inner + `}`, "a.b": `{"a":[{"b":` + inner + `},{"b":"long enough for the fast path to be taken"}]}`} {
			got := readAll(t, strings.NewReader(written), field, true)
			if !json.Valid([]byte(written)) {
				if len(got) == 1 && got[0] != "fatal" && !strings.Contains(inner, "NaN") && !strings.Contains(inner, "Infinity") && !strings.Contains(inner, "\uFEFF") && !strings.Contains(inner, "[]") {
					t.Fatalf("%q is not JSON, but gave %v", written, got)
				}
				continue
			}
			decoder := json.NewDecoder(strings.NewReader(written))
			decoder.UseNumber()
			var value any
			if err := decoder.Decode(&value); err != nil {
				t.Fatal(err)
			}
			want := "bad"
			if texts, ok := textsAt(value, strings.Split(field, ".")); ok {
				want = fmt.Sprintf("%q", texts)
			}
			// The reference knows no dots inside names, and forgets a member that a later one of the same name replaces.
			sameRules := utf8.ValidString(inner) && (field == "b" || !strings.Contains(inner, "]}") && !strings.Contains(inner, "],"))
			if len(got) != 1 || got[0] == "fatal" || sameRules && got[0] != want {
				t.Fatalf("%q gave %v, want %v", written, got, want)
			}
		}
	})
}

func FuzzTheSizeOfReadsDoesNotMatter(f *testing.F) {
	for _, seed := range seeds {
		f.Add(`{"b":` + seed + "}\r\n\uFEFF" + `{"b":NaN}{"b":-Infinity} x` + "\n" + `{"b":1}`)
		f.Add(`[[{"b":` + seed + `}], 12 ,` + seed + `]`)
	}
	f.Fuzz(func(t *testing.T, content string) {
		IsMultiline([]byte(content), len(content)%2 == 0)
		for _, multiline := range []bool{false, true} {
			want := readAll(t, strings.NewReader(content), "b", multiline)
			if got := readAll(t, iotest.OneByteReader(strings.NewReader(content)), "b", multiline); !slices.Equal(got, want) {
				t.Fatalf("with multiline %v, got %v, want %v", multiline, got, want)
			}
		}
	})
}

func TestTheGreatestDepth(t *testing.T) {
	for depth, want := range map[int]string{MaxDepth: `["x"]`, MaxDepth + 1: "bad"} {
		written := `{"a":` + strings.Repeat("[", depth-1) + `"x"` + strings.Repeat("]", depth-1) + "}"
		if got := readAll(t, strings.NewReader(written), "a", false); !slices.Equal(got, []string{want}) {
			t.Errorf("a depth of %d gave %v, want %v", depth, got, want)
		}
	}
}

func BenchmarkJSONLines(b *testing.B) {
	for name, line := range map[string]string{
		"prose": `It was the best of times, it was the worst of times, it was the age of \"wisdom\"\n`, "escaped": strings.Repeat(`\u8bcd\u9891`, 7),
	} {
		b.Run(name, func(b *testing.B) {
			content := bytes.Repeat([]byte(`{"id": 123456, "text": "`+strings.Repeat(line, 30)+`", "meta": {"lang": "en"}}`+"\n"), 1000)
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				for r := open(bytes.NewReader(content), "text", false); r.Next() == nil; {
					_ = r.Read(0, func(*record.Value) error { return nil })
				}
			}
		})
	}
}

func TestTheFastPathForStringsEqualsEncodingJSON(t *testing.T) {
	parts := rapid.SampledFrom([]string{"a", "plain text, ", "词", `\n`, `\"`, `\\`, `\/`, `\b\f\r\t`, "n", `\\\\\\\\`, `\u8bcd`, `\ud83d\ude00`, `\ud83d`, "\x7f"})
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(parts, 0, 60).Draw(t, "parts"), "") + rapid.SampledFrom([]string{"", "", "\x1f", `\x`, `\u12g4`}).Draw(t, "fault") + `"`
		var want string
		wantRead := len(source)
		if json.Unmarshal([]byte(`"`+source), &want) != nil {
			wantRead = 0
		}
		padded := []byte(source + strings.Repeat(`\`, 2*plainReach))
		text := make([]byte, len(padded))
		if written, read := decodeString(text, padded); read != wantRead || string(text[:written]) != want {
			t.Fatalf("got %q from %d bytes, want %q from %d", text[:written], read, want, wantRead)
		}
	})
}

func TestTheFastPathKnowsEveryEscapeAtEveryPlace(t *testing.T) {
	for letter := range 256 {
		for place := range 70 {
			source := strings.Repeat("a", place) + string([]byte{'\\', byte(letter)}) + `z"`
			var want string
			valid := json.Unmarshal([]byte(`"`+source), &want) == nil
			text := make([]byte, 200)
			if written, read := decodeString(text, []byte(source+strings.Repeat(" ", 100))); (read > 0) != valid || string(text[:written]) != want {
				t.Fatalf("%q gave %q from %d bytes, want %q", source, text[:written], read, want)
			}
		}
	}
}
