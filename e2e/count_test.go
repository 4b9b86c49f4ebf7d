//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestOutputIsHadoops(t *testing.T) {
	t.Parallel()
	shared := newCluster(t).withWorkers()
	for _, example := range testenv.ConformanceCases(t) {
		in := shared.put("in/"+example.Name, testenv.ReadFiles(t, example.In))
		for _, splitSize := range example.SplitSizes()[:2] {
			t.Run(example.Name+"/"+splitSize, func(t *testing.T) {
				c, out := shared.in(t), "out/"+example.Name+splitSize
				c.submit(slices.Concat(example.Flags, []string{"--split-size", splitSize, in, c.s3(out)})...).Succeed()
				c.get(out).MustBeResult(t, example.Expected)
			})
		}
	}
	shared.awaitClean()
}

func TestInputsAndOutputMayBeAnywhere(t *testing.T) {
	t.Parallel()
	shared := newCluster(t).withWorkers()
	// The large file spans two chunks of the uploads, and the small ones travel in bundles.
	local := testenv.Files{"large": strings.Repeat(testenv.Prose(1, 1<<20), 9), "empty": "", "s1": "one", "s2": "two"}
	remote, piped := testenv.Files{"r": testenv.Prose(2, 50<<10)}, testenv.Prose(3, 50<<10)
	tally := testenv.CountWords(local["large"], "one two", remote["r"], piped)
	inputs := []string{"--split-size=4MiB", local.Write(t), "-", shared.put("in", remote)}

	for name, c := range map[string]*cluster{"cluster": shared, "embedded": shared.embedded()} {
		t.Run(name, func(t *testing.T) {
			c, folder := c.in(t), filepath.Join(t.TempDir(), "new", "out")
			c.pipe(piped, append(inputs, "--reducers=3", strings.Replace(c.s3(name), "s3:", "s3a:", 1))...).Succeed()
			c.get(name).MustBeResult(t, tally.Output(3))
			c.pipe(piped, append(inputs, "--reducers=2", folder)...).Succeed()
			testenv.ReadFiles(t, folder).MustBeResult(t, tally.Output(2))
			wantText(t, c.pipe(piped, append(inputs, "-")...).Succeed(), tally.String())
			c.awaitClean(name)
		})
	}
}

func TestChoosingObjects(t *testing.T) {
	t.Parallel()
	c := newCluster(t).embedded()
	root := c.put("tree", testenv.ChoiceFiles)
	for _, choice := range testenv.Choices {
		var args []string
		for _, arg := range choice.Args {
			if !strings.HasPrefix(arg, "--") {
				arg = root + "/" + arg
			}
			args = append(args, arg)
		}
		t.Run(strings.Join(choice.Args, " "), func(t *testing.T) {
			wantText(t, c.in(t).submit(append(args, "-")...).Succeed(), testenv.CountWords(choice.Words).String())
		})
	}
}

func TestSlowManySmallObjectsAreCountedApartInAFewTasks(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	const objects = 2500
	tally := testenv.Tally{}
	for i := range objects {
		word := fmt.Sprint("w", i)
		tally[word]++
		c.put("in", testenv.Files{word: word})
	}
	if s := c.summary(c.submit("--json", c.s3("in"), c.s3("out"))); s.Files != objects || s.MapTasks > 4 {
		t.Errorf("%d files took %d tasks", s.Files, s.MapTasks)
	}
	c.get("out").MustBeResult(t, tally.Output(1))
}

func TestScratchIsNotCountedWithItsBucket(t *testing.T) {
	t.Parallel()
	c := newCluster(t).withWorkers()
	c.put("scratch", testenv.Files{"jobs/20260101-000000-aaaaaaaaaa/plan/0": "\xff", "mine.txt": "mine"})
	wantText(t, c.submit(c.s3(""), "-").Succeed(), "mine\t1\n")
}

