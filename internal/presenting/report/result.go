package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// Result is all that the views show of a job that has succeeded.
type Result struct {
	// Noun names one of the things that were counted.
	Noun string
	// Title names the kind of result. An audit has a Card or Leaks in place of the rest, unless its profile is gone.
	Title string
	Audit job.Audit
	Card  *card
	Leaks *leaks
	// Lists has the list of the whole job, and then one for each group that can be chosen.
	Lists []wordList
	// Remark says what the lists leave out, if a reader could not tell.
	Remark string
	// Vocabulary is nil if there is no curve, and NoCurve then says why.
	Vocabulary *vocabulary
	NoCurve    string
}

// wordList is the most frequent words of a job or of one group, as a cloud and as a table.
type wordList struct {
	Name, Noun string
	// Caption says what the table holds, and what its rates refer to.
	Caption string
	// HasGroups and HasRates say which columns the table has.
	HasGroups, HasRates bool
	// LongWords says that the words need more of the table's width than the bars.
	LongWords bool
	Rows      []row
	// Clouds has a wide cloud and, if its words would be too small on a phone, a narrow one.
	Clouds []cloud
}

type row struct {
	job.WordCount
	Rank int
	Rate string
	// Share is the count divided by the highest count.
	Share float64
}

// NewResult prepares the views. The profile is nil if the job has none, and the views then show what the status holds.
func NewResult(status job.Status, p *profile.Profile) Result {
	spec := status.Spec
	r := Result{Noun: summary.Noun(status), Audit: spec.Counting.Audit()}
	r.Title = cmp.Or(map[job.Audit]string{job.StatsAudit: "data card", job.OverlapAudit: "overlap with a benchmark"}[r.Audit], r.Noun+" frequencies")
	if r.Audit != "" {
		if p != nil && p.Card != nil {
			r.Card = newCard(status, r.Noun, p.Card)
		} else if p != nil && p.Leaks != nil {
			r.Leaks = &leaks{p.Leaks, status.Counters, r.Noun}
		}
		return r
	}
	if r.NoCurve = whyNoCurve(status, p); p == nil {
		p = &profile.Profile{Words: spec.Writing.Written(status.Top)}
	}
	if r.NoCurve == "" {
		r.Vocabulary = newVocabulary(spec, r.Noun, *p.Curve)
	}
	if len(p.Words) == 0 {
		return r
	}

	whole := rateBase{status.Counters.Words, r.Noun, "in the whole input"}
	if spec.Counting.CountDocuments {
		whole.total, whole.noun = uint64(status.Counters.Documents), "document"
	}
	all := newWordList(spec, r.Noun, p.Words, whole)
	all.Name, all.HasGroups = "All groups", spec.Grouped()
	r.Lists = append(r.Lists, all)
	for _, group := range p.Groups {
		base := rateBase{group.Total, r.Noun, "in this group"}
		if spec.Counting.CountDocuments {
			base.total = 0 // No task counts the documents of each group.
		}
		list := newWordList(spec, r.Noun, group.Words, base)
		list.Name = label(group.Name)
		list.Caption += fmt.Sprintf(" The group has %s.", printable.Count(group.Distinct, "different "+r.Noun))
		r.Lists = append(r.Lists, list)
	}
	switch {
	case p.MoreGroups && len(p.Groups) == 0:
		r.Remark = "The job has too many small groups to show them one by one."
	case p.MoreGroups:
		r.Remark = fmt.Sprintf("The job has more groups than fit on this page. These are %d of the largest.", len(p.Groups))
	}
	return r
}

func whyNoCurve(status job.Status, p *profile.Profile) string {
	switch {
	case status.Spec.LacksDistinct():
		return fmt.Sprintf("This job did not count the whole vocabulary, so there are no curves and no coverage. To save time and space, "+
			"it counted only the %s that could be in its output. Their counts are exact. For the curves, run it without --top and --min-count.", printable.Plural(summary.Noun(status)))
	case p == nil:
		return "The curves and the coverage are missing, and the table is short, because NATS holds no profile of this job. Run the job again to get them."
	case p.Curve == nil:
		return fmt.Sprintf("The curves and the coverage are missing, because the result has more than %s different counts.", printable.Commas(profile.MaxSpectrum))
	case len(p.Curve.Steps) == 0:
		return "Nothing was counted, so there are no curves."
	}
	return ""
}

// rateBase is what the rates of a list are relative to. There are no rates if its total is zero.
type rateBase struct {
	total       uint64
	noun, place string
}

func newWordList(spec job.Spec, noun string, words []job.WordCount, base rateBase) wordList {
	list := wordList{Noun: noun, HasRates: base.total > 0, Clouds: newClouds(bestOfEach(words))}
	for i, word := range words {
		const longWord, firstRows = 24, 20
		list.LongWords = list.LongWords || i < firstRows && len(word.Word)+len(word.Group) > longWord
		list.Rows = append(list.Rows, row{word, i + 1, perMillion(word.Count, base.total), float64(word.Count) / float64(words[0].Count)})
	}
	list.Caption = fmt.Sprintf("The most frequent %s in the output.", printable.Plural(list.Noun))
	if spec.Counting.CountDocuments {
		list.Caption += fmt.Sprintf(" A count is the number of documents that hold the %s.", list.Noun)
	}
	if list.HasRates {
		list.Caption += fmt.Sprintf(" Rates are per million of the %s counted %s.", printable.Count(base.total, base.noun), base.place)
	}
	return list
}

// bestOfEach keeps only the first entry of a word that is frequent in several groups.
func bestOfEach(words []job.WordCount) []job.WordCount {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(words), func(w job.WordCount) bool {
		repeated := seen[w.Word]
		seen[w.Word] = true
		return repeated
	})
}

// perMillion gives at least three significant digits.
func perMillion(count, total uint64) string {
	if total == 0 {
		return ""
	}
	rate := 1e6 * float64(count) / float64(total)
	if rate >= 100 {
		return printable.Commas(uint64(math.Round(rate)))
	}
	return strconv.FormatFloat(rate, 'f', 2-int(math.Floor(math.Log10(rate))), 64)
}
