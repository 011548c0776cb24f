// Zcvet reports copies in which a wrapper costs sendfile, splice or
// copy_file_range.
//
// Usage:
//
//	zcvet [flags] [PACKAGES]
//	zcvet report [-format=text|github|sarif] [flags] [PACKAGES]
//	zcvet explain [flags] [FILE:LINE] [PACKAGES]
//	zcvet profile [-format=text|json] [flags] FILE [PACKAGES]
//	zcvet baseline [flags] [PACKAGES]
//	zcvet help CHECK
//	zcvet lsp
//	go vet -vettool="$(command -v zcvet)" [flags] PACKAGES
//
// Run "zcvet -help" for the checks and flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/zcvet/zcvet/internal/host/goenv"
)

// Exit codes, the same as singlechecker's.
const (
	exitClean    = 0
	exitError    = 1
	exitUsage    = 2
	exitFindings = 3
)

func main() {
	args := os.Args[1:]
	c := console{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	if len(args) == 0 {
		os.Exit(runPlain(args, c))
	}
	if run, ok := subcommands[args[0]]; ok {
		os.Exit(run(args[1:], c))
	}
	switch {
	case args[0] == "help":
		os.Exit(runHelp(args[1:], c))
	case hasFlag(args, "help") || hasFlag(args, "h"):
		usage(os.Stdout)
	case hasFlag(args, "version"):
		build := goenv.Self()
		fmt.Printf("zcvet %s %s %s/%s\n", build.Version, build.Go, runtime.GOOS, runtime.GOARCH)
	case !needsSinglechecker(args):
		os.Exit(runPlain(args, c))
	default:
		if err := prepare(args); err != nil {
			os.Exit(c.fail(err))
		}
		if slices.Equal(args, []string{"-V=full"}) {
			os.Exit(c.printToolID())
		}
		a, err := driven(args)
		if err != nil {
			os.Exit(c.fail(err))
		}
		flag.CommandLine.Usage = func() { fmt.Fprintln(os.Stderr, seeHelp) }
		singlechecker.Main(a)
	}
}

// needsSinglechecker reports whether go vet is calling, or args ask for singlechecker's debugging output.
func needsSinglechecker(args []string) bool {
	_, underVet := vetConfig(args)
	isHandshake := hasFlag(args, "V") || hasFlag(args, "flags") // go vet asks these before it starts
	return underVet || isHandshake || hasFlag(args, "debug")
}

// prepare does what singlechecker leaves undone: it refuses a toolchain that is
// too new, follows a switch of toolchain, and makes -tags work.
func prepare(args []string) error {
	switch _, underVet := vetConfig(args); {
	case hasFlag(args, "V"):
		// go vet asks this once, shows the error, and exports its own version.
		return goenv.Self().CanRead(os.Getenv("GOVERSION"))
	case hasFlag(args, "flags"), underVet:
		return nil // go vet again, which loads the packages itself
	}
	env, err := goenv.Read(context.Background(), "")
	if err != nil {
		return err
	}
	// The environment is the only way to reach singlechecker's go command.
	if tags, ok := flagValue(args, "tags"); ok {
		err = os.Setenv("GOFLAGS", env.GOFLAGS+" -tags="+strings.Join(strings.Fields(tags), ","))
	}
	if env.Switched() {
		// Else it takes the standard library's version from the go on PATH.
		bin := filepath.Join(env.GOROOT, "bin")
		err = errors.Join(err, os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")))
	}
	return errors.Join(err, goenv.Self().CanRead(env.GOVERSION))
}

func hasFlag(args []string, name string) bool {
	_, ok := flagValue(args, name)
	return ok
}

// flagValue finds the last use of a flag. singlechecker defines its flags,
// parses them and runs in one call, so there is no later moment to look.
func flagValue(args []string, name string) (value string, found bool) {
	for i, arg := range args {
		key, inline, hasInline := strings.Cut(arg, "=")
		if key != "-"+name && key != "--"+name {
			continue
		}
		value, found = inline, true
		if !hasInline && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value, found
}
