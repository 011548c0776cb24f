// Package uploadlimit uploads a file through io.LimitReader. The request adds
// a closer and the transport a second limit, so even one limit hides the file.
//
//golden:kernel=none
package uploadlimit

import (
	"fmt"
	"io"
	"net/http"
	"os"

	"golden/rig"
)

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	req, err := http.NewRequest(http.MethodPut, e.URL, io.LimitReader(f, e.Size)) // want `hidden: \*io.LimitedReader lies under a second limit.*sendfile`
	if err != nil {
		return err
	}
	req.ContentLength = e.Size
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	fmt.Println(resp.Status)
	return nil
}
