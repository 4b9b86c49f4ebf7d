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

func findQEMU(t *testing.T) string {
	// These are qemu-user's names in Debian and in conda-forge.
	qemu, err := exec.LookPath("qemu-aarch64")
	if err != nil {
		qemu, err = exec.LookPath("qemu-execve-aarch64")
	}
	if err != nil {
		testenv.Skip(t, "running the arm64 build needs qemu-aarch64 on PATH")
	}
	return qemu
}

func goForARM64(t *testing.T, args ...string) {
	command := exec.Command("go", args...)
	command.Dir, command.Env = testenv.ModuleRoot(t), append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestSlowKernelsOnARM64EqualThePortableOnes(t *testing.T) {
	goForARM64(t, "test", "-count=1", "-exec", findQEMU(t), "-run", "Edges|Kernels|TableEquals|ASet", "./internal/counting/words", "./internal/counting/count")
}

func TestSoakOutputIsHadoopsOnARM64(t *testing.T) {
	testenv.SoakOnly(t)
	qemu, submit := findQEMU(t), filepath.Join(t.TempDir(), "submit")
	goForARM64(t, "build", "-buildvcs=false", "-o", submit, "./cmd/submit")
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
