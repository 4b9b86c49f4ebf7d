package setup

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

// ClientPatience is how long a client waits at its start for a server whose address looks wrong.
const ClientPatience = 3 * time.Second

// Services says where NATS and scratch are. S3 itself is set by the usual AWS_* variables.
type Services struct {
	NATS     string `name:"nats" env:"WORDMILL_NATS_URL" placeholder:"URL" help:"Address of NATS, such as nats://localhost:4222. Separate several servers with commas."`
	Domain   string `name:"nats-domain" env:"WORDMILL_NATS_DOMAIN" placeholder:"NAME" help:"The JetStream domain that holds the streams. It is needed when --nats names a leaf node."`
	Scratch  string `env:"WORDMILL_SCRATCH" placeholder:"s3://BUCKET/PREFIX" help:"The place on S3 where jobs keep their working data. All workers must be able to reach it."`
	Replicas int    `env:"WORDMILL_REPLICAS" default:"1" help:"How many NATS servers keep a copy of each stream, from 1 to 5."`

	User     string `name:"nats-user" env:"WORDMILL_NATS_USER" placeholder:"NAME" help:"User name for NATS."`
	Password string `name:"nats-password" env:"WORDMILL_NATS_PASSWORD" placeholder:"SECRET" help:"Password for --nats-user."`
	Token    string `name:"nats-token" env:"WORDMILL_NATS_TOKEN" placeholder:"SECRET" help:"Token for NATS."`
	Creds    string `name:"nats-creds" env:"WORDMILL_NATS_CREDS" placeholder:"FILE" help:"Credentials file for NATS."`
	CA       string `name:"nats-ca" env:"WORDMILL_NATS_CA" placeholder:"FILE" help:"Certificate of the authority that signed the NATS server's certificate."`
	Cert     string `name:"nats-cert" env:"WORDMILL_NATS_CERT" placeholder:"FILE" help:"Client certificate for NATS."`
	CertKey  string `name:"nats-key" env:"WORDMILL_NATS_KEY" placeholder:"FILE" help:"Private key for --nats-cert."`
}

// OpenQueue connects to NATS. It waits for a server that cannot be reached for as long
// as ctx lives if patience is zero, or if ctx has a deadline, which says how long the user will wait.
func (s Services) OpenQueue(ctx context.Context, name string, patience time.Duration, outage *Outage) (*queue.Queue, error) {
	const maxReplicas = 5
	access := queue.Access{
		URL: s.NATS, Domain: s.Domain, User: s.User, Password: s.Password, Token: s.Token,
		CredsFile: s.Creds, CAFile: s.CA, CertFile: s.Cert, KeyFile: s.CertKey,
	}
	switch err := access.Validate(); {
	case s.NATS == "":
		return nil, Invalidf("the address of NATS is missing: set --nats or WORDMILL_NATS_URL")
	case err != nil:
		return nil, Invalidf("--nats: %w", err)
	case !access.ValidDomain():
		return nil, Invalidf(`--nats-domain must be one name, with no spaces and none of the characters ".*>"`)
	case s.Replicas < 1 || s.Replicas > maxReplicas:
		return nil, Invalidf("--replicas must be from 1 to %d", maxReplicas)
	case (s.Cert == "") != (s.CertKey == ""):
		return nil, Invalidf("--nats-cert and --nats-key must be given together")
	}
	if err := s.checkFiles(); err != nil {
		return nil, err
	}
	if _, limited := ctx.Deadline(); limited {
		patience = 0
	}
	// Only tests set this variable, since they cannot wait ten seconds for each dead worker.
	lease, _ := time.ParseDuration(os.Getenv("WORDMILL_LEASE"))
	return queue.Open(ctx, queue.Config{
		Access: access, Name: name, Replicas: s.Replicas, Lease: lease, Patience: patience, OnOutage: outage.Note,
	})
}

// checkFiles never repeats a value, since a file's secret content is easily given in place of its name.
func (s Services) checkFiles() error {
	for _, file := range []struct{ flag, path string }{{"creds", s.Creds}, {"ca", s.CA}, {"cert", s.Cert}, {"key", s.CertKey}} {
		if _, err := os.Stat(file.path); file.path != "" && err != nil {
			return Invalidf("--nats-%s or WORDMILL_NATS_%s must be the name of a file: %w", file.flag, strings.ToUpper(file.flag), errors.Unwrap(err))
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
		return "", Invalidf("--scratch must be a place that all workers share, such as s3://wordmill/scratch")
	}
	return scratch, nil
}

// OpenStore reaches object stores only; a caller that may touch local files adds
// them. If patience is zero, it waits even for a store whose address looks wrong. outage may be nil.
func (s Services) OpenStore(spillDir string, patience time.Duration, outage *Outage) (store.Router, error) {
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
		config.SpillDir, config.Patience = spillDir, patience
		if outage != nil {
			config.OnOutage = outage.Note
		}
		return store.NewS3(config)
	}
	if router.S3, err = open("AWS_"); err != nil || !store.S3EnvIsSet(scratchPrefix) {
		return router, err
	}
	if router.Scratch == "" {
		return router, Invalidf("the %s* variables describe the store that holds scratch, so they need --scratch", scratchPrefix)
	}
	router.ScratchS3, err = open(scratchPrefix)
	return router, err
}

// CloseStore closes the idle connections of a store from OpenStore.
func CloseStore(router store.Router) {
	for _, files := range []store.Store{router.S3, router.ScratchS3} {
		if s3, ok := files.(*store.S3); ok && s3 != nil {
			s3.Close()
		}
	}
}

// scratchPrefix starts the variables that give scratch an endpoint and keys of its own.
const scratchPrefix = "WORDMILL_SCRATCH_"
