package result

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

// Described is a complete result that has a manifest.
type Described struct {
	// At is its folder, and ends with a separator.
	At job.Location
	*Manifest
	// Chosen is how many of its parts a job reads.
	Chosen int
}

// Sum returns the spec of a job that reads so many files in all, completed from the manifests
// of the results among them. It refuses results whose counts would not add up to true ones.
func Sum(spec job.Spec, results []Described, files int64) (job.Spec, error) {
	var first *Described
	for _, r := range results {
		if err := cmp.Or(r.checkCounts(r.At), r.checkCut(spec, files)); err != nil {
			return spec, err
		}
		switch {
		case r.Grouped != results[0].Grouped:
			return spec, differ(results[0], r, "their groups, which only one of them has")
		case r.Grouped:
			spec.Reading.By = GroupField
		case spec.Reading.By != "":
			return spec, fmt.Errorf("%s has no groups: leave out --by", r.At)
		}
		if r.Cut != nil {
			spec.Summed.Cut = *r.Cut
		}
		if r.Basis == nil {
			continue
		}
		basis, err := r.basisAfter(spec.Counting)
		switch {
		case err != nil:
			return spec, err
		case first == nil:
			first, spec.Summed.Basis = &r, &basis
		case r.Edition != first.Edition:
			return spec, differ(*first, r, "the edition of the rules")
		}
		if flags := basis.Differences(*spec.Summed.Basis); len(flags) > 0 {
			return spec, differ(*first, r, strings.Join(flags, " and "))
		}
	}
	return spec, nil
}

func differ(a, b Described, in string) error {
	return fmt.Errorf("%s and %s cannot be added up, because they differ in %s: count them alike. "+
		"To add their rows as they are, even if those stand for different things, %s", a.At, b.At, in, nameTheParts(b.At))
}

// basisAfter returns the basis that the result has once a sum has applied its own settings to each row.
func (r Described) basisAfter(c job.Counting) (job.Basis, error) {
	b := *r.Basis
	if b.Tokenizer.IsModel() && c.Lowercase {
		return b, fmt.Errorf("%s counts a model's tokens, and text in lower case has different tokens: leave out --lowercase", r.At)
	}
	if c.Lowercase && !b.Lowercase {
		switch {
		case b.CountDocuments:
			return b, fmt.Errorf("%s counts documents, so --lowercase would count one that has both The and the twice: count its input again with --lowercase", r.At)
		case b.Phrases != "" || len(b.StopWords)+len(b.RowStopWords) > 0:
			return b, fmt.Errorf("%s was counted with a list of words whose letter case mattered, so --lowercase cannot be added now: count its input again with --lowercase", r.At)
		}
		b.Lowercase = true
	}
	if b.NGram > 1 || b.Phrases != "" {
		b.RowStopWords, b.RowMinLength = withDigest(b.RowStopWords, c.StopWords), max(b.RowMinLength, c.MinLength)
	} else {
		b.StopWords, b.MinLength = withDigest(b.StopWords, c.StopWords), max(b.MinLength, c.MinLength)
	}
	return b, nil
}

// checkCut refuses a job whose result could depend on a row that an earlier result lacks.
func (r Described) checkCut(spec job.Spec, files int64) error {
	if r.Cut == nil {
		return nil
	}
	c, w := spec.Counting, spec.Writing
	leavesOut := c.StopWords != "" || c.MinLength > 0
	// The rows that are there outrank all that are not, so a short enough ranking needs no others.
	withinRows := w.Top > 0 && !leavesOut && !r.Grouped && w.Top <= r.Totals.Written
	withinTop := r.Cut.Top == 0 || w.Top > 0 && w.Top <= r.Cut.Top && !leavesOut
	// A job that asks for no cut of its own only rewrites the rows, and its manifest keeps the earlier cut.
	rewrites := w.Top == 0 && w.MinCount == 0 && (r.Cut.Top == 0 || !leavesOut)

	var why string
	switch {
	case files > int64(r.Chosen):
		why = "adding it to other counts would give totals that are too low"
	case c.Lowercase && (r.Basis == nil || !r.Basis.Lowercase):
		why = "--lowercase would give totals that are too low"
	case rewrites, withinRows, withinTop && w.MinCount >= r.Cut.MinCount:
		return nil
	default:
		why = "it lacks rows that this job may need"
	}
	var flags []string
	if r.Cut.Top > 0 {
		flags = append(flags, fmt.Sprintf("--top %d", r.Cut.Top))
	}
	if r.Cut.MinCount > 0 {
		flags = append(flags, fmt.Sprintf("--min-count %d", r.Cut.MinCount))
	}
	return fmt.Errorf("%s was cut by %s, so %s: count its input again in full, and cut only the last result", r.At, strings.Join(flags, " and "), why)
}
