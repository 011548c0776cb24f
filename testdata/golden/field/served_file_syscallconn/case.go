// Package servedfilesyscallconn serves wrapped files that forward
// SyscallConn, which is the method that sendfile looks for under the file
// server's limit.
//
//golden:kernel=sendfile
package servedfilesyscallconn

import (
	"errors"
	"net/http"
	"os"
	"syscall"

	"golden/rig"
)

// unlisted is a file whose directory listing is always empty.
type unlisted struct{ http.File }

func (unlisted) Readdir(int) ([]os.FileInfo, error) { return nil, nil }

func (u unlisted) SyscallConn() (syscall.RawConn, error) {
	sc, ok := u.File.(syscall.Conn)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return sc.SyscallConn()
}

type unlistedFS struct{ http.FileSystem }

func (u unlistedFS) Open(name string) (http.File, error) {
	f, err := u.FileSystem.Open(name)
	if err != nil {
		return nil, err
	}
	return unlisted{f}, nil
}

func Run(e rig.Env) error {
	return http.ListenAndServe(e.HTTP, http.FileServer(unlistedFS{http.Dir(e.Dir)}))
}
