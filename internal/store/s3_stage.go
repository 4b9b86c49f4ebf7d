package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"

	"github.com/wordmill/wordmill/internal/job"
)

const (
	maxParts = 10_000
	// cloudflarePartSize is the size of every part on Cloudflare R2, which refuses
	// parts that grow. It allows a file of 671 GB.
	cloudflarePartSize = 64 << 20
	// writeIDHeader is the metadata by which a publisher recognizes its own object.
	writeIDHeader = "X-Amz-Meta-Wordmill-Mark"
)

var errNoCondition = fmt.Errorf("the store does not take If-None-Match when it completes an upload (%w)", errors.ErrUnsupported)

// partSize doubles every thousand parts, since an upload's size is not known in
// advance. The first 8 GB go through memory, and 10,000 parts hold over 8 TB.
func partSize(index int) int64 { return bufferSize << (index / 1000) }

// partSizeFor returns one size for all the parts of a file whose size is known. It
// leaves a tenth of the parts spare, in case the file compresses differently this time.
func partSizeFor(total int64) int64 { return max(bufferSize, total/(maxParts*9/10)) }

// Stage implements Store, with a multipart upload that is left uncompleted.
func (s *S3) Stage(ctx context.Context, at job.Location) (Upload, error) {
	return s.beginUpload(ctx, at, rand.Text(), func(index int) int64 {
		if s.guard.serverName() == "cloudflare" {
			return cloudflarePartSize
		}
		return s.partSize(index)
	})
}

// Restage implements Store, with an upload that has the same write ID. Its parts
// have equal sizes, since unequal ones may be why the store refused the first.
func (s *S3) Restage(ctx context.Context, damaged job.Handle) (Upload, error) {
	return s.beginUpload(ctx, damaged.Location, damaged.WriteID, func(int) int64 { return partSizeFor(damaged.Size) })
}

func (s *S3) beginUpload(ctx context.Context, at job.Location, writeID string, partSize func(index int) int64) (Upload, error) {
	u := &objectUpload{store: s, handle: job.Handle{Location: at, WriteID: writeID}}
	bucket, key := at.BucketKey()
	options := minio.PutObjectOptions{UserMetadata: s.withEncryption(map[string]string{
		writeIDHeader:              writeID,
		"X-Amz-Checksum-Algorithm": "CRC32C",
	})}
	err := s.retryWrite(ctx, at, func(ctx context.Context) (err error) {
		u.handle.Upload, err = s.client(bucket).NewMultipartUpload(ctx, bucket, key, options)
		if answer(err).Code == minio.AccessDenied {
			return deniedWriteError{err}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	u.pieceWriter = pieceWriter{limit: partSize, send: u.sendPart, spillDir: s.config.SpillDir}
	u.start(ctx, 3)
	return u, nil
}

type objectUpload struct {
	pieceWriter
	store *S3
	ended bool

	mu     sync.Mutex // guards handle.Parts, each of which is "CHECKSUM ETAG"
	handle job.Handle
}

func (u *objectUpload) sendPart(ctx context.Context, part *piece) error {
	at := u.handle.Location
	if part.index >= maxParts {
		return fmt.Errorf("%s is too large for one object in this store: use more --reducers", at)
	}
	bucket, key := at.BucketKey()
	checksum := encodeChecksum(part.checksum())
	options := minio.PutObjectPartOptions{DisableContentSha256: true, CustomHeader: http.Header{checksumHeader: {checksum}}}
	return u.store.retryWrite(ctx, at, func(ctx context.Context) error {
		stored, err := u.store.client(bucket).PutObjectPart(ctx, bucket, key, u.handle.Upload, part.index+1, part.reader(), part.size, options)
		if err != nil {
			return err
		}
		u.mu.Lock()
		defer u.mu.Unlock()
		for len(u.handle.Parts) <= part.index {
			u.handle.Parts = append(u.handle.Parts, "")
		}
		u.handle.Parts[part.index] = checksum + " " + stored.ETag
		return nil
	})
}

func (u *objectUpload) Handle() job.Handle {
	return job.Handle{Location: u.handle.Location, Upload: u.handle.Upload, WriteID: u.handle.WriteID}
}

func (u *objectUpload) Finish() (job.Handle, error) {
	if u.count == 0 {
		u.beginPiece() // Even an empty object needs a part.
	}
	if err := u.flush(); err != nil {
		return job.Handle{}, err
	}
	u.ended = true
	u.handle.Size = u.size
	return u.handle, nil
}

// Abort does not wait out an outage. If the upload is left behind, Staged can find it.
func (u *objectUpload) Abort() {
	if u.ended {
		return
	}
	u.ended = true
	u.stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), linger)
	defer cancel()
	_ = u.store.Discard(ctx, u.handle)
}

// Publish implements Store.
func (s *S3) Publish(ctx context.Context, handle job.Handle) error {
	return s.complete(ctx, handle, true)
}

// Replace implements Store.
func (s *S3) Replace(ctx context.Context, handle job.Handle) error {
	return s.complete(ctx, handle, false)
}

func (s *S3) complete(ctx context.Context, handle job.Handle, createOnly bool) error {
	bucket, key := handle.Location.BucketKey()
	parts := make([]minio.CompletePart, len(handle.Parts))
	for i, part := range handle.Parts {
		checksum, etag, _ := strings.Cut(part, " ")
		parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: etag, ChecksumCRC32C: checksum}
	}
	send := func(conditional bool) error {
		var options minio.PutObjectOptions
		if createOnly {
			options.SetMatchETagExcept("*")
		} else if conditional {
			if err := s.matchWhatIsThere(ctx, handle.Location, &options); err != nil {
				return err
			}
		}
		_, err := s.client(bucket).CompleteMultipartUpload(ctx, bucket, key, handle.Upload, parts, options)
		return err
	}
	err := s.retry(ctx, handle.Location, func() (err error) {
		if createOnly {
			err = send(true)
		} else {
			err = s.withConditionIfDemanded(bucket, send)
		}
		if isOutage(err) {
			s.interrupted.Store(handle.Upload, true)
		}
		if createOnly && refusesConditions(err) {
			return errNoCondition
		}
		code := answer(err).Code
		// After a conflict with another request, Amazon requires a new upload.
		unusable := code == "InvalidPart" || answer(err).StatusCode == http.StatusConflict && !isOutage(err)
		if code != minio.PreconditionFailed && code != minio.NoSuchUpload && !unusable {
			return err
		}
		// An earlier try, or another process, may have published this very handle.
		info, err := s.head(ctx, bucket, key)
		switch {
		case err == nil && info.Metadata.Get(writeIDHeader) == handle.WriteID:
			return nil
		case err == nil && createOnly:
			return ErrTaken
		case err != nil && answer(err).StatusCode != http.StatusNotFound:
			return err
		case code == minio.PreconditionFailed:
			return outageError{errors.New("another object was written or deleted while this one was being published")}
		}
		if _, interrupted := s.interrupted.Load(handle.Upload); interrupted || unusable {
			return DamagedError{handle}
		}
		return ErrHandleGone
	})
	if err == nil {
		s.interrupted.Delete(handle.Upload)
	}
	return err
}

