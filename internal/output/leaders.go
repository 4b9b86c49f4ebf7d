package output

import (
	"strings"
	"sync"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/shuffle"
)

// shownLength is as much of a word as a chart has room for.
const shownLength = 120

// Leaders is a sink that notes the commonest words on their way to another.
type Leaders struct {
	shuffle.Sink

	mu       sync.Mutex
	encoders []*leadersEncoder
	huge     podium
}

// NewEncoder implements shuffle.Sink.
func (l *Leaders) NewEncoder() shuffle.Encoder {
	encoder := &leadersEncoder{Encoder: l.Sink.NewEncoder()}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.encoders = append(l.encoders, encoder)
	return encoder
}

// WriteHuge implements shuffle.Sink.
func (l *Leaders) WriteHuge(word []byte, count uint64) error {
	l.huge.add(word, count)
	return l.Sink.WriteHuge(word, count)
}

// Top lists the commonest words, once the merge is over.
func (l *Leaders) Top() []job.WordCount {
	top := l.huge.words
	for _, encoder := range l.encoders {
		top = job.KeepTop(append(top, encoder.podium.words...))
	}
	return top
}

type leadersEncoder struct {
	shuffle.Encoder
	podium podium
}

func (e *leadersEncoder) Add(word []byte, count uint64) {
	if e.Encoder.Add(word, count); count > e.podium.floor {
		e.podium.add(word, count)
	}
}

type podium struct {
	words []job.WordCount
	// floor is the count to beat. Words come in order, so a tie goes to the earlier.
	floor uint64
}

func (p *podium) add(word []byte, count uint64) {
	shown := string(word[:min(len(word), shownLength)])
	if len(word) > shownLength {
		shown = strings.ToValidUTF8(shown, "") + "…"
	}
	if p.words = job.KeepTop(append(p.words, job.WordCount{Word: shown, Count: count})); len(p.words) == job.TopWords {
		p.floor = p.words[job.TopWords-1].Count
	}
}
