package regex

import (
	"encoding/binary"
	"slices"
)

// cacheSize is about how many bytes of states and transitions a Matcher keeps. When it
// needs more, it drops them all. At worst each character then costs one step of the NFA.
const cacheSize = 2 << 20

// Memory is the most bytes that a Regex and one Matcher hold, for all but the very largest expressions.
const Memory = 2*cacheSize + 1<<20

// entry is a cell of the DFA's table. A positive entry is the row of the next state, as
// an offset in the table. A negative one is the complement of an index in dfa.transitions.
type entry int32

// unknown is the entry of a transition that has not been worked out yet. No row starts at offset zero.
const unknown entry = 0

// transition is a step that does more than change the state.
type transition struct {
	effect
	from *cachedState
	// next is the row of the next state, or unknown if the search ends.
	next entry
	// repeats says that the state stays the same, and that taking the transition
	// several times in a row has the same effect as taking it only the last time.
	repeats bool
}

type cachedState struct {
	state
	// repeating is the last of its transitions that repeats. Classes with the same effect share it.
	repeating entry
}

// dfa is the part of the automaton that has been needed so far.
type dfa struct {
	nfa
	// table has a row for each state and a column for each class.
	table       []entry
	states      []*cachedState
	transitions []transition
	rows        map[string]entry
	// starts holds the rows of the states that have no threads, by stage and context.
	starts [finishing][len(contextExamples)]entry
	// registers has room for those of every state.
	registers []int

	size, maxSize int
	key           []byte
}

func newDFA(r *Regex, maxSize int) dfa {
	return dfa{
		nfa:   nfa{Regex: r, visited: make([]uint64, len(r.program.Inst))},
		table: []entry{unknown}, rows: map[string]entry{}, registers: make([]int, firstRegister), maxSize: maxSize,
	}
}

// rowOf adds a state to the table, unless it is there already.
func (d *dfa) rowOf(s state) entry {
	key := binary.AppendUvarint(append(d.key[:0], byte(s.context), byte(s.stage)), uint64(len(s.threads)))
	for _, t := range s.threads {
		key = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(key, uint64(t.pc)), uint64(t.start)), uint64(t.end))
	}
	for _, pc := range s.failing {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	d.key = key
	if row, found := d.rows[string(key)]; found {
		return row
	}

	row := entry(len(d.table))
	s.threads, s.failing = slices.Clone(s.threads), slices.Clone(s.failing)
	d.rows[string(key)], d.states = row, append(d.states, &cachedState{state: s})
	d.table = append(d.table, make([]entry, d.alphabet.classes)...)
	if missing := int(firstRegister) + 2*len(s.threads) - len(d.registers); missing > 0 {
		d.registers = append(d.registers, make([]int, missing)...)
	}
	const perState, perThread, perNumber = 128, 12, 4
	d.size += perState + len(key) + perThread*len(s.threads) + perNumber*(len(s.failing)+d.alphabet.classes)
	return row
}

// startRow returns the row in which a search starts if nothing is known to fail.
func (d *dfa) startRow(stage stage, context context) entry {
	row := &d.starts[stage][context]
	if *row == unknown {
		*row = d.rowOf(state{context: context, stage: stage})
	}
	return *row
}

// build works out one cell of the table. It may empty the cache first, and then all other rows and entries are void.
func (d *dfa) build(row entry, character rune, column class) entry {
	from := d.states[int(row-1)/d.alphabet.classes]
	if d.size > d.maxSize {
		d.empty()
		row = d.rowOf(from.state)
		from = d.states[0]
	}
	next, effect := d.step(&from.state, character)
	t := transition{effect: effect, from: from}
	if character != noCharacter && (len(next.threads) > 0 || next.stage != finishing) {
		t.next = d.rowOf(next)
	}
	cell := t.next
	if t.matches || len(t.moves) > 0 || t.next == unknown {
		t.repeats = t.next == row && t.isIdempotent()
		cell = d.add(t)
	}
	d.table[row+entry(column)] = cell
	return cell
}

// isIdempotent reports whether the effect reads no register that it writes.
func (e effect) isIdempotent() bool {
	return !slices.ContainsFunc(e.moves, func(m move) bool { return m.from != here || m.to == e.start || m.to == e.end })
}

func (e effect) equals(other effect) bool {
	return e.matches == other.matches && e.start == other.start && e.end == other.end && slices.Equal(e.moves, other.moves)
}

func (d *dfa) add(t transition) entry {
	if shared := t.from.repeating; t.repeats && shared != unknown && d.transitions[^shared].equals(t.effect) {
		return shared
	}
	cell := ^entry(len(d.transitions))
	if t.repeats {
		t.from.repeating = cell
	}
	t.moves = slices.Clone(t.moves)
	d.transitions = append(d.transitions, t)
	const perTransition, perMove = 64, 8
	d.size += perTransition + perMove*len(t.moves)
	return cell
}

func (d *dfa) empty() {
	clear(d.rows)
	clear(d.starts[:])
	clear(d.states)
	clear(d.transitions)
	d.table, d.states, d.transitions, d.size = d.table[:1], d.states[:0], d.transitions[:0], 0
}
