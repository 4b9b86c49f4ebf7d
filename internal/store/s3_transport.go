package store

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// idleConnections covers a reducer that reads from many runs at once.
const idleConnections = 256

func newTransport(config *S3Config, secure bool) (*http.Transport, error) {
	// Unlike Go's default, minio-go's transport leaves gzip-encoded objects as they are.
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	if !secure || config.CABundle == "" {
		return transport, nil
	}
	bundle, err := os.ReadFile(config.CABundle)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.variable("CA_BUNDLE"), err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(bundle) {
		return nil, fmt.Errorf("%s: %s holds no PEM certificate", config.variable("CA_BUNDLE"), config.CABundle)
	}
	transport.TLSClientConfig.RootCAs = roots
	return transport, nil
}

// stallGuard ends any request on which no byte moves for a while.
type stallGuard struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (g stallGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	x := &exchange{timeout: g.timeout, cancel: cancel}
	x.timer = time.AfterFunc(g.timeout, func() { cancel(fmt.Errorf("nothing arrived for %v", g.timeout)) })
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = requestBody{request.Body, x}
	}
	response, err := g.next.RoundTrip(request)
	if err != nil {
		x.end()
		return nil, err
	}
	x.timer.Stop()
	response.Body = responseBody{response.Body, x}
	return response, nil
}

// exchange is one request and its response.
type exchange struct {
	timeout time.Duration
	timer   *time.Timer
	cancel  context.CancelCauseFunc

	// net/http may read a request's body after it has returned. The lock and the
	// flag keep it from a buffer that the caller has by then reused.
	mu    sync.Mutex
	ended bool
}

func (x *exchange) end() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.ended = true
	x.timer.Stop()
	x.cancel(nil)
}

type requestBody struct {
	io.ReadCloser
	*exchange
}

func (b requestBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ended {
		return 0, http.ErrBodyReadAfterClose
	}
	b.timer.Reset(b.timeout)
	return b.ReadCloser.Read(p)
}

type responseBody struct {
	io.ReadCloser
	*exchange
}

// Read runs the clock only while it waits, since a slow caller is no stall.
func (b responseBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.timeout)
	n, err := b.ReadCloser.Read(p)
	b.timer.Stop()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCut
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = outageError{err}
	}
	return n, err
}

func (b responseBody) Close() error {
	defer b.end()
	return b.ReadCloser.Close()
}
