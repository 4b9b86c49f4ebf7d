package destination

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/support/overlap"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// ErrRefused means that the job may not use its OUT. Nothing there was changed.
var ErrRefused = errors.New("OUT cannot be used")

// refusal is an ErrRefused with a message of its own.
type refusal struct{ error }

func (refusal) Is(target error) bool { return target == ErrRefused }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// HeldError is an ErrRefused for an OUT that another job of this cluster has reserved.
type HeldError struct {
	Out job.Location
	By  job.ID
}

func (e HeldError) Error() string {
	return fmt.Sprintf("OUT %s is being written by job %s: wait for it, cancel it, or choose another OUT", e.Out, e.By)
}

// Is makes a HeldError match ErrRefused.
func (HeldError) Is(target error) bool { return target == ErrRefused }

// isOutputName reports whether a job, Wordmill's or Hadoop's, writes a file of
// exactly this name. No other file in OUT is ever deleted.
func isOutputName(name string) bool {
	// Hadoop keeps the checksums of a file NAME in .NAME.crc.
	if strings.HasPrefix(name, ".") && strings.HasSuffix(name, ".crc") {
		name = strings.TrimSuffix(name[1:], ".crc")
	}
	return result.IsMarker(name) || result.IsPartName(name) || lockPattern.MatchString(name)
}

// checkName says why a job may not use an OUT that holds a file of some name.
func (b base) checkName(name string) error {
	switch out := b.spec.Out; {
	case !isOutputName(name) && b.spec.Overwrite:
		return refusef("OUT %s holds %q, which is not a job's output, so --overwrite leaves it alone: choose another OUT", out, name)
	case !isOutputName(name):
		return refusef("OUT %s already holds %q: choose a new or empty folder", out, name)
	case !b.spec.Overwrite:
		return refusef("OUT %s already holds a result: choose a new or empty folder, or add --overwrite to replace that result", out)
	}
	return nil
}

// oldResult names the files in OUT that the job may replace, and refuses an OUT
// that holds any other. _SUCCESS comes first, because it must be deleted first.
func (b base) oldResult(ctx context.Context) (names []string, err error) {
	err = overlap.Run(ctx, b.refuseFile, func(ctx context.Context) error {
		for object, err := range b.files.List(ctx, b.spec.Out) {
			if err != nil {
				return err
			}
			name, _ := object.Location.Below(b.spec.Out)
			if name == spill.LockName || probePattern.MatchString(name) || pathfilter.IsFromFileManager(name) {
				continue
			}
			if err := b.checkName(name); err != nil {
				return err
			}
			if name == result.SuccessName {
				names = slices.Insert(names, 0, name)
			} else {
				names = append(names, name)
			}
		}
		return nil
	})
	return names, err
}

func (b base) refuseFile(ctx context.Context) error {
	switch _, err := b.files.Stat(ctx, b.spec.Out); {
	case err == nil:
		return refusef("OUT %s is a file: name a new or empty folder", b.spec.Out)
	case errors.Is(err, store.ErrDenied): // A policy that grants out/* denies a look at the key out itself.
		return nil
	default:
		return unlessMissing(err)
	}
}

// IsIntact reports whether a job's result is still in S3 as it was published: no
// file has been removed, added or written over since.
func IsIntact(ctx context.Context, files store.Store, status job.Status) (bool, error) {
	if status.State != job.Succeeded {
		return false, nil
	}
	out, names := status.Spec.Out, result.FileNames(status.Spec)
	var size int64
	for _, name := range names {
		object, err := files.Stat(ctx, out.Join(name))
		if err != nil || object.WriteID == "" || name == result.SuccessName && object.WriteID != status.Marker.WriteID {
			return false, unlessMissing(err)
		}
		if !result.IsMarker(name) {
			size += object.Size
		}
	}
	for object, err := range files.List(ctx, out) {
		if name, _ := object.Location.Below(out); err != nil || result.IsPartName(name) && !slices.Contains(names, name) {
			return false, unlessMissing(err)
		}
	}
	return size == status.Counters.OutputBytes, nil
}
