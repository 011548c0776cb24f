// Package errorbody has ResponseWriters that look at the bytes of some replies, and not at those of a file.
package errorbody

import (
	"bytes"
	"net/http"
)

type appends struct {
	http.ResponseWriter
	status int
	body   []byte
}

func (w *appends) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *appends) Write(b []byte) (int, error) {
	if w.status >= 400 {
		w.body = append(w.body, b...)
	}
	return w.ResponseWriter.Write(b)
}

func Appends(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(&appends{ResponseWriter: w}, r, "big") // want `hidden: \*appends has no ReadFrom`
}

type buffers struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (w *buffers) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *buffers) Write(b []byte) (int, error) {
	if w.status != http.StatusOK {
		w.body.Write(b)
	}
	return w.ResponseWriter.Write(b)
}

func Buffers(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(&buffers{ResponseWriter: w}, r, "big") // want `hidden: \*buffers has no ReadFrom`
}

type sniffs struct {
	http.ResponseWriter
	status int
}

func (w *sniffs) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *sniffs) Write(b []byte) (int, error) {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", http.DetectContentType(b))
	}
	return w.ResponseWriter.Write(b)
}

func Sniffs(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(&sniffs{ResponseWriter: w}, r, "big") // want `hidden: \*sniffs has no ReadFrom`
}

type caches struct {
	http.ResponseWriter
	status int
	body   []byte
}

func (w *caches) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *caches) Write(b []byte) (int, error) {
	if w.status == http.StatusOK {
		w.body = append(w.body, b...)
	}
	return w.ResponseWriter.Write(b)
}

func Caches(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(&caches{ResponseWriter: w}, r, "big")
}

type samples struct {
	http.ResponseWriter
	status, size int
	body         []byte
}

func (w *samples) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *samples) Write(b []byte) (int, error) {
	if w.size += len(b); w.size > 512 {
		w.body = append(w.body, b...)
	}
	return w.ResponseWriter.Write(b)
}

func Samples(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(&samples{ResponseWriter: w}, r, "big")
}
