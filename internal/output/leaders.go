package output

import (
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/shuffle"
)

// shownLength is as much of a word as a chart has room for.
const shownLength = 120

// Leaders is an encoder that notes the commonest words on their way to another.
type Leaders struct {
	shuffle.Encoder
	Top []job.WordCount
	// floor is the count to beat. Words come in order, so a tie goes to the earlier.
	floor uint64
}

// Add implements shuffle.Encoder.
func (l *Leaders) Add(word []byte, count uint64) {
	if l.Encoder.Add(word, count); count <= l.floor {
		return
	}
	shown := string(word[:min(len(word), shownLength)])
	if len(word) > shownLength {
		shown = strings.ToValidUTF8(shown, "") + "…"
	}
	if l.Top = job.KeepTop(append(l.Top, job.WordCount{Word: shown, Count: count})); len(l.Top) == job.TopWords {
		l.floor = l.Top[job.TopWords-1].Count
	}
}
