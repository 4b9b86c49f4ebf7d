// Package embedded runs a JetStream server inside the process, with no
// listener. It is a package of its own so that the workers do not link it.
package embedded

import (
	"errors"
	"fmt"
	"math"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/wordmill/wordmill/internal/support/spill"
)

// Server serves in-process connections only.
type Server struct{ *server.Server }

// Start runs a server that keeps its few files in dir.
func Start(dir string) (Server, error) {
	s, err := server.NewServer(&server.Options{
		DontListen: true,
		// Otherwise the server would answer Ctrl-C by exiting with status 0.
		NoSigs:             true,
		NoLog:              true,
		JetStream:          true,
		JetStreamMaxMemory: math.MaxInt64,
		StoreDir:           dir,
	})
	if err != nil {
		return Server{}, fmt.Errorf("starting the embedded queue: %w", err)
	}
	// With no listener to open, Start returns once JetStream is ready.
	s.Start()
	if !s.JetStreamEnabled() {
		s.Shutdown()
		return Server{}, spill.ExplainWriteError(dir, errors.New("the embedded queue cannot write to "+dir))
	}
	return Server{s}, nil
}

// Stop ends the server and waits for it.
func (s Server) Stop() {
	// Shutdown alone sleeps for 50 ms after telling the open pulls that it is going.
	_ = s.ShutdownJetStream()
	s.Shutdown()
	s.WaitForShutdown()
}
