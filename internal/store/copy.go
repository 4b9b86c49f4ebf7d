package store

import (
	"context"
	"io"

	"github.com/wordmill/wordmill/internal/job"
)

// Copy writes one whole object to w.
func Copy(ctx context.Context, w io.Writer, s Store, from job.Location) error {
	object, err := s.Stat(ctx, from)
	if err != nil {
		return err
	}
	return CopyListed(ctx, w, s, object)
}

// CopyListed is Copy for an object whose size and version are known.
func CopyListed(ctx context.Context, w io.Writer, s Store, object Object) error {
	if object.Size == 0 {
		return nil
	}
	reader, err := s.Open(ctx, object.Location, object.Version, 0, object.Size)
	if err != nil {
		return err
	}
	defer reader.Close()
	// Hiding the writer's ReadFrom makes the copy use this buffer, not a small one.
	_, err = io.CopyBuffer(struct{ io.Writer }{w}, reader, make([]byte, min(object.Size, 1<<20)))
	return err
}
