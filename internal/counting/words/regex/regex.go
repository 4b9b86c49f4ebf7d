// Package regex finds all the matches of a regular expression in a text, in time
// that is linear in the text's length. The matches are those of package regexp,
// except that \w, \b, \d and \s know Unicode.
//
// Package regexp/syntax compiles the expression to an NFA. A Matcher turns that
// into a DFA one transition at a time, as the text needs them, so that most
// characters cost one look-up in a table. A state of the DFA is a list of the NFA's
// threads in order of priority. The positions at which a thread entered and left the group
// are kept in registers, which transitions set and move, so no second pass has to find them.
package regex

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"
)

// These limits bound the job's status, which holds the expression, and the work for one character.
const (
	maxLength       = 16 << 10
	maxInstructions = 50_000
)

// Regex is a compiled expression. Any number of Matchers may share it.
type Regex struct {
	program  *syntax.Prog
	alphabet alphabet
	hasGroup bool
	// anchored says that a match can start only at the start of the text.
	anchored bool
	// assertions holds every kind of ^, $ and \b that the program tests.
	assertions syntax.EmptyOp
	// Every match starts with prefix and contains required. Either may be empty.
	prefix, required []byte
	// backtracker is compiled only if it is needed.
	backtracker func() *regexp.Regexp
}

// Check says why Compile would refuse an expression.
func Check(expression string) error {
	_, _, _, err := parse(expression)
	return err
}

// Compile takes an expression in RE2's syntax.
func Compile(expression string) (*Regex, error) {
	expression, tree, program, err := parse(expression)
	if err != nil {
		return nil, err
	}
	r := &Regex{
		program: program, alphabet: newAlphabet(program), hasGroup: tree.MaxCap() > 0,
		backtracker: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) }),
		anchored:    program.StartCond()&syntax.EmptyBeginText != 0,
	}
	for _, instruction := range program.Inst {
		if instruction.Op == syntax.InstEmptyWidth {
			r.assertions |= syntax.EmptyOp(instruction.Arg)
		}
	}
	// An anchored search usually fails sooner than a search for a literal would.
	if !r.anchored {
		prefix, _ := program.Prefix()
		if required := longestLiteral(tree); len(required) > len(prefix) {
			r.required = []byte(required)
		}
		r.prefix = []byte(prefix)
	}
	return r, nil
}

func parse(typed string) (expression string, tree *syntax.Regexp, program *syntax.Prog, err error) {
	if len(typed) > maxLength {
		return "", nil, nil, errors.New("the expression is longer than 16 KiB")
	}
	// An error of syntax must quote what the user typed.
	if _, err = syntax.Parse(typed, syntax.Perl); err == nil {
		expression, err = withUnicodeClasses(typed)
	}
	if err != nil {
		return "", nil, nil, err
	}
	if tree, err = syntax.Parse(expression, syntax.Perl); err == nil {
		program, err = syntax.Compile(tree.Simplify())
	}
	if err != nil || len(program.Inst) > maxInstructions {
		return "", nil, nil, errors.New("the expression repeats too much: use smaller counts in its {n} repetitions")
	}
	return expression, tree, program, nil
}

// longestLiteral returns a string that every match of the tree contains.
func longestLiteral(tree *syntax.Regexp) (longest string) {
	switch op := tree.Op; {
	case op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 && !slices.Contains(tree.Rune, utf8.RuneError):
		return string(tree.Rune)
	case op == syntax.OpConcat, op == syntax.OpCapture, op == syntax.OpPlus, op == syntax.OpRepeat && tree.Min > 0:
		for _, part := range tree.Sub {
			if literal := longestLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}

const wordAssertions = syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary

// context is all that the program's assertions can tell about the character before a position.
type context uint8

const (
	afterOther context = iota
	afterWordCharacter
	afterLineFeed
	atStart
)

// contextExamples holds a character that leads to each context.
var contextExamples = [...]rune{afterOther: ' ', afterWordCharacter: 'a', afterLineFeed: '\n', atStart: noCharacter}

// contextAfter ignores the differences that the program does not test, so that the DFA has fewer states.
func (r *Regex) contextAfter(c rune) context {
	switch {
	case c == noCharacter && r.assertions != 0:
		return atStart
	case c == '\n' && r.assertions&syntax.EmptyBeginLine != 0:
		return afterLineFeed
	case r.assertions&wordAssertions != 0 && isWordCharacter(c):
		return afterWordCharacter
	}
	return afterOther
}
