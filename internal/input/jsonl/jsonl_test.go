package jsonl

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

func FuzzStringsDecodeAsInEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		``, `plain`, `\"\\\/\b\f\n\r\t`, `\u8bcd\u9891\u0000`, `\ud83d\ude00`, `\ud83d`, `\ude00\ud83d`, `\ud83d\ud83d\ude00`, `\ud83d\n`,
		`\ud83d\u0041`, `\\u0041`, `a\`, `\u12`, `\x`, "\t", `","text":"b`,
	} {
		f.Add(seed)
	}
	var parser Parser
	f.Fuzz(func(t *testing.T, inner string) {
		record := []byte(`{"text":"` + inner + `"}`)
		var fields map[string]json.RawMessage
		var want string
		wantErr := json.Unmarshal(record, &fields)
		if wantErr == nil {
			wantErr = json.Unmarshal(fields["text"], &want)
		}
		quoted, _, err := parser.Find(record, "text")
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("got error %v, want %v", err, wantErr)
		}
		if quoted != nil && utf8.Valid(quoted) {
			if got := string(Unquote(quoted)); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
