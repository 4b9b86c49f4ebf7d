package testenv

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var binaries struct {
	sync.Mutex
	folder string
}

// Binaries builds ./cmd/... once, without the race detector, and returns the programs' folder.
func Binaries(t testing.TB) string {
	t.Helper()
	binaries.Lock()
	defer binaries.Unlock()
	if binaries.folder == "" {
		folder := sharedFolder(t)
		runGo(t, "build", "-race=false", "-buildvcs=false", "-o", folder+string(filepath.Separator), "./cmd/...")
		binaries.folder = folder
	}
	return binaries.folder
}

// packageFolder is where go test starts a test binary, before any test moves away.
var packageFolder, _ = filepath.Abs(".")

// ModuleRoot returns the folder that holds go.mod.
func ModuleRoot(t testing.TB) string {
	t.Helper()
	return filepath.Dir(output(t, packageFolder, "go", "env", "GOMOD"))
}

func runGo(t testing.TB, args ...string) string {
	t.Helper()
	return output(t, ModuleRoot(t), "go", args...)
}

func output(t testing.TB, folder, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = folder, &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}
