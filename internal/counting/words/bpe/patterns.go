package bpe

import (
	"math"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
)

// class is a set of the kinds of character that the patterns tell apart. Each character is of one kind.
type class uint16

const (
	asciiUpper class = 1 << iota
	asciiLower
	otherUpper
	otherLower
	caseless
	mark
	number
	slash
	asciiSymbol // all other punctuation and symbols of ASCII
	otherSymbol
	space
	lineEnd
	otherBlank
	unlisted // control characters, and all the rest

	upper  = asciiUpper | otherUpper
	lower  = asciiLower | otherLower
	letter = upper | lower | caseless
	symbol = slash | asciiSymbol | otherSymbol
	blank  = space | lineEnd | otherBlank
)

// classes has the kind of each character.
type classes [utf8.MaxRune + 1]class

var loadClasses = sync.OnceValue(func() *classes {
	all := new(classes)
	for r := range all {
		all[r] = unlisted
	}
	for category, kind := range map[chars.Category]class{
		chars.Upper: otherUpper, chars.Lower: otherLower, chars.Caseless: caseless, chars.Mark: mark,
		chars.Number: number, chars.Symbol: otherSymbol, chars.WhiteSpace: otherBlank,
	} {
		for r := range chars.InUnicode16(category) {
			all[r] = kind
		}
	}
	for r, kind := range all[:utf8.RuneSelf] {
		if inASCII := map[class]class{otherUpper: asciiUpper, otherLower: asciiLower, otherSymbol: asciiSymbol}[kind]; inASCII != 0 {
			all[r] = inASCII
		}
	}
	all['/'], all[' '], all['\n'], all['\r'] = slash, space, lineEnd, lineEnd
	return all
})

// first returns the kind and the size of the character that a text starts with.
func (c *classes) first(text []byte) (class, int) {
	if text[0] < utf8.RuneSelf {
		return c[text[0]], 1
	}
	r, size := utf8.DecodeRune(text)
	return c[r], size
}

// term matches from least to most characters of a class, and as many as it can.
type term struct {
	class       class
	least, most int
	// own takes the place of all that. It returns the size of its match, or -1.
	own func(c *classes, text []byte) int
}

func one(c class) term      { return term{class: c, least: 1, most: 1} }
func optional(c class) term { return term{class: c, most: 1} }
func anyRun(c class) term   { return term{class: c, most: math.MaxInt} }
func run(c class) term      { return term{class: c, least: 1, most: math.MaxInt} }

// match returns how much of the start of a text some terms match, or -1. It backtracks, as the models' own engines do.
func (c *classes) match(terms []term, text []byte) int {
	t, end, shortest := &terms[0], 0, 0
	if t.own != nil {
		return t.own(c, text) // Such a term comes last.
	}
	taken := 0
	for taken < t.most && end < len(text) {
		kind, size := c.first(text[end:])
		if kind&t.class == 0 {
			break
		}
		if end, taken = end+size, taken+1; taken == t.least {
			shortest = end
		}
	}
	switch {
	case taken < t.least:
		return -1
	case len(terms) == 1:
		return end
	}
	for {
		if more := c.match(terms[1:], text[end:]); more >= 0 {
			return end + more
		} else if end == shortest {
			return -1
		}
		_, size := utf8.DecodeLastRune(text[:end])
		end -= size
	}
}

// contraction matches an apostrophe and the rest of an expression. If it does not, the term gives otherwise.
func contraction(rest string, otherwise int) term {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^'` + rest) })
	return term{own: func(_ *classes, text []byte) int {
		if len(text) > 1 && text[0] == '\'' {
			if found := compiled().Find(text[:min(len(text), len("'ſ"))]); found != nil {
				return len(found)
			}
		}
		return otherwise
	}}
}

const contractions = `(?:s|t|re|ve|m|ll|d)`

var (
	// beforeNoText is (?!\S).
	beforeNoText = term{own: func(c *classes, text []byte) int {
		if len(text) > 0 {
			if kind, _ := c.first(text); kind&blank == 0 {
				return -1
			}
		}
		return 0
	}}
	// The pre-tokenizer Digits, unlike the patterns, knows the numerals of Unicode 17.0.
	newNumeral = term{own: func(_ *classes, text []byte) int {
		if r, size := utf8.DecodeRune(text); 0x11DE0 <= r && r <= 0x11DE9 || 0x16FF4 <= r && r <= 0x16FF6 {
			return size
		}
		return -1
	}}
	hanOrKana = term{own: func(_ *classes, text []byte) int {
		end := 0
		for r, size := utf8.DecodeRune(text); '一' <= r && r <= '龥' || 0x3040 <= r && r <= 0x30FF; r, size = utf8.DecodeRune(text[end:]) {
			end += size
		}
		if end == 0 {
			return -1
		}
		return end
	}}
)

