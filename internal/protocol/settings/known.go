package settings

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
)

var digestPattern = regexp.MustCompile(`^([0-9a-f]{64})?$`)

// CheckKnown fails with job.ErrNewerFormat unless this release understands all of a stored job. Since
// submit checked the job before storing it, whatever looks wrong here must be something that a later release allows.
func CheckKnown(status job.Status) error {
	if err := cmp.Or(checkStored(status), checkCounts(status.Spec)); err != nil {
		return fmt.Errorf("job %s was %w (%w)", status.Spec.ID, job.ErrNewerFormat, err)
	}
	return nil
}

// checkStored checks what no user sets.
func checkStored(status job.Status) error {
	s := status.Spec
	switch edition, width := max(s.Edition, status.AdoptedBy), s.Sketch.Width; {
	case edition > job.CurrentEdition:
		return fmt.Errorf("edition %d of the rules is unknown", edition)
	case !status.State.IsKnown():
		return fmt.Errorf("the state %.40q is unknown", status.State)
	case s.Lane != "" && s.Lane != job.SmallLane && s.Lane != job.BulkLane:
		return fmt.Errorf("the lane %.40q is unknown", s.Lane)
	// A digest becomes part of a location in scratch, so it must be nothing else.
	case slices.ContainsFunc(s.Counting.Attachments(), func(digest string) bool { return !digestPattern.MatchString(digest) }):
		return errors.New("a list of words is not named by its SHA-256 digest")
	case s.MergeTasks < 0 || s.MergeTasks > s.MapTasks:
		return fmt.Errorf("%d merge tasks cannot share the runs of %d map tasks", s.MergeTasks, s.MapTasks)
	case !s.Prunes():
	case !s.Traits().CanPrune():
		return errors.New("a job with these settings cannot have a sketch phase")
	case width < job.MinSketchWidth || width > job.MaxSketchWidth || bits.OnesCount(uint(width)) != 1:
		return fmt.Errorf("a sketch cannot have %d buckets", width)
	case s.Sketch.SumTasks < 0 || s.Sketch.SumTasks > s.MapTasks:
		return fmt.Errorf("%d sum tasks cannot share %d sketches", s.Sketch.SumTasks, s.MapTasks)
	}
	return nil
}
