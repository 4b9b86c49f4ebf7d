package report

import (
	"fmt"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/audit"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// card is the views of a job with statistics.
type card struct {
	Noun    string
	Grouped bool
	Groups  []cardGroup
	// MoreGroups is how many are not shown.
	MoreGroups uint64
	Bins       []lengthBin
}

type cardGroup struct {
	audit.Stats
	// Share is that of the words of all documents.
	Share float64
}

// lengthBin is a bar of the chart of lengths. Share is that of all documents, and Width that of the longest bar.
type lengthBin struct {
	Lengths      string
	Documents    uint64
	Share, Width float64
}

func newCard(status job.Status, noun string, stored *profile.Card) *card {
	c := &card{Noun: noun, Grouped: status.Spec.Grouped(), MoreGroups: status.Counters.Written - uint64(len(stored.Groups))}
	for _, group := range stored.Groups {
		c.Groups = append(c.Groups, cardGroup{group, float64(group.Words) / float64(max(status.Counters.Words, 1))})
	}
	for bin, documents := range stored.Lengths {
		if documents == 0 && len(c.Bins) == 0 {
			continue
		}
		lengths := fmt.Sprint(bin)
		if bin > 1 {
			lengths = printable.Commas(uint64(1)<<(bin-1)) + " to " + printable.Commas(uint64(1)<<bin-1)
		}
		c.Bins = append(c.Bins, lengthBin{lengths, documents, float64(documents) / float64(stored.Documents), float64(documents) / float64(slices.Max(stored.Lengths))})
	}
	return c
}

// leaks is the views of a search for overlap.
type leaks struct {
	*profile.Leaks
	job.Counters
	Noun string
}
