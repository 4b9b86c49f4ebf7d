// Package pathfilter decides which paths below an input are read: by the input's glob, by
// --include and --exclude, and by the rule for hidden names. Local folders, S3 prefixes
// and archives all use it, so they give the same answers.
package pathfilter

import (
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

// Selector follows the paths below one input, one name at a time.
type Selector struct {
	glob   glob
	filter matcher
	// isArchive is set if --include is left for the members of the archives that the glob matches.
	isArchive func(name string) bool
}

// State is all that a Selector needs to know of the path so far. Two paths
// to one folder select the same files in it if their states are equal.
type State struct {
	// glob is the state of the input's glob, and withHidden what it would be under --hidden.
	glob, withHidden globState
	filter           filterState
	isArchive        bool
}

// New returns the Selector of an input. The pattern is empty if the input is a plain folder.
func New(pattern string, filter job.PathFilter) (s Selector, err error) {
	if s.glob, err = newGlob(pattern, filter.Hidden); err == nil {
		s.filter, err = newMatcher(filter)
	}
	return s, err
}

// OfArchives returns the Selector for a glob that asks for archives by their suffix, as *.zip does.
func (s Selector) OfArchives(isArchive func(name string) bool) Selector {
	s.isArchive = isArchive
	return s
}

// Start is the state of the input's own folder.
func (s Selector) Start() State {
	return State{glob: s.glob.start(), withHidden: s.glob.start(), filter: s.filter.start()}
}

// StartBelow is the state inside an archive that was found at a path. The filter
// goes on from that path, but the path's own names no longer count as hidden.
func (s Selector) StartBelow(path string) State {
	state := s.Start()
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		state.filter, _ = s.filter.advance(state.filter, name)
	}
	return state
}

// Advance adds one name to the path. If ok is false, nothing at or
// below the new path is read, and --hidden would not change that.
func (s Selector) Advance(state State, name string) (next State, ok bool) {
	if next.withHidden = s.glob.withHidden().advance(state.withHidden, name); next.withHidden == 0 {
		return next, false
	}
	next.glob = s.glob.advance(state.glob, name)
	next.isArchive = s.isArchive != nil && s.isArchive(name)
	next.filter, ok = s.filter.advance(state.filter, name)
	return next, ok
}

// Selects reports whether a file at the path is read.
func (s Selector) Selects(state State) bool {
	return s.glob.matched(state.glob) && (state.isArchive || state.filter.included())
}

// SelectsWithHidden reports whether a file at the path would be read under --hidden.
func (s Selector) SelectsWithHidden(state State) bool {
	return s.glob.matched(state.withHidden) && state.filter.included()
}

// SelectsFolder reports whether the input asks for a folder itself, and not only for some names in it.
func (s Selector) SelectsFolder(state State) bool { return s.glob.matched(state.glob) }

// Enters reports whether a folder at the path may hold files that are read.
func (s Selector) Enters(state State) bool { return state.glob != 0 }

// Covers reports whether the input's glob could match a path, whatever the filter and --hidden are.
func (s Selector) Covers(path string) bool { return s.glob.withHidden().matchesPath(path) }

// Reads reports whether a file at a path below the input would be read.
func (s Selector) Reads(path string) bool {
	state := s.Start()
	for name := range strings.SplitSeq(path, "/") {
		var ok bool
		if state, ok = s.Advance(state, name); !ok {
			return false
		}
	}
	return s.Selects(state)
}
