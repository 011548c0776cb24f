// Conform holds zcvet to the kernel. Run it from the repository's root:
//
//	go run ./internal/lab/cmd/conform tables [-go RELEASES] [-run REGEXP] [-v]
//	go run ./internal/lab/cmd/conform golden [-go RELEASES] [-run REGEXP] [-v]
//	go run ./internal/lab/cmd/conform random [-go RELEASES] [-seed N] [-n N] [-shrink N] [-unknown] [-v]
//
// It exits with 1 if it finds a fault, and with 2 if it cannot run.
// See docs/testing.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/lab/conformance"
	"github.com/zcvet/zcvet/internal/lab/rig"
)

var errFaults = errors.New("faults were found")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if errors.Is(err, errFaults) {
		os.Exit(1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "conform:", err)
		os.Exit(2)
	}
}

// A suite checks one target. It may add programs to print.
type suite func(context.Context, conformance.Target) ([]conformance.Result, []conformance.Failure, error)

func run(ctx context.Context, args []string) error {
	suites := map[string]func(*flag.FlagSet) suite{"tables": tables, "golden": golden, "random": random}
	if len(args) == 0 || suites[args[0]] == nil {
		return errors.New("usage: conform tables|golden|random [flags]")
	}
	flags := flag.NewFlagSet("conform "+args[0], flag.ExitOnError)
	releases := flags.String("go", "", "the `releases` to check: a list of 1.N, oldest, newest and all (default: the go on PATH)")
	verbose := flags.Bool("v", false, "print every program's result")
	check := suites[args[0]](flags)
	_ = flags.Parse(args[1:]) // it exits on an error
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	targets, err := parseTargets(*releases)
	if err != nil {
		return err
	}

	var verdict error
	for _, target := range targets {
		results, failures, err := check(ctx, target)
		if err != nil {
			return err
		}
		if len(results) == 0 {
			return errors.New("no program was chosen")
		}
		printResults(results, *verbose)
		for _, f := range failures {
			fmt.Printf("\n%v\n", f)
		}
		tally := conformance.Count(results)
		fmt.Printf("%s: %v\n", cmp.Or(target.Toolchain, "go"), tally)
		if tally.Faulty > 0 {
			verdict = errFaults
		}
		// In a few programs, one unknown verdict says nothing about the rate.
		if args[0] == "random" && tally.Programs >= 100 && tally.UnknownPercent() > conformance.MaxUnknownPercent {
			fmt.Printf("more than %d%% are unknown\n", conformance.MaxUnknownPercent)
			verdict = errFaults
		}
	}
	return verdict
}

func printResults(results []conformance.Result, verbose bool) {
	for _, r := range results {
		if verbose {
			fmt.Printf("%s\t%s\t%s\t%s\n", r.Name, r.Carrier, r.Verdict, r.Reason)
		}
		for _, fault := range r.Faults {
			fmt.Printf("%s: %v\n", r.Name, fault)
		}
	}
}

func parseTargets(list string) ([]conformance.Target, error) {
	if list == "" {
		return []conformance.Target{{}}, nil
	}
	all := conformance.Releases
	named := map[string][]conformance.Target{"all": all, "oldest": all[:1], "newest": all[len(all)-1:]}
	for i, target := range all {
		named[target.Model] = all[i : i+1]
	}
	var targets []conformance.Target
	for word := range strings.SplitSeq(list, ",") {
		if named[word] == nil {
			return nil, fmt.Errorf("unknown release %q: want %s to %s, oldest, newest or all", word, all[0].Model, all[len(all)-1].Model)
		}
		targets = slices.Concat(targets, named[word])
	}
	return targets, nil
}

func filterFlag(flags *flag.FlagSet) *regexp.Regexp {
	only := new(regexp.Regexp)
	flags.TextVar(only, "run", regexp.MustCompile(""), "check only the programs whose name matches this `regexp`")
	return only
}

func tables(flags *flag.FlagSet) suite {
	only := filterFlag(flags)
	return func(ctx context.Context, target conformance.Target) ([]conformance.Result, []conformance.Failure, error) {
		results, err := conformance.Tables(ctx, target, only)
		return results, nil, err
	}
}

func golden(flags *flag.FlagSet) suite {
	only := filterFlag(flags)
	return func(ctx context.Context, target conformance.Target) ([]conformance.Result, []conformance.Failure, error) {
		m, err := rig.Open("testdata/golden")
		if err != nil {
			return nil, nil, fmt.Errorf("%w (run this from the repository's root)", err)
		}
		results, err := conformance.Golden(ctx, target, m, only)
		return results, nil, err
	}
}

func random(flags *flag.FlagSet) suite {
	c := conformance.Campaign{Progress: func(t conformance.Tally) { fmt.Fprintln(os.Stderr, "so far,", t) }}
	flags.Uint64Var(&c.FirstSeed, "seed", 1, "the first program's seed")
	flags.IntVar(&c.Count, "n", 5000, "the number of programs")
	flags.IntVar(&c.MaxShrunk, "shrink", 10, "the number of failures to shrink to minimal programs")
	flags.BoolVar(&c.ShrinkUnknown, "unknown", false, "shrink programs with an unknown verdict too")
	return func(ctx context.Context, target conformance.Target) ([]conformance.Result, []conformance.Failure, error) {
		c.Target = target
		return c.Run(ctx)
	}
}
