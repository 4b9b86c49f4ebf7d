//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/wordmill/wordmill/internal/testenv"
)

// secret is in every password and token here, right or wrong, so that a leak is easy to see.
const secret = "s3cr3t"

func wantNoSecret(t *testing.T, programs ...*testenv.Program) {
	t.Helper()
	for _, p := range programs {
		if said := p.Stdout.String() + p.Stderr.String(); strings.Contains(said, secret) {
			t.Errorf("a secret is shown in %q", said)
		}
	}
}

// operatorSetUp makes a server configuration that trusts one account, and credentials for a user in it.
func operatorSetUp(t *testing.T) (config, credsFile string) {
	newKey := func(prefix nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, err := nkeys.CreatePair(prefix)
		must(t, err)
		public, err := pair.PublicKey()
		must(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, signer nkeys.KeyPair) string {
		token, err := claims.Encode(signer)
		must(t, err)
		return token
	}
	operator, operatorID := newKey(nkeys.PrefixByteOperator)
	account, accountID := newKey(nkeys.PrefixByteAccount)
	_, systemID := newKey(nkeys.PrefixByteAccount)
	user, userID := newKey(nkeys.PrefixByteUser)
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.DiskStorage = jwt.NoLimit

	seed, err := user.Seed()
	must(t, err)
	creds, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), account), seed)
	must(t, err)
	config = fmt.Sprintf("operator: %s\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%[2]s: %s, %s: %s}",
		sign(jwt.NewOperatorClaims(operatorID), operator), systemID, sign(jwt.NewAccountClaims(systemID), operator), accountID, sign(claims, operator))
	return config, filepath.Join(testenv.Files{"user.creds": string(creds)}.Write(t), "user.creds")
}

func TestWaysIntoNATS(t *testing.T) {
	t.Parallel()
	const passwords = `authorization { user: u, password: "` + secret + `/@" }`
	ca, otherCA := testenv.NewCA(t), testenv.NewCA(t)
	serverPair, client, stranger := ca.Issue(t, "server"), ca.Issue(t, "client"), otherCA.Issue(t, "client")
	tls := fmt.Sprintf("tls { cert_file: %q, key_file: %q, ca_file: %q, verify: true }", serverPair.CertFile, serverPair.KeyFile, ca.CertFile)
	tlsFirst := strings.Replace(tls, "verify", "handshake_first: true, verify", 1)
	certified := func(ca *testenv.CA, pair testenv.KeyPair) string {
		return fmt.Sprintf("CA=%s CERT=%s KEY=%s", ca.CertFile, pair.CertFile, pair.KeyFile)
	}
	operator, creds := operatorSetUp(t)
	_, otherCreds := operatorSetUp(t)

	for name, way := range map[string]struct{ config, right, wrong string }{
		"password":           {passwords, "USER=u PASSWORD=" + secret + "/@", "USER=u PASSWORD=" + secret},
		"password in URL":    {passwords, "URL=nats://u:" + secret + "%2F%40@ADDRESS", "URL=nats://u:" + secret + "@ADDRESS"},
		"token":              {`authorization { token: ` + secret + ` }`, "TOKEN=" + secret, "URL=" + secret + "-not@ADDRESS"},
		"credentials file":   {operator, "CREDS=" + creds, "CREDS=" + otherCreds},
		"own CA":             {tls, certified(ca, client), certified(otherCA, client)},
		"TLS first":          {tlsFirst, certified(ca, client), certified(otherCA, client)},
		"client certificate": {tls, certified(ca, client), certified(ca, stranger)},
	} {
		t.Run(name, func(t *testing.T) {
			server := testenv.StartNATS(t, testenv.NATSWithConfig(way.config))
			using := func(c *cluster, settings string) *cluster {
				for setting := range strings.FieldsSeq(strings.ReplaceAll(settings, "ADDRESS", server.Address)) {
					c = c.with("WORDMILL_NATS_" + setting)
				}
				return c
			}
			base := newClusterOn(t, server.URL, testenv.SharedMinIO(t))
			right, wrong := using(base, way.right), using(base, way.wrong)
			programs := []*testenv.Program{
				right.pipe("a", "-", "-"), wrong.pipe("a", "-", "-"), wrong.start("mapworker"),
				right.start("mapworker", "--log-level=debug"), right.start("reduceworker"), right.submit("--help"),
			}
			wantText(t, programs[0].Succeed(), "a\t1\n")
			programs[1].Fail(1, server.Address)
			programs[2].Fail(1, server.Address)
			server.Kill()
			programs[3].Await("waiting for NATS")
			wantNoSecret(t, programs...)
		})
	}
}

