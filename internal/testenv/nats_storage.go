package testenv

import "fmt"

// NATSSyncingAlways makes the server sync each write before it answers, as a deployment should.
func NATSSyncingAlways() NATSOption {
	return func(n *NATS) {
		NATSWithConfig(fmt.Sprintf("jetstream { store_dir: %q, sync_interval: always }", n.folder))(n)
	}
}

// NATSWithStorage bounds the bytes that the server keeps on disk.
func NATSWithStorage(bytes int) NATSOption {
	return func(n *NATS) {
		NATSWithConfig(fmt.Sprintf("jetstream { store_dir: %q, max_file_store: %d }", n.folder, bytes))(n)
	}
}
