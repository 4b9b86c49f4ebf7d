package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/protocol/setup"
)

type sampleFlags struct {
	setup.Services
	setup.Resources
	List  []string
	Quiet bool `short:"q"`
	Show  struct {
		Wait time.Duration
	} `cmd:""`
}

func (f *sampleFlags) Run(streams Streams) error {
	_, err := fmt.Fprint(streams.Out, f.Replicas, f.List)
	return err
}

func TestAFlagTakesOneValue(t *testing.T) {
	t.Setenv("WORDMILL_REPLICAS", "2")
	run := func(args string) (int, string) {
		var said strings.Builder
		status := Command{Name: "sample", Flags: new(sampleFlags)}.Run(t.Context(), strings.Fields(args), Streams{Out: &said, Err: &said})
		return status, said.String()
	}
	for args, want := range map[string]string{
		"show":                                  "2 []",
		"show --replicas 3":                     "3 []",
		"--replicas 3 show --replicas=3":        "3 []",
		"show --memory 1KiB --memory 1024":      "2 []",
		"show --concurrency 1 --concurrency 1":  "2 []",
		"show --wait 60s --wait 1m -qq --quiet": "2 []",
		"show --list a --list b":                "2 [a b]",
	} {
		if status, got := run(args); status != 0 || got != want {
			t.Errorf("%s: got status %d and %q, want %q", args, status, got, want)
		}
	}
	for _, args := range []string{
		"--replicas 1 show --replicas 3", "--memory 1GB --memory= show", "--concurrency 1 --concurrency 2 show",
		"show --wait 1s --wait 2s", "--quiet --quiet=false show", "--nats-token hunter1 --nats-token hunter2 show",
		"--nats nats://hunter1@a --nats nats://hunter2@a show",
	} {
		flag := strings.Fields(strings.TrimPrefix(args, "show"))[0]
		if status, got := run(args); status != exitUsage || !strings.Contains(got, flag+": "+errTwoValues.Error()) || strings.Contains(got, "hunter") {
			t.Errorf("%s: got status %d and %q", args, status, got)
		}
	}
}
