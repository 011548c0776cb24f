// Package by_hand_framework goes round a writer that, as gin's does, holds the status back until the first Write.
//
//golden:kernel=sendfile
package by_hand_framework

import (
	"io"
	"net/http"
	"os"

	"golden/rig"
)

type direct struct{ http.ResponseWriter } // the framework's

func (d direct) ReadFrom(r io.Reader) (int64, error) {
	const headSize = 512
	head, err := io.Copy(d.ResponseWriter, io.LimitReader(r, headSize))
	if err != nil || head < headSize {
		return head, err
	}
	w := d.ResponseWriter
	if outer, ok := w.(interface{ Unwrap() http.ResponseWriter }); ok {
		w = outer.Unwrap()
	}
	n, err := io.Copy(w, r)
	return head + n, err
}

type logged struct {
	w      http.ResponseWriter
	status int
	sent   bool
}

func (l *logged) Header() http.Header         { return l.w.Header() }
func (l *logged) WriteHeader(status int)      { l.status = status }
func (l *logged) Unwrap() http.ResponseWriter { return l.w }

func (l *logged) Write(p []byte) (int, error) {
	if !l.sent {
		l.sent = true
		l.w.WriteHeader(l.status)
	}
	return l.w.Write(p)
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l := &logged{w: w}
		http.ServeFile(direct{l}, r, e.File)
		if l.status != http.StatusOK || !l.sent {
			os.Exit(1)
		}
	}))
}
