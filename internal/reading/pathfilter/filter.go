package pathfilter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wordmill/wordmill/internal/job"
)

// matcher applies --include and --exclude to a path, one name at a time. A pattern with
// no slash is tried on each name in a file's path, and one with a slash on the path
// from the folder. A pattern that matches a folder matches everything in it.
type matcher struct {
	include, exclude []glob
}

// filterState is all that a matcher needs to know of the path so far. It has a state for each glob.
type filterState struct {
	// include is empty once the path is included, or if there is no --include.
	include, exclude []globState
}

func newMatcher(f job.PathFilter) (m matcher, err error) {
	if m.include, err = compilePatterns(f.Include); err != nil {
		return m, fmt.Errorf("--include: %w", err)
	}
	if m.exclude, err = compilePatterns(f.Exclude); err != nil {
		return m, fmt.Errorf("--exclude: %w", err)
	}
	return m, nil
}

func compilePatterns(patterns []string) (globs []glob, err error) {
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("%q has a bracket that is not closed", pattern)
		}
		if pattern = strings.TrimRight(pattern, "/"); !strings.Contains(pattern, "/") {
			globs = append(globs, glob{steps: []string{"**", pattern}, hidden: true})
			continue
		}
		// A choice in braces may hold slashes, as in {docs/en,blog}/*.md.
		for _, choice := range expandBraces(strings.TrimPrefix(pattern, "./")) {
			compiled, err := newGlob(choice, true)
			if err != nil {
				return nil, err
			}
			// A glob with no steps would match everything, but an empty choice matches nothing.
			if len(compiled.steps) == 0 {
				compiled.steps = []string{""}
			}
			globs = append(globs, compiled)
		}
	}
	return globs, nil
}

func (m matcher) start() (state filterState) {
	for _, g := range m.include {
		state.include = append(state.include, g.start())
	}
	for _, g := range m.exclude {
		state.exclude = append(state.exclude, g.start())
	}
	return state
}

// advance adds one name to the path. If ok is false, no file at or below the new path can pass.
func (m matcher) advance(state filterState, name string) (next filterState, ok bool) {
	var excluded, included bool
	if next.exclude, excluded = advanceAll(m.exclude, state.exclude, name); excluded {
		return next, false
	}
	if next.include, included = advanceAll(m.include, state.include, name); included {
		next.include = nil
	}
	return next, next.included() || slices.Max(next.include) != 0
}

// advanceAll also reports whether any of the globs now matches.
func advanceAll(globs []glob, states []globState, name string) (next []globState, matched bool) {
	next = make([]globState, len(states))
	for i, state := range states {
		next[i] = globs[i].advance(state, name)
		matched = matched || globs[i].matched(next[i])
	}
	return next, matched
}

func (s filterState) included() bool { return len(s.include) == 0 }
