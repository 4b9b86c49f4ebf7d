package testenv

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// LlamaSteps are the normalizer and the pre-tokenizer of Llama 2, as members of a tokenizer.json.
const LlamaSteps = `"normalizer": {"type": "Sequence", "normalizers": [
	{"type": "Prepend", "prepend": "▁"}, {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]}`

// TokenizerJSON makes up a tokenizer.json with some members. Its model has a token for each byte, for ▁, and for all that the merges
// take and make. Each merge is two tokens with a space between them. It is byte-level if the members say so.
func TokenizerJSON(members string, merges ...string) string {
	byteLevel := strings.Contains(members, "ByteLevel")
	tokens := []string{"▁"}
	for b := range 0x144 {
		if byteLevel {
			tokens = append(tokens, string(rune(b)))
		} else if b < 0x100 {
			tokens = append(tokens, fmt.Sprintf("<0x%02X>", b))
		}
	}
	for _, merge := range merges {
		left, right, _ := strings.Cut(merge, " ")
		tokens = append(tokens, left, right, left+right)
	}
	ids := map[string]int{}
	for id, token := range slices.Compact(slices.Sorted(slices.Values(tokens))) {
		ids[token] = id
	}
	model, _ := json.Marshal(map[string]any{"type": "BPE", "vocab": ids, "merges": append([]string{}, merges...), "byte_fallback": !byteLevel})
	return fmt.Sprintf(`{%s, "model": %s}`, members, model)
}

var encodings sync.Map

// Tiktoken returns one of OpenAI's encodings as another library has it. That is told to use its own copy, and to download nothing.
func Tiktoken(t testing.TB, name string) *tiktoken.Tiktoken {
	t.Helper()
	useOfflineLoader()
	load, _ := encodings.LoadOrStore(name, sync.OnceValues(func() (*tiktoken.Tiktoken, error) { return tiktoken.GetEncoding(name) }))
	encoding, err := load.(func() (*tiktoken.Tiktoken, error))()
	if err != nil {
		t.Fatal(err)
	}
	return encoding
}

var useOfflineLoader = sync.OnceFunc(func() { tiktoken.SetBpeLoader(loader.NewOfflineLoader()) })
