//go:build linux && !arm64

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestSoakOutputIsHadoopsOnARM64(t *testing.T) {
	testenv.SoakOnly(t)
	// These are qemu-user's names in Debian and in conda-forge.
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil {
		qemu, err = exec.LookPath("qemu-execve-aarch64")
	}
	if err != nil {
		testenv.Skip(t, "running the arm64 build needs qemu-aarch64 on PATH")
	}
	submit := filepath.Join(t.TempDir(), "submit")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", submit, "./cmd/submit")
	build.Dir, build.Env = testenv.ModuleRoot(t), append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	for _, example := range testenv.ConformanceCases(t) {
		for _, splitSize := range example.SplitSizes()[:2] {
			t.Run(example.Name+"/"+splitSize, func(t *testing.T) {
				out := filepath.Join(t.TempDir(), "out")
				command := exec.Command(qemu, slices.Concat([]string{submit, "--split-size", splitSize}, example.Flags, []string{example.In, out})...)
				command.Env = []string{"WORDMILL_SPILL_DIR=" + t.TempDir(), "AWS_ENDPOINT_URL=http://127.0.0.1:1"}
				testenv.Start(t, command).Succeed()
				testenv.ReadFiles(t, out).MustBeResult(t, example.Expected)
			})
		}
	}
}
