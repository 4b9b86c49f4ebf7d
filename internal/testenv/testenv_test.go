package testenv

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func connect(t *testing.T, url string, options ...nats.Option) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(url, append(options, nats.NoReconnect())...)
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	return js
}

func TestNATSKeepsItsDataOverARestart(t *testing.T) {
	t.Parallel()
	for _, start := range []func(testing.TB, ...NATSOption) *NATS{StartNATS, StartNATSProcess} {
		server := start(t)
		_, err := connect(t, server.URL).CreateStream(t.Context(), jetstream.StreamConfig{Name: "kept"})
		must(t, err)
		server.Kill()
		if _, err := nats.Connect(server.URL); err == nil {
			t.Fatal("a killed server answers")
		}
		server.Restart(t)
		_, err = connect(t, server.URL).Stream(t.Context(), "kept")
		must(t, err)
	}
}

func TestNATSClusterOutlivesItsLeader(t *testing.T) {
	t.Parallel()
	cluster := StartNATSCluster(t)
	js := connect(t, cluster.URL)
	// A young cluster may leave a request unanswered, so it is asked again, as Wordmill would.
	Eventually(t, "a stream is on all three nodes", func() bool {
		_, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "kept", Replicas: 3})
		if errors.Is(err, context.DeadlineExceeded) {
			return false
		}
		must(t, err)
		return true
	})
	first := cluster.Leader(t)
	first.Kill()
	if second := cluster.Leader(t); second == first || cluster.Node(t, second.name) != second {
		t.Errorf("%s leads after %s was killed", second.name, first.name)
	}
}

func TestCertificatesSuitServerAndClient(t *testing.T) {
	t.Parallel()
	ca := NewCA(t)
	own, client := ca.Issue(t, "server"), ca.Issue(t, "client")
	server := StartNATS(t, NATSWithConfig(fmt.Sprintf(
		"tls { cert_file: %q, key_file: %q, ca_file: %q, verify: true }", own.CertFile, own.KeyFile, ca.CertFile)))
	connect(t, server.URL, nats.RootCAs(ca.CertFile), nats.ClientCert(client.CertFile, client.KeyFile))
	if _, err := nats.Connect(server.URL, nats.RootCAs(ca.CertFile)); err == nil {
		t.Error("the server took a client without a certificate")
	}
}

func TestTCPProxyStallsAndCuts(t *testing.T) {
	t.Parallel()
	proxy := StartTCPProxy(t, StartNATS(t).URL)
	closed := make(chan struct{})
	conn := connect(t, proxy.URL, nats.ClosedHandler(func(*nats.Conn) { close(closed) })).Conn()
	proxy.Stall()
	if err := conn.FlushTimeout(50 * time.Millisecond); !errors.Is(err, nats.ErrTimeout) {
		t.Errorf("a ping through a stalled proxy gave %v", err)
	}
	proxy.Resume()
	must(t, conn.Flush())
	proxy.Cut()
	<-closed
	connect(t, proxy.URL)
}
