package profile

import (
	"maps"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

// Sum adds up the tallies of a job's reducers. Their order makes no difference.
//
// A group's words are spread over all reducers, and each keeps only its largest groups. The
// sum therefore drops a group if any reducer may have dropped it, so that no total is too low.
type Sum struct {
	// whole has no groups of its own.
	whole  Tally
	groups map[string]Group
}

// Add counts one reducer's tally in.
func (s *Sum) Add(t Tally) {
	s.whole.Audit = t.Audit // An audit has one reducer.
	s.whole.AddWords(t.Words)
	s.whole.NoSpectrum = s.whole.NoSpectrum || t.NoSpectrum
	for count, words := range t.Spectrum {
		s.whole.AddCount(count, words)
	}

	next := map[string]Group{}
	if !t.MoreGroups && s.groups != nil {
		next = s.groups
	}
	for _, group := range t.Groups {
		if earlier, known := s.groups[group.Name]; known || !s.whole.MoreGroups {
			group.add(earlier)
			next[group.Name] = group
		}
	}
	s.groups, s.whole.MoreGroups = next, s.whole.MoreGroups || t.MoreGroups
}

// AddSingles counts in some words that occur once, and that are in no tally.
func (s *Sum) AddSingles(words uint64) { s.whole.AddCount(1, words) }

// Profile returns the profile of a job, once all its tallies are added.
func (s *Sum) Profile(spec job.Spec) Profile {
	p := Profile{Words: fit(spec.Writing.Written(s.whole.Words), listBytes), Audit: s.whole.Audit}
	if !s.whole.NoSpectrum && !spec.LacksDistinct() {
		p.Curve = s.whole.Spectrum.Curve()
	}
	written := slices.DeleteFunc(slices.Collect(maps.Values(s.groups)), func(g Group) bool { return len(g.Words) == 0 })
	p.MoreGroups = s.whole.MoreGroups || len(written) > MaxGroups
	p.Groups = keepLargest(written, MaxGroups)
	for i, group := range p.Groups {
		words := job.KeepFirst(spec.Writing.Written(group.Words), sharedGroupWords/len(p.Groups))
		p.Groups[i].Words = fit(words, listBytes/len(p.Groups))
	}
	return p
}
