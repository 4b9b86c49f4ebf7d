package regex

import "unicode/utf8"

// A few expressions, such as [a-m].{20}x, have so many states that the DFA builds a transition
// for nearly every character. Package regexp is then several times as fast on short texts, which it
// searches by backtracking. So a Matcher leaves those to it for a while, whenever the DFA does not pay for itself.
const (
	// maxBacktracked is the length of the longest such text. It bounds the quadratic time that package regexp can take.
	maxBacktracked = 1 << 10
	// transitionCost is about how many bytes package regexp searches in the time that building a transition takes.
	transitionCost = 16
	// maxCredit lets the DFA fill its cache a few times before it must pay.
	maxCredit = 1 << 20
	// While the credit is negative, the DFA gets about one part in retryShare of the time, to find out if it does better now.
	retryShare = 16
)

func (m *Matcher) earn(bytes int) { m.credit = min(m.credit+bytes, maxCredit) }

// canBacktrack is false where \b must know Unicode, which it does not in package regexp.
func (m *Matcher) canBacktrack(text []byte) bool {
	return m.assertions&wordAssertions == 0 || utf8.RuneCount(text) == len(text)
}

// backtrack is Find by means of package regexp.
func (m *Matcher) backtrack(text []byte, found func(start, end int) error) error {
	m.earn(1 + len(text)/retryShare)
	for _, match := range m.backtracker().FindAllSubmatchIndex(text, -1) {
		if m.hasGroup {
			match = match[2:]
		}
		if match[0] < match[1] {
			if err := found(match[0], match[1]); err != nil {
				return err
			}
		}
	}
	return m.addWork(len(text) * len(m.program.Inst))
}