// matchWhatIsThere sets a condition that holds at present.
func (s *S3) matchWhatIsThere(ctx context.Context, at job.Location, options *minio.PutObjectOptions) error {
	bucket, key := at.BucketKey()
	switch info, err := s.head(ctx, bucket, key); {
	case err == nil:
		options.SetMatchETag(info.ETag)
	case answer(err).StatusCode == http.StatusNotFound:
		options.SetMatchETagExcept("*")
	default:
		return err
	}
	return nil
}

// Discard implements Store.
func (s *S3) Discard(ctx context.Context, handle job.Handle) error {
	if handle.Upload == "" { // Some servers would treat that as a request to delete the object.
		return locate(handle.Location, errors.New("the handle names no upload"))
	}
	bucket, key := handle.Location.BucketKey()
	return unlessGone(s.retry(ctx, handle.Location, func() error {
		return s.client(bucket).AbortMultipartUpload(ctx, bucket, key, handle.Upload)
	}))
}

// Staged implements Store.
func (s *S3) Staged(ctx context.Context, at job.Location) ([]job.Handle, error) {
	bucket, key := at.BucketKey()
	// SeaweedFS says that it has URL-encoded the keys in this listing, but it has not.
	// minio-go then decodes them wrongly, or fails and leaves the key empty.
	misread, _ := url.QueryUnescape(key)
	var handles []job.Handle
	for page := (minio.ListMultipartUploadsResult{IsTruncated: true}); page.IsTruncated; {
		afterKey, afterUpload := page.NextKeyMarker, page.NextUploadIDMarker
		err := s.retry(ctx, at, func() (err error) {
			page, err = s.client(bucket).ListMultipartUploads(ctx, bucket, key, afterKey, afterUpload, "", pageSize)
			if _, ok := errors.AsType[url.EscapeError](err); ok {
				return nil
			}
			return err
		})
		if err != nil {
			return nil, unlessGone(err)
		}
		for _, upload := range page.Uploads {
			if upload.Key == key || upload.Key == misread { // AWS treats the key as a prefix.
				handles = append(handles, job.Handle{Location: at, Upload: upload.UploadID})
			}
		}
	}
	return handles, nil
}
