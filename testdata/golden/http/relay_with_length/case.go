// Package relaywithlength answers with a known length read from a TCP backend.
// The ResponseWriter hands the limited connection to TCPConn.ReadFrom.
//
//golden:kernel=splice
package relaywithlength

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"

	"golden/rig"
)

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		backend, err := net.Dial("tcp", e.Source)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer backend.Close()
		w.Header().Set("Content-Length", strconv.FormatInt(e.Size, 10))
		fmt.Println(io.CopyN(w, backend, e.Size))
	}))
}
