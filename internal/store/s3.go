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
	"strings"
	"sync"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/wordmill/wordmill/internal/job"
)

// checksumHeader makes the server verify a body, for far less CPU than a signed SHA-256.
const checksumHeader = "X-Amz-Checksum-Crc32c"

// S3 is the Store for s3:// locations.
type S3 struct {
	config    S3Config
	endpoint  string
	keys      *signingKeys
	regions   regions
	transport *http.Transport
	guard     *stallGuard
	partSize  func(index int) int64
	// encryption has the headers for new objects.
	encryption map[string]string
	// demandConditions holds the buckets whose policy has refused a write for having no condition.
	demandConditions sync.Map

	// interrupted holds the IDs of the uploads whose publishing met an outage. If
	// one of them is gone afterwards, the store lost it, and nobody aborted it.
	interrupted sync.Map
	// seenBusy is set once a busyError has shown that the address is right.
	seenBusy atomic.Bool

	mu   sync.Mutex
	down bool // whether OnOutage was last called with a failure
}

var _ Store = (*S3)(nil)

// NewS3 checks a configuration. It makes no request.
func NewS3(config S3Config) (*S3, error) {
	endpoint, err := config.endpointURL()
	if err != nil {
		return nil, err
	}
	trust, err := config.trust()
	if err != nil {
		return nil, err
	}
	s := &S3{config: config, endpoint: endpoint.String(), partSize: partSize}
	if s.encryption, err = config.encryptionHeaders(); err != nil {
		return nil, err
	}
	lookup, err := config.bucketLookup()
	if err != nil {
		return nil, err
	}
	s.keys = newSigningKeys(&s.config, trust)
	secure := endpoint.Scheme == "https"
	if s.transport, err = newTransport(secure, trust); err != nil {
		return nil, err
	}
	s.guard = &stallGuard{next: s.transport, timeout: cmp.Or(config.StallTimeout, defaultStallTimeout)}
	s.regions.newClient = func(region string) (*minio.Core, error) {
		client, err := minio.NewCore(endpoint.Host, &minio.Options{
			Creds: credentials.New(s.keys), Secure: secure, Region: region, BucketLookup: lookup,
			Transport:  headerEditor{s.guard, s.keys, config.RequesterPays},
			MaxRetries: 1, // S3.retry makes the other tries.
		})
		if err == nil {
			// Left alone, minio-go turns to the dual-stack hosts, which a private endpoint does not serve.
			client.SetS3EnableDualstack(config.DualStack || strings.Contains(endpoint.Host, "dualstack"))
		}
		return client, err
	}
	if s.regions.first, err = s.regions.newClient(config.Region); err != nil {
		return nil, fmt.Errorf("%s: %w", config.endpointVariable(), err)
	}
	return s, nil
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
		info, err = s.head(ctx, bucket, key)
		return err
	})
	if errors.Is(err, ErrDenied) {
		err = s.explainDeniedStat(ctx, at, err)
	}
	if err != nil {
		return Object{}, err
	}
	return Object{Location: at, Size: info.Size, Version: info.ETag, WriteID: info.Metadata.Get(writeIDHeader)}, nil
}

// explainDeniedStat uses listings to find out whether a denied key exists at all. A
// policy that grants "corpus/*" denies a HEAD on "corpus", which is only a prefix.
func (s *S3) explainDeniedStat(ctx context.Context, at job.Location, denial error) error {
	_, key := at.BucketKey()
	options := listOptions(at, "", 1)
	options.Prefix = key
	page, err := s.page(ctx, at, options)
	absent := err == nil && (len(page) == 0 || page[0].Key != key)
	if errors.Is(err, ErrDenied) { // The policy may also limit listings to "corpus/*".
		page, err = s.page(ctx, at, listOptions(at, "", 1))
		absent = len(page) > 0
	}
	if absent {
		return locate(at, ErrNotFound)
	}
	return cmp.Or(err, denial)
}

// head gets an object's metadata. The answer to a HEAD has no body, so a 400 may
// mean throttling, an expired token or something else. A GET then finds out which.
func (s *S3) head(ctx context.Context, bucket, key string) (minio.ObjectInfo, error) {
	info, err := s.client(bucket).StatObject(ctx, bucket, key, minio.StatObjectOptions{})
	if answer(err).StatusCode != http.StatusBadRequest {
		return info, err
	}
	body, info, _, err := s.client(bucket).GetObject(ctx, bucket, key, minio.GetObjectOptions{})
	if err == nil {
		_ = body.Close()
	}
	return info, err
}

// Put implements Store.
func (s *S3) Put(ctx context.Context, at job.Location, data []byte) error {
	bucket, key := at.BucketKey()
	headers := s.withEncryption(map[string]string{checksumHeader: encodeChecksum(crc32.Checksum(data, castagnoli))})
	return s.retryWrite(ctx, at, func(ctx context.Context) error {
		return s.withConditionIfDemanded(bucket, func(conditional bool) error {
			options := minio.PutObjectOptions{DisableContentSha256: true, UserMetadata: headers}
			if conditional {
				options.SetMatchETagExcept("*")
			}
			_, err := s.client(bucket).PutObject(ctx, bucket, key, bytes.NewReader(data), int64(len(data)), "", "", options)
			switch status := answer(err).StatusCode; {
			case conditional && status == http.StatusPreconditionFailed:
				return nil // The same bytes are there already.
			case conditional && status == http.StatusConflict:
				return outageError{err} // They are being written.
			}
			return err
		})
	})
}

// withConditionIfDemanded makes a write that needs no condition. A bucket's policy may deny all such
// writes, and does not say so. A write that is denied is therefore tried once more with a condition.
func (s *S3) withConditionIfDemanded(bucket string, write func(conditional bool) error) error {
	_, demanded := s.demandConditions.Load(bucket)
	denial := write(demanded)
	if answer(denial).Code != minio.AccessDenied && (!demanded || !refusesConditions(denial)) {
		return denial
	}
	switch err := write(!demanded); {
	case err == nil && demanded:
		s.demandConditions.Delete(bucket)
	case err == nil:
		s.demandConditions.Store(bucket, true)
	case answer(err).Code == minio.AccessDenied || refusesConditions(err):
		return deniedWriteError{denial}
	default:
		return err
	}
	return nil
}

func encodeChecksum(sum uint32) string {
	return base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint32(nil, sum))
}

// Delete implements Store.
func (s *S3) Delete(ctx context.Context, at job.Location) error {
	bucket, key := at.BucketKey()
	return unlessGone(s.retry(ctx, at, func() error {
		return s.client(bucket).RemoveObject(ctx, bucket, key, minio.RemoveObjectOptions{})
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
		// Unlike a HEAD, a listing shows whether the credentials are wrong or only lack a right.
		_, err := s.requestPage(ctx, bucket, listOptions(at, "", 1))
		switch code := answer(err).Code; {
		case code == minio.AccessDenied && s.keys.source != "":
			return nil
		case code != minio.NoSuchBucket:
			return err
		}
		err = s.client(bucket).MakeBucket(ctx, bucket, minio.MakeBucketOptions{Region: s.config.Region})
		if answer(err).Code == minio.BucketAlreadyOwnedByYou {
			return nil
		}
		return err
	})
}
