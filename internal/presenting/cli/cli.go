// Package cli holds what the commands share: parsing flags, handling signals,
// choosing an exit status, and printing for people.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/protocol/setup"
)

// The exit statuses. A signal gives exitSignal plus its number.
const (
	exitFailed = 1
	exitUsage  = 2
	exitFound  = 3 // by a job with --expect-none
	exitSignal = 128
)

// version is set by the linker in a release build.
var version string

// Version names this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// Streams are a command's standard streams.
type Streams struct {
	In io.Reader
	// Out takes results, and Err takes summaries and errors.
	Out, Err io.Writer
	// Progress takes the messages that depend on how long things take. It is
	// standard error in a real process. Tests leave it nil, so that what they
	// read from Err is the same on a slow machine.
	Progress io.Writer
}

// Command is a program: flags for kong to fill in, and what to do then.
type Command struct {
	Name, Description string
	// Flags points to a struct with a Run method, or with subcommands that have
	// one. Run may take a context.Context and Streams.
	Flags any
	// Options are any that the tags of Flags need.
	Options []kong.Option
	// UsageJSON, if set, makes the value to print for a usage error when --json was given.
	UsageJSON func(error) any
	// Advise, if set, may give a better message than the parser's for a command line that it refuses.
	Advise func(args []string) string
}

// Common is the flags that every command has.
type Common struct {
	Version kong.VersionFlag `help:"Print the version and exit."`
}

// Main runs the command as the process, and exits with its status.
func (c Command) Main() {
	delayFirstCollection()
	ctx := watchSignals()
	// A closed pipe is then an error from Write, which leaves time to clean up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	unsetEmptySettings()
	os.Exit(c.Run(ctx, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr, os.Stderr}))
}

// delayFirstCollection lets the heap reach six times Go's least goal of 4 MB before it is collected.
// Otherwise a small job spends a third of its time on that.
func delayFirstCollection() {
	const sixfold = 600
	usual := debug.SetGCPercent(sixfold)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// unsetEmptySettings removes the WORDMILL_* variables that are empty, so that their
// defaults apply. CI systems and templates pass on a missing value as an empty one.
func unsetEmptySettings() {
	for _, setting := range os.Environ() {
		if name, value, _ := strings.Cut(setting, "="); value == "" && strings.HasPrefix(name, "WORDMILL_") {
			_ = os.Unsetenv(name)
		}
	}
}

// joinSecrets writes each secret as --flag=value, or kong would quote one that starts with a dash in an error.
func joinSecrets(command *kong.Application, args []string) (joined []string) {
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		arg := args[0]
		takesSecret := slices.ContainsFunc(command.Flags, func(f *kong.Flag) bool { return "--"+f.Name == arg && f.PlaceHolder == "SECRET" })
		if takesSecret && len(args) > 1 {
			args = args[1:]
			arg += "=" + args[0]
		}
		joined = append(joined, arg)
	}
	return append(joined, args...)
}

// credentials matches the user and password of a URL, which a usage error may quote as a stray argument or a wrong value.
var credentials = regexp.MustCompile(`://.*@`)

// Run runs the command and returns its exit status.
func (c Command) Run(ctx context.Context, args []string, streams Streams) int {
	answered := false // by --help or --version
	parser := kong.Must(c.Flags, append([]kong.Option{
		kong.Name(c.Name), kong.Description(c.Description), kong.Vars{"version": c.Name + " " + Version()},
		kong.Writers(streams.Out, streams.Err), kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(streams), verbatimStrings, oneValueEach,
		kong.ConfigureHelp(kong.HelpOptions{WrapUpperBound: 100}),
	}, c.Options...)...)
	args = joinSecrets(parser.Model, flagsFirst(parser.Model, args))
	parsed, err := parser.Parse(args)
	switch {
	case answered:
		return 0
	case err != nil && c.Advise != nil && c.Advise(args) != "":
		err = Usagef("%s", c.Advise(args))
	case err != nil:
		err = Usagef("%s", credentials.ReplaceAllString(err.Error(), "://"))
	default:
		err = parsed.Run()
	}
	if err == nil {
		return 0
	}
	if isClosedPipe(err) {
		return exitSignal + int(syscall.SIGPIPE) // the reader has seen enough
	}

	status, line := exitFailed, err.Error()
	if errors.Is(err, setup.ErrInvalid) {
		if c.UsageJSON != nil && asksForJSON(args) {
			_ = PrintJSON(streams.Out, c.UsageJSON(err)) // standard error has the message too
		}
		status, line = exitUsage, fmt.Sprintf("%s (see %s --help)", line, c.Name)
	} else if signalled, ok := errors.AsType[SignalError](err); ok {
		status = exitSignal + int(signalled)
	} else if errors.Is(err, setup.ErrUnexpectedWords) {
		status = exitFound
	}
	_, _ = fmt.Fprintf(streams.Err, "%s: %s\n", c.Name, printable.Message(line))
	return status
}

// asksForJSON looks for --json in a command line that may not have been parsed to its end.
func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

// Usagef formats an error about a mistake on the command line, which gives exit status 2.
func Usagef(format string, args ...any) error { return setup.Invalidf(format, args...) }
