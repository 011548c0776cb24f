// Package uploadwithlength gives the HTTP client a plain file and its length.
// The transport takes its own wrapper off again and uses sendfile.
//
//golden:kernel=sendfile
package uploadwithlength

import (
	"fmt"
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
	req, err := http.NewRequest(http.MethodPut, e.URL, f)
	if err != nil {
		return err
	}
	req.ContentLength = e.Size
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	fmt.Println(resp.Status)
	return resp.Body.Close()
}
