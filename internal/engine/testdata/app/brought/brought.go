// Package brought has a dependency's wrapper that a run brings to one copy, and the value graph to another.
package brought

import (
	"net/http"

	"example.com/kit"
)

type reply struct {
	w http.ResponseWriter
	r *http.Request
}

var pending = make(chan *reply)

func download(w http.ResponseWriter, r *http.Request) {
	http.ServeFile(w, r, "big")
	pending <- &reply{w, r}
}

func Later() {
	next := <-pending
	http.ServeFile(next.w, next.r, "other")
}

func Serve() {
	wrap := kit.Plain()
	http.ListenAndServe("", wrap(http.HandlerFunc(download))) // want `hidden: struct{ResponseWriter} \(in example.com/kit\) has no ReadFrom.*route the download round it`
}
