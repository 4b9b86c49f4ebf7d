package mapper

import (
	"os/exec"

	"golang.org/x/sys/windows"
)

// startGroup starts a command in a job object of its own, and returns a function that kills the whole group.
func startGroup(command *exec.Cmd) (kill func(), err error) {
	group, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		_ = windows.CloseHandle(group)
		return nil, err
	}
	// This fails for a process that has ended already.
	_ = command.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(group, windows.Handle(process)) })
	return func() {
		_ = windows.TerminateJobObject(group, 1)
		_ = windows.CloseHandle(group)
		_ = command.Process.Kill()
	}, nil
}
