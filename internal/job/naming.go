package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Title is the best name that the job has for people. It is never blank, because it serves as a link.
func (s Spec) Title() string {
	title := cmp.Or(s.Name, s.Key, strings.Join(s.Sources(), " "))
	const blankBraille = '\u2800'
	if !strings.ContainsFunc(title, func(r rune) bool {
		return r != blankBraille && !unicode.In(r, unicode.White_Space, unicode.M, unicode.Other_Default_Ignorable_Code_Point)
	}) {
		return string(s.ID)
	}
	return title
}

// KeepFirstInputs drops the inputs that would make the spec large. Every task reads it.
func (s *Spec) KeepFirstInputs() {
	const mostBytes = 8 << 10
	size := 0
	for i, input := range s.Inputs {
		if size += len(input) + len(`"",`); size > mostBytes && i >= shownInputs {
			s.Inputs, s.MoreInputs = s.Inputs[:i], len(s.Inputs)-i
			return
		}
	}
}

const shownInputs = 5

// AllSources names each input that the spec has kept.
func (s Spec) AllSources() []string {
	sources := slices.Clone(s.Inputs)
	if at := slices.Index(sources, "-"); at >= 0 {
		sources[at] = "standard input"
	}
	return sources
}

// Sources says where the input comes from: the first few places as they were typed, and then how many more there are.
func (s Spec) Sources() []string {
	sources := s.AllSources()
	shown := min(len(sources), shownInputs)
	if more := len(sources) - shown + s.MoreInputs; more > 0 {
		return append(sources[:shown], fmt.Sprintf("and %d more", more))
	}
	return sources
}

// Destination says where the user asked for the output.
func (s Spec) Destination() string {
	switch {
	case !s.IsFetched():
		return string(s.Out)
	case s.FetchTo != "":
		return string(s.FetchTo)
	case s.Edition < 2:
		return "fetched by submit" // Such a job may have had a local OUT without recording it.
	}
	return "standard output"
}
