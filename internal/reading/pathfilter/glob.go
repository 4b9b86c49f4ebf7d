package pathfilter

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Wildcards are the characters that make a name a glob.
const Wildcards = "*?[{"

// glob matches paths below a folder, one name at a time. Everything below a
// match is matched too, so a plain folder is the glob with no steps.
type glob struct {
	// steps are the parts of the pattern between its slashes.
	steps []string
	// hidden lets wildcards match hidden names.
	hidden bool
}

// globState is how far a path has come in a glob: bit i is set if the path can
// have matched the first i steps. Zero means that nothing below the path can match.
type globState uint64

func newGlob(pattern string, hidden bool) (glob, error) {
	steps := splitSteps(pattern)
	for _, step := range steps {
		if !doublestar.ValidatePattern(step) {
			return glob{}, fmt.Errorf("%q has a bracket that is not closed before the next / or the end", pattern)
		}
	}
	if len(steps) >= 64 {
		return glob{}, fmt.Errorf("%q is more than 63 folders deep", pattern)
	}
	return glob{steps, hidden}, nil
}

func (g glob) start() globState { return g.skipDoubleStars(1) }

// matched reports whether the path so far is a match, or lies below one.
func (g glob) matched(state globState) bool { return state>>len(g.steps) != 0 }

// advance adds one name to the path.
func (g glob) advance(state globState, name string) globState {
	visible := g.hidden || !IsHidden(name)
	var next globState
	for ; state != 0; state &= state - 1 {
		i := bits.TrailingZeros64(uint64(state))
		if i == len(g.steps) || g.steps[i] == "**" {
			if visible {
				next |= 1 << i
			}
		} else if visible && doublestar.MatchUnvalidated(g.steps[i], name) || !visible && matchesHidden(g.steps[i], name) {
			next |= 1 << (i + 1)
		}
	}
	return g.skipDoubleStars(next)
}

// matchesPath reports whether a whole path is a match, or lies below one.
func (g glob) matchesPath(path string) bool {
	state := g.start()
	for name := range strings.SplitSeq(path, "/") {
		state = g.advance(state, name)
	}
	return g.matched(state)
}

// withHidden returns the glob as it would be under --hidden.
func (g glob) withHidden() glob { return glob{g.steps, true} }

// skipDoubleStars lets each "**" match no name at all.
func (g glob) skipDoubleStars(state globState) globState {
	for i, step := range g.steps {
		if step == "**" && state&(1<<i) != 0 {
			state |= 1 << (i + 1)
		}
	}
	return state
}

// splitSteps splits a pattern at its slashes, except those in a character class such as [^/].
func splitSteps(pattern string) (steps []string) {
	for from, at := 0, 0; at <= len(pattern); at = nextToken(pattern, at) {
		if at == len(pattern) || pattern[at] == '/' {
			steps, from = append(steps, pattern[from:at]), at+1
		}
	}
	return slices.DeleteFunc(steps, func(step string) bool { return step == "" })
}

// expandBraces returns one pattern for each choice in braces: "{a,b}c" gives "ac" and "bc".
func expandBraces(pattern string) (expanded []string) {
	var choices []string
	var open, from, depth int
	for at := 0; at < len(pattern); at = nextToken(pattern, at) {
		switch c := pattern[at]; {
		case c == '{':
			if depth++; depth == 1 {
				open, from = at, at+1
			}
		case c == ',' && depth == 1:
			choices, from = append(choices, pattern[from:at]), at+1
		case c == '}' && depth == 1:
			for _, choice := range append(choices, pattern[from:at]) {
				expanded = append(expanded, expandBraces(pattern[:open]+choice+pattern[at+1:])...)
			}
			return expanded
		case c == '}':
			depth--
		}
	}
	return []string{pattern}
}

// nextToken steps over one byte, one escaped byte or one character class.
func nextToken(pattern string, at int) int {
	switch rest := pattern[at:]; {
	case len(rest) > 1 && rest[0] == '\\':
		return at + 2
	case strings.HasPrefix(rest, "["):
		return at + max(strings.IndexByte(rest, ']'), 0) + 1
	default:
		return at + 1
	}
}
