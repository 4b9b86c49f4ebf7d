package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// The tests in this file are for stores and buckets that demand something of each request.

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestHeadersThatCannotBeParsedAreIgnored(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"Expires", "Last-Modified", "X-Minio-Source-Mtime", "X-Amz-Tagging-Count", "X-Amz-Restore", "X-Amz-Tagging"} {
		config, root := mockStore(t, func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set(name, map[bool]string{true: "0", false: "%"}[name == "Expires"])
			return false
		})
		s := newS3(t, config)
		check(t, s.Put(t.Context(), root.Join("file"), []byte("text")))
		wantContent(t, s, root.Join("file"), []byte("text"))
	}
}

func TestAnErrorThatTheClientMakesUpIsNoOutage(t *testing.T) {
	t.Parallel()
	if _, err := minio.ToObjectInfo("bucket", "key", http.Header{"Last-Modified": {"0"}}); err == nil || isOutage(err) {
		t.Errorf("%v is taken for an outage", err)
	}
}

func TestTheBucketMayBeNamedInTheHost(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, request *http.Request) {
		if !strings.HasPrefix(request.Host, "corpus.") {
			refuse(w, http.StatusForbidden, "PathStyleDomainForbidden", "")
			return
		}
		fmt.Fprint(w, "<ListBucketResult><Contents><Key>file</Key></Contents></ListBucketResult>")
	})
	open := func(settings ...string) *S3 {
		s := s3FromEnv(t, append(settings, "AWS_ENDPOINT_URL="+server.URL, "AWS_REGION=ap-beijing")...)
		s.transport.Proxy, s.transport.DialContext = nil, func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		}
		return s
	}
	const nested = "s3 =\n  max_queue_size = 9\n  addressing_style = virtual\n"
	profiles := "AWS_CONFIG_FILE=" + fileOf(t, "[default]\n%[1]s[profile cos]\n%[2]s%[1]s[profile other]\n%[2]s", nested, keyLines("me", secret))
	for _, settings := range [][]string{{"AWS_S3_ADDRESSING_STYLE=virtual"}, {profiles}, {profiles, "AWS_PROFILE=cos"}} {
		wantNames(t, open(settings...), "s3://corpus", "file")
	}
	for _, settings := range [][]string{{}, {profiles, "AWS_PROFILE=other"}, {profiles, "AWS_S3_ADDRESSING_STYLE=path"}} {
		for _, err := range open(settings...).List(t.Context(), "s3://corpus") {
			wantError(t, err, nil, "AWS_S3_ADDRESSING_STYLE=virtual")
		}
	}
}

// This test makes no request. A presigned URL shows the host that one would go to.
func TestAmazonsDualStackHostsAreUsedOnlyIfAsked(t *testing.T) {
	profile := "AWS_CONFIG_FILE=" + fileOf(t, "[default]\nuse_dualstack_endpoint = true\n")
	for _, c := range []struct {
		settings []string
		want     bool
	}{{nil, false}, {[]string{"AWS_USE_DUALSTACK_ENDPOINT=true"}, true}, {[]string{profile}, true}, {[]string{profile, "AWS_USE_DUALSTACK_ENDPOINT=false"}, false}} {
		setEnv(t, c.settings...)
		config, err := S3ConfigFromEnv("AWS_")
		check(t, err)
		s, err := NewS3(S3Config{DualStack: config.DualStack, Region: "eu-west-1", AccessKey: "me", SecretKey: secret})
		check(t, err)
		s.guard.next = nil
		link, err := s.client("corpus").PresignedGetObject(t.Context(), "corpus", "file", time.Minute, nil)
		if check(t, err); strings.Contains(link.Host, "dualstack") != c.want {
			t.Errorf("with %q the host is %s", c.settings, link.Host)
		}
	}
}

// behindPolicy returns the shared MinIO behind a proxy that acts as a bucket's policy.
func behindPolicy(t *testing.T, policy testenv.Rule) (S3Config, job.Location) {
	config, root := sharedS3(t)
	config.Endpoint = testenv.StartHTTPProxy(t, config.Endpoint, policy).URL
	return config, root
}

func TestABucketMayDemandConditions(t *testing.T) {
	t.Parallel()
	for _, allowed := range [][]string{{"If-None-Match"}, {"If-None-Match", "If-Match"}} {
		config, root := behindPolicy(t, testenv.DemandHeader(testenv.CreatesObject, allowed...))
		s := newS3(t, config)
		for range 2 {
			check(t, s.Put(t.Context(), root.Join("run"), []byte("counts")))
		}
		wantContent(t, s, root.Join("run"), []byte("counts"))
		check(t, newS3(t, config).Replace(t.Context(), stage(t, s, root.Join("part"), []byte("old"))))
		if err := s.Replace(t.Context(), stage(t, s, root.Join("part"), []byte("new"))); len(allowed) == 1 {
			wantError(t, err, ErrDenied)
		} else {
			check(t, err)
			wantContent(t, s, root.Join("part"), []byte("new"))
		}
	}
}

