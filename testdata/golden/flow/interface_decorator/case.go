// Package interface_decorator opens a blob through a store interface. The
// logging store in front of the disk store wraps the file that it is given.
//
//golden:kernel=none
package interface_decorator

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"golden/rig"
)

type store interface {
	open(key string) (io.ReadCloser, error)
}

type disk struct{ root string }

func (d disk) open(key string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(d.root, key))
}

type logged struct{ next store }

func (l logged) open(key string) (io.ReadCloser, error) {
	rc, err := l.next.open(key)
	if err != nil {
		return nil, err
	}
	return loggedBlob{rc, key}, nil // want `hidden: loggedBlob has no WriteTo.*sendfile`
}

type loggedBlob struct {
	io.ReadCloser
	key string
}

func (b loggedBlob) Close() error {
	fmt.Println("closed", b.key)
	return b.ReadCloser.Close()
}

func export(s store, key string, w io.Writer) error {
	blob, err := s.open(key)
	if err != nil {
		return err
	}
	defer blob.Close()
	_, err = io.Copy(w, blob)
	return err
}

func Run(e rig.Env) error {
	conn, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer conn.Close()
	return export(logged{disk{e.Dir}}, "payload.bin", conn)
}
