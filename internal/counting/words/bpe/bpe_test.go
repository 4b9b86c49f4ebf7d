package bpe

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"

	"github.com/wordmill/wordmill/internal/testenv"
)

// parts make texts in which every rule of the patterns, and every kind of cut, comes up often.
var parts = append(strings.Split("aAbsSt'019.,/<>|=\"\\\n\r\t\v\x00\x1cßяЖр中文。あア한\u3000\u00a0\u0085\u2028\u200b😀½٣कि▁ǅʰ\u0301\u0338é", ""),
	" ", " ", "  ", "\n\n", "\r\n", "'s", "'LL", "the", "The", "HTTP", "12345", "<s>", "<m>", "e\u0301")

func randomText(random *rand.Rand) string {
	few := []string{" "}
	for range 2 << random.IntN(5) {
		few = append(few, parts[random.IntN(len(parts))])
	}
	var text strings.Builder
	for range random.IntN(30) {
		text.WriteString(few[random.IntN(len(few))])
	}
	return text.String()
}

func mustModel(t *testing.T, stored []byte) *Model {
	t.Helper()
	v, err := Decode(stored)
	if err != nil {
		t.Fatal(err)
	}
	m, err := NewModel(v)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func modelOf(t *testing.T, file string) *Model {
	t.Helper()
	v, err := ParseTokenizerFile([]byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return mustModel(t, v.Encode())
}

// pieces cuts a short text wherever the model allows.
func (m *Model) pieces(text string) (pieces []string) {
	start := 0
	for _, cut := range m.Cuts.Find(new([Step]uint16), []byte(text + "??")[:len(text)]) {
		pieces, start = append(pieces, text[start:cut]), int(cut)
	}
	return append(pieces, text[start:])
}

func (m *Model) idsOf(t *testing.T, pieces ...string) (all []uint32) {
	e := m.NewEncoder(func(ids []uint32) error {
		all = append(all, ids...)
		return nil
	})
	for i, piece := range pieces {
		if err := e.Encode([]byte(piece), i == 0); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func (m *Model) namesOf(t *testing.T, pieces ...string) string {
	var names []string
	for _, id := range m.idsOf(t, pieces...) {
		names = append(names, string(m.Names[m.NameOffsets[id]:m.NameOffsets[id+1]]))
	}
	return strings.Join(names, " ")
}

func TestTheBuiltInTokensEqualThoseOfALibrary(t *testing.T) {
	for name, stored := range map[string][]byte{"cl100k_base": CL100K, "o200k_base": O200K} {
		library := testenv.Tiktoken(t, name)
		m, random := mustModel(t, stored), rand.New(rand.NewPCG(1, 0))
		texts := []string{testenv.Prose(1, 1500), "func main() {\n\tfmt.Println(\"北京 👨\u200d👩\", 1234567)\n}\n", strings.Repeat("ab", 700), "<|endoftext|>"}
		for range 3000 {
			texts = append(texts, randomText(random))
		}
		for _, text := range texts {
			want := library.EncodeOrdinary(text)
			if got := m.idsOf(t, m.pieces(text)...); !slices.EqualFunc(got, want, func(a uint32, b int) bool { return int(a) == b }) {
				t.Fatalf("%s gives %v for %q, want %v", name, got, text, want)
			}
		}
	}
}

// preTokens splits each piece by some patterns.
func preTokens(names []string, pieces ...string) (found []string) {
	if len(names) == 0 {
		return pieces
	}
	for p := patterns[names[0]]; len(pieces) > 0; pieces = pieces[1:] {
		for text := pieces[0]; text != ""; {
			size := p.next(loadClasses(), []byte(text))
			found, text = append(found, preTokens(names[1:], text[:size])...), text[size:]
		}
	}
	return found
}

func TestEachPatternSplitsAsItsSourceDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for name, p := range patterns {
		if p.source == "" {
			continue
		}
		expression := regexp2.MustCompile(p.source, regexp2.None)
		for range 2000 {
			text, done := []rune(randomText(random)), 0
			var want []string
			for match, _ := expression.FindRunesMatch(text); match != nil; match, _ = expression.FindNextMatch(match) {
				want, done = append(want, string(text[done:match.Index]), match.String()), match.Index+match.Length
			}
			want = slices.DeleteFunc(append(want, string(text[done:])), func(part string) bool { return part == "" })
			if got := preTokens([]string{name}, string(text)); !slices.Equal(got, want) {
				t.Fatalf("%s gives %q, want %q", name, got, want)
			}
		}
	}
}

func TestNoCutChangesThePreTokens(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for name, p := range patterns {
		for _, names := range [][]string{{name}, {"numeral", name}, {"digits", "han-or-kana", name}} {
			if name == "deepseek" && names[0] != "digits" {
				continue
			}
			m := Model{Cuts: NewCuts(&Vocabulary{Pipeline: Pipeline{ByteLevel: true, Patterns: names}})}
			for i := 0; p.isWhole && i < 3000; i++ {
				text := randomText(random)
				if got, want := preTokens(names, m.pieces(text)...), preTokens(names, text); !slices.Equal(got, want) {
					t.Fatalf("%q give %q for %q, want %q", names, got, m.pieces(text), want)
				}
			}
		}
	}
}

const (
	gpt2Steps = `"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true}`
	// addedSteps takes the settings of <m>.
	addedSteps = `, "added_tokens": [{"id": 1000, "content": "<s>", "single_word": false, "lstrip": false, "rstrip": false, "normalized": false, "special": true},
		{"id": 1001, "content": "<m>", "single_word": false, "lstrip": %v, "rstrip": %v, "normalized": %v, "special": false}]`
)

func metaspaceSteps(scheme string, split bool) string {
	return fmt.Sprintf(`"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": %q, "split": %v}`, scheme, split)
}

// randomMerges joins characters and earlier tokens at random, without regard to words.
func randomMerges(random *rand.Rand, byteLevel bool) (merges []string) {
	alphabet := strings.ReplaceAll(strings.Join(parts, ""), " ", "▁")
	if byteLevel {
		alphabet = string(AppendByteLevel(nil, []byte(strings.Join(parts, ""))))
	}
	for tokens := strings.Split(alphabet, ""); len(merges) < 600; {
		left, right := tokens[random.IntN(len(tokens))], tokens[random.IntN(len(tokens))]
		merges, tokens = append(merges, left+" "+right), append(tokens, left+right)
	}
	return merges
}

func TestNoCutChangesTheTokens(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for _, steps := range []string{
		gpt2Steps, strings.Replace(gpt2Steps, "false", "true", 1), gpt2Steps + `, "normalizer": {"type": "NFC"}`,
		testenv.LlamaSteps, metaspaceSteps("first", false), metaspaceSteps("always", true),
	} {
		for settings := range 8 {
			members := steps + fmt.Sprintf(addedSteps, settings&1 != 0, settings&2 != 0, settings&4 != 0)
			m, cuts := modelOf(t, testenv.TokenizerJSON(members, randomMerges(random, strings.Contains(steps, "ByteLevel"))...)), 0
			for range 1000 {
				text := randomText(random)
				pieces := m.pieces(text)
				if cuts += len(pieces) - 1; m.namesOf(t, pieces...) != m.namesOf(t, text) {
					t.Fatalf("with %s, %q give %s, want %s", members, pieces, m.namesOf(t, pieces...), m.namesOf(t, text))
				}
			}
			if cuts < 500 {
				t.Errorf("with %s, there were only %d cuts", members, cuts)
			}
		}
	}
}

// The values are those that Hugging Face's tokenizers 0.23 gives.
func TestEachStepOfAPipeline(t *testing.T) {
	plain, stripping, normalized := fmt.Sprintf(addedSteps, false, false, false), fmt.Sprintf(addedSteps, true, true, false), fmt.Sprintf(addedSteps, false, false, true)
	for _, c := range []struct{ members, text, want string }{
		{gpt2Steps + plain, "ab  ab<s> é", "ab Ġ Ġab <s> Ġ Ã ©"},
		{gpt2Steps + stripping, "ab \n<m>\u3000 ab", "ab <m> ab"},
		{strings.Replace(gpt2Steps, "false", "true", 1) + plain, "ab<s>ab<s> ab", "Ġab <s> Ġab <s> Ġab"},
		{gpt2Steps + `, "normalizer": {"type": "NFC"}`, "e\u0301", "Ã ©"},
		{testenv.LlamaSteps + plain, "ab ▁ab<s> ab\né", "▁ab ▁ ▁ab <s> ▁ ▁ab <0x0A> <0xC3> <0xA9>"},
		{testenv.LlamaSteps + normalized, "<m>ab<m> <m>", "<m> ab <0x3C> <0x6D> <0x3E> <m>"},
		{metaspaceSteps("first", false) + plain, "ab<s>ab b a", "▁ab <s> ab▁ b▁ a"},
		{metaspaceSteps("always", true) + plain, " ab<s>ab b a", "▁ab <s> ▁ab ▁ b ▁ a"},
		{metaspaceSteps("never", false), "ab", "ab"},
	} {
		merges := []string{"a b", "▁ ab", "ab ▁", "b ▁"}
		if strings.Contains(c.members, "ByteLevel") {
			merges = []string{"a b", "Ġ ab"}
		}
		m := modelOf(t, testenv.TokenizerJSON(c.members, merges...))
		if got := m.namesOf(t, m.pieces(c.text)...); got != c.want {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}

	file := testenv.TokenizerJSON(gpt2Steps, "b c", "a b", "ab c")
	if got := modelOf(t, file).namesOf(t, "abc"); got != "a bc" {
		t.Errorf("got %s", got)
	}
	if got := modelOf(t, strings.Replace(file, `"type":"BPE"`, `"type":"BPE","ignore_merges":true`, 1)).namesOf(t, "abc"); got != "abc" {
		t.Errorf("with ignore_merges, got %s", got)
	}
}

func TestIgnoringMergesChangesOnlyTheWholeTokens(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	for range 40 {
		// With so few letters, most tokens can be joined in several ways.
		tokens, merges := []string{"a", "b"}, []string{}
		for len(merges) < 60 {
			if left, right := tokens[random.IntN(len(tokens))], tokens[random.IntN(len(tokens))]; len(left+right) <= 5 {
				merges, tokens = append(merges, left+" "+right), append(tokens, left+right)
			}
		}
		random.Shuffle(len(merges), func(i, j int) { merges[i], merges[j] = merges[j], merges[i] })
		file := testenv.TokenizerJSON(gpt2Steps, merges...)
		plain, ignoring := modelOf(t, file), modelOf(t, strings.Replace(file, `"type":"BPE"`, `"type":"BPE","ignore_merges":true`, 1))
		for number := 2; number < 1024; number++ {
			text := strings.NewReplacer("0", "a", "1", "b").Replace(fmt.Sprintf("%b", number)[1:])
			want := text
			if !slices.Contains(tokens, text) {
				want = plain.namesOf(t, text)
			}
			if got := ignoring.namesOf(t, text); got != want {
				t.Fatalf("with %q, %s gives %s, want %s", merges, text, got, want)
			}
		}
	}
}

func TestMergingEqualsANaiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	for range 300 {
		const letters = 3
		merges, ranks := make([]Merge, random.IntN(40)), map[[2]uint32]int{}
		for rank := range merges {
			made := uint32(letters + rank)
			merges[rank] = Merge{random.Uint32N(made), random.Uint32N(letters + uint32(rank)/4), made}
			ranks[[2]uint32{merges[rank].Left, merges[rank].Right}] = rank + 1
		}
		want := make([]uint32, random.IntN(1<<random.IntN(10)))
		for i := range want {
			want[i] = random.Uint32N(letters)
		}
		table := newMergeTable(merges)
		got := new(merger).merge(&table, slices.Clone(want))
		for {
			best, at := len(merges)+1, -1
			for i := range max(len(want)-1, 0) {
				if rank := cmp.Or(ranks[[2]uint32(want[i:])], best); rank < best {
					best, at = rank, i
				}
			}
			if at < 0 {
				break
			}
			want = slices.Replace(want, at, at+2, merges[best-1].Merged)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestTheLongestPreToken(t *testing.T) {
	m := modelOf(t, testenv.TokenizerJSON(gpt2Steps, "a a", "aa aa"))
	if got := len(m.idsOf(t, strings.Repeat("a", maxRun))); got != maxRun/4 {
		t.Errorf("got %d tokens", got)
	}
	if err := m.NewEncoder(nil).Encode(make([]byte, maxRun+1), true); !errors.Is(err, ErrLongRun) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsNotKnownIsRefusedByName(t *testing.T) {
	split := func(pattern, behavior string) string {
		return fmt.Sprintf(`"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Split", "pattern": {"Regex": %q}, "behavior": %q},
			{"type": "ByteLevel", "add_prefix_space": false, "use_regex": false}]}`, pattern, behavior)
	}
	gpt2, llama := testenv.TokenizerJSON(gpt2Steps, "a b"), testenv.TokenizerJSON(testenv.LlamaSteps)
	for file, want := range map[string]string{
		testenv.TokenizerJSON(gpt2Steps + `, "normalizer": {"type": "NFKC"}`):                          "normalizer NFKC",
		testenv.TokenizerJSON(`"pre_tokenizer": {"type": "Whitespace"}`):                               "pre-tokenizer Whitespace",
		testenv.TokenizerJSON(split(`\w+`, "Isolated")):                                                `pattern "\\w+"`,
		testenv.TokenizerJSON(split(patterns["llama3"].source, "MergedWithNext")):                      "MergedWithNext",
		testenv.TokenizerJSON(split(patterns["digit"].source, "Isolated")):                             "sequence",
		testenv.TokenizerJSON(gpt2Steps + `, "added_tokens": [{"content": "x", "single_word": true}]`): "single_word",
		strings.Replace(gpt2, `"BPE"`, `"Unigram"`, 1):                                                 "model Unigram",
		strings.Replace(gpt2, `"BPE"`, `"BPE","end_of_word_suffix":"</w>"`, 1):                         "end_of_word_suffix",
		strings.Replace(gpt2, `"BPE"`, `"BPE","dropout":0.1`, 1):                                       "dropout",
		strings.Replace(gpt2, `"a b"`, `"a c"`, 1):                                                     "vocab lacks",
		strings.Replace(llama, `"byte_fallback":true`, `"byte_fallback":false`, 1):                     "byte_fallback",
		strings.Replace(llama, `0x41`, `0x4_`, 1):                                                      "byte 0x41",
		gpt2[:len(gpt2)/2]:          "not a whole",
		`{"model_max_length": 512}`: "no model",
	} {
		if _, err := ParseTokenizerFile([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a message with %q", err, want)
		}
	}
}

// Keys and manifests hold the digests of vocabularies, and queued jobs hold their bytes.
func TestTheStoredFormDoesNotChange(t *testing.T) {
	v, err := ParseTokenizerFile([]byte(testenv.TokenizerJSON(testenv.LlamaSteps+fmt.Sprintf(addedSteps, true, true, true), "a b", "▁ ab")))
	if err != nil {
		t.Fatal(err)
	}
	stored := v.Encode()
	if got := fmt.Sprintf("%.8x", sha256.Sum256(stored)); got != "6dd3fd0b3b80123f" {
		t.Errorf("its digest starts with %s", got)
	}
	for size := range stored {
		if _, err := Decode(stored[:size]); err == nil {
			t.Fatalf("its first %d bytes were read", size)
		}
	}
}
