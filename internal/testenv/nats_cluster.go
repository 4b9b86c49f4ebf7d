package testenv

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

// NATSCluster is three server processes that share one JetStream.
type NATSCluster struct {
	// URL lists every node, with commas between.
	URL   string
	Nodes []*NATS
}

// StartNATSCluster returns once the cluster can place a stream on all three nodes.
func StartNATSCluster(t testing.TB, options ...NATSOption) *NATSCluster {
	t.Helper()
	program := natsProgram(t)
	routes := []string{FreeAddress(t), FreeAddress(t), FreeAddress(t)}
	cluster := &NATSCluster{}
	var urls []string
	for i, route := range routes {
		config := fmt.Sprintf(`cluster { name: test, listen: %q, routes: ["nats://%s"] }`, route, strings.Join(routes, `", "nats://`))
		node := newNATS(t, fmt.Sprint("nats-", i), program, append(slices.Clip(options), NATSWithConfig(config)))
		node.launch(t)
		cluster.Nodes, urls = append(cluster.Nodes, node), append(urls, node.URL)
	}
	cluster.URL = strings.Join(urls, ",")
	for _, node := range cluster.Nodes {
		node.awaitHealth(t)
	}
	cluster.awaitLeader(t, len(routes)-1)
	return cluster
}

// Leader waits for a running node to lead JetStream, and returns it.
func (c *NATSCluster) Leader(t testing.TB) *NATS {
	t.Helper()
	return c.awaitLeader(t, 0)
}

// Node finds a server by the name that a stream's or consumer's cluster information gives.
func (c *NATSCluster) Node(t testing.TB, name string) *NATS {
	t.Helper()
	i := slices.IndexFunc(c.Nodes, func(node *NATS) bool { return node.name == name })
	if i < 0 {
		t.Fatalf("the cluster has no node %q", name)
	}
	return c.Nodes[i]
}

func (c *NATSCluster) awaitLeader(t testing.TB, followers int) (leader *NATS) {
	t.Helper()
	running := slices.DeleteFunc(slices.Clone(c.Nodes), func(node *NATS) bool { return node.process == nil })
	if len(running) == 0 {
		t.Fatal("no node of the cluster runs")
	}
	running[0].process.await(t, func() error {
		for _, node := range running {
			var info server.JSInfo
			if node.monitor("/jsz", &info) != nil || info.Meta == nil || info.Meta.Leader != node.name {
				continue
			}
			current := slices.DeleteFunc(info.Meta.Replicas, func(peer *server.PeerInfo) bool { return !peer.Current || peer.Offline })
			if len(current) >= followers {
				leader = node
				return nil
			}
		}
		return errors.New("JetStream has no leader")
	})
	return leader
}
