package regex

import (
	"bytes"
	"unicode/utf8"
)

// pollInterval is the work between two calls of a Matcher's poll, in characters read or instructions followed.
const pollInterval = 4 << 20

// Matcher searches one text after another. It is not safe for concurrent use.
type Matcher struct {
	dfa
	poll func() error
	work int
	// shortOvershoot is how far a search may read past its match without learning
	// what failed. Learning makes new states, so it is kept for the searches that could take quadratic time.
	shortOvershoot int
	// credit is how many bytes the DFA has read beyond what its transitions cost to build. See backtrack.
	credit int
}

// NewMatcher returns a Matcher that calls poll now and then. An error from poll ends the search.
func (r *Regex) NewMatcher(poll func() error) *Matcher {
	// Without a loop, a thread reads at most one character for each instruction, of at most four bytes.
	return &Matcher{dfa: newDFA(r, cacheSize), poll: poll, credit: maxCredit, shortOvershoot: 4 * len(r.program.Inst)}
}

// match is the result of one search.
type match struct {
	// state is the one in which the match ended, or nil if there is no match.
	state *cachedState
	// The match ends at end. What is counted lies between groupStart and groupEnd.
	groupStart, groupEnd, end int
	// readTo is where the search stopped.
	readTo int
}

// Find calls found for each match in a text of valid UTF-8. It passes the position of the first
// group, or of the whole match if the expression has no group, and leaves out those that are empty.
// Once it has passed a position, it never again reads the text before that start.
func (m *Matcher) Find(text []byte, found func(start, end int) error) error {
	if len(m.required) > 0 && !bytes.Contains(text, m.required) {
		return nil
	}
	if len(text) <= maxBacktracked && m.credit < 0 && m.canBacktrack(text) {
		return m.backtrack(text, found)
	}
	m.earn(len(text))
	var last match
	row, stage := unknown, searching
	for from := 0; from < len(text); from = last.end {
		if row == unknown {
			if len(m.prefix) > 0 {
				skipped := bytes.Index(text[from:], m.prefix)
				if skipped < 0 {
					return nil
				}
				from += skipped
			}
			before := noCharacter
			if from > 0 {
				if before = rune(text[from-1]); before >= utf8.RuneSelf {
					before, _ = utf8.DecodeLastRune(text[:from])
				}
			}
			row = m.startRow(stage, m.contextAfter(before))
		}
		if err := m.search(text, from, row, &last); err != nil || last.state == nil {
			return err
		}
		if last.groupStart < last.groupEnd {
			if err := found(last.groupStart, last.groupEnd); err != nil {
				return err
			}
		}
		if m.anchored {
			return nil
		}

		// An empty match after from is found again by the next search, and is then skipped.
		if row, stage = unknown, searching; last.end == from {
			stage = skipping
		}
		if learn := last.readTo-last.end > m.shortOvershoot; learn || len(last.state.failing) > 0 {
			next, _, _ := m.alphabet.decode(text[last.end:])
			row = m.rowOf(m.resume(&last.state.state, next, learn, stage))
			m.work += len(m.program.Inst)
		}
		if err := m.addWork(last.readTo - from); err != nil {
			return err
		}
	}
	return nil
}

// search runs the DFA from a row and a position until no thread can improve on its last match.
func (m *Matcher) search(text []byte, at int, row entry, last *match) error {
	last.state = nil
	classes, table := &m.alphabet.ofByte, m.table
	for {
		cell, size := unknown, 1
		for ; at < len(text); at++ {
			// While the state stays the same, a look-up need not wait for the one before.
			if cell = table[int(row)+int(classes[text[at]])]; cell == row {
				at = endOfRun(text, at, classes, table[row:], cell) - 1
			} else if cell > 0 {
				row = cell
			} else {
				break
			}
		}
		if cell >= 0 {
			var character rune
			var column class
			character, column, size = m.alphabet.decode(text[at:])
			if cell = table[row+entry(column)]; cell == unknown {
				if err := m.addWork(len(m.program.Inst)); err != nil {
					return err
				}
				m.credit = max(m.credit-transitionCost, -maxCredit)
				cell = m.build(row, character, column)
				table = m.table
			}
			if cell > 0 {
				row, at = cell, at+size
				continue
			}
		}

		t, registers := &m.transitions[^cell], m.registers
		if t.repeats && size == 1 {
			at = endOfRun(text, at, classes, table[t.next:], cell) - 1
		}
		registers[here] = at
		if t.matches {
			last.state, last.groupStart, last.groupEnd, last.end = t.from, registers[t.start], registers[t.end], at
		}
		if row = t.next; row == unknown {
			last.readTo = at
			return nil
		}
		for _, move := range t.moves {
			registers[move.to] = registers[move.from]
		}
		at += size
	}
}

// endOfRun returns the first position after at whose byte does not select this cell of a row.
func endOfRun(text []byte, at int, classes *[256]class, row []entry, cell entry) int {
	for at++; at < len(text) && row[classes[text[at]]] == cell; {
		at++
	}
	return at
}

func (m *Matcher) addWork(work int) error {
	if m.work += work; m.work < pollInterval {
		return nil
	}
	m.work = 0
	return m.poll()
}
