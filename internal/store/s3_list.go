package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/wordmill/wordmill/internal/job"
)

// pageSize is the most keys that S3 lists or deletes in one request.
const pageSize = 1000

// List implements Store.
func (s *S3) List(ctx context.Context, folder job.Location) iter.Seq2[Object, error] {
	bucket, _ := folder.BucketKey()
	return func(yield func(Object, error) bool) {
		for page, err := range s.pages(ctx, folder) {
			if err != nil {
				yield(Object{}, err)
				return
			}
			for _, info := range page {
				object := Object{Location: job.S3Location(bucket, info.Key), Size: info.Size, Version: info.ETag}
				if marker := strings.HasSuffix(info.Key, "/"); !marker && !yield(object, nil) {
					return
				}
			}
		}
	}
}

// DeleteFolder implements Store.
func (s *S3) DeleteFolder(ctx context.Context, folder job.Location) error {
	// A refusal is no failure: not every store has versions, and the credentials may lack the rights to them.
	if err := s.deleteVersions(ctx, folder); errors.Is(err, ErrUnreachable) {
		return err
	}
	bucket, _ := folder.BucketKey()
	for page, err := range s.pages(ctx, folder) {
		if err == nil {
			err = s.retry(ctx, folder, func() error { return s.deletePage(ctx, bucket, page) })
		}
		if err != nil {
			return unlessGone(err)
		}
	}
	return nil
}

// deleteVersions deletes each version of each object by its ID, since in a versioned
// bucket a plain delete only hides the data.
func (s *S3) deleteVersions(ctx context.Context, folder job.Location) error {
	bucket, _ := folder.BucketKey()
	options := listOptions(folder, "", pageSize)
	options.WithVersions = true
	// Each listing starts from the beginning, since the version to go on from is gone.
	// If it starts as the last one did, the store has ignored the deletes.
	for previous := (minio.ObjectInfo{}); ; {
		page, err := s.page(ctx, folder, options)
		if err != nil || len(page) == 0 || page[0].Key == previous.Key && page[0].VersionID == previous.VersionID {
			return err
		}
		if err := s.retry(ctx, folder, func() error { return s.deletePage(ctx, bucket, page) }); err != nil || len(page) < pageSize {
			return err
		}
		previous = page[0]
	}
}

func (s *S3) deletePage(ctx context.Context, bucket string, page []minio.ObjectInfo) error {
	results, err := s.client(bucket).RemoveObjectsWithIter(ctx, bucket, slices.Values(page), minio.RemoveObjectsOptions{})
	if err != nil {
		return err
	}
	for result := range results {
		err = cmp.Or(err, result.Err)
	}
	return cmp.Or(err, ctx.Err())
}

// pages yields a folder's keys, including its folder markers.
func (s *S3) pages(ctx context.Context, folder job.Location) iter.Seq2[[]minio.ObjectInfo, error] {
	return func(yield func([]minio.ObjectInfo, error) bool) {
		if bucket, _ := folder.BucketKey(); strings.HasSuffix(bucket, directoryBucketSuffix) {
			s.directoryPages(ctx, folder)(yield)
			return
		}
		for after := ""; ; {
			page, err := s.page(ctx, folder, listOptions(folder, after, pageSize))
			if after != "" && slices.ContainsFunc(page, func(info minio.ObjectInfo) bool { return info.Key == after }) {
				err = fmt.Errorf("%s has over %d objects, and %s cannot list them all, since it ignores start-after", folder, pageSize, s.endpoint)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if len(page) == 0 || !yield(page, nil) || len(page) < pageSize {
				return
			}
			after = page[pageSize-1].Key
		}
	}
}

// directoryBucketSuffix ends the name of each of Amazon's directory buckets.
const directoryBucketSuffix = "--x-s3"

// mostDirectoryKeys bounds the memory of a listing that must be held whole.
const mostDirectoryKeys = 1_000_000

// directoryPages is pages for a directory bucket. That lists in no order and cannot
// start after a key, so the listing is made in one go, and then sorted.
func (s *S3) directoryPages(ctx context.Context, folder job.Location) iter.Seq2[[]minio.ObjectInfo, error] {
	type entry struct {
		key, etag string
		size      int64
	}
	return func(yield func([]minio.ObjectInfo, error) bool) {
		var all []entry
		bucket, _ := folder.BucketKey()
		err := s.retry(ctx, folder, func() error {
			all = all[:0]
			for info := range s.client(bucket).ListObjectsIter(ctx, bucket, listOptions(folder, "", pageSize)) {
				if info.Err != nil {
					return info.Err
				}
				if all = append(all, entry{info.Key, info.ETag, info.Size}); len(all) > mostDirectoryKeys {
					return errors.New("a directory bucket is listed only up to a million objects: name smaller folders")
				}
			}
			return ctx.Err()
		})
		if err != nil {
			yield(nil, err)
			return
		}
		slices.SortFunc(all, func(a, b entry) int { return strings.Compare(a.key, b.key) })
		for entries := range slices.Chunk(all, pageSize) {
			page := make([]minio.ObjectInfo, len(entries))
			for i, e := range entries {
				page[i] = minio.ObjectInfo{Key: e.key, ETag: e.etag, Size: e.size}
			}
			if !yield(page, nil) {
				return
			}
		}
	}
}

// page lists up to options.MaxKeys entries.
func (s *S3) page(ctx context.Context, folder job.Location, options minio.ListObjectsOptions) (page []minio.ObjectInfo, err error) {
	bucket, _ := folder.BucketKey()
	err = s.retry(ctx, folder, func() (err error) {
		page, err = s.requestPage(ctx, bucket, options)
		return err
	})
	return page, err
}

func (s *S3) requestPage(ctx context.Context, bucket string, options minio.ListObjectsOptions) ([]minio.ObjectInfo, error) {
	var page []minio.ObjectInfo
	for info := range s.client(bucket).ListObjectsIter(ctx, bucket, options) {
		if info.Err != nil {
			return nil, info.Err
		}
		if page = append(page, info); len(page) == options.MaxKeys {
			break
		}
	}
	return page, ctx.Err() // minio-go ends a cancelled listing as if it were complete.
}

func listOptions(folder job.Location, after string, maxKeys int) minio.ListObjectsOptions {
	_, prefix := folder.BucketKey()
	if prefix != "" {
		prefix += "/" // Otherwise "logs" would match "logs2".
	}
	return minio.ListObjectsOptions{Prefix: prefix, Recursive: true, StartAfter: after, MaxKeys: maxKeys, FetchOwner: new(false)}
}
