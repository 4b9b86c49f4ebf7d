//go:build unix

package mapper

import (
	"os/exec"
	"syscall"
)

// startGroup starts a command in a process group of its own, and returns a function that kills the whole group.
func startGroup(command *exec.Cmd) (kill func(), err error) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(command.SysProcAttr)
	if err := command.Start(); err != nil {
		return nil, err
	}
	group := command.Process.Pid
	return func() {
		_ = syscall.Kill(-group, syscall.SIGKILL) // it may be empty by now
		_ = command.Process.Kill()                // it may have left the group
	}, nil
}
