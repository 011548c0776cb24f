// Package by_hand_length sets the length of a reply before its header is
// written.
//
//golden:kernel=sendfile
package by_hand_length

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"golden/rig"
)

func reply(w http.ResponseWriter, f *os.File) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	w.WriteHeader(http.StatusOK)
	_, err = io.CopyN(w, f, info.Size())
	return err
}

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Println(reply(w, f))
	}))
}
