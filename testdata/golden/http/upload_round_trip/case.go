// Package uploadroundtrip gives a counting body straight to the transport.
//
//golden:kernel=none
package uploadroundtrip

import (
	"io"
	"net/http"
	"os"

	"golden/rig"
)

type tally struct {
	io.Reader
	n int64
}

func (t *tally) Read(p []byte) (n int, err error) {
	n, err = t.Reader.Read(p)
	t.n += int64(n)
	return
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	req, err := http.NewRequest("PUT", e.URL, &tally{Reader: f}) // want `hidden: \*tally hides the file`
	if err != nil {
		return err
	}
	req.ContentLength = e.Size
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
