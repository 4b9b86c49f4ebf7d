// Package store reads and writes objects, in S3 or in local folders.
//
// The errors are grouped by what the caller should do next. A call waits through
// an outage for as long as its context lives, so an error that it returns is
// final. Each error names its object, and never contains a secret.
//
// There are two ways to write. Put is for scratch: the object appears at once.
// Stage and Publish are for output: the bytes stay invisible until a
// process publishes their handle. That need not be the process that wrote them.
package store

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/wordmill/wordmill/internal/job"
)

var (
	// ErrNotFound means that the object or its bucket does not exist.
	ErrNotFound = errors.New("does not exist")
	// ErrChanged means that the object is no longer the version that was listed.
	ErrChanged = errors.New("changed after the job was planned")
	// ErrTaken means that another writer's object is at the location where a handle would be published.
	ErrTaken = errors.New("was written by someone else")
	// ErrHandleGone means that a handle's bytes were discarded, or expired, before they were published.
	ErrHandleGone = errors.New("was staged, but the upload was aborted or expired")
	// ErrUnreachable means that the store did not answer. Only S3Config.Patience and
	// WithoutWaiting make a call give up with it.
	ErrUnreachable = errors.New("cannot be reached")
)

// Object is one version of a file or an S3 object.
type Object struct {
	Location job.Location
	Size     int64
	// Version is the ETag, or a file's size and modification time.
	Version string
	// WriteID is that of the handle that published the object. Only Stat on S3 sets it.
	WriteID string
}

// Store is the contract that both back ends meet. It is safe for concurrent use.
type Store interface {
	// Stat describes the object at a location. A folder or a prefix is ErrNotFound.
	Stat(ctx context.Context, at job.Location) (Object, error)

	// List yields every object below a folder, at any depth, without holding
	// them all in memory. A missing folder is empty, and a missing bucket is
	// ErrNotFound. Folder markers and staged bytes are left out. A listing that
	// is cut short always ends with an error.
	List(ctx context.Context, folder job.Location) iter.Seq2[Object, error]

	// Open reads exactly length bytes from offset, or fails: the reader never
	// returns io.EOF early, nor io.ErrUnexpectedEOF. Unless version is empty,
	// any other version of the object gives ErrChanged. With a version from
	// PinGrowing, a caller that stops early learns of a change from Close.
	Open(ctx context.Context, at job.Location, version string, offset, length int64) (io.ReadCloser, error)

	// Put writes a whole object. Readers never see a part of it. A location must always
	// be given the same bytes, since a bucket's policy may let nothing be replaced.
	Put(ctx context.Context, at job.Location, data []byte) error

	// Delete removes one object, if it exists.
	Delete(ctx context.Context, at job.Location) error

	// DeleteFolder removes every object below a folder, and the folder. In a
	// versioned bucket it removes every version too, if the credentials may.
	DeleteFolder(ctx context.Context, folder job.Location) error

	// MakeBucket creates the bucket that holds a location, unless it exists. If the
	// credentials lack the right to find that out, it assumes that the bucket exists.
	MakeBucket(ctx context.Context, at job.Location) error

	// Stage starts an object that stays invisible until its handle is published.
	Stage(ctx context.Context, at job.Location) (Upload, error)

	// Restage is Stage for the same bytes as a handle that Publish found damaged.
	// Once the new upload is published, the old handle counts as published too.
	Restage(ctx context.Context, damaged job.Handle) (Upload, error)

	// Publish makes a staged object visible and durable, unless the location
	// holds something else (ErrTaken). Repeating it, even concurrently or from
	// another process, succeeds while the published object is still there. It
	// never brings back an object that was deleted since (ErrHandleGone).
	// Some S3 stores ignore the condition, and others refuse it (errors.ErrUnsupported).
	Publish(ctx context.Context, handle job.Handle) error

	// Replace is Publish without the condition: it takes the place of whatever the
	// location holds. A handle still takes effect only once, so a late repeat never
	// replaces a newer object.
	Replace(ctx context.Context, handle job.Handle) error

	// Discard drops a handle's unpublished bytes. It never touches a published object.
	Discard(ctx context.Context, handle job.Handle) error

	// Staged finds the unpublished uploads for a location, whoever began them.
	// Their handles can only be discarded.
	Staged(ctx context.Context, at job.Location) ([]job.Handle, error)
}

// Upload receives the bytes of a staged object, of any size, in bounded memory.
type Upload interface {
	io.Writer
	// Handle names the upload before it is finished. This handle cannot be published.
	Handle() job.Handle
	// Finish makes the bytes durable and returns their handle.
	Finish() (job.Handle, error)
	// Abort drops the bytes, even if Stage's context has ended. After a
	// successful Finish it does nothing, so it can be deferred.
	Abort()
}
