//go:build unix

package e2e

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestVersionedScratchIsReallyDeleted(t *testing.T) {
	t.Parallel()
	policy := readDeployFile(t, "s3-policy.json")
	// A policy may give no rights to versions.
	older := strings.NewReplacer(`"s3:ListBucketVersions", `, "", `"s3:DeleteObjectVersion", `, "").Replace(policy)
	for name, rights := range map[string]string{"current": policy, "older": older} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t).under(rights).withWorkers()
			must(t, c.minio.Client.EnableVersioning(t.Context(), c.bucket))
			c.pipe("a b a", "-", c.s3("counts/1")).Succeed()
			c.get("counts/1").MustBeResult(t, testenv.CountWords("a b a").Output(1))
			wantText(t, c.pipe("a b a", "-", "-").Succeed(), "a\t2\nb\t1\n")
			c.awaitClean()
			if rights == policy {
				testenv.Eventually(t, "no version of scratch is left", func() bool { return len(c.minio.Versions(t, c.bucket, "scratch/")) == 0 })
			}
		})
	}
}

// Amazon never completes an upload for which it has once answered 409.
func TestConflictOnCompletionWritesThePartAgain(t *testing.T) {
	t.Parallel()
	c, refused := newCluster(t).embedded(), ""
	proxy := testenv.StartHTTPProxy(t, c.minio.Endpoint, func(request *http.Request) testenv.Fault {
		upload := request.URL.Query().Get("uploadId")
		if request.Method == http.MethodPost && upload != "" && strings.HasSuffix(request.URL.Path, "part-r-00001") {
			if refused = cmp.Or(refused, upload); upload == refused {
				return testenv.Fault{Status: http.StatusConflict}
			}
		}
		return testenv.Fault{}
	})
	c.with(c.minio.EnvVia(proxy.URL)...).pipe("a b a", "--reducers=2", "-", c.s3("out")).Succeed()
	c.get("out").MustBeResult(t, testenv.CountWords("a b a").Output(2))
	if pending := c.minio.PendingUploads(t, c.bucket, "out/part-r-00001"); len(pending) > 0 {
		t.Error("the refused upload is still pending")
	}
}

func TestAnObjectThatHasExpiredInEveryCacheIsCounted(t *testing.T) {
	t.Parallel()
	c := newCluster(t).embedded()
	target, err := url.Parse(c.minio.Endpoint)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(answer *http.Response) error {
		answer.Header.Set("Expires", "0")
		return nil
	}
	server := httptest.NewServer(proxy)
	defer server.Close()
	wantText(t, c.with(c.minio.EnvVia(server.URL)...).submit(c.put("in", testenv.Files{"a": "a"})+"/a", "-").Succeed(), "a\t1\n")
}

func TestLocalJobReadsNoAWSSettings(t *testing.T) {
	t.Parallel()
	c := (&cluster{t: t}).with("AWS_PROFILE=absent", "AWS_CA_BUNDLE=absent", "WORDMILL_S3_ROLE=maybe")
	wantText(t, c.pipe("a", "-", "-").Succeed(), "a\t1\n")
}

func TestSubmitWaitsForAStoreThatIsSlowAtTheStart(t *testing.T) {
	t.Parallel()
	thaw := make(chan struct{})
	for name, fault := range map[string]testenv.Fault{"busy": {Status: http.StatusServiceUnavailable}, "stalled": {Hold: thaw}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t).embedded()
			proxy := testenv.StartHTTPProxy(t, c.minio.Endpoint, func(*http.Request) testenv.Fault { return fault })
			submit := c.with(c.minio.EnvVia(proxy.URL)...).submit(c.put("in", testenv.Files{"a": "a"}), "-")
			submit.Await("for the store")
			if proxy.SetRule(nil); fault.Hold != nil {
				close(thaw)
			}
			wantText(t, submit.Succeed(), "a\t1\n")
		})
	}
}

func TestSubmitWaitsForAWrongAddressOnlyWithATimeout(t *testing.T) {
	t.Parallel()
	c := (&cluster{t: t}).with("AWS_ENDPOINT_URL=http://127.0.0.1:1")
	plain, long, short := c.submit("s3://bucket/in", "-"), c.submit("--timeout=1h", "s3://bucket/in", "-"), c.submit("--timeout=4s", "s3://bucket/in", "-")
	plain.Fail(1, "cannot be reached", "AWS_ENDPOINT_URL")
	long.Await("for the store")
	short.Fail(1, "timeout", "127.0.0.1:1")
}

func TestSoakClusterOnSeaweedFS(t *testing.T) {
	testenv.SoakOnly(t)
	c := newClusterOn(t, testenv.StartNATS(t).URL, testenv.StartSeaweedFS(t)).withWorkers()
	remote, local := testenv.Prose(1, 2<<20), testenv.Prose(2, 9<<20)
	inputs := []string{"--split-size=1MiB", "--reducers=3", c.put("in", testenv.Files{"a": remote}), testenv.Files{"b": local}.Write(t)}
	want := testenv.CountWords(remote, local)

	c.submit(append(inputs, c.s3("out"))...).Succeed()
	c.get("out").MustBeResult(t, want.Output(3))
	c.pipe("a", "-", c.s3("out")).Fail(1, c.s3("out"))
	c.pipe("a b a", "--overwrite", "-", c.s3("out")).Succeed()
	c.get("out").MustBeResult(t, testenv.CountWords("a b a").Output(1))
	wantText(t, c.pipe("a b a", "-", "-").Succeed(), "a\t2\nb\t1\n")
	c.awaitClean()
}
