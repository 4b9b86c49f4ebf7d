package bpe

import (
	"fmt"
	"slices"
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
	// ids is nil unless IgnoreMerges is set.
	ids map[string]uint32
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
		m.ids = make(map[string]uint32, len(v.Tokens))
		for id, token := range v.Tokens {
			m.ids[string(token)] = uint32(id)
		}
	}
	m.Cuts = NewCuts(v)
	return m, nil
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
