package regex

import (
	"regexp/syntax"
	"slices"
)

// register is the number of a place that holds a position in the text.
type register int32

const (
	// unset means that the thread has not passed this end of the group.
	unset register = iota
	// here always stands for the position of the character that is being read.
	here
	firstRegister
)

// thread is one way in which the text so far can be the beginning of a match.
type thread struct {
	pc uint32
	// start and end hold the two ends of what is counted.
	start, end register
}

// stage says whether a new match may begin.
type stage uint8

const (
	// searching lets a match begin at this position, or at any later one.
	searching stage = iota
	// skipping lets a match begin only after the next character. It follows an empty match.
	skipping
	// finishing lets no match begin. Only the threads that exist can still improve on the match that was found.
	finishing
)

// state is the condition of the NFA between two characters.
type state struct {
	// threads are in order of falling priority. Their registers are numbered from the oldest to the newest.
	threads []thread
	// failing lists instructions from which an earlier search has read on and found no
	// match. They advance like threads, and a thread that meets one of them is dropped.
	// So no long stretch of text is searched twice from the same instruction.
	failing []uint32
	context context
	stage   stage
}

// effect is what a transition does with the registers, in the order of the fields.
type effect struct {
	// If matches is set, a match ends here, and start and end hold the ends of what is counted.
	matches    bool
	start, end register
	moves      []move
}

type move struct{ to, from register }

// nfa works out what follows a state. The slices that it returns are valid until its next call.
type nfa struct {
	*Regex
	// visited holds, for each instruction, the number of the last call of expand that reached it.
	visited []uint64
	calls   uint64

	stack, threads []thread
	failing        []uint32
	used           []register
	moves          []move
}

// expand follows the instructions that read nothing, given the next character. It leaves in
// n.threads and n.failing those that read one, except for threads of lower priority than a match.
func (n *nfa) expand(s *state, next rune) (match thread, matches bool) {
	holding := syntax.EmptyOpContext(contextExamples[s.context], inASCII(next))
	n.calls++
	n.threads, n.failing = n.threads[:0], n.failing[:0]
	for _, pc := range s.failing {
		n.follow(thread{pc: pc}, holding)
	}
	for _, t := range n.threads {
		n.failing = append(n.failing, t.pc)
	}
	n.threads = n.threads[:0]

	for _, t := range s.threads {
		if match, matches = n.follow(t, holding); matches {
			return match, true
		}
	}
	if s.stage != searching {
		return thread{}, false
	}
	first := thread{pc: uint32(n.program.Start)}
	if !n.hasGroup {
		first.start, first.end = here, unset
	}
	return n.follow(first, holding)
}

// follow appends to n.threads all that one thread leads to, in order of priority, until it reaches a match.
func (n *nfa) follow(t thread, holding syntax.EmptyOp) (match thread, matches bool) {
	const groupStart, groupEnd = 2, 3
	for n.stack = append(n.stack[:0], t); len(n.stack) > 0; {
		t, n.stack = n.stack[len(n.stack)-1], n.stack[:len(n.stack)-1]
		for goesOn := true; goesOn && n.visited[t.pc] != n.calls; {
			n.visited[t.pc] = n.calls
			instruction := &n.program.Inst[t.pc]
			switch instruction.Op {
			case syntax.InstMatch:
				if !n.hasGroup {
					t.end = here
				}
				return t, true
			case syntax.InstAlt, syntax.InstAltMatch:
				n.stack = append(n.stack, thread{instruction.Arg, t.start, t.end})
			case syntax.InstCapture:
				switch instruction.Arg {
				case groupStart:
					t.start, t.end = here, unset
				case groupEnd:
					t.end = here
				}
			case syntax.InstEmptyWidth:
				goesOn = syntax.EmptyOp(instruction.Arg)&^holding == 0
			case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
				n.threads, goesOn = append(n.threads, t), false
			case syntax.InstFail:
				goesOn = false
			case syntax.InstNop:
			}
			t.pc = instruction.Out
		}
	}
	return thread{}, false
}

// step reads one character.
func (n *nfa) step(s *state, character rune) (state, effect) {
	match, matches := n.expand(s, character)
	next := state{threads: n.threads[:0], failing: n.failing[:0], context: n.contextAfter(character)}
	if matches || s.stage == finishing || n.anchored || character == noCharacter {
		next.stage = finishing
	}
	for _, t := range n.threads {
		if instruction := &n.program.Inst[t.pc]; instruction.MatchRune(character) {
			next.threads = append(next.threads, thread{instruction.Out, t.start, t.end})
		}
	}
	for _, pc := range n.failing {
		if instruction := &n.program.Inst[pc]; instruction.MatchRune(character) {
			next.failing = append(next.failing, instruction.Out)
		}
	}
	slices.Sort(next.failing)
	return next, effect{matches, match.start, match.end, n.renumber(next.threads)}
}

// renumber closes the gaps between the registers that the threads use, so that equal
// states look equal. It returns the moves that do the same to the registers' contents.
func (n *nfa) renumber(threads []thread) []move {
	highest := here
	for _, t := range threads {
		highest = max(highest, t.start, t.end)
	}
	n.used = append(n.used[:0], make([]register, highest+1)...)
	renamed := n.used
	for _, t := range threads {
		renamed[t.start], renamed[t.end] = here, here // Any value but unset marks a register as used.
	}
	n.moves, renamed[unset] = n.moves[:0], unset

	free := firstRegister
	rename := func(old register) {
		if renamed[old] == unset {
			return
		}
		if renamed[old] = free; old != free {
			n.moves = append(n.moves, move{free, old})
		}
		free++
	}
	for old := firstRegister; old <= highest; old++ {
		rename(old)
	}
	rename(here)
	for i, t := range threads {
		threads[i].start, threads[i].end = renamed[t.start], renamed[t.end]
	}
	return n.moves
}

// resume returns the state in which the next search starts, after a search whose
// last match was found in state s. With learn, its threads that read on from there are marked as failing.
func (n *nfa) resume(s *state, next rune, learn bool, stage stage) state {
	n.expand(s, next)
	if learn {
		for _, t := range n.threads {
			n.failing = append(n.failing, t.pc)
		}
	}
	slices.Sort(n.failing)
	return state{failing: n.failing, context: s.context, stage: stage}
}
