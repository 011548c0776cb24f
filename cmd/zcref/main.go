// Zcref is a reference server for zero-copy I/O. It moves the same bytes with
// and without sendfile and splice, and measures the difference.
//
// Usage:
//
//	zcref serve [flags] FILE      send a file to each client
//	zcref http  [flags] DIR       serve a folder over HTTP
//	zcref proxy [flags] UPSTREAM  relay each client to another server
//	zcref bench [flags]           measure the modes side by side
//
// It exits with 1 on failure and with 2 on a wrong command line.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

const usage = `Zcref moves the same bytes with and without sendfile and splice.

Usage:
  zcref serve [flags] FILE      send a file to each client
  zcref http  [flags] DIR       serve a folder over HTTP
  zcref proxy [flags] UPSTREAM  relay each client to another server
  zcref bench [flags]           measure the modes side by side

Run "zcref COMMAND -h" for its flags.
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		fmt.Fprint(stderr, usage)
		return 2
	}
	var err error
	switch name, args := args[0], args[1:]; name {
	case "serve":
		err = runServe(ctx, args, stdout, stderr)
	case "http":
		err = runHTTP(ctx, args, stdout, stderr)
	case "proxy":
		err = runProxy(ctx, args, stdout, stderr)
	case "bench":
		err = runBench(ctx, args, stdout, stderr)
	case "help", "-h", "-help", "--help":
		fmt.Fprint(stdout, usage)
	default:
		err = usagef("unknown command %q (want serve, http, proxy or bench)", name)
	}
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	fmt.Fprintf(stderr, "zcref: %v\n", err)
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

// A usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// parse parses a command's flags and its one operand, or none if that is "".
// Help goes to stdout, and a mistake gets one line in place of the whole help.
func parse(flags *flag.FlagSet, operand string, args []string, stdout io.Writer) error {
	flags.SetOutput(io.Discard)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(stdout, "Usage: zcref %s [flags] %s\n", flags.Name(), operand)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return err
	case err != nil:
		return usageError{err}
	case operand == "" && flags.NArg() > 0:
		return usagef("%s takes only flags, not %q", flags.Name(), flags.Arg(0))
	case operand != "" && flags.NArg() != 1:
		return usagef("%s takes one %s, after its flags", flags.Name(), operand)
	}
	return nil
}
