// Package echo is a plugin. It leads to one of the calls that make its parameter, which must not stand for all.
package echo

import (
	"io"
	"os"

	"example.com/app/handed/core"
)

func init() { core.Warm() }

func Handle(c *core.Conn) {
	f, _ := os.Open("big")
	io.Copy(c, f)
}
