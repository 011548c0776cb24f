// Package uploadprogress uploads a file of known length through a reader that
// tracks progress, which hides the file from the connection.
//
//golden:kernel=none
package uploadprogress

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"sync/atomic"

	"golden/rig"
)

type progress struct {
	r    io.Reader
	sent atomic.Int64
}

func (p *progress) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	p.sent.Add(int64(n))
	return n, err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	body := &progress{r: f} // want `hidden: \*progress hides the .*sendfile`
	req, err := http.NewRequest(http.MethodPut, e.URL, body)
	if err != nil {
		return err
	}
	req.ContentLength = e.Size
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	fmt.Println(resp.Status, body.sent.Load())
	return nil
}
