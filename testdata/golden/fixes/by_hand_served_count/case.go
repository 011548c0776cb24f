// Package by_hand_served_count counts a served file at the writer, so that the file stays bare.
//
//golden:kernel=sendfile
package by_hand_served_count

import (
	"io"
	"net/http"
	"os"
	"time"

	"golden/rig"
)

type metered struct {
	http.ResponseWriter
	add func(int64)
}

func (m metered) Write(p []byte) (int, error) {
	n, err := m.ResponseWriter.Write(p)
	m.add(int64(n))
	return n, err
}

func (m metered) ReadFrom(r io.Reader) (int64, error) {
	n, err := io.Copy(m.ResponseWriter, r)
	m.add(n)
	return n, err
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f, err := os.Open(e.File)
		if err != nil {
			return
		}
		defer f.Close()
		var sent int64
		http.ServeContent(metered{w, func(n int64) { sent += n }}, r, "payload.bin", time.Time{}, f)
		if sent != e.Size {
			os.Exit(1)
		}
	}))
}
