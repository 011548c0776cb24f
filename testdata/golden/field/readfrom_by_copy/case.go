// Package readfrombycopy gives its meter a ReadFrom that calls io.Copy on the
// inner writer. The file arrives there already wrapped by its own WriteTo,
// and sendfile still recognises it.
//
//golden:kernel=sendfile
package readfrombycopy

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"golden/rig"
)

type meter struct {
	http.ResponseWriter
	sent int64
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.ResponseWriter.Write(p)
	m.sent += int64(n)
	return n, err
}

func (m *meter) ReadFrom(src io.Reader) (int64, error) {
	n, err := io.Copy(m.ResponseWriter, src)
	m.sent += n
	return n, err
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer f.Close()
		w.Header().Set("Content-Length", strconv.FormatInt(e.Size, 10))
		m := &meter{ResponseWriter: w}
		_, err = io.Copy(m, f)
		fmt.Println(m.sent, err)
	}))
}
