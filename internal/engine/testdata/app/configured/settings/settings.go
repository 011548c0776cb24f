// Package settings has a struct whose only stream is a plain io.Writer.
package settings

import "io"

type Config struct{ Out io.Writer }

func WithOut(w io.Writer) func(*Config) { return func(c *Config) { c.Out = w } }

func New(options ...func(*Config)) *Config {
	c := new(Config)
	for _, option := range options {
		option(c)
	}
	return c
}
