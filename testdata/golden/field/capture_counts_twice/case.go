// Package capturecountstwice keeps a copy of each response body, so it needs
// the bytes. Its ReadFrom hides itself to avoid recursion, then adds a count
// that Write has already added.
//
//golden:kernel=none
package capturecountstwice

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	"golden/rig"
)

type capture struct {
	http.ResponseWriter
	body bytes.Buffer
	size int64
}

func (c *capture) Write(p []byte) (int, error) {
	n, err := c.ResponseWriter.Write(p)
	c.body.Write(p[:n])
	c.size += int64(n)
	return n, err
}

type writeOnly struct{ io.Writer }

func (c *capture) ReadFrom(src io.Reader) (int64, error) {
	n, err := io.Copy(writeOnly{c}, src)
	c.size += n
	return n, err
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &capture{ResponseWriter: w}
		http.ServeFile(c, r, e.File)
		fmt.Println(c.body.Len(), c.size)
	}))
}
