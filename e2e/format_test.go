//go:build unix

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/nats-io/nats.go"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// snapshot is what NATS and the store held when jobs of some release were under way: statuses, claims,
// keys, tasks, commits, profiles, uploads, plans, runs, sketches, rankings, indexes and results.
// A snapshot is never made anew, since it stands for what users have stored.
type snapshot struct {
	// Jobs are by their OUT.
	Jobs     map[string]job.ID `json:"jobs"`
	Messages []storedMessage   `json:"messages"`
	Objects  map[string][]byte `json:"objects"`
	// Outputs are what that release's workers went on to write, by OUT. For a job that had ended, they are that release's sum of its result.
	Outputs map[string]testenv.Files `json:"outputs"`
}

type storedMessage struct {
	Subject string `json:"subject"`
	Seal    string `json:"seal,omitempty"`
	Data    string `json:"data"`
}

const (
	storedBucket = "stored"
	storedText   = "the mill turns and the wheel turns\nwater turns the wheel\n"
)

// restore puts a snapshot on servers of their own, with no workers yet.
func restore(t *testing.T, path string) (*site, snapshot) {
	data, err := os.ReadFile(path)
	must(t, err)
	var stored snapshot
	must(t, json.Unmarshal(data, &stored))

	s := (&site{pace: fullPace}).on(newClusterOn(t, testenv.StartNATS(t).URL, testenv.StartMinIO(t)))
	ctx, q, js := t.Context(), s.openQueue(), s.jetStream()
	s.bucket = storedBucket
	s.cluster = s.with("WORDMILL_SCRATCH=" + s.s3("scratch"))
	must(t, s.minio.Client.MakeBucket(ctx, storedBucket, minio.MakeBucketOptions{}))
	for key, content := range stored.Objects {
		s.minio.Put(t, storedBucket, key, content)
	}
	for _, id := range stored.Jobs {
		must(t, q.CreateLedger(ctx, id))
	}
	for _, m := range stored.Messages {
		_, err := js.PublishMsg(ctx, &nats.Msg{Subject: m.Subject, Header: nats.Header{"Wordmill-Seal": {m.Seal}}, Data: []byte(m.Data)})
		must(t, err)
	}
	return s, stored
}

// wantKeysHeld repeats the command of each stored job, which must attach to that job.
func (s *site) wantKeysHeld(stored snapshot, commands map[string]storedCommand) {
	for name, command := range commands {
		retry := s.submit(command.args(s.t, "--detach", "--key="+name, s.s3(name))...)
		if command.changedList != "" {
			retry.Fail(1, "differs from it in "+command.changedList+":")
		} else {
			wantText(s.t, retry.Succeed(), string(stored.Jobs[name])+"\n")
		}
	}
}

func TestAJobOfAnEarlierEditionIsFinishedFromItsRunsUnlessItIsHalfCounted(t *testing.T) {
	t.Parallel()
	s, stored := restore(t, "testdata/format-1.json")
	if holder, err := s.openQueue().KeyHolder(t.Context(), "stored"); holder != stored.Jobs["mapping"] {
		t.Errorf("the key belongs to %q, %v", holder, err)
	}
	s.pipe("rival", "-", s.s3("reducing")).Fail(1, "is being written by job "+string(stored.Jobs["reducing"]))

	s.withWorkers()
	tally := testenv.CountWords(storedText)
	for out, want := range map[string]testenv.Files{"reducing": tally.Output(2), "ranking": tally.RankedOutput()} {
		s.wantSucceeded(string(stored.Jobs[out]))
		s.get(out).MustEqual(t, want)
	}
	s.start("jobctl", "wait", string(stored.Jobs["mapping"])).Fail(1, "submit it again")
	s.get("mapping").MustEqual(t, testenv.Files{})
	s.awaitClean()
}

func TestAJobOfAnEarlierEditionThatHasNotBegunIsCountedByTodaysRules(t *testing.T) {
	t.Parallel()
	s, stored := restore(t, "testdata/format-1-rules.json")
	s.wantKeysHeld(stored, commandsOfEdition1)
	s.withWorkers()
	for name, command := range commandsOfEdition1 {
		if command.refusal != "" {
			s.start("jobctl", "wait", name).Fail(1, command.refusal)
			continue
		}
		s.wantSucceeded(string(stored.Jobs[name]))
		if command.changedList != "" {
			continue // The job has its list as it was read when the job was submitted.
		}
		out := filepath.Join(t.TempDir(), "out")
		s.embedded().submit(command.args(t, out)...).Succeed()
		today := testenv.ReadFiles(t, out).WithoutManifest()
		s.get(name).MustEqual(t, today)
		if maps.Equal(today, stored.Outputs[name]) {
			t.Errorf("%s gives the same counts in both editions, so it shows nothing", name)
		}
	}
	s.awaitClean()
}

func TestAllThatEdition2HasStoredStillOpens(t *testing.T) {
	t.Parallel()
	s, stored := restore(t, "testdata/format-1-edition-2.json")
	s.wantKeysHeld(stored, commandsOfEdition2)
	s.withWorkers()
	for name, id := range stored.Jobs {
		if slices.Contains([]string{"half-mapped", "sketched", "filtered"}, name) {
			s.start("jobctl", "wait", string(id)).Fail(1, "submit it again")
			s.get(name).MustEqual(t, nil)
			continue
		}
		s.wantSucceeded(string(id))
		sum, hadEnded := stored.Outputs[name]["summed"]
		if !hadEnded {
			s.get(name).MustEqual(t, stored.Outputs[name])
			continue
		}
		wantText(t, s.embedded().submit("--input-format=counts", s.s3(name), "-").Succeed(), sum)
		path := filepath.Join(t.TempDir(), "report.html")
		s.start("jobctl", "report", name, path).Succeed()
		page, err := os.ReadFile(path)
		must(t, err)
		wantShown(t, string(page), "<bdi>turns</bdi>", "To cover 99%")
	}
}
