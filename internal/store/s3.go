package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/wordmill/wordmill/internal/job"
)

// checksumHeader has the server verify a body, for far less CPU than a signed SHA-256.
const checksumHeader = "X-Amz-Checksum-Crc32c"

// S3 is the Store for s3:// locations.
type S3 struct {
	config           S3Config
	endpoint         string
	credentialSource string
	client           *minio.Core
	transport        *http.Transport
	partSize         func(index int) int64

	// interrupted holds the IDs of the uploads whose publishing met an outage. If
	// one is gone afterwards, the store lost it, rather than that someone aborted it.
	interrupted sync.Map

	mu   sync.Mutex
	down bool // whether OnOutage last heard of a failure
}

var _ Store = (*S3)(nil)

// NewS3 checks a configuration. It makes no request.
func NewS3(config S3Config) (*S3, error) {
	endpoint, err := config.endpointURL()
	if err != nil {
		return nil, err
	}
	secure := endpoint.Scheme == "https"
	transport, err := newTransport(&config, secure)
	if err != nil {
		return nil, err
	}
	stallTimeout := 30 * time.Second
	if config.Impatient {
		stallTimeout = 5 * time.Second
	}
	credentials, source := config.credentials()
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds:      credentials,
		Secure:     secure,
		Region:     config.Region,
		Transport:  stallGuard{transport, cmp.Or(config.StallTimeout, stallTimeout)},
		MaxRetries: 1, // S3.retry does the rest.
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.endpointVariable(), err)
	}
	return &S3{
		config: config, endpoint: endpoint.String(), credentialSource: source,
		client: client, transport: transport, partSize: partSize,
	}, nil
}

// Close drops the idle connections. The store can still be used.
func (s *S3) Close() { s.transport.CloseIdleConnections() }

// Stat implements Store.
func (s *S3) Stat(ctx context.Context, at job.Location) (Object, error) {
	bucket, key := at.BucketKey()
	if key == "" {
		return Object{}, locate(at, ErrNotFound)
	}
	var info minio.ObjectInfo
	err := s.retry(ctx, at, func() (err error) {
		info, err = s.client.StatObject(ctx, bucket, key, minio.StatObjectOptions{})
		return err
	})
	if err != nil {
		return Object{}, err
	}
	return Object{Location: at, Size: info.Size, Version: info.ETag, Mark: info.Metadata.Get(markHeader)}, nil
}

// Put implements Store.
func (s *S3) Put(ctx context.Context, at job.Location, data []byte) error {
	bucket, key := at.BucketKey()
	options := minio.PutObjectOptions{
		DisableContentSha256: true,
		UserMetadata:         map[string]string{checksumHeader: encodeChecksum(crc32.Checksum(data, castagnoli))},
	}
	return s.retryWrite(ctx, at, func(ctx context.Context) error {
		_, err := s.client.PutObject(ctx, bucket, key, bytes.NewReader(data), int64(len(data)), "", "", options)
		return err
	})
}

func encodeChecksum(sum uint32) string {
	return base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, sum))
}

// Delete implements Store.
func (s *S3) Delete(ctx context.Context, at job.Location) error {
	bucket, key := at.BucketKey()
	return unlessGone(s.retry(ctx, at, func() error {
		return s.client.RemoveObject(ctx, bucket, key, minio.RemoveObjectOptions{})
	}))
}

func unlessGone(err error) error {
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrHandleGone) {
		return nil
	}
	return err
}

// MakeBucket implements Store.
func (s *S3) MakeBucket(ctx context.Context, at job.Location) error {
	bucket, _ := at.BucketKey()
	return s.retry(ctx, at, func() error {
		// Unlike a HEAD, a listing tells wrong credentials from narrow rights.
		err := ctx.Err()
		for info := range s.listAfter(ctx, at, "", 1) {
			err = info.Err
			break
		}
		switch code := answer(err).Code; {
		case code == minio.AccessDenied && s.credentialSource != "":
			return nil
		case code != minio.NoSuchBucket:
			return cmp.Or(err, ctx.Err())
		}
		err = s.client.MakeBucket(ctx, bucket, minio.MakeBucketOptions{Region: s.config.Region})
		if answer(err).Code == minio.BucketAlreadyOwnedByYou {
			return nil
		}
		return err
	})
}
