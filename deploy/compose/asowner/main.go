//go:build linux

// Command asowner runs a program in a folder, as the user who owns that folder:
//
//	asowner FOLDER PROGRAM [ARGUMENT...]
//
// In a container with a host folder mounted, the program can then read that
// user's files, and what it writes is theirs. A compose file cannot say this by
// itself: it does not know the user's ID, and rootless engines map IDs besides.
// Started as anyone but root, asowner leaves the user as it is.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	fmt.Fprintln(os.Stderr, "asowner:", run(os.Args[1:]))
	os.Exit(1)
}

// run returns only if it fails.
func run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: asowner FOLDER PROGRAM [ARGUMENT...]")
	}
	folder, command := args[0], args[1:]
	if os.Getuid() == 0 {
		if err := becomeOwner(folder); err != nil {
			return fmt.Errorf("cannot become the owner of %s: %w", folder, err)
		}
	}
	if err := os.Chdir(folder); err != nil {
		return err
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, command, os.Environ())
}

func becomeOwner(folder string) error {
	var info syscall.Stat_t
	if err := syscall.Stat(folder, &info); err != nil {
		return err
	}
	if err := syscall.Setgroups(nil); err != nil {
		return err
	}
	if err := syscall.Setgid(int(info.Gid)); err != nil {
		return err
	}
	return syscall.Setuid(int(info.Uid))
}
