//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// language names Debian's packages with text in it and with its spelling dictionary, and the files in them.
type language struct {
	name                                          string
	letters                                       *unicode.RangeTable
	textPackage, pages, spellingPackage, spelling string
}

var languages = []language{
	{"French", unicode.Latin, "libreoffice-help-fr", "help/fr/", "hunspell-fr-classical", "fr_FR.dic"},
	{"Russian", unicode.Cyrillic, "libreoffice-help-ru", "help/ru/", "hunspell-ru", "ru_RU.dic"},
	{"Greek", unicode.Greek, "libreoffice-help-el", "help/el/", "hunspell-el", "el_GR.dic"},
	{"Hindi", unicode.Devanagari, "libreoffice-help-hi", "help/hi/", "hunspell-hi", "hi_IN.dic"},
	{"Arabic", unicode.Arabic, "debian-handbook", "html/ar-MA/", "hunspell-ar", "ar.dic"},
}

// BenchmarkSpeedScripts prints the CPU time of the flags that linguists give, as a multiple of that of the default count.
func BenchmarkSpeedScripts(b *testing.B) {
	var table strings.Builder
	cost := func(in string, flags ...string) float64 {
		plain := measure(b, in, wordmill(b, "Default", append(flags, in)...))[0]
		spelled := measure(b, in, wordmill(b, "Unicode", append(flags, "--tokenizer=unicode", "--lowercase", in)...))[0]
		return spelled.cpu.Seconds() / plain.cpu.Seconds()
	}
	fmt.Fprintf(&table, "| English | %.1f× | %.1f× | |\n", cost(natural(b)), cost(natural(b), "--ngram=2"))
	for _, l := range languages {
		fmt.Fprintf(&table, "| %s | %.1f× | %.1f× | %.1f× |\n", l.name, cost(l.extended(b)), cost(l.extended(b), "--ngram=2"), cost(l.sample(b)))
	}
	fmt.Printf("\n| `--tokenizer unicode --lowercase` | Words | Bigrams | The sample alone |\n|---|--:|--:|--:|\n%s", &table)
}

func (l language) has(r rune) bool { return r > unicode.MaxASCII && unicode.Is(l.letters, r) }

// sample is the translated lines of a manual, each once. No package has more than a few megabytes of them.
func (l language) sample(b *testing.B) string {
	tag, seen := regexp.MustCompile(`<[^>]*>`), map[string]bool{}
	return corpus(b, l.name+"-sample.txt", func(path string) {
		writeFile(b, path, func(w io.Writer) {
			eachFile(b, debianPackage(b, l.textPackage), func(file string) {
				if !strings.Contains(file, l.pages) || filepath.Ext(file) != ".html" {
					return
				}
				page, err := os.ReadFile(file)
				must(b, err)
				for line := range strings.Lines(html.UnescapeString(tag.ReplaceAllString(string(page), ""))) {
					if line = strings.TrimSpace(line); !seen[line] && strings.ContainsFunc(line, l.has) {
						seen[line] = true
						fmt.Fprintln(w, line)
					}
				}
			})
		})
	})
}

// extended is 100 MB of the sample's lines. One word in ten is replaced by one from the spelling dictionary,
// with the same punctuation after it, so that new words keep coming as they do in a real text of that size.
func (l language) extended(b *testing.B) string {
	const size = 100_000_000
	return corpus(b, l.name+".txt", func(path string) {
		random := rand.New(rand.NewPCG(1, 1))
		sample, err := os.ReadFile(l.sample(b))
		must(b, err)
		words := l.dictionary(b)
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		lines, ranks := slices.Collect(strings.Lines(string(sample))), rand.NewZipf(random, 1.01, 1000, uint64(len(words)-1))
		var text bytes.Buffer
		for text.Len() < size {
			line := strings.Fields(lines[random.IntN(len(lines))])
			for i, word := range line {
				if random.IntN(10) == 0 {
					line[i] = words[ranks.Uint64()] + word[len(strings.TrimRightFunc(word, unicode.IsPunct)):]
				}
			}
			text.WriteString(strings.Join(line, " ") + "\n")
		}
		must(b, os.WriteFile(path, text.Bytes(), 0o666))
	})
}

// dictionary reads the words of a Hunspell dictionary, whose affix file names its encoding.
func (l language) dictionary(b *testing.B) (words []string) {
	const script = `iconv -c -t UTF-8 -f "$(grep -a -m 1 -o 'SET [-A-Z0-9]*' "${1%.dic}.aff" | cut -c 5-)" < "$1"`
	for line := range strings.Lines(string(shell(b, filepath.Join(debianPackage(b, l.spellingPackage), "usr/share/hunspell"), script, l.spelling))) {
		if end := strings.IndexAny(line, "/ \t\r\n"); end > 0 {
			words = append(words, line[:end])
		}
	}
	return words
}
