//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestWhatAWorkerDoesNotKnowWaitsForANewerOne(t *testing.T) {
	t.Parallel()
	s := newSite(t, briskPace)
	js := s.jetStream()
	state, err := js.Stream(t.Context(), "WORDMILL_STATE")
	must(t, err)
	rewrite := func(id string, data []byte) {
		_, err := js.PublishMsg(t.Context(), &nats.Msg{Subject: "wordmill.state.job." + id, Data: data, Header: nats.Header{"Nats-Rollup": {"sub"}}})
		must(t, err)
	}

	originals := map[string][]byte{}
	for _, edit := range [][2]string{
		{`"v":1`, `"v":2`},
		{fmt.Sprint(`"rules":`, job.CurrentEdition), fmt.Sprint(`"rules":`, job.CurrentEdition+1)},
		{`"state":"running"`, `"state":"paused"`},
		{`"on_invalid":"fail"`, `"on_invalid":"guess"`},
		{`"on_invalid":"fail"`, `"on_invalid":"fail","format":"papyrus"`},
		{`"on_invalid":"fail"`, `"on_invalid":"fail","encoding":"morse"`},
		{`"tokenizer":"whitespace"`, `"tokenizer":"klingon"`},
		{`"tokenizer":"whitespace"`, `"tokenizer":"whitespace","ngram":33`},
		{`"tokenizer":"whitespace"`, `"tokenizer":"whitespace","stop_words":"../plan"`},
		{`"tokenizer":"whitespace"`, `"tokenizer":"whitespace","rhyme":true`},
		{`"tokenizer":"whitespace"`, `"regex":"(?<=a)b"`},
		{`"writing":{`, `"writing":{"format":"papyrus"`},
		{`"writing":{`, `"writing":{"compress":"origami"`},
	} {
		id := strings.TrimSpace(s.pipe("a b a", "--detach", "-", s.s3(fmt.Sprint("out", len(originals)))).Succeed())
		status, err := state.GetLastMsgForSubject(t.Context(), "wordmill.state.job."+id)
		must(t, err)
		if !bytes.Contains(status.Data, []byte(edit[0])) {
			t.Fatalf("%s is not in %s", edit[0], status.Data)
		}
		originals[id] = status.Data
		rewrite(id, bytes.Replace(status.Data, []byte(edit[0]), []byte(edit[1]), 1))
	}
	// Here a newer worker has done one of the two map tasks, and has measured something new.
	counter := strings.TrimSpace(s.pipe("a b a", "--detach", "--split-size=3", "-", s.s3("counter")).Succeed())
	_, err = js.Publish(t.Context(), "wordmill.ledger."+counter+".map-0", []byte(`{"v":1,"data":{"number":0,"attempt":1,"counters":{"rhymes":7}}}`))
	must(t, err)

	mapper := s.start("mapworker")
	s.start("reduceworker")
	for _, id := range append(slices.Collect(maps.Keys(originals)), counter) {
		left := regexp.MustCompile(`left for another worker.*` + id + `.*newer release`)
		testenv.Eventually(t, "job "+id+" is left for a newer worker", func() bool { return left.MatchString(mapper.Stderr.String()) })
	}
	s.wantHealthy()
	if record, err := s.openQueue().Status(t.Context(), job.ID(counter)); err != nil || record.Value.State != job.Running {
		t.Errorf("the job with an unknown counter is %s: %s, %v", record.Value.State, record.Value.Error, err)
	}

	// Once a worker understands the jobs, it finds them untouched and with all their tasks.
	for id, original := range originals {
		status, err := state.GetLastMsgForSubject(t.Context(), "wordmill.state.job."+id)
		must(t, err)
		if bytes.Contains(status.Data, []byte(`"ended"`)) {
			t.Errorf("a job has ended: %s", status.Data)
		}
		rewrite(id, original)
	}
	for id := range originals {
		s.wantSucceeded(id)
		s.get(strings.TrimPrefix(string(s.awaitEnd(id).Spec.Out), s.s3(""))).MustBeResult(t, testenv.CountWords("a b a").Output(1))
	}
}
