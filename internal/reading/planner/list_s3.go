package planner

import (
	"context"
	"errors"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/store"
)

// listS3 reads a location as an object if there is one, otherwise as a prefix, and otherwise as a glob.
func (l *lister) listS3(ctx context.Context, at job.Location) error {
	_, key := at.BucketKey()
	if key != "" {
		object, err := l.store.Stat(ctx, at)
		if err == nil {
			// An empty object may be another tool's marker for a folder.
			if err := l.addObject(ctx, object, ""); err != nil || object.Size > 0 {
				return err
			}
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}

	holdsObjects := func(folder job.Location) (bool, error) {
		for _, err := range l.store.List(ctx, folder) {
			return err == nil, err
		}
		return false, nil
	}
	folder, pattern := at, ""
	if l.found == 0 && strings.ContainsAny(key, pathfilter.Wildcards) {
		literal, err := holdsObjects(at)
		if err == nil && !literal {
			folder, pattern, err = splitGlob(at, holdsObjects)
		}
		if err != nil {
			return err
		}
	}
	s, err := l.newSelector(folder, pattern)
	if err != nil {
		return err
	}
	for object, err := range l.store.List(ctx, folder) {
		if err == nil && !l.isScratch(object.Location) {
			err = l.addIfSelected(ctx, object, folder, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addIfSelected follows an object's key below a prefix one name at a time, as a local walk would.
func (l *lister) addIfSelected(ctx context.Context, object store.Object, folder job.Location, s pathfilter.Selector) error {
	path, _ := object.Location.Below(folder)
	state, parentLength := s.Start(), len(object.Location)-len(path)
	for name := range strings.SplitSeq(path, "/") {
		if err := l.noteEntry(ctx, object.Location[:parentLength], name, s.SelectsFolder(state)); err != nil {
			return err
		}
		var ok bool
		if state, ok = s.Advance(state, name); !ok {
			return nil
		}
		parentLength += len(name) + len("/")
	}
	if s.Selects(state) {
		return l.addObject(ctx, object, path)
	}
	if s.SelectsWithHidden(state) {
		l.listing.skip(path)
	}
	return nil
}

// isScratch recognizes the objects of jobs. A user may keep other objects under the same prefix.
func (l *lister) isScratch(at job.Location) bool {
	name, below := at.Below(l.scratch)
	return below && job.IsScratchName(name)
}

func (l *lister) addObject(ctx context.Context, object store.Object, foundAs string) error {
	file := job.File{Location: object.Location, Size: object.Size, Version: object.Version, FoundAs: foundAs}
	return l.add(ctx, listed{File: file}, object.Location)
}
