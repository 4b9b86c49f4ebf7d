package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
	"github.com/wordmill/wordmill/internal/presenting/web"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
)

const (
	defaultListen = "127.0.0.1:8080"
	headerTimeout = 5 * time.Second
	idleTimeout   = time.Minute
)

// The variable is not the workers' WORDMILL_LISTEN, so that making their
// metrics public does not make the dashboard public too.
type serveCommand struct {
	output
	Listen    string   `env:"WORDMILL_DASHBOARD_LISTEN" placeholder:"HOST:PORT" help:"Serve at this address (default: 127.0.0.1:8080). There is no login, so anyone who can connect sees every job."`
	AllowHost []string `env:"WORDMILL_DASHBOARD_HOSTS" placeholder:"NAME" help:"More host names that browsers may use for the dashboard. localhost and the address of --listen are always accepted."`
	Probe     bool     `help:"Ask the dashboard at --listen whether it is ready, and exit."`
}

func (c *serveCommand) Run(ctx context.Context, f *flags, streams cli.Streams) error {
	address := cmp.Or(c.Listen, defaultListen)
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return cli.Usagef("--listen must be HOST:PORT, such as %s", defaultListen)
	}
	if c.Probe {
		return cli.Probe(ctx, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen", err)
	}
	display := cli.NewDisplay(streams.Progress, false)
	link := &natsLink{outage: display.Outage("NATS")}
	dashboard := web.New(web.Config{Hosts: append(c.AllowHost, host), Outage: link.trouble})
	server := &http.Server{Handler: dashboard, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout}
	defer server.Close()
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(server.Serve(listener)) }()

	_, port, _ := net.SplitHostPort(listener.Addr().String())
	if url := cli.LocalURL(host, port); c.JSON {
		err = cli.PrintJSON(streams.Out, map[string]string{"url": url})
	} else {
		display.Say("The dashboard is at " + url)
	}
	if err == nil {
		err = link.feed(serving, f.Services, display, dashboard)
	}
	if ctx.Err() != nil {
		return nil // a signal is the ordinary way to end
	}
	return err
}

// natsLink is the dashboard's connection, which may start before the cluster does.
type natsLink struct {
	outage *setup.Outage
	denial atomic.Pointer[error]
}

func (l *natsLink) trouble() string {
	if denial := l.denial.Load(); denial != nil {
		return (*denial).Error()
	}
	return l.outage.Cause()
}

// feed gives the dashboard a monitor, and keeps it until ctx or the connection ends.
func (l *natsLink) feed(ctx context.Context, services setup.Services, display *cli.Display, dashboard *web.Dashboard) error {
	q, err := services.OpenQueue(ctx, "jobctl serve", 0, l.outage)
	// A denied request takes seconds to fail, so this loop needs no pause.
	for ; errors.Is(err, queue.ErrDenied); q, err = services.OpenQueue(ctx, "jobctl serve", 0, l.outage) {
		if denial := explainDenial(err); l.denial.Swap(&denial) == nil {
			display.Say("waiting for the streams: " + denial.Error())
		}
	}
	if err != nil {
		return err
	}
	defer q.Close()
	l.denial.Store(nil)
	return withMonitor(q, func(m *monitor.Monitor) error {
		dashboard.Show(m)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-q.Closed():
			return errors.New("NATS has closed the connection permanently: check the credentials")
		}
	})
}