func TestProgramsStartInAnyOrder(t *testing.T) {
	t.Parallel()
	minio, server := testenv.SharedMinIO(t), testenv.StartNATS(t)
	c := newClusterOn(t, server.URL, minio).with("WORDMILL_SCRATCH=s3://made-on-demand/scratch")
	server.Kill()
	address := testenv.FreeAddress(t)
	early := c.start("reduceworker", "--listen", address)
	early.Await("waiting for NATS")
	c.start("reduceworker", "--listen", address, "--probe").Fail(1, "not ready")
	server.Restart(t)
	early.Await("worker ready")
	c.start("reduceworker", "--listen", address, "--probe").Succeed()
	early.Signal(syscall.SIGTERM)
	early.Succeed()

	submit := c.pipe("b a b", "-", "-")
	submit.Await("waiting for a map worker")
	c.start("mapworker")
	submit.Await("waiting for a reduce worker")
	c.start("reduceworker")
	wantText(t, submit.Succeed(), "a\t1\nb\t2\n")
}

func TestRefusalsOnACluster(t *testing.T) {
	t.Parallel()
	shared := newCluster(t).withWorkers()
	in := shared.put("in", testenv.Files{"a": "a"})
	bad := shared.put("bad", testenv.Files{"a": "a", "photo.jpg": "\xff\xd8"})
	held := testenv.Files{"notes": "mine"}
	shared.put("held", held)
	locked := testenv.StartNATS(t, testenv.NATSWithConfig(`authorization { user: u, password: right }`))
	nobody := testenv.FreeAddress(t)

	for name, r := range map[string]struct {
		env     string
		in, out string
		says    []string
	}{
		"missing input":     {"", shared.s3("nowhere"), "out", []string{"nowhere", "matches no files"}},
		"missing bucket":    {"", "s3://no-such-bucket/in", "out", []string{"no-such-bucket"}},
		"OUT in use":        {"", in, "held", []string{"already holds", "notes"}},
		"OUT inside input":  {"", in, "in/out", []string{"inside the input"}},
		"invalid UTF-8":     {"", bad, "out", []string{"photo.jpg", "offset 0"}},
		"wrong S3 key":      {"AWS_SECRET_ACCESS_KEY=wrong-secret", in, "out", []string{"AWS_SECRET_ACCESS_KEY"}},
		"store unreachable": {"AWS_ENDPOINT_URL=http://" + nobody, in, "out", []string{nobody, "AWS_ENDPOINT_URL"}},
		"wrong NATS key":    {"WORDMILL_NATS_URL=nats://u:wrong-secret@" + locked.Address, in, "out", []string{locked.Address, "credentials"}},
		"NATS unreachable":  {"WORDMILL_NATS_URL=nats://u:wrong-secret@" + nobody, in, "out", []string{nobody, "--nats"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := shared.in(t)
			submit := c.with(strings.Fields(r.env)...).submit("--quiet", r.in, c.s3(r.out))
			submit.Fail(1, r.says...)
			if said := submit.Stderr.String(); strings.Count(said, "\n") != 1 || strings.Contains(said, "wrong-secret") {
				t.Errorf("want one line and no secret: %q", said)
			}
			c.get("out").MustEqual(t, nil)
		})
	}
	shared.get("held").MustEqual(t, held)
	shared.awaitClean("out")
}

func TestAFileThatMayNotBeRead(t *testing.T) {
	t.Parallel()
	const nobody = 65534
	c := newCluster(t).withWorkers()
	for _, c := range []*cluster{c, c.embedded()} {
		dir := testenv.Files{"in/a": "a", "in/secret": "s"}.Write(t)
		must(t, os.Chmod(filepath.Join(dir, "in", "secret"), 0))
		command := testenv.Command(t, c.with("WORDMILL_SPILL_DIR="+dir).env, "submit", "in", "out")
		command.Dir = dir
		if os.Geteuid() == 0 { // root may read anything
			for _, folder := range []string{filepath.Dir(dir), filepath.Dir(command.Path), dir} {
				must(t, os.Chmod(folder, 0o777))
			}
			command.Env = append(command.Env, "HOME="+dir)
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		testenv.Start(t, command).Fail(1, "secret", "permission denied", "--exclude")
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Errorf("the folder holds %v", entries)
		}
	}
}
