package engine

import (
	"errors"
	"flag"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
)

// Options configure an analyzer. The zero value gives the defaults. Each
// option is also a flag of the analyzer.
type Options struct {
	// Checks is a comma-separated list of "default", "all" and check names,
	// with "-name" to remove one.
	Checks string
	// Go is the release of the standard library to model, such as "1.24".
	// The default is the toolchain in use.
	Go string
	// Proven keeps only the findings whose ends are both proven.
	Proven bool
	// AssumeTLS drops the findings about a ResponseWriter, for servers that
	// end TLS themselves.
	AssumeTLS bool
	// UnsafeFixes adds the fixes that need a reviewer. Each says what it may change.
	UnsafeFixes bool
}

// Validate returns an error that lists what is valid, if an option is not.
func (o Options) Validate() error {
	_, err := check.ParseSet(o.Checks)
	if o.Go != "" {
		_, versionErr := dispatch.ParseVersion(o.Go)
		err = errors.Join(err, versionErr)
	}
	return err
}

// Runs reports whether the named check is on.
func (o Options) Runs(name string) bool {
	set, _ := check.ParseSet(o.Checks)
	return set[check.Name(name)]
}

func (o *Options) register(flags *flag.FlagSet) {
	flags.Var(validated{&o.Checks, func(s string) error { return Options{Checks: s}.Validate() }},
		"checks", "the checks to run: a `list` of default, all and names, with -name to remove one")
	flags.Var(validated{&o.Go, func(s string) error { return Options{Go: s}.Validate() }},
		"go", "the `version` of the standard library to model, 1.22 or later (default: the toolchain in use)")
	flags.BoolVar(&o.Proven, "proven", o.Proven, "report only where both ends are proven")
	flags.BoolVar(&o.AssumeTLS, "assume-tls", o.AssumeTLS, "report nothing about a ResponseWriter, for servers that end TLS themselves")
	flags.BoolVar(&o.UnsafeFixes, "unsafe-fixes", o.UnsafeFixes, "also offer the fixes that need a reviewer, and say what each may change")
}

// validated is a string flag that refuses a bad value at once, not once for each package.
type validated struct {
	value    *string
	validate func(string) error
}

func (v validated) String() string {
	if v.value == nil {
		return ""
	}
	return *v.value
}

func (v validated) Set(s string) error {
	if err := v.validate(s); err != nil {
		return err
	}
	*v.value = s
	return nil
}

// A Check describes one kind of finding. Its Name is the findings' Category.
type Check struct {
	Name, Summary, URL string
	Default            bool
}

// Checks returns every check.
func Checks() []Check {
	var all []Check
	for _, c := range check.All() {
		all = append(all, Check{string(c.Name), c.Summary, c.Name.URL(), c.Default})
	}
	return all
}
