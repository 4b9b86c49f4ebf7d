package testenv

import "fmt"

// NATSSyncingAlways makes the server sync each write before it answers, as a deployment should.
func NATSSyncingAlways() NATSOption {
	return func(n *NATS) {
		NATSWithConfig(fmt.Sprintf("jetstream { store_dir: %q, sync_interval: always }", n.folder))(n)
	}
}
