package planner

import (
	"context"
	"path/filepath"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/input"
)

// description is a file such as README.md, which is held back until the rest of its input has been listed.
type description struct {
	file     listed
	identity job.Location
}

// holdsBack reports whether a file may only describe the records beside it. A file that the user named is always read.
func (l *lister) holdsBack(file listed, identity job.Location) bool {
	if l.spec.Reading.Field == "" || file.Location == l.current || file.Stream > 0 || !format.IsNamedAsDescription(file.Location) {
		return false
	}
	l.descriptions = append(l.descriptions, description{file, identity})
	return true
}

// settleDescriptions passes over the descriptions of an input that has other files too, and adds the ones that turn out to be data.
func (l *lister) settleDescriptions(ctx context.Context) error {
	descriptions, hasData := l.descriptions, l.found > 0
	l.descriptions = nil
	for _, held := range descriptions {
		isDescription, err := input.IsDescription(ctx, l.spec, held.file.File, input.Opener(ctx, l.store, l.spec, held.file.File))
		if err == nil && isDescription && hasData {
			l.listing.passOver(filepath.Base(string(held.file.Location)))
		} else if err == nil {
			err = l.addData(ctx, held.file, held.identity)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Listing) passOver(name string) {
	const named = 10
	if l.PassedOver++; l.PassedOver <= named {
		l.FirstPassedOver = append(l.FirstPassedOver, name)
	}
}
