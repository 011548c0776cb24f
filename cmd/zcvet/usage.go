package main

import (
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
)

const commands = `Usage:

	zcvet [flags] [PACKAGES]         print one line for each finding
	zcvet report [PACKAGES]          plan how to mend each copy, or write the findings for GitHub or as SARIF
	zcvet -fix [-diff] [PACKAGES]    make the safe fixes, or only show them
	zcvet explain [PACKAGES]         show what becomes of every copy, and why
	zcvet explain FILE:LINE          the same for one copy
	zcvet profile FILE [PACKAGES]    rank the copies in a CPU profile, with the findings about each
	zcvet baseline [PACKAGES]        accept today's findings, so that only new ones are reported
	zcvet help CHECK                 print a check's page
	zcvet lsp                        serve an editor on standard input and output
	go vet -vettool="$(command -v zcvet)" [flags] PACKAGES

With no PACKAGES, zcvet checks the whole module, or the whole workspace.
`

// seeHelp follows a bad flag's error, which the whole usage would push off the screen.
const seeHelp = `Run "zcvet -help" for usage.`

func usage(w io.Writer) {
	title, doc, _ := strings.Cut(strings.TrimSpace(engine.Analyzer.Doc), "\n\n")
	fmt.Fprintf(w, "zcvet: %s\n\n%s\n%s\n\nFlags:\n", title, commands, doc)
	flags, _ := plainFlags(engine.Analyzer)
	flags.Bool("version", false, "print the version")
	printFlags(w, flags)
	fmt.Fprintln(w, "\nDefaults come from .zcvet.yml, in the working folder or above it.")
	fmt.Fprintln(w, "The exit status is 0 when clean, 3 on findings, 1 on errors and 2 on a bad flag.")
}

func printFlags(w io.Writer, flags *flag.FlagSet) {
	flags.SetOutput(w)
	flags.PrintDefaults()
}