// pattern is a regular expression of a pre-tokenizer, written out as its alternatives.
type pattern struct {
	source       string
	alternatives [][]term
	// isWhole says that it divides all of a text. Any other only sets some characters apart.
	isWhole bool
}

const (
	beforeWord = ^(lineEnd | letter | number)
	notInWord  = ^(blank | letter | number)
	upperPart  = upper | caseless | mark
	lowerPart  = lower | caseless | mark

	contractionsSource = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	firstByCaseSource  = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+`
	secondByCaseSource = `[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*`
)

var (
	threeDigits = term{class: number, least: 1, most: 3}
	anyCase     = contraction(`(?i)`+contractions, -1)
	suffix      = contraction(`(?i)`+contractions, 0)
)

// endingInBlanks completes a pattern with the way in which nearly all models divide white space.
func endingInBlanks(source string, alternatives ...[]term) pattern {
	return pattern{
		source + `|\s*[\r\n]+|\s+(?!\S)|\s+`,
		append(alternatives, []term{anyRun(blank), run(lineEnd)}, []term{run(blank), beforeNoText}, []term{run(blank)}), true,
	}
}

// patterns has all that are known. Stored vocabularies hold these names. A new whole pattern must keep the cuts of allowByPatterns safe.
var patterns = map[string]pattern{
	"gpt2": {`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`, [][]term{
		{contraction(contractions, -1)}, {optional(space), run(letter)}, {optional(space), run(number)},
		{optional(space), run(notInWord)}, {run(blank), beforeNoText}, {run(blank)},
	}, true},
	"llama3": endingInBlanks(contractionsSource+`|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*`,
		[]term{anyCase}, []term{optional(beforeWord), run(letter)}, []term{threeDigits}, []term{optional(space), run(notInWord), anyRun(lineEnd)}),
	"qwen2": endingInBlanks(contractionsSource+`|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*`,
		[]term{anyCase}, []term{optional(beforeWord), run(letter)}, []term{one(number)}, []term{optional(space), run(notInWord), anyRun(lineEnd)}),
	"qwen3.5": endingInBlanks(contractionsSource+`|[^\r\n\p{L}\p{N}]?[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*`,
		[]term{anyCase}, []term{optional(beforeWord), run(letter | mark)}, []term{one(number)}, []term{optional(space), run(notInWord &^ mark), anyRun(lineEnd)}),
	"o200k": endingInBlanks(firstByCaseSource+contractionsSource+`?|`+secondByCaseSource+contractionsSource+`?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*`,
		[]term{optional(beforeWord), anyRun(upperPart), run(lowerPart), suffix}, []term{optional(beforeWord), run(upperPart), anyRun(lowerPart), suffix},
		[]term{threeDigits}, []term{optional(space), run(notInWord), anyRun(lineEnd | slash)}),
	"tekken": endingInBlanks(firstByCaseSource+`|`+secondByCaseSource+`|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*`,
		[]term{optional(beforeWord), anyRun(upperPart), run(lowerPart)}, []term{optional(beforeWord), run(upperPart), anyRun(lowerPart)},
		[]term{one(number)}, []term{optional(space), run(notInWord), anyRun(lineEnd | slash)}),
	"deepseek": endingInBlanks("[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|"+`[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*`,
		[]term{one(slash | asciiSymbol), run(asciiUpper | asciiLower)}, []term{optional(^(lineEnd | letter | symbol)), run(letter | mark)},
		[]term{optional(space), run(symbol), anyRun(lineEnd)}),

	"digit":       {`\p{N}`, [][]term{{one(number)}}, false},
	"numeral":     {"", [][]term{{one(number)}, {newNumeral}}, false},
	"digits":      {`\p{N}{1,3}`, [][]term{{threeDigits}}, false},
	"han-or-kana": {"[一-龥\u3040-ゟ゠-ヿ]+", [][]term{{hanOrKana}}, false},
	"metaspace":   {"", [][]term{{one(space), anyRun(^space)}}, false},
}

// next returns the size of the first part of a text that is not empty: a match, or else all that comes before the first match.
func (p *pattern) next(c *classes, text []byte) int {
	for at := 0; at < len(text); {
		for _, terms := range p.alternatives {
			if size := c.match(terms, text[at:]); size > 0 && at == 0 {
				return size
			} else if size > 0 {
				return at
			}
		}
		_, size := c.first(text[at:])
		at += size
	}
	return len(text)
}
