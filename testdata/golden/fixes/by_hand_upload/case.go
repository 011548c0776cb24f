// Package by_hand_upload uploads a bare file with its length.
//
//golden:kernel=sendfile
package by_hand_upload

import (
	"errors"
	"net/http"
	"os"

	"golden/rig"
)

func upload(url, name string) (*http.Response, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequest(http.MethodPut, url, f)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	req.ContentLength = info.Size()
	return http.DefaultClient.Do(req) // closes f
}

func Run(e rig.Env) error {
	reply, err := upload(e.URL, e.File)
	if err != nil {
		return err
	}
	return reply.Body.Close()
}
