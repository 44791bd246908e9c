// Command mgvision runs the mgvision elements on pictures and videos.
package main

import "C" // for limit.c

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/compute/cpu"
)

// Exit statuses. After a signal it is 128 plus the signal's number, as in a shell.
const (
	exitFailure = 1
	exitUsage   = 2
	exitSignal  = 128
)

func main() {
	signal.Ignore(syscall.SIGXFSZ) // a write past the file size limit then fails like any other
	cpu.SpareProcessor()
	os.Exit(run(untilSignal(), os.Args, os.Stdout, os.Stderr))
}

// interruption is the cause of a context that a signal ended.
type interruption syscall.Signal

func (i interruption) Error() string { return syscall.Signal(i).String() }

// untilSignal returns a context that ends at Ctrl-C, a hang-up or SIGTERM.
func untilSignal() context.Context {
	// More signals are absorbed for this long, so that an impatient second
	// Ctrl-C does not cut the clean-up short.
	const grace = 5 * time.Second
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		cancel(interruption((<-signals).(syscall.Signal)))
		time.Sleep(grace)
		signal.Stop(signals)
	}()
	return ctx
}

// run is the whole tool, and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	app, err := newApp(stdout, stderr)
	if err == nil {
		err = app.RunContext(ctx, flagsFirst(app, args))
	}
	if err == nil {
		return 0
	}
	if cause, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		say(stderr, "interrupted; no unfinished file is left")
		return exitSignal + int(cause)
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		say(stderr, line)
	}
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailure
}

// say writes one line that is not a result.
func say(stderr io.Writer, line string) {
	_, _ = fmt.Fprintln(stderr, "mgvision:", line) // there is nowhere else to complain
}

func newApp(stdout, stderr io.Writer) (*cli.App, error) {
	if err := elements.Register(); err != nil {
		return nil, err
	}
	commands := []*cli.Command{demoCommand()}
	for _, describe := range []func() (*cli.Command, error){
		denoiseCommand, stabilizeCommand, framerateCommand, flowCommand, trainCommand, matchCommand, watchCommand, scanCommand,
	} {
		command, err := describe()
		if err != nil {
			return nil, err
		}
		commands = append(commands, command)
	}
	app := &cli.App{
		Name:      "mgvision",
		Usage:     "multigrid computer vision for pictures and video",
		Version:   elements.Version,
		Writer:    stdout,
		ErrWriter: stderr,
		Commands:  append(commands, benchCommand(), doctorCommand(), generateCommand()),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return usageError{command: "mgvision", problem: fmt.Sprintf("there is no command %q", c.Args().First())}
			}
			return cli.ShowAppHelp(c)
		},
		OnUsageError:   onUsageError,
		ExitErrHandler: func(*cli.Context, error) {}, // run reports errors and picks the status
	}
	for _, command := range app.Commands {
		command.OnUsageError = onUsageError
		command.HideHelpCommand = true // or a file could not be called "help" or "h"
	}
	return app, nil
}
