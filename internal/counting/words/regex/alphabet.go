package regex

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
)

// noCharacter stands before the start of a text and after its end, as in package syntax.
const noCharacter rune = -1

// class is a set of characters that the program cannot tell apart. It is a column of the DFA's table.
type class uint16

const (
	// multiByte is the class of each byte that is not ASCII. Its column stays empty, so
	// that such a byte leaves the fast loop and its character is decoded.
	multiByte class = iota
	endOfText
	firstClass
)

// alphabet divides all characters into classes.
type alphabet struct {
	classes int
	ofByte  [256]class
	// ofBasic has the classes of the Basic Multilingual Plane.
	ofBasic [1 << 16]class
	// The characters from starts[i] up to the next start are in the class ofInterval[i].
	starts     []rune
	ofInterval []class
}

func newAlphabet(program *syntax.Prog) (a alphabet) {
	sets := characterSets(program)
	a.starts = []rune{0, unicode.MaxRune + 1}
	for _, set := range sets {
		for pair := range slices.Chunk(set, 2) {
			a.starts = append(a.starts, pair[0], pair[1]+1)
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.Clone(slices.Compact(a.starts))

	// Each set splits every group of intervals into those inside it and those outside.
	groups, newest := make([]int, len(a.starts)-1), 0
	for _, set := range sets {
		inside := map[int]int{}
		for pair := range slices.Chunk(set, 2) {
			for i, _ := slices.BinarySearch(a.starts, pair[0]); a.starts[i] <= pair[1]; i++ {
				if inside[groups[i]] == 0 {
					newest++
					inside[groups[i]] = newest
				}
				groups[i] = inside[groups[i]]
			}
		}
	}

	classOfGroup := map[int]class{}
	for i, group := range groups {
		c, known := classOfGroup[group]
		if !known {
			c = firstClass + class(len(classOfGroup))
			classOfGroup[group] = c
		}
		a.ofInterval = append(a.ofInterval, c)
		for character := int(a.starts[i]); character < min(int(a.starts[i+1]), len(a.ofBasic)); character++ {
			a.ofBasic[character] = c
		}
	}
	a.classes = int(firstClass) + len(classOfGroup)
	copy(a.ofByte[:], a.ofBasic[:utf8.RuneSelf])
	return a
}

// characterSets lists the sets that the program tests, each as pairs of a first and a last character.
func characterSets(program *syntax.Prog) [][]rune {
	sets := [][]rune{{'\n', '\n'}}
	// The instructions that come from one repetition share their slice.
	seen := map[*rune]bool{}
	testsWords := false
	for _, instruction := range program.Inst {
		switch runes := instruction.Rune; {
		case instruction.Op == syntax.InstEmptyWidth:
			testsWords = testsWords || syntax.EmptyOp(instruction.Arg)&wordAssertions != 0
		case len(runes) == 0 || seen[&runes[0]]:
		case len(runes) == 1:
			seen[&runes[0]] = true
			set := []rune{runes[0], runes[0]}
			if syntax.Flags(instruction.Arg)&syntax.FoldCase != 0 {
				for other := unicode.SimpleFold(runes[0]); other != runes[0]; other = unicode.SimpleFold(other) {
					set = append(set, other, other)
				}
			}
			sets = append(sets, set)
		default:
			seen[&runes[0]] = true
			sets = append(sets, runes)
		}
	}
	if testsWords {
		var set []rune
		for _, pair := range chars.WordCharacters() {
			set = append(set, pair[:]...)
		}
		sets = append(sets, set)
	}
	return sets
}

// decode returns the first character of a text, with its class and its size in bytes.
func (a *alphabet) decode(text []byte) (rune, class, int) {
	character, size := utf8.DecodeRune(text)
	switch {
	case size == 0:
		return noCharacter, endOfText, 0
	case int(character) < len(a.ofBasic):
		return character, a.ofBasic[character], size
	}
	after, _ := slices.BinarySearch(a.starts, character+1)
	return character, a.ofInterval[after-1], size
}
