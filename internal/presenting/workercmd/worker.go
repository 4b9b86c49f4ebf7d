// Package workercmd is the program behind mapworker and reduceworker: its flags,
// its log, and its health and metrics endpoints.
package workercmd

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/cli"
	"github.com/wordmill/wordmill/internal/protocol/lifecycle"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/protocol/worker"
)

// New returns mapworker or reduceworker, which differ only in the tasks that they take.
func New(kind job.Kind, description string) cli.Command {
	return cli.Command{Name: string(kind) + "worker", Description: description, Flags: &flags{kind: kind}}
}

type flags struct {
	cli.Common
	setup.Services  `group:"Services"`
	setup.Resources `group:"Resources"`

	Grace     time.Duration `env:"WORDMILL_GRACE" default:"20s" help:"How long running tasks may go on after SIGTERM. Those that do not finish go back to the queue."`
	LongGrace time.Duration `env:"WORDMILL_LONG_GRACE" placeholder:"DURATION" help:"The same for a task that is being retried, so that repeated scale-ins cannot keep a long task from finishing (default: --grace)."`
	MapperDir string        `env:"WORDMILL_MAPPER_DIR" placeholder:"DIR" help:"Folder of the programs that a job may name with --mapper. Only mapworker uses it. Without it, no mapper may run."`
	Listen    string        `env:"WORDMILL_LISTEN" placeholder:"HOST:PORT" help:"Serve /healthz, /readyz and /metrics at this address."`
	Probe     bool          `help:"Ask the worker at --listen whether it is ready, and exit."`
	LogFormat string        `env:"WORDMILL_LOG_FORMAT" enum:"text,json" default:"text" help:"Format of the log: text or json."`
	LogLevel  slog.Level    `env:"WORDMILL_LOG_LEVEL" default:"info" help:"The lowest level that is logged: debug, info, warn or error."`

	kind job.Kind
}

// Run works until a signal comes, which is the ordinary way for a worker to end.
func (f *flags) Run(ctx context.Context, streams cli.Streams) error {
	if f.Probe {
		return cli.Probe(ctx, f.Listen)
	}
	if f.Grace < 0 || f.LongGrace < 0 {
		return cli.Usagef("--grace and --long-grace must not be negative")
	}
	config, err := f.Allot()
	if err != nil {
		return err
	}
	f.LimitProcessMemory()
	if info, err := os.Stat(f.MapperDir); f.MapperDir != "" && (err != nil || !info.IsDir()) {
		return cli.Usagef("--mapper-dir %s is not a folder", f.MapperDir)
	}
	log := f.newLog(streams).With("worker", config.Name)
	natsOutage, storeOutage := loggedOutage(log, "NATS"), loggedOutage(log, "the store")
	files, err := f.OpenStore(f.SpillDir, 0, storeOutage)
	if err != nil {
		return err
	}
	health := &health{stopping: ctx.Done()}
	metrics := newMetrics(f.kind, config.Concurrency, health, natsOutage, storeOutage)
	if err := health.serve(ctx, f.Listen, metrics); err != nil {
		return err
	}
	defer health.close()

	q, err := f.OpenQueue(ctx, string(f.kind)+"worker "+config.Name, 0, natsOutage)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer q.Close()

	observe := func(event job.Event) {
		q.Record(event)
		metrics.observe(event)
	}
	config.MapperDir, config.Scratch, config.BackupAfter = f.MapperDir, files.Scratch, backupAfter()
	config.Kinds, config.Version = []job.Kind{f.kind}, cli.Version()
	config.Grace, config.LongGrace = f.Grace, f.LongGrace
	config.Log, config.Observe, config.StoreOutage = log, observe, storeOutage.Cause
	log.Info("worker ready", "kind", f.kind, "version", cli.Version(),
		"concurrency", config.Concurrency, "task_memory", setup.Size(config.TaskMemory).String())
	defer log.Info("worker stopped")

	system := lifecycle.System{Queue: q, Store: files}
	w := worker.New(system, config)
	health.watch(q, w)
	var sweeping sync.WaitGroup
	defer sweeping.Wait()
	sweepCtx, stopSweeping := context.WithCancel(ctx)
	defer stopSweeping()
	sweeping.Go(func() {
		system.NewSweep(files.Scratch).Repeat(sweepCtx, config.Name, w.CanUseStore, func(err error) { log.Warn("sweep incomplete", "error", err) })
	})
	return w.Run(ctx)
}

// backupAfter has a variable for tests only, as the lease has.
func backupAfter() time.Duration {
	after, _ := time.ParseDuration(os.Getenv("WORDMILL_BACKUP_AFTER"))
	return cmp.Or(max(after, 0), worker.DefaultBackupAfter)
}

func (f *flags) newLog(streams cli.Streams) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	if f.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(streams.Err, options))
	}
	return slog.New(slog.NewTextHandler(streams.Err, options))
}

func loggedOutage(log *slog.Logger, service string) *setup.Outage {
	return &setup.Outage{Tell: func(cause error) {
		if cause == nil {
			log.Info(service + " is back")
		} else {
			log.Warn("waiting for "+service, "error", cause)
		}
	}}
}
