package regex

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
)

// Package syntax knows \w, \d and \s only in ASCII, which would cut été in two. So they are
// spelled out as UTS #18 defines them before the expression is parsed.

// maxWordClasses bounds the size of the expression that results, since each \w takes some kilobytes.
const maxWordClasses = 500

var whiteSpace = [][2]rune{{'\t', '\r'}, {' ', ' '}, {0x85, 0x85}, {0xA0, 0xA0}, {0x1680, 0x1680}, {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}}

// token matches one step of a valid expression: a quotation, an escape, a named class, or else a character.
var token = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(\\Q.*?(\\E|$)|\\.|\[:\^?[a-z]+:\]|.)`) })

// withUnicodeClasses rewrites an expression that is known to be valid.
func withUnicodeClasses(expression string) (string, error) {
	var out strings.Builder
	// opened is the length of out at the first member of the current class, or zero outside one.
	opened, wordClasses := 0, 0
	for rest := expression; rest != ""; {
		next := token().FindString(rest)
		if opened == 0 && next[0] == '[' {
			next = rest[:len(rest)-len(strings.TrimPrefix(rest[1:], "^"))]
		}
		rest = rest[len(next):]
		switch members := membersOf(next); {
		case members != "" && opened > 0:
			out.WriteString(members)
			// After a class, a hyphen stands for itself. After the members it would start a range.
			if strings.HasPrefix(rest, "-") {
				out.WriteString(`\`)
				out.WriteByte(rest[0])
				rest = rest[1:]
			}
		case members != "":
			out.WriteString("[" + members + "]")
		case next == "]" && out.Len() > opened:
			out.WriteString(next)
			opened = 0
		default:
			if out.WriteString(next); opened == 0 && next[0] == '[' {
				opened = out.Len()
			}
		}
		if strings.EqualFold(next, `\w`) {
			if wordClasses++; wordClasses > maxWordClasses {
				return "", fmt.Errorf(`the expression has \w more than %d times`, maxWordClasses)
			}
		}
	}
	return out.String(), nil
}

// membersOf spells an escape as the inside of a class. It returns "" for any other token.
func membersOf(token string) string {
	switch token {
	case `\d`:
		return `\p{Nd}`
	case `\D`:
		return `\P{Nd}`
	case `\s`:
		return spell(whiteSpace)
	case `\S`:
		return spell(complement(whiteSpace))
	case `\w`:
		return spell(chars.WordCharacters())
	case `\W`:
		return spell(complement(chars.WordCharacters()))
	}
	return ""
}

func spell(ranges [][2]rune) string {
	var text []byte
	for _, each := range ranges {
		text = fmt.Appendf(text, `\x{%x}-\x{%x}`, each[0], each[1])
	}
	return string(text)
}

func complement(ranges [][2]rune) (others [][2]rune) {
	var next rune
	for _, each := range ranges {
		others, next = append(others, [2]rune{next, each[0] - 1}), each[1]+1
	}
	return append(others, [2]rune{next, unicode.MaxRune})
}

func isWordCharacter(c rune) bool {
	if c < utf8.RuneSelf {
		return syntax.IsWordChar(c)
	}
	ranges := chars.WordCharacters()
	at, _ := slices.BinarySearchFunc(ranges, c, func(each [2]rune, c rune) int { return cmp.Compare(each[1], c) })
	return at < len(ranges) && ranges[at][0] <= c
}

// inASCII returns a character that package syntax treats at a word's boundary as c ought to be treated.
func inASCII(c rune) rune {
	if c >= utf8.RuneSelf && isWordCharacter(c) {
		return 'a'
	}
	return c
}
