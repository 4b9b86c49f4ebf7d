package wordmill

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/report"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/protocol/client"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/queue"
)

// Cluster says how to reach a set of workers. It holds no connection: each call makes its own.
type Cluster struct {
	// NATS is the address of NATS, such as "nats://localhost:4222". Separate several servers with commas.
	NATS string
	// Domain is the JetStream domain that holds the streams. It is needed when NATS names a leaf node.
	Domain string
	// Scratch is the place on S3 where jobs keep their working data, such as "s3://wordmill/scratch".
	Scratch string
	// Replicas is how many NATS servers keep a copy of each stream, up to 5. The default is 1.
	Replicas int

	// User and Password, or Token, or the file that Creds names, are the credentials for NATS.
	User, Password, Token, Creds string
	// CA names the certificate of the authority that signed the NATS server's certificate.
	// Cert and CertKey name a client certificate and its private key.
	CA, Cert, CertKey string
}

func (c Cluster) services() setup.Services {
	c.Replicas = cmp.Or(c.Replicas, 1)
	return setup.Services(c)
}

// Status says what has become of the job that has an ID or a Key. It does not
// wait, and a job that has failed is not an error here: see the summary's State.
func (c Cluster) Status(ctx context.Context, idOrKey string) (Summary, error) {
	return c.ask(ctx, new(notifier), func(q *queue.Queue) (job.Status, error) { return q.Find(ctx, idOrKey) })
}

// Wait waits for the end of the job that has an ID or a Key, and returns the error that
// [Count] would. If ctx ends first, the job goes on. OnStart is not called.
func (c Cluster) Wait(ctx context.Context, idOrKey string, callbacks Callbacks) (Summary, error) {
	n := &notifier{callbacks: callbacks}
	defer n.close()
	return c.ask(ctx, n, func(q *queue.Queue) (job.Status, error) {
		status, err := client.Await(ctx, q, idOrKey, n.progress)
		if err == nil && status.State != job.Succeeded {
			err = failure(status)
		}
		return status, cmp.Or(err, setup.CheckExpectation(status))
	})
}

// Cancel cancels the job that has an ID or a Key. Those who wait for the job are told the
// reason. It is no error if the job is cancelled already.
func (c Cluster) Cancel(ctx context.Context, idOrKey, reason string) (Summary, error) {
	return c.ask(ctx, new(notifier), func(q *queue.Queue) (job.Status, error) {
		return c.services().CancelJob(ctx, q, idOrKey, cmp.Or(reason, "no reason was given"))
	})
}

// Fetch copies the result of a job that has an ID or a Key to a local folder. It is for
// a job whose [Count] did not live to do that. overwrite is as in [Job].
func (c Cluster) Fetch(ctx context.Context, idOrKey, folder string, overwrite bool) (Summary, error) {
	return c.ask(ctx, new(notifier), func(q *queue.Queue) (job.Status, error) {
		return c.services().FetchJob(ctx, q, idOrKey, folder, overwrite, nil)
	})
}

// Report writes the page that [Job.Report] describes, for a job that has an ID or
// a Key and has succeeded. It needs only the right to read from NATS.
func (c Cluster) Report(ctx context.Context, idOrKey string, page io.Writer) (Summary, error) {
	return c.ask(ctx, new(notifier), func(q *queue.Queue) (job.Status, error) {
		status, p, err := q.FindResult(ctx, idOrKey)
		if err == nil {
			err = report.Write(page, status, p)
		}
		return status, err
	})
}

// ask connects to NATS for the length of one question about a job.
func (c Cluster) ask(ctx context.Context, n *notifier, question func(*queue.Queue) (job.Status, error)) (Summary, error) {
	q, err := c.connect(ctx, n)
	if err != nil {
		return Summary{}, classify(ctx, err)
	}
	defer q.Close()
	status, err := question(q)
	var s Summary
	summary.Fill(&s, status)
	return s, classify(ctx, err)
}

func (c Cluster) connect(ctx context.Context, n *notifier) (*queue.Queue, error) {
	q, err := c.services().OpenQueue(ctx, "submit", setup.ClientPatience, n.outage("NATS"))
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrInvalid) {
		err = setup.WithKind(err, ErrUnavailable)
	}
	return q, err
}
