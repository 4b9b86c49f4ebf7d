package bpe

import (
	"bytes"
	"unicode"
)

// addedTokens finds some added tokens in a text. It is a trie of their bytes, whose root is node 0.
type addedTokens struct {
	// starts says which bytes the root has a child for.
	starts   [256]bool
	children map[edge]int
	tokens   map[int]addedToken
}

type edge struct {
	parent int
	label  byte
}

type addedToken struct {
	AddedToken
	id uint32
}

// add takes the text by which a token is found, which differs from its content if that is normalized.
func (a *addedTokens) add(text []byte, token addedToken) {
	if a.children == nil {
		a.children, a.tokens = map[edge]int{}, map[int]addedToken{}
	}
	node := 0
	for _, b := range text {
		if a.children[edge{node, b}] == 0 {
			a.children[edge{node, b}] = len(a.children) + 1
		}
		node = a.children[edge{node, b}]
	}
	a.starts[text[0]], a.tokens[node] = true, token
}

// find returns the leftmost token from an offset on, and of those the longest. If there is none, start is the length of the text.
func (a *addedTokens) find(text []byte, from int) (token addedToken, start, end int) {
	for start = from; start < len(text) && a.children != nil; start++ {
		if !a.starts[text[start]] {
			continue
		}
		for at, node := start, 0; at < len(text); at++ {
			if node = a.children[edge{node, text[at]}]; node == 0 {
				break
			} else if found, ok := a.tokens[node]; ok {
				token, end = found, at+1
			}
		}
		if end > 0 {
			return token, start, end
		}
	}
	return token, len(text), len(text)
}

// split passes each token to the encoder, and each stretch between them to next.
func (a *addedTokens) split(e *Encoder, text []byte, at place, next func(*Encoder, []byte, place) error) error {
	for done, from := 0, 0; ; at = afterToken {
		token, start, end := a.find(text, from)
		if from = end; token.LStrip {
			start = len(bytes.TrimRightFunc(text[:start], unicode.IsSpace))
		}
		if token.RStrip {
			end = len(text) - len(bytes.TrimLeftFunc(text[end:], unicode.IsSpace))
		}
		if done < start {
			if err := next(e, text[done:start], at); err != nil {
				return err
			}
		}
		if token.Content == "" {
			return nil
		}
		e.ids, done = append(e.ids, token.id), end
		if err := e.flushIfFull(); err != nil {
			return err
		}
	}
}
