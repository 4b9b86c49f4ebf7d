package main

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wordmill/wordmill/internal/counting/words/bpe"
	"github.com/wordmill/wordmill/internal/testenv"
)

// tokensOf asks a library for the tokens of cl100k_base, and spells them as rows do.
func tokensOf(t *testing.T, text string) (tokens []string) {
	library := testenv.Tiktoken(t, "cl100k_base")
	for _, id := range library.EncodeOrdinary(text) {
		tokens = append(tokens, string(bpe.AppendByteLevel(nil, []byte(library.Decode([]int{id})))))
	}
	return tokens
}

func tallyOfTokens(t *testing.T, texts ...string) testenv.Tally {
	tally := testenv.Tally{}
	for _, text := range texts {
		for _, token := range tokensOf(t, text) {
			tally[token]++
		}
	}
	return tally
}

func TestTokensAreThoseOfTheWholeText(t *testing.T) {
	t.Parallel()
	text := strings.Repeat("The mill's wheel.\n\n    It turns  1234 times,\r\n\t北京 😀   a a a"+strings.Repeat("磨", 50), 40) + " the end "
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	dir, want := testenv.Files{"a.txt": text, "wide.txt": wide, "long.txt": strings.Repeat(text, 40)}.Write(t), tallyOfTokens(t, text).String()
	for _, size := range []string{"37", "1000", "1MB"} {
		for _, name := range []string{"/a.txt", "/wide.txt"} {
			wantText(t, submit(t, "", "--tokenizer=cl100k_base", "--split-size", size, dir+name, "-").succeeded(t), want)
		}
	}
	wantText(t, submit(t, "", "--tokenizer=cl100k_base", dir+"/long.txt", "-").succeeded(t), tallyOfTokens(t, strings.Repeat(text, 40)).String())
	wantText(t, submit(t, text, "--tokenizer=cl100k_base", "-", "-").succeeded(t), want)
}

func TestEachValueAndEachLineIsEncodedByItself(t *testing.T) {
	t.Parallel()
	want := tallyOfTokens(t, "the mill.", " turns ", "", "\n\nthe").String()
	done := submit(t, `{"a": ["the mill.", " turns "], "b": ""}`+"\n"+`{"b": "\n\nthe"}`, "--tokenizer=cl100k_base", "--field=a", "--field=b", "-", "-")
	if wantText(t, done.succeeded(t), want); !strings.Contains(done.stderr, "Counted 7 tokens") {
		t.Errorf("the summary is %s", done.stderr)
	}
	wantText(t, submit(t, "the mill.\r\n\n turns \n", "--tokenizer=cl100k_base", "--input-format=lines", "-", "-").succeeded(t), tallyOfTokens(t, "the mill.", " turns ").String())
}

func TestTokensCombineWithOtherFlags(t *testing.T) {
	t.Parallel()
	const records = `{"g": "a", "text": "the mill\nthe mill"}` + "\n" + `{"g": "b", "text": "the end"}`
	for flag, want := range map[string]string{
		"--by=g":            "a\tthe\t2\na\tĊ\t1\na\tĠmill\t2\nb\tthe\t1\nb\tĠend\t1\n",
		"--count=documents": "the\t2\nĊ\t1\nĠend\t1\nĠmill\t1\n",
		"--ngram=2":         "the Ġend\t1\nthe Ġmill\t2\nĊ the\t1\nĠmill Ċ\t1\n",
		"--top=1":           "the\t3\n",
	} {
		wantText(t, submit(t, records, "--tokenizer=o200k_base", "--field=text", flag, "-", "-").succeeded(t), want)
	}
	for _, flag := range []string{"--lowercase", "--min-length=2", "--span=line", "--stopwords=x", "--phrases=x"} {
		name, _, _ := strings.Cut(flag, "=")
		submit(t, "", "--tokenizer=o200k_base", flag, "-", "-").refused(t, 2, name, "model")
	}
}

func TestAModelsOwnFile(t *testing.T) {
	t.Parallel()
	dir := testenv.Files{
		"model/tokenizer.json": "\uFEFF" + testenv.TokenizerJSON(testenv.LlamaSteps, "a b", "▁ ab", "\n \n", "; \r"),
		"spanning.json":        testenv.TokenizerJSON(testenv.LlamaSteps, "b ▁", "a b▁"),
		"other.json":           `{"model": {"type": "WordPiece", "vocab": {}}}`,
		"a.txt":                strings.Repeat("ab ", 500) + ";\r\n\n",
	}.Write(t)
	for _, size := range []string{"50", "1MB"} {
		count := func(model string) string {
			return submit(t, "", "--tokenizer", dir+model, "--split-size", size, dir+"/a.txt", "-").succeeded(t)
		}
		wantText(t, count("/model"), ";<0x0D>\t1\n<0x0A><0x0A>\t1\n▁\t1\n▁ab\t500\n")
		wantText(t, count("/spanning.json"), "<0x0A>\t2\n<0x0D>\t1\n<0x3B>\t1\nab▁\t500\n▁\t1\n")
	}
	submit(t, "", "--tokenizer", dir+"/other.json", "-", "-").refused(t, 1, "other.json", "the model WordPiece")
	submit(t, "", "--tokenizer", dir+"/missing.json", "-", "-").refused(t, 1, "missing.json")
	submit(t, "", "--tokenizer=cl100k", "-", "-").refused(t, 2, "cl100k_base")

	for i, model := range []string{"/model", "/spanning.json"} {
		submit(t, "ab", "--tokenizer", dir+model, "-", fmt.Sprint(dir, "/out", i)).succeeded(t)
	}
	submit(t, "", "--input-format=counts", dir+"/out0", dir+"/out1", "-").refused(t, 1, "differ in --tokenizer")
}

func TestARunThatAModelCannotCutIsRefused(t *testing.T) {
	t.Parallel()
	submit(t, strings.Repeat("a", 2<<20), "-q", "--tokenizer=cl100k_base", "-", "-").refused(t, 1, "standard input", "1 MiB")
}
