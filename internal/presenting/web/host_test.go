package web

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyItsOwnNamesAreAnswered(t *testing.T) {
	// As in a container: the connection arrives at an address that is not loopback.
	ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP("192.0.2.7"), Port: 8080})
	dashboard := New(Config{Hosts: []string{"Mill.example:443", ""}})
	for want, hosts := range map[int][]string{
		http.StatusOK: {"localhost", "LOCALHOST.:80", "127.0.0.1:18080", "[::1]:8080", "192.0.2.7:8080", "mill.example"},
		http.StatusForbidden: {
			"", ":8080", "other.example", "localhost.other.example", "127.0.0.1.other.example:8080",
			"a.mill.example", "192.0.2.8:8080", "0.0.0.0:8080",
		},
	} {
		for _, host := range hosts {
			request, response := httptest.NewRequestWithContext(ctx, http.MethodGet, "/healthz", nil), httptest.NewRecorder()
			request.Host = host
			if dashboard.ServeHTTP(response, request); response.Code != want {
				t.Errorf("Host %q gives %d, want %d", host, response.Code, want)
			}
		}
	}
}