func TestAMalformedURLIsNotRepeated(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	for _, setting := range []string{
		"WORDMILL_NATS_URL=nats://127.0.0.1:1#" + secret + "@127.0.0.1:1", "WORDMILL_NATS_URL=nats://u:" + secret + "%zz@127.0.0.1:1",
		"AWS_ENDPOINT_URL=http://u:" + secret + "@127.0.0.1:1", "WORDMILL_SCRATCH=s3://key:" + secret + "@bucket/scratch",
	} {
		submit := c.with(setting).pipe("a", "-", "-")
		if submit.Wait() == 0 {
			t.Errorf("%s was accepted", setting)
		}
		wantNoSecret(t, submit)
	}
	submit := c.submit("s3a://key:"+secret+"@bucket/in", "-")
	submit.Fail(2, "bucket's name alone")
	wantNoSecret(t, submit)
}

func TestAMisplacedSecretIsNotRepeated(t *testing.T) {
	t.Parallel()
	// No server is needed to refuse these.
	c := (&cluster{t: t}).with("WORDMILL_NATS_URL=nats://127.0.0.1:1", "AWS_ENDPOINT_URL=http://127.0.0.1:1")
	url, content := "nats://u:"+secret+"@127.0.0.1:1", "-----BEGIN KEY-----\n"+secret
	for phrase, p := range map[string]*testenv.Program{
		"unexpected argument": c.start("mapworker", url),
		"--replicas":          c.start("jobctl", "list", "--replicas", url),
		"--limit":             c.start("jobctl", "list", "--nats-password", "-"+secret, "--limit=-1"),
		"WORDMILL_NATS_CREDS": c.with("WORDMILL_NATS_CREDS="+content).start("jobctl", "list"),
		"WORDMILL_NATS_KEY":   c.with("WORDMILL_NATS_CERT=.", "WORDMILL_NATS_KEY="+content).start("reduceworker"),
	} {
		p.Fail(2, phrase)
		wantNoSecret(t, p)
	}
}

func TestScratchMayHaveAStoreOfItsOwn(t *testing.T) {
	t.Parallel()
	local := newCluster(t)
	corpus := newClusterOn(t, local.natsURL, testenv.StartMinIO(t, testenv.MinIOWithTLS(testenv.NewCA(t))))
	both := corpus.with("WORDMILL_SCRATCH=" + local.s3("scratch"))
	for _, setting := range local.minio.Env() {
		both = both.with(strings.Replace(setting, "AWS_", "WORDMILL_SCRATCH_", 1))
	}
	in := corpus.put("in", testenv.Files{"a": "a b a"})
	submit := both.submit(in, corpus.s3("out"))
	jobID(submit)
	if len(local.get("scratch")) == 0 || len(corpus.get("scratch")) != 0 {
		t.Error("the plan is not in the scratch store alone")
	}
	both.withWorkers()
	submit.Succeed()
	corpus.get("out").MustBeResult(t, testenv.CountWords("a b a").Output(1))
	wantText(t, both.submit(in, "-").Succeed(), "a\t2\nb\t1\n")
	local.awaitClean()
}

func readDeployFile(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testenv.ModuleRoot(t), "deploy", "access", name))
	must(t, err)
	return string(data)
}

// under is the same cluster for programs that have only the rights of an S3 policy for BUCKET.
func (c *cluster) under(policy string) *cluster {
	return c.with(c.minio.KeysUnder(c.t, strings.ReplaceAll(policy, "BUCKET", c.bucket))...)
}

