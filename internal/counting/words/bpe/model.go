package bpe

import (
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/support/bitmap"
)

// Model is a Vocabulary that is ready for use. Any number of Encoders may share it.
type Model struct {
	Pipeline
	Cuts *Cuts
	// Names holds the name of each token as a row spells it, from one of NameOffsets to the next.
	Names       []byte
	NameOffsets []uint32

	classes  *classes
	patterns []pattern
	// The added tokens are looked for before the normalizer or after it.
	raw, normalized addedTokens
	alphabet        alphabet
	merges          mergeTable
	// unmerged has, by their text, the tokens that only IgnoreMerges can give, and mayBeUnmerged has their endings.
	unmerged      map[string]uint32
	mayBeUnmerged bitmap.Bitmap
}

// NewModel prepares a Vocabulary, and keeps none of its tokens' memory.
func NewModel(v *Vocabulary) (*Model, error) {
	m := &Model{Pipeline: v.Pipeline, classes: loadClasses(), alphabet: newAlphabet(v), merges: newMergeTable(v.Merges)}
	for _, name := range v.Patterns {
		p, known := patterns[name]
		if !known {
			return nil, fmt.Errorf("the vocabulary names the pattern %.40q, which only a newer release knows", name)
		}
		m.patterns = append(m.patterns, p)
	}
	size := 0
	for _, token := range v.Tokens {
		size += len(token)
	}
	m.Names, m.NameOffsets = slices.Grow(m.Names, size+size/16), make([]uint32, 1, 1+len(v.Tokens)+len(v.Added))
	for _, token := range v.Tokens {
		m.addName(token)
	}
	for _, token := range v.Added {
		finder, text := &m.raw, v.textOf(token)
		if token.Normalized {
			finder = &m.normalized
		}
		finder.add(text, addedToken{token, m.addName([]byte(token.Content))})
	}
	if v.IgnoreMerges {
		m.findUnmerged(v)
	}
	m.Cuts = NewCuts(v)
	return m, nil
}

// findUnmerged leaves out the tokens that the merges would give anyway. That is nearly all, so the map stays in the cache.
// Such vocabularies also list every way to join a token. In any text it can arise only as it does by itself, so the other ways are dropped.
func (m *Model) findUnmerged(v *Vocabulary) {
	m.unmerged, m.mayBeUnmerged = map[string]uint32{}, bitmap.New(1<<16)
	used := make([]bool, len(v.Merges))
	var (
		merger merger
		ids    []uint32
		text   []byte
	)
	for id, token := range v.Tokens {
		var isText bool
		if text, isText = appendFromByteLevel(text[:0], token); !isText || len(text) == 0 {
			continue
		}
		if ids = merger.merge(&m.merges, m.alphabet.appendTokens(ids[:0], text)); len(ids) != 1 || ids[0] != uint32(id) {
			m.unmerged[string(text)] = uint32(id)
			m.mayBeUnmerged.Set(endingOf(text))
		} else if len(text) > 1 {
			used[merger.lastRank] = true
		}
	}
	kept := make([]Merge, 0, len(v.Tokens))
	for rank, merge := range v.Merges {
		if used[rank] {
			kept = append(kept, merge)
		}
	}
	m.merges = newMergeTable(kept)
}

// endingOf returns the last two bytes of a text that is not empty.
func endingOf(text []byte) uint32 {
	return uint32(text[max(len(text)-2, 0)])<<8 | uint32(text[len(text)-1])
}

func (m *Model) addName(token []byte) (id uint32) {
	m.Names = appendName(m.Names, token)
	m.NameOffsets = append(m.NameOffsets, uint32(len(m.Names)))
	return uint32(len(m.NameOffsets) - 2)
}

// MarksStart reports whether the first piece of a text may have other tokens than the same piece has further on.
func (p *Pipeline) MarksStart() bool { return p.Prepend || p.Prefix != noPrefix }

// textOf returns the text by which an added token is found.
func (p *Pipeline) textOf(token AddedToken) []byte {
	if !token.Normalized {
		return []byte(token.Content)
	}
	return p.normalize(new([]byte), []byte(token.Content), afterToken)
}
