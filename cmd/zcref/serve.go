package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"runtime/pprof"
	"slices"

	"github.com/zcvet/zcvet/internal/ref/refserver"
)

func runServe(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	c := newServerCommand("serve", refserver.FileModes, stdout, stderr)
	certFile := c.flags.String("cert", "", "PEM certificate `file` for mode tls (default self-signed)")
	keyFile := c.flags.String("key", "", "PEM key `file` for -cert")
	if err := c.parse("FILE", args); err != nil {
		return err
	}
	if *certFile != "" || *keyFile != "" {
		if *certFile == "" || *keyFile == "" || c.mode != refserver.TLS {
			return usagef("-cert and -key go together, with -mode tls")
		}
		cert, err := tls.LoadX509KeyPair(*certFile, *keyFile)
		if err != nil {
			return fmt.Errorf("loading the certificate: %w", err)
		}
		c.opts.Certificate = &cert
	}
	srv, err := refserver.NewFile(c.mode, c.flags.Arg(0), c.opts)
	if err != nil {
		return err
	}
	return c.serve(ctx, srv)
}

func runHTTP(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	c := newServerCommand("http", refserver.HTTPModes, stdout, stderr)
	if err := c.parse("DIR", args); err != nil {
		return err
	}
	srv, err := refserver.NewHTTP(c.mode, c.flags.Arg(0), c.opts)
	if err != nil {
		return err
	}
	return c.serve(ctx, srv)
}

func runProxy(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	c := newServerCommand("proxy", refserver.ProxyModes, stdout, stderr)
	if err := c.parse("UPSTREAM", args); err != nil {
		return err
	}
	upstream, err := refserver.ParseAddr(c.flags.Arg(0))
	if err != nil {
		return usageError{err}
	}
	if upstream == c.listen {
		return usagef("the upstream %s is the proxy's own address", upstream)
	}
	srv, err := refserver.NewProxy(c.mode, upstream, c.opts)
	if err != nil {
		return err
	}
	return c.serve(ctx, srv)
}

// A serverCommand is what serve, http and proxy have in common.
type serverCommand struct {
	flags  *flag.FlagSet
	modes  []refserver.Mode
	stdout io.Writer

	listen     refserver.Addr
	mode       refserver.Mode
	cpuProfile string
	opts       refserver.Options
}

func newServerCommand(name string, modes []refserver.Mode, stdout, stderr io.Writer) *serverCommand {
	return &serverCommand{
		flags:  flag.NewFlagSet(name, flag.ContinueOnError),
		modes:  modes,
		stdout: stdout,
		opts:   refserver.Options{Log: log.New(stderr, "", log.LstdFlags)},
	}
}

func (c *serverCommand) parse(operand string, args []string) error {
	listen := c.flags.String("listen", "127.0.0.1:8080", "`address` to listen on: host:port or unix:PATH")
	mode := c.flags.String("mode", string(refserver.Raw), "the `mode`: "+refserver.ListModes(c.modes))
	c.flags.DurationVar(&c.opts.Timeout, "timeout", refserver.DefaultTimeout, "drop a peer that takes no bytes for this long")
	c.flags.DurationVar(&c.opts.Grace, "grace", refserver.DefaultGrace, "how long transfers may go on after SIGTERM")
	c.flags.StringVar(&c.cpuProfile, "cpuprofile", "", "write a CPU profile to `file` on exit")
	err := parse(c.flags, operand, args, c.stdout)
	if err != nil {
		return err
	}
	if c.opts.Timeout <= 0 || c.opts.Grace <= 0 {
		return usagef("-timeout and -grace must be positive")
	}
	c.mode = refserver.Mode(*mode)
	if !slices.Contains(c.modes, c.mode) {
		return usagef("unknown mode %q (want one of %s)", *mode, refserver.ListModes(c.modes))
	}
	c.listen, err = refserver.ParseAddr(*listen)
	if err != nil {
		return usageError{err}
	}
	return nil
}

func (c *serverCommand) serve(ctx context.Context, srv refserver.Server) (err error) {
	ln, err := net.Listen(c.listen.Network, c.listen.Address)
	if err != nil {
		return err
	}
	defer ln.Close()
	if c.cpuProfile != "" {
		stop, startErr := startProfile(c.cpuProfile)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	// Scripts wait for this line, and learn from it what port 0 became.
	fmt.Fprintf(c.stdout, "listening on %s\n", refserver.AddrOf(ln))
	return srv.Serve(ctx, ln)
}

func startProfile(path string) (stop func() error, err error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(f); err != nil {
		f.Close()
		return nil, err
	}
	return func() error {
		pprof.StopCPUProfile()
		return f.Close()
	}, nil
}