func TestABucketMayDemandEncryption(t *testing.T) {
	t.Parallel()
	const header = "X-Amz-Server-Side-Encryption"
	server := testenv.StartMinIO(t, testenv.MinIOWithSettings("MINIO_KMS_SECRET_KEY=mill:"+strings.Repeat("A", 43)+"="))
	config, root := configFor(server), job.S3Location(server.Bucket(t), "")
	config.Endpoint = testenv.StartHTTPProxy(t, server.Endpoint, testenv.DemandHeader(func(r *http.Request) bool {
		return r.Method == http.MethodPut && !r.URL.Query().Has("uploadId") || r.Method == http.MethodPost && r.URL.Query().Has("uploads")
	}, header)).URL
	wantError(t, newS3(t, config).Put(t.Context(), root.Join("run"), nil), ErrDenied, "AWS_SERVER_SIDE_ENCRYPTION")
	_, err := newS3(t, config).Stage(t.Context(), root.Join("part"))
	wantError(t, err, ErrDenied, "AWS_SERVER_SIDE_ENCRYPTION")

	for want, settings := range map[string][2]string{"AES256": {"AES256", ""}, "aws:kms": {"", "mill"}} {
		config.Encryption, config.KMSKey = settings[0], settings[1]
		s, run, part := newS3(t, config), root.Join(want, "run"), root.Join(want, "part")
		check(t, s.Put(t.Context(), run, []byte("counts")))
		check(t, s.Publish(t.Context(), stage(t, s, part, []byte("counts"))))
		for _, at := range []job.Location{run, part} {
			wantContent(t, s, at, []byte("counts"))
			bucket, key := at.BucketKey()
			if info, err := s.head(t.Context(), bucket, key); err != nil || info.Metadata.Get(header) != want {
				t.Errorf("%s has the headers %v (%v), want %s", at, info.Metadata, err, want)
			}
		}
	}
}

func TestABucketMayDemandThatTheRequesterPays(t *testing.T) {
	t.Parallel()
	policy := testenv.DemandHeader(func(*http.Request) bool { return true }, "X-Amz-Request-Payer")
	config, root := mockStore(t, func(w http.ResponseWriter, request *http.Request) bool {
		w.Header().Set("Server", "AmazonS3")
		return policy(request).Status != 0 && refuse(w, http.StatusForbidden, "AccessDenied", "Access Denied")
	})
	_, err := newS3(t, config).Stat(t.Context(), root.Join("file"))
	wantError(t, err, ErrDenied, "AWS_REQUEST_PAYER=requester")

	config.RequesterPays, config.Region = true, ""
	s, at := newS3(t, config), root.Join("a folder", "é+%")
	check(t, s.Put(t.Context(), root.Join("run"), []byte("counts")))
	check(t, s.Publish(t.Context(), stage(t, s, at, []byte("counts"))))
	wantContent(t, s, at, []byte("counts"))
	check(t, s.DeleteFolder(t.Context(), root))
	wantNames(t, s, root)
}

func TestAStoreWithoutStartAfter(t *testing.T) {
	t.Parallel()
	const keys = 2*pageSize + 7
	order := rand.New(rand.NewPCG(1, 1)).Perm(keys)
	server := serve(t, func(w http.ResponseWriter, request *http.Request) {
		from, _ := strconv.Atoi(request.URL.Query().Get("continuation-token"))
		to := min(from+pageSize, keys)
		fmt.Fprintf(w, "<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>%d</NextContinuationToken>", to < keys, to)
		for _, number := range order[from:to] {
			fmt.Fprintf(w, "<Contents><Key>%04d</Key></Contents>", number)
		}
		fmt.Fprint(w, "</ListBucketResult>")
	})
	s, listed := newS3(t, S3Config{Endpoint: server.URL, Region: "us-east-1"}), 0
	for object, err := range s.List(t.Context(), "s3://corpus--use1-az4--x-s3") {
		if check(t, err); object.Location.Base() != fmt.Sprintf("%04d", listed) {
			t.Fatalf("got %s as number %d", object.Location, listed)
		}
		listed++
	}
	if listed != keys {
		t.Errorf("a directory bucket gave %d of its %d keys", listed, keys)
	}

	var last error
	for _, err := range s.List(t.Context(), "s3://corpus") {
		last = err
	}
	wantError(t, last, nil, "ignores start-after")
}
