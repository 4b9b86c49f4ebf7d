package words

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/counting/words/lexicon"
)

// maxPhrase limits how many units are cut into words together. Dictionary words
// overlap for that long only in a text that repeats itself.
const maxPhrase = 4096

// chineseScanner finds the likeliest words by a dictionary's frequencies.
//
// Its units are the segments of UAX #29: a Han character, a Latin word, a number,
// a punctuation mark. A word is one unit, or several that the dictionary lists.
// A phrase is the units up to a place that no dictionary word can span, so its
// words depend on nothing around it.
type chineseScanner struct {
	dictionary chineseDictionary
	words      normalizer
	// units has its own buffers, because a unit is still in use while the words before it are handed on.
	units speller

	// phrase has the boundary before each unit, and the one after the last.
	phrase []boundary
	// open has the prefixes of dictionary words that end at the last unit, longest first.
	open []prefix
	path []Position
}

// boundary records the cheapest way to cut the phrase up to an offset. Its last word starts at phrase[from].
type boundary struct {
	offset uint32
	from   int
	cost   lexicon.Cost
}

type prefix struct {
	from int
	node lexicon.Node
}

func newChineseScanner(dictionary chineseDictionary, s spelling, sink Sink) *chineseScanner {
	return &chineseScanner{dictionary: dictionary, words: newNormalizer(s, sink), units: speller{spelling: s}}
}

// endsClause reports whether r ends a Chinese clause, although UAX #29 allows it inside a word or a number.
func endsClause(r rune) bool { return r == '，' || r == '；' || r == '：' }

func endsClauseOrIsBlank(r rune) bool {
	return endsClause(r) || r < utf8.RuneSelf && classes[r] == blank
}

func (s *chineseScanner) Scan(block []byte, atEnd bool) (consumed int, err error) {
	s.words.start(block)
	isBreak := endsClauseOrIsBlank
	if s.dictionary.hasSpaces {
		isBreak = func(r rune) bool { return r != ' ' && endsClauseOrIsBlank(r) }
	}
	for {
		length := bytes.IndexFunc(block[consumed:], isBreak)
		if length < 0 {
			break
		}
		end := consumed + length
		if _, err := s.scanClause(Position{uint32(consumed), uint32(end)}, true); err != nil {
			return 0, err
		}
		_, size := utf8.DecodeRune(block[end:])
		consumed = end + size
	}
	if consumed, err = s.scanClause(Position{uint32(consumed), uint32(len(block))}, atEnd); err != nil {
		return 0, err
	}
	return consumed, s.words.flush()
}

// scanClause returns the end of the last phrase that is known to be complete.
func (s *chineseScanner) scanClause(clause Position, complete bool) (end int, err error) {
	s.phrase, s.open = append(s.phrase[:0], boundary{offset: clause.Start}), s.open[:0]
	for unit := range segments(s.words.batch.Text, clause, complete) {
		if err := s.read(unit); err != nil {
			return 0, err
		}
	}
	if complete {
		err = s.endPhrase()
	}
	return int(s.phrase[0].offset), err
}

func (s *chineseScanner) read(unit Position) error {
	text := s.words.batch.Text[unit.Start:unit.End]
	// Most units are one Han character or one punctuation mark, and are normal already.
	if (len(text) > 3 || text[0] < 0xe0) && len(text) <= maxRespelled && (!needsOnlyNFC(text) || !isNFC(text)) {
		var err error
		if text, err = s.units.normalize(text); err != nil {
			return err
		}
	}
	open := s.open[:0]
	for _, p := range s.open {
		if node, ok := s.dictionary.Follow(p.node, text); ok {
			open = append(open, prefix{p.from, node})
		}
	}
	if len(open) == 0 || len(s.phrase) > maxPhrase {
		if err := s.endPhrase(); err != nil {
			return err
		}
		open = open[:0]
	}

	last := len(s.phrase) - 1
	if node, ok := s.dictionary.Follow(lexicon.Root, text); ok {
		open = append(open, prefix{last, node})
	}
	best := boundary{unit.End, last, s.phrase[last].cost + lexicon.Unknown}
	for _, p := range slices.Backward(open) {
		if cost, isWord := s.dictionary.Cost(p.node); isWord && s.phrase[p.from].cost+cost <= best.cost {
			best.from, best.cost = p.from, s.phrase[p.from].cost+cost
		}
	}
	s.phrase, s.open = append(s.phrase, best), open
	return nil
}

// endPhrase hands on the phrase's words, and starts the next where it ends.
func (s *chineseScanner) endPhrase() error {
	last := len(s.phrase) - 1
	s.path = s.path[:0]
	for at := last; at > 0; at = s.phrase[at].from {
		s.path = append(s.path, Position{s.phrase[s.phrase[at].from].offset, s.phrase[at].offset})
	}
	s.phrase = append(s.phrase[:0], boundary{offset: s.phrase[last].offset})
	for _, word := range slices.Backward(s.path) {
		if err := s.words.addIfWord(word); err != nil {
			return err
		}
	}
	return nil
}
