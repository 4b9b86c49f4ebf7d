package regex

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const statusCode = `^[^"]*"(?:[^"\\]|\\.)*" (\d{3}) `

func newMatcher(t rapid.TB, expression string, poll func() error) *Matcher {
	r, err := Compile(expression)
	if err != nil {
		t.Fatalf("%q: %v", expression, err)
	}
	return r.NewMatcher(poll)
}

func goOn() error { return nil }

// standIns replaces the letters of the random tests with ones for which package regexp knows \w and \b.
var standIns = strings.NewReplacer("é", "x", "É", "X", "𝒜", "y", "\u212a", "K")

// checkLikeRegexp compares with package regexp on what asASCII makes of the expression and the texts, character for character.
// It also tries a Matcher that always learns what fails, one that keeps emptying its cache, and one that backtracks.
func checkLikeRegexp(t rapid.TB, expression string, asASCII *strings.Replacer, texts ...string) {
	reference, usual := regexp.MustCompile(asASCII.Replace(expression)), newMatcher(t, expression, goOn)
	learning, forgetting, backtracking := usual.NewMatcher(goOn), usual.NewMatcher(goOn), usual.NewMatcher(goOn)
	learning.shortOvershoot, forgetting.shortOvershoot, forgetting.maxSize = -1, 1, 500
	inCharacters := func(text string, start, end int) [2]int {
		return [2]int{utf8.RuneCountInString(text[:start]), utf8.RuneCountInString(text[:end])}
	}
	for _, text := range texts {
		var want [][2]int
		plain := asASCII.Replace(text)
		for _, match := range reference.FindAllStringSubmatchIndex(plain, -1) {
			if counted := match[2*min(reference.NumSubexp(), 1):]; counted[0] < counted[1] {
				want = append(want, inCharacters(plain, counted[0], counted[1]))
			}
		}
		learning.credit, forgetting.credit, backtracking.credit = maxCredit, maxCredit, -1
		for i, m := range []*Matcher{usual, learning, forgetting, backtracking} {
			var got [][2]int
			err := m.Find([]byte(text), func(start, end int) error {
				got = append(got, inCharacters(text, start, end))
				return nil
			})
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("matcher %d finds %q in %q at %v (%v), want %v", i, expression, text, got, err, want)
			}
		}
	}
}

func TestClassesKnowUnicode(t *testing.T) {
	for _, c := range []struct{ expression, text, want string }{
		{`\bété\b`, "été, étété arrêté été", "été|été"},
		{`\w+`, "l’été हिन्दी می\u200cخواهم a_b x²", "l|été|हिन्दी|می\u200cخواهم|a_b|x"},
		{`[^\W\d]+|\d+`, "é१२ß3", "é|१२|ß|3"},
		{`\S+`, "a\u00a0b\u3000c", "a|b|c"},
		{`[\w-.]+`, "é-a.b/c", "é-a.b|c"},
		{`[]\s]+|[[:digit:]\\w]|\Q\w\E`, `] é1w`, "] |1|w"},
	} {
		var got []string
		err := newMatcher(t, c.expression, goOn).Find([]byte(c.text), func(start, end int) error {
			got = append(got, c.text[start:end])
			return nil
		})
		if err != nil || strings.Join(got, "|") != c.want {
			t.Errorf("%s finds %q (%v), want %q", c.expression, got, err, c.want)
		}
	}
}

func drawExpression(t *rapid.T, depth int) string {
	atoms := []string{
		"a", "b", "ab", "k", " ", "é", "𝒜", ";", `\n`, ".", "(?s:.)", `\w`, `\W`, `\pL`, "[ab]", "[^a]", "(?i:k)", "(?i:É)", `[^\x00-\x{10FFFF}]`,
		"", "^", "$", "(?m:^)", "(?m:$)", `\b`, `\B`, `\x{FFFD}`, ".*", `\w+`,
	}
	forms := []string{
		"%s%s", "%s%s", "(?:%s|%s)", "(%s)%s", "%s(%s)", "(?:%s)*%s", "%s(?:%s)+", "%s(?:%s)?", "(?:%s)*?%s", "%s(?:%s)+?", "(?:%s)??%s",
		"(%s)*%s", "(?:%s){2,3}%s", "(%s){0}%s", "(?:%s|(%s))+",
	}
	if depth == 0 || rapid.IntRange(0, 4).Draw(t, "stop") == 4 {
		return rapid.SampledFrom(atoms).Draw(t, "atom")
	}
	return fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), drawExpression(t, depth-1), drawExpression(t, depth-1))
}

func TestMatchesAreThoseOfRegexp(t *testing.T) {
	texts := rapid.SliceOfN(rapid.StringOfN(rapid.SampledFrom([]rune("aaabb k\u212aéÉ𝒜;\n\ufffd")), 0, 40, -1), 8, 8)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			checkLikeRegexp(t, drawExpression(t, rapid.IntRange(1, 4).Draw(t, "depth")), standIns, texts.Draw(t, "texts")...)
		}
	})
}

func FuzzMatchesAreThoseOfRegexp(f *testing.F) {
	f.Add(statusCode, `::1 - - [1/Jan] "GET /a\"b HTTP/1.1" 200 15 "-" 404 `)
	f.Add(`\w+(?:.*;)?`, "one two; three four")
	f.Add(`(?i)id=(\pL*)|\bſ`, "ID=Ünï id= s S")
	f.Add(`(\w)+@(?:x|y)*?$`, "ab@xy\ncd@yx")
	f.Add(`(|a)*(a*)+`, "aab")
	f.Fuzz(func(t *testing.T, expression, text string) {
		differs := regexp.MustCompile(`\\[wWbBdDsS]`).MatchString(expression) && strings.ContainsFunc(text, func(r rune) bool { return r == '\v' || r >= utf8.RuneSelf })
		if Check(expression) == nil && utf8.ValidString(text) && !differs {
			checkLikeRegexp(t, expression, strings.NewReplacer(), text)
		}
	})
}

// Each of these expressions reads to the end of the text for every match, unless the Matcher remembers what failed.
func TestWorkIsLinearInTheText(t *testing.T) {
	text := []byte(strings.Repeat("ab c ", 20_000))
	for _, expression := range []string{`\w+(?:.*;)?`, `(.*;)?`, `.*;|\w`, `a(?:(?:...)*;)?|c(?:.*!)?|b`, `(\w)(?:.*?\b;)?`} {
		polls := 0
		m := newMatcher(t, expression, func() error { polls++; return nil })
		if err := m.Find(text, func(int, int) error { return nil }); err != nil {
			t.Fatal(err)
		}
		if work, limit := polls*pollInterval+m.work, 3*len(m.program.Inst)*len(text); work > limit {
			t.Errorf("%q took %d steps, want at most %d", expression, work, limit)
		}
	}
}

func TestAnExpressionWithMillionsOfStatesStaysInItsCacheAndCanBeStopped(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 1<<20)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
	}
	stop := errors.New("stop")
	m := newMatcher(t, `[ab]*a[ab]{60}c`, func() error { return stop })
	if err := m.Find(slices.Concat(text, []byte("c")), nil); !errors.Is(err, stop) {
		t.Errorf("got %v, want the error of poll", err)
	}
	if m.size > cacheSize+4096 || len(m.states) > cacheSize/128 {
		t.Errorf("the cache has %d states in %d bytes", len(m.states), m.size)
	}
}
