package store

import (
	"cmp"
	"context"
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

func (s *S3) deletePage(ctx context.Context, bucket string, page []minio.ObjectInfo) error {
	results, err := s.client.RemoveObjectsWithIter(ctx, bucket, slices.Values(page), minio.RemoveObjectsOptions{})
	if err != nil {
		return err
	}
	for result := range results {
		err = cmp.Or(err, result.Err)
	}
	return cmp.Or(err, ctx.Err())
}

// pages yields a folder's keys, markers too. A page that fails is asked for again.
func (s *S3) pages(ctx context.Context, folder job.Location) iter.Seq2[[]minio.ObjectInfo, error] {
	return func(yield func([]minio.ObjectInfo, error) bool) {
		for after := ""; ; {
			var page []minio.ObjectInfo
			err := s.retry(ctx, folder, func() error {
				page = page[:0]
				for info := range s.listAfter(ctx, folder, after, pageSize) {
					if info.Err != nil {
						return info.Err
					}
					if page = append(page, info); len(page) == pageSize {
						break
					}
				}
				return ctx.Err() // minio-go ends a cancelled listing as if it were complete.
			})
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

func (s *S3) listAfter(ctx context.Context, folder job.Location, after string, perRequest int) iter.Seq[minio.ObjectInfo] {
	bucket, prefix := folder.BucketKey()
	if prefix != "" {
		prefix += "/" // Or "logs" would match "logs2".
	}
	return s.client.ListObjectsIter(ctx, bucket, minio.ListObjectsOptions{
		Prefix: prefix, Recursive: true, StartAfter: after, MaxKeys: perRequest, FetchOwner: new(false),
	})
}
