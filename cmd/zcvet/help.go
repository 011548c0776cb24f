package main

import (
	"fmt"
	"strings"

	"github.com/zcvet/zcvet/internal/engine"
)

// runHelp prints the usage, or the page of a check or a subcommand.
func runHelp(args []string, c console) int {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		usage(c.out)
		return exitClean
	}
	var names []string
	for _, check := range engine.Checks() {
		names = append(names, check.Name)
		if len(args) == 1 && strings.EqualFold(args[0], check.Name) {
			fmt.Fprint(c.out, check.Page())
			return exitClean
		}
	}
	if run, ok := subcommands[args[0]]; ok && len(args) == 1 {
		return run([]string{"-help"}, c)
	}
	topic := strings.Join(args, " ")
	return c.fail(fmt.Errorf("no help on %q; want a subcommand, or one of the checks %s", topic, strings.Join(names, ", ")))
}
