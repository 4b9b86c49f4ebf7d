package words

import (
	"bytes"
	"iter"

	uax29 "github.com/clipperhouse/uax29/v2/words"
)

// segments yields the pieces between the UAX #29 word boundaries in a range of text. If more text may
// follow, it holds back the last two, because they could still be joined, as "don" and "'" are by a "t".
// The library carries its own tables, so the boundaries do not depend on the version of Go.
func segments(text []byte, within Position, complete bool) iter.Seq[Position] {
	return func(yield func(Position) bool) {
		older, newer := Position{}, Position{}
		for found := uax29.FromBytes(text[within.Start:within.End]); found.Next(); {
			if older.End > 0 && !yield(older) {
				return
			}
			older, newer = newer, Position{within.Start + uint32(found.Start()), within.Start + uint32(found.End())}
		}
		if complete && (older.End == 0 || yield(older)) && newer.End > 0 {
			yield(newer)
		}
	}
}

// normalizer passes on the segments that hold a letter or a digit, in their final spelling.
type normalizer struct {
	batcher
	speller
}

func newNormalizer(s spelling, sink Sink) normalizer {
	return normalizer{batcher{sink: sink}, speller{spelling: s}}
}

func (n *normalizer) addIfWord(pos Position) error {
	text := n.batch.Text
	word := text[pos.Start:pos.End]
	if !bytes.ContainsFunc(word, n.chars.IsLetterOrDigit) {
		return nil
	}
	if needsOnlyNFC(word) && isNFC(word) {
		return n.add(pos)
	}
	pos = trim(text, pos)
	word, err := n.normalize(text[pos.Start:pos.End])
	if err != nil {
		return err
	}
	return n.addAs(pos, word)
}
