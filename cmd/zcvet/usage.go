package main

import (
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/zcvet/zcvet/analyzer"
)

const commands = `Usage:

	zcvet [flags] PACKAGES           print one line for each finding
	zcvet report [flags] PACKAGES    show findings with their source, or write them for GitHub or as SARIF
	zcvet explain [flags] PACKAGES   show what becomes of every copy, and why
	zcvet lsp                        serve an editor on standard input and output
	go vet -vettool="$(command -v zcvet)" [flags] PACKAGES
`

// usage stands in for singlechecker's, which lists flags that do nothing and
// counts -tags among them.
func usage(w io.Writer) {
	title, doc, _ := strings.Cut(strings.TrimSpace(analyzer.Analyzer.Doc), "\n\n")
	fmt.Fprintf(w, "zcvet: %s\n\n%s\n%s\n\nFlags:\n", title, commands, doc)
	flags, _ := analysisFlags("zcvet", analyzer.Analyzer)
	flags.Bool("fix", false, "apply the suggested fixes")
	flags.Bool("diff", false, "with -fix, print a unified diff and change no file")
	flags.Bool("json", false, "print findings as JSON, and exit 0 unless there is an error")
	flags.Int("c", 0, "show each finding's source with this many `lines` around it")
	flags.Bool("test", true, "also load test files")
	flags.Bool("version", false, "print the version")
	printFlags(w, flags)
	fmt.Fprintln(w, "\nThe exit status is 0 when clean, 3 on findings, 1 on errors and 2 on a bad flag.")
}

func printFlags(w io.Writer, flags *flag.FlagSet) {
	flags.SetOutput(w)
	flags.PrintDefaults()
}
