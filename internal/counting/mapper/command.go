package mapper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// OfCommand finds a program that runs as if the user had started it. The command is
// the path of that program or, if there is no such path, a program and its arguments.
func OfCommand(command string) (Program, error) {
	if _, err := os.Lstat(command); err == nil {
		return find(command, command)
	}
	args, err := splitCommand(command)
	if err != nil {
		return Program{}, fmt.Errorf("the mapper %q %w", command, err)
	}
	// PATH comes first, as in a shell, so that a file in the current folder cannot pose as python3.
	path, err := exec.LookPath(args[0])
	if err != nil {
		path = args[0]
	}
	p, err := find(args[0], path)
	if errors.Is(err, errMissing) && IsPlainName(args[0]) {
		err = fmt.Errorf("%w in this folder or on PATH", err)
	}
	p.name, p.args = command, args[1:]
	return p, err
}

var (
	argument      = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	quoted        = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
	shellOperator = regexp.MustCompile(`^(\|\|?|&&?|\d?>>?|<|\d?>&\d)$`)
)

// splitCommand cuts a command at the spaces that are outside single or double quotes. A
// backslash is an ordinary character, because Windows paths and regular expressions hold them.
func splitCommand(command string) (args []string, err error) {
	if strings.TrimSpace(argument.ReplaceAllString(command, "")) != "" {
		return nil, errors.New("has a quote that is not closed")
	}
	for _, arg := range argument.FindAllString(command, -1) {
		if shellOperator.MatchString(arg) {
			return nil, fmt.Errorf(`has %s, but no shell runs it: put the command in a script, or in sh -c "..."`, arg)
		}
		args = append(args, quoted.ReplaceAllString(arg, "$1$2"))
	}
	if len(args) == 0 || args[0] == "" {
		return nil, errors.New("names no program")
	}
	return args, nil
}
