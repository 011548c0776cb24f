// Package upload_header_only sets the Content-Length header of a request,
// which the transport ignores.
//
//golden:kernel=none fix=unsafe
package upload_header_only

import (
	"net/http"
	"os"
	"strconv"
	"time"

	"golden/rig"
)

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	req, err := http.NewRequest(http.MethodPut, e.URL, f)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Length", strconv.FormatInt(e.Size, 10))
	resp, err := (&http.Client{Timeout: time.Minute}).Do(req) // want `chunked: the request has no ContentLength.*sendfile`
	if err != nil {
		return err
	}
	return resp.Body.Close()
}
