package jsonrecord

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// readAll returns the texts of each record, or else "bad" or "fatal".
func readAll(t testing.TB, source io.Reader, o Options) (records []string) {
	t.Helper()
	budget := buffer.NewBudget(1 << 30)
	input := buffer.NewReader(budget)
	input.Reset(source)
	for r := NewReader(input, budget, o); ; {
		err := r.Next()
		switch malformed, ok := errors.AsType[MalformedError](err); {
		case errors.Is(err, io.EOF):
			return records
		case malformed.Fatal:
			return append(records, "fatal")
		case ok:
			records = append(records, "bad")
		case err != nil:
			t.Fatal(err)
		default:
			var texts []string
			values, _ := r.Values(0)
			for _, v := range values {
				texts = append(texts, string(r.Text(v)))
			}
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
		for field, record := range map[string]string{"b": `{"b":` + inner + `}`, "a.b": `{"a":[{"b":` + inner + `},{"b":"long enough for the fast path to be taken"}]}`} {
			got := readAll(t, strings.NewReader(record), Options{Fields: []string{field}, Multiline: true})
			if !json.Valid([]byte(record)) {
				if len(got) == 1 && got[0] != "fatal" && !strings.Contains(inner, "NaN") && !strings.Contains(inner, "Infinity") && !strings.Contains(inner, "\uFEFF") && !strings.Contains(inner, "[]") {
					t.Fatalf("%q is not JSON, but gave %v", record, got)
				}
				continue
			}
			decoder := json.NewDecoder(strings.NewReader(record))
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
				t.Fatalf("%q gave %v, want %v", record, got, want)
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
		for _, o := range []Options{{}, {Multiline: true}, {FirstRelease: true}} {
			o.Fields = []string{"b"}
			want := readAll(t, strings.NewReader(content), o)
			if got := readAll(t, iotest.OneByteReader(strings.NewReader(content)), o); !slices.Equal(got, want) {
				t.Fatalf("with %+v, got %v, want %v", o, got, want)
			}
		}
	})
}

func TestTheGreatestDepth(t *testing.T) {
	for depth, want := range map[int]string{MaxDepth: `["x"]`, MaxDepth + 1: "bad"} {
		record := `{"a":` + strings.Repeat("[", depth-1) + `"x"` + strings.Repeat("]", depth-1) + "}"
		if got := readAll(t, strings.NewReader(record), Options{Fields: []string{"a"}}); !slices.Equal(got, []string{want}) {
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
			budget := buffer.NewBudget(1 << 30)
			input := buffer.NewReader(budget)
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				input.Reset(bytes.NewReader(content))
				for r := NewReader(input, budget, Options{Fields: []string{"text"}}); r.Next() == nil; {
					values, _ := r.Values(0)
					r.Text(values[0])
				}
			}
		})
	}
}
