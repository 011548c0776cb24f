// Package uploadnopcloser keeps the client from closing its file with
// io.NopCloser. The transport takes off one layer, its own, and the closer is
// left to hide the file.
//
//golden:kernel=none
package uploadnopcloser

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
	req, err := http.NewRequest(http.MethodPut, e.URL, io.NopCloser(f)) // want `hidden: io.NopCloser hides the .*sendfile`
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
