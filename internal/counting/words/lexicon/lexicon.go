// Package lexicon is the dictionary of the Chinese tokenizer: which words there
// are, and how rare each is.
//
// The words are built in, compressed, and cost nothing until Load. They decide
// what is counted, so a change to them needs a new job.Edition.
package lexicon

import (
	"bufio"
	"bytes"
	_ "embed"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
)

// builtIn has a line for each word: the word, a space, and its frequency. NOTICE
// says whose work it is.
//
//go:generate go run generate.go
//go:embed chinese.txt.gz
var builtIn string

// These constants describe builtIn. A test checks them.
const (
	builtInPrefixes = 828_459
	totalFrequency  = 87_862_503
)

// Cost is how unlikely a word is, in thousandths of a natural logarithm. Costs
// are added together, and integers give the same sum on every machine.
type Cost int32

// Unknown is the cost of a word that the dictionary lacks, as if it were seen once.
var Unknown = costOf(1)

// userFrequency is the least that a user's word is given: about that of the
// thousandth most common word.
const userFrequency = 10_000

func costOf(frequency int) Cost {
	return Cost(math.Round(1000 * math.Log(totalFrequency/float64(frequency))))
}

// Node is a prefix of some word.
type Node uint32

// Root is the empty prefix.
const Root Node = 0

// Lexicon is a trie in one open-addressing table. A Node is the index of its slot:
//
//	| parent node: 27 | last character: 21 | cost, or 0 if not a word: 16 |
//
// It is safe for concurrent use.
type Lexicon struct{ slots []uint64 }

const (
	costBits = 16
	runeBits = 21
	costMask = 1<<costBits - 1
	// Keys below direct are their own slots. They are the first characters of
	// words, which are looked up most, and so lie close together in the cache.
	direct = 1 << 16
)

func slotsFor(userWords []byte) int { return direct + (builtInPrefixes+utf8.RuneCount(userWords))*7/4 }

// Memory returns the size in bytes of the Lexicon that Load makes from the same list.
func Memory(userWords []byte) int64 { return 8 * int64(slotsFor(userWords)) }

// Removed follows a word in a user's list to take that word out of the dictionary.
const Removed = "\t0"

// Load reads the built-in words, and then applies a user's list in order. Each entry of the list ends in LF.
func Load(userWords []byte) (*Lexicon, error) {
	l := &Lexicon{slots: make([]uint64, slotsFor(userWords))}
	if err := eachBuiltIn(func(word []byte, frequency int) { l.set(word, costOf(frequency)) }); err != nil {
		return nil, fmt.Errorf("the built-in dictionary is damaged: %w", err)
	}
	for line := range bytes.Lines(userWords) {
		switch word, removed := bytes.CutSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte(Removed)); {
		case len(word) == 0:
		case removed:
			l.set(word, 0)
		default:
			// The word must cost less than its parts, however common those are.
			l.set(word, max(1, min(costOf(userFrequency), l.cheapest(word)-1)))
		}
	}
	return l, nil
}

func eachBuiltIn(take func(word []byte, frequency int)) error {
	text, err := gzip.NewReader(strings.NewReader(builtIn))
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(text)
	for lines.Scan() {
		word, number, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		frequency, err := strconv.Atoi(string(number))
		if err != nil {
			return err
		}
		take(word, frequency)
	}
	return lines.Err()
}

// Follow extends a prefix by some text, and reports whether any word starts with the result.
func (l *Lexicon) Follow(node Node, text []byte) (Node, bool) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if node, text = l.slotOf(keyOf(node, r)), text[size:]; l.slots[node] == 0 {
			return Root, false
		}
	}
	return node, true
}

// Cost gives the cost of a prefix, if that is a word.
func (l *Lexicon) Cost(node Node) (cost Cost, isWord bool) {
	cost = Cost(l.slots[node] & costMask)
	return cost, cost != 0
}

// keyOf never returns zero, because zero means a free slot.
func keyOf(parent Node, r rune) uint64 { return uint64(parent)<<runeBits | uint64(r+1) }

// slotOf finds the slot that has a key, or else the free one that it would take.
func (l *Lexicon) slotOf(key uint64) Node {
	if key < direct {
		return Node(key)
	}
	const golden = 0x9e3779b97f4a7c15
	at := direct + key*golden>>32*uint64(len(l.slots)-direct)>>32
	for l.slots[at] != 0 && l.slots[at]>>costBits != key {
		if at++; at == uint64(len(l.slots)) {
			at = direct
		}
	}
	return Node(at)
}

func (l *Lexicon) set(word []byte, cost Cost) {
	node := Root
	for _, r := range string(word) {
		key := keyOf(node, r)
		node = l.slotOf(key)
		l.slots[node] |= key << costBits
	}
	l.slots[node] = l.slots[node]&^costMask | uint64(cost)
}

// cheapest returns the lowest cost of cutting a text into the words that are known so far.
func (l *Lexicon) cheapest(text []byte) Cost {
	from := make([]Cost, len(text)+1)
	for start := len(text) - 1; start >= 0; start-- {
		from[start] = Unknown + from[start+1]
		for node, end, ok := Root, start, true; ok && end < len(text); {
			_, size := utf8.DecodeRune(text[end:])
			node, ok = l.Follow(node, text[end:end+size])
			end += size
			if cost, isWord := l.Cost(node); ok && isWord {
				from[start] = min(from[start], cost+from[end])
			}
		}
	}
	return from[0]
}
