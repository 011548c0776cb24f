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
	"fmt"
	"os"
	"runtime"
	"strings"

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
		os.Exit(runSinglechecker(args, c))
	}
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
