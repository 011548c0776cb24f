package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/zcvet/zcvet/internal/ref/bench"
)

func runBench(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	var (
		size     = flags.Int64("size", 512, "size of the large file in `MiB`")
		small    = flags.Int64("small", 16, "size of the small file in `KiB`")
		requests = flags.Int("requests", 500, "transfers of the small file in a round; a paced sender makes twice as many writes")
		rounds   = flags.Int("rounds", 5, "rounds to take the median of")
		only     = flags.String("run", "", "measure only what matches this `regexp`, by names like large-warm/discard/serve-raw")
		dir      = flags.String("dir", os.TempDir(), "`folder` for the files; a cold cache needs one on disk")
		asJSON   = flags.Bool("json", false, "write JSON in place of the tables")
		svg      = flags.String("svg", "", "also write a chart to `file`")
	)
	if err := parse(flags, "", args, stdout); err != nil {
		return err
	}
	if min(*size, *small) < 1 || min(*requests, *rounds) < 1 {
		return usagef("-size, -small, -requests and -rounds must be positive")
	}
	if max(*size, *small) > 1<<20 {
		return usagef("-size and -small must be at most %d", 1<<20)
	}
	filter, err := regexp.Compile(*only)
	if err != nil {
		return usagef("-run: %v", err)
	}
	if *svg != "" { // better to learn it now than after the run
		if _, err := os.Stat(filepath.Dir(*svg)); err != nil {
			return fmt.Errorf("-svg: %w", err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}

	report, err := bench.Run(ctx, bench.Config{
		Zcref:     self,
		Dir:       *dir,
		LargeSize: *size << 20,
		SmallSize: *small << 10,
		Requests:  *requests,
		Rounds:    *rounds,
		Filter:    filter,
		Progress:  stderr,
	})
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if err != nil {
		return err
	}
	if *asJSON {
		enc := json.NewEncoder(stdout)
		enc.SetIndent("", "\t")
		err = enc.Encode(report)
	} else {
		_, err = io.WriteString(stdout, report.Tables())
	}
	if err != nil || *svg == "" {
		return err
	}
	return os.WriteFile(*svg, []byte(report.SVG()), 0o666)
}
