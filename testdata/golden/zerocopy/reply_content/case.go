// Package replycontent counts the file, and not the reply.
//
//golden:kernel=sendfile
package replycontent

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"golden/internal/zerocopy"
	"golden/rig"
)

type counter struct {
	r io.ReadSeeker
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

func (c *counter) ZeroCopySource() (any, io.Reader, func(int64)) {
	return c, c.r, func(n int64) { c.n += n }
}

func (c *counter) Seek(offset int64, whence int) (int64, error) { return c.r.Seek(offset, whence) }

func Run(e rig.Env) error {
	download := func(w http.ResponseWriter, r *http.Request) {
		src, err := os.Open(e.File)
		if err != nil {
			panic(err)
		}
		defer src.Close()
		c := &counter{r: src}
		//zcvet:require
		http.ServeContent(zerocopy.Reply(w), r, "payload.bin", time.Time{}, c)
		fmt.Println(c.n)
	}
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(download))
}