// startGuardedNATS starts a server with the least-privilege users, less some text of their rules.
func startGuardedNATS(t *testing.T, without string) *testenv.NATS {
	config := strings.Replace(readDeployFile(t, "nats.conf"), without, "", 1)
	for _, role := range []string{"ADMIN", "SUBMIT", "WORKER", "VIEWER"} {
		config = role + "_PASSWORD: " + secret + "\n" + config
	}
	return testenv.StartNATS(t, testenv.NATSWithConfig(config))
}

func TestFairSharesNeedOnlyTheShippedRights(t *testing.T) {
	t.Parallel()
	const right = ` "$JS.API.STREAM.MSG.DELETE.WORDMILL_TASKS",`
	for _, lacking := range []string{"", right} {
		c := newClusterOn(t, startGuardedNATS(t, lacking).URL, testenv.SharedMinIO(t)).with("WORDMILL_NATS_PASSWORD="+secret, "WORDMILL_LEASE=3s")
		c.with("WORDMILL_NATS_USER=admin").start("jobctl", "init").Succeed()
		text := strings.Repeat("word ", 20)
		var submits []*testenv.Program
		for range 2 {
			submits = append(submits, c.with("WORDMILL_NATS_USER=submit").pipe(text, "--split-size=5", "-", "-"))
			jobID(submits[len(submits)-1])
		}
		mapper := c.with("WORDMILL_NATS_USER=worker").start("mapworker")
		c.with("WORDMILL_NATS_USER=worker").start("reduceworker")
		for _, submit := range submits {
			wantText(t, submit.Succeed(), "word\t20\n")
		}
		if log := mapper.Stderr.String(); strings.Contains(log, "no fair shares") != (lacking != "") {
			t.Errorf("without %q, the worker wrote:\n%s", lacking, log)
		}
	}
}

func TestTheLeastPrivilegesSuffice(t *testing.T) {
	t.Parallel()
	root := newClusterOn(t, startGuardedNATS(t, "").URL, testenv.SharedMinIO(t))
	limited := root.under(readDeployFile(t, "s3-policy.json"))
	as := func(user string) *cluster {
		return limited.with("WORDMILL_NATS_USER="+user, "WORDMILL_NATS_PASSWORD="+secret)
	}
	in := root.put("corpus/2026", testenv.Files{"a": "a b a"})
	want := testenv.CountWords("a b a")

	as("admin").start("jobctl", "init").Succeed()
	as("submit").submit("--detach", "--key=doomed", in, root.s3("counts/never")).Succeed()
	as("viewer").start("jobctl", "cancel", "doomed").Fail(1, "Permissions Violation")
	as("submit").start("jobctl", "cancel", "doomed").Succeed()

	workers := []*testenv.Program{as("worker").start("mapworker"), as("worker").start("reduceworker")}
	for range 2 {
		as("submit").submit("--key=k", "--reducers=2", in, root.s3("counts/1")).Succeed()
	}
	root.get("counts/1").MustBeResult(t, want.Output(2))
	wantText(t, as("submit").pipe("a b a", "-", "-").Succeed(), want.String())
	// In a job that prunes, it is a worker that queues the map tasks.
	large := strings.Repeat("the old mill turns slowly\n", 1<<20)
	if s := root.summary(as("submit").pipe(large, "--json", "--ngram=5", "--top=1", "-", root.s3("counts/2"))); !s.Pruned || s.Written != 1 {
		t.Errorf("got %+v", s)
	}
	as("viewer").start("jobctl", "status", "k").Succeed()
	as("viewer").start("jobctl", "list").Succeed()
	as("viewer").start("jobctl", "wait", "k").Succeed()
	for _, worker := range workers {
		if log := worker.Stderr.String(); strings.Contains(log, "WARN") {
			t.Errorf("a worker lacks some right:\n%s", log)
		}
	}
	testenv.Eventually(t, "scratch is cleaned", func() bool { return len(root.minio.Keys(t, root.bucket, "scratch/jobs/")) == 0 })

	as("submit").submit(in, root.s3("corpus/out")).Fail(1, "corpus/out", "denied")
	as("submit").submit("--overwrite", in, root.s3("counts/1")).Fail(1, "denied")
	as("worker").submit(in, "-").Fail(1, "Permissions Violation")
	root.get("counts/1").MustBeResult(t, want.Output(2))
}
