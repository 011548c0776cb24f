// Package uploadnopcloser uploads a file behind io.NopCloser because it uses
// the file afterwards. The transport adds a wrapper of its own and takes off
// only one, so sendfile is lost.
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
	info, err := f.Stat()
	if err != nil {
		return err
	}
	fmt.Println(resp.Status, info.Size())
	return nil
}
