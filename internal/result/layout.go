package result

import (
	"cmp"
	"math"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/job"
)

// Layout is all that this package needs to know of a job.
type Layout struct {
	job.Writing
	// Grouped says that the words are keys of package group.
	Grouped bool
}

// LayoutOf returns the layout of a job's result.
func LayoutOf(spec job.Spec) Layout { return Layout{spec.Writing, spec.Grouped()} }

// limit is the most lines that the result may have, or that each of its groups may.
func (l Layout) limit() uint64 { return cmp.Or(l.Top, math.MaxUint64) }

// cut is group.Cut, but gives an empty prefix if there are no groups.
func (l Layout) cut(key []byte) (prefix, word []byte) {
	if !l.Grouped {
		return nil, key
	}
	return group.Cut(key)
}
