//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

// serveDashboard starts jobctl serve on a free port of loopback.
func (c *cluster) serveDashboard(args ...string) (url string, serve *testenv.Program) {
	serve = c.start("jobctl", append([]string{"serve", "--json", "--listen=127.0.0.1:0"}, args...)...)
	testenv.Eventually(c.t, "the dashboard listens", func() bool { return strings.HasSuffix(serve.Stdout.String(), "\n") })
	var said struct{ URL string }
	must(c.t, json.Unmarshal([]byte(serve.Stdout.String()), &said))
	return said.URL, serve
}

func awaitPage(t *testing.T, url, phrase string) (page string) {
	t.Helper()
	testenv.Eventually(t, url+" says "+phrase, func() bool {
		page = fetchPage(t, url)
		return strings.Contains(page, phrase)
	})
	return page
}

func TestTheDashboardAnswersOnlyReadsByItsOwnNames(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	url, serve := c.serveDashboard("--allow-host=mill.example")
	awaitPage(t, url, "No jobs yet")
	for _, try := range []struct {
		method, host, path string
		want               int
	}{
		{http.MethodGet, "localhost:1234", "/", http.StatusOK},
		{http.MethodGet, "mill.example", "/assets/live.js", http.StatusOK},
		{http.MethodGet, "other.example", "/", http.StatusForbidden},
		{http.MethodGet, "other.example", "/jobs/k", http.StatusForbidden},
		{http.MethodPost, "localhost", "/", http.StatusMethodNotAllowed},
		{http.MethodDelete, "localhost", "/jobs/k", http.StatusMethodNotAllowed},
		{http.MethodGet, "localhost", "/jobs/k", http.StatusNotFound},
		{http.MethodGet, "localhost", "/?skip=9223372036854775807", http.StatusOK},
	} {
		request, err := http.NewRequestWithContext(t.Context(), try.method, url+try.path, nil)
		must(t, err)
		request.Host = try.host
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != try.want {
			t.Errorf("%v gave %s", try, response.Status)
		}
	}

	c.start("jobctl", "serve", "--listen", strings.TrimPrefix(url, "http://")).Fail(1, "in use", "--listen")
	c.start("jobctl", "serve", "--listen=8080").Fail(2, "HOST:PORT")
	serve.Signal(syscall.SIGTERM)
	serve.Succeed()
}

func TestTheDashboardMayStartBeforeTheCluster(t *testing.T) {
	t.Parallel()
	server, admin, viewer := newGuardedCluster(t)
	server.Kill()
	url, serve := viewer.serveDashboard()
	probe := []string{"serve", "--probe", "--listen", strings.TrimPrefix(url, "http://")}
	pages := awaitPage(t, url, "NATS at "+server.Address)
	viewer.start("jobctl", probe...).Fail(1, "not ready")

	server.Restart(t)
	early := viewer.start("jobctl", "list")
	pages += awaitPage(t, url, "run jobctl init")
	early.Fail(1, "run jobctl init")
	admin.start("jobctl", "init").Succeed()
	pages += awaitPage(t, url, "No jobs yet")
	viewer.start("jobctl", probe...).Succeed()

	refused := viewer.with("WORDMILL_NATS_URL=nats://viewer:"+secret+"-not@"+server.Address).start("jobctl", "serve", "--listen=127.0.0.1:0")
	refused.Fail(1, "refused")
	wantNoSecret(t, serve, early, refused)
	if strings.Contains(pages, secret) {
		t.Errorf("a secret is shown in %s", pages)
	}
}
