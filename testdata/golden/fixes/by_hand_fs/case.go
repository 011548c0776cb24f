// Package by_hand_fs serves a file of an fs.FS without the type that http.FS
// puts around it.
//
//golden:kernel=sendfile
package by_hand_fs

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"golden/rig"
)

func serveFrom(w http.ResponseWriter, r *http.Request, files fs.FS, name string) {
	if f, err := files.Open(name); err == nil {
		defer f.Close()
		info, err := f.Stat()
		if content, ok := f.(io.ReadSeeker); ok && err == nil && info.Mode().IsRegular() {
			http.ServeContent(w, r, name, info.ModTime(), content)
			return
		}
	}
	http.ServeFileFS(w, r, files, name) //zcvet:ignore folders and errors
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serveFrom(w, r, os.DirFS(e.Dir), strings.TrimPrefix(r.URL.Path, "/"))
	}))
}
