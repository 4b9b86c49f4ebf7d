package cli

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/store"
)

// ClientPatience is how long a person's command waits for a server that is not there.
const ClientPatience = 3 * time.Second

// Services says where NATS and scratch are. S3 itself is set by the usual AWS_* variables.
type Services struct {
	NATS     string `name:"nats" env:"WORDMILL_NATS_URL" placeholder:"URL" help:"NATS servers, such as nats://localhost:4222."`
	Scratch  string `env:"WORDMILL_SCRATCH" placeholder:"s3://BUCKET/PREFIX" help:"Where jobs keep their working data."`
	Replicas int    `env:"WORDMILL_REPLICAS" default:"1" help:"NATS servers that hold each stream: 1 to 5."`

	User     string `name:"nats-user" env:"WORDMILL_NATS_USER" placeholder:"NAME" help:"User for NATS."`
	Password string `name:"nats-password" env:"WORDMILL_NATS_PASSWORD" placeholder:"SECRET" help:"That user's password."`
	Token    string `name:"nats-token" env:"WORDMILL_NATS_TOKEN" placeholder:"SECRET" help:"Token for NATS."`
	Creds    string `name:"nats-creds" env:"WORDMILL_NATS_CREDS" placeholder:"FILE" help:"Credentials file for NATS."`
	CA       string `name:"nats-ca" env:"WORDMILL_NATS_CA" placeholder:"FILE" help:"Authority that signed the certificate of NATS."`
	Cert     string `name:"nats-cert" env:"WORDMILL_NATS_CERT" placeholder:"FILE" help:"Client certificate for NATS."`
	CertKey  string `name:"nats-key" env:"WORDMILL_NATS_KEY" placeholder:"FILE" help:"That certificate's private key."`

	// Lease is for tests, which cannot wait ten seconds for each dead worker.
	Lease time.Duration `env:"WORDMILL_LEASE" hidden:""`
}

// OpenQueue connects to NATS. With no patience it waits until NATS is there.
func (s Services) OpenQueue(ctx context.Context, name string, patience time.Duration, outage *Outage) (*queue.Queue, error) {
	const maxReplicas = 5
	access := queue.Access{
		URL: s.NATS, User: s.User, Password: s.Password, Token: s.Token,
		CredsFile: s.Creds, CAFile: s.CA, CertFile: s.Cert, KeyFile: s.CertKey,
	}
	switch err := access.Validate(); {
	case s.NATS == "":
		return nil, Usagef("--nats or WORDMILL_NATS_URL must say where NATS is")
	case err != nil:
		return nil, Usagef("--nats: %w", err)
	case s.Replicas < 1 || s.Replicas > maxReplicas:
		return nil, Usagef("--replicas must be from 1 to %d", maxReplicas)
	case (s.Cert == "") != (s.CertKey == ""):
		return nil, Usagef("--nats-cert and --nats-key go together")
	}
	if err := s.checkFiles(); err != nil {
		return nil, err
	}
	return queue.Open(ctx, queue.Config{
		Access: access, Name: name, Replicas: s.Replicas, Lease: s.Lease, Patience: patience, OnOutage: outage.Note,
	})
}

// checkFiles never repeats a value, since a file's secret content is easily given in place of its name.
func (s Services) checkFiles() error {
	for _, file := range []struct{ flag, path string }{{"creds", s.Creds}, {"ca", s.CA}, {"cert", s.Cert}, {"key", s.CertKey}} {
		if _, err := os.Stat(file.path); file.path != "" && err != nil {
			return Usagef("--nats-%s or WORDMILL_NATS_%s must be the name of a file: %w", file.flag, strings.ToUpper(file.flag), errors.Unwrap(err))
		}
	}
	return nil
}

// ScratchLocation is the --scratch setting, or "" if there is none.
func (s Services) ScratchLocation() (job.Location, error) {
	if s.Scratch == "" {
		return "", nil
	}
	scratch, err := job.ParseLocation(s.Scratch)
	if err != nil || !scratch.IsS3() {
		return "", Usagef("--scratch must be a place that all workers share, such as s3://wordmill/scratch")
	}
	return scratch, nil
}

// OpenStore reaches object stores only; a caller that may touch local files adds
// them. With no outage to tell, the store is an impatient one.
func (s Services) OpenStore(spillDir string, outage *Outage) (store.Router, error) {
	var router store.Router
	var err error
	if router.Scratch, err = s.ScratchLocation(); err != nil {
		return router, err
	}
	open := func(prefix string) (store.Store, error) {
		config, err := store.S3ConfigFromEnv(prefix)
		if err != nil {
			return nil, err
		}
		config.SpillDir, config.Impatient = spillDir, outage == nil
		if outage != nil {
			config.OnOutage = outage.Note
		}
		return store.NewS3(config)
	}
	if router.S3, err = open("AWS_"); err != nil || !store.S3EnvIsSet(scratchPrefix) {
		return router, err
	}
	if router.Scratch == "" {
		return router, Usagef("the %s* variables need --scratch, to say what they are for", scratchPrefix)
	}
	router.ScratchS3, err = open(scratchPrefix)
	return router, err
}

// scratchPrefix starts the variables that give scratch an endpoint and keys of its own.
const scratchPrefix = "WORDMILL_SCRATCH_"
