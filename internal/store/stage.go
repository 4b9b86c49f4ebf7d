package store

import (
	"context"
	"io"

	"github.com/wordmill/wordmill/internal/job"
)

// StageWith stages whatever write writes, or nothing if it fails.
func StageWith(ctx context.Context, s Store, at job.Location, write func(io.Writer) error) (job.Handle, error) {
	upload, err := s.Stage(ctx, at)
	if err != nil {
		return job.Handle{}, err
	}
	defer upload.Abort()
	if err := write(upload); err != nil {
		return job.Handle{}, err
	}
	return upload.Finish()
}

// DiscardStagedIn drops all that is staged in a local folder, whatever its name.
// The caller must know that no live process is writing there.
func DiscardStagedIn(ctx context.Context, folder job.Location) error {
	for entry, err := range readFolder(string(folder)) {
		if err != nil {
			return fileError(folder, err)
		}
		if target, ok := stagedTarget(entry.Name()); ok {
			if err := (Folders{}).Discard(ctx, job.Handle{Location: folder.Join(target), Upload: entry.Name()}); err != nil {
				return err
			}
		}
	}
	return nil
}
