package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	probeTimeout = 3 * time.Second
	// maxReason is how many bytes of an unready server's answer are shown.
	maxReason = 1024
)

// LocalURL returns the URL at which this machine reaches a server that listens on host and port.
func LocalURL(host, port string) string {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Probe asks the server at address whether it is ready. It is the health check
// for a container image that has no curl or wget.
func Probe(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return Usagef("--probe needs --listen HOST:PORT")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, LocalURL(host, port)+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Timeout: probeTimeout}).Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, maxReason)) // The status alone decides.
		err = fmt.Errorf("%s is not ready: %s", address, bytes.TrimSpace(reason))
	}
	return errors.Join(err, response.Body.Close())
}
