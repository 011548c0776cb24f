// Package uploadwithlength uploads a bare file and sets ContentLength. The
// transport copies it to the connection under one limit.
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
	defer resp.Body.Close()
	fmt.Println(resp.Status)
	return nil
}
