// Package file_hashed exports a function that hashes its file on the way out,
// so the bytes are needed.
//
//golden:kernel=none
package file_hashed

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"

	"golden/rig"
)

func Send(w net.Conn, f *os.File) {
	h := sha256.New()
	_, err := io.Copy(w, io.TeeReader(f, h))
	fmt.Printf("%x %v\n", h.Sum(nil), err)
}

// Run calls Send by reflection, so Send has no caller that an analysis can see.
func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	reflect.ValueOf(Send).Call([]reflect.Value{reflect.ValueOf(conn), reflect.ValueOf(f)})
	return nil
}
