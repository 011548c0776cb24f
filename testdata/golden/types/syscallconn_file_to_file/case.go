// Package syscallconnfiletofile wraps a file, exposes only Read and
// SyscallConn, and copies it to another file. copy_file_range does not look
// for SyscallConn.
//
//golden:kernel=none fix=yes
package syscallconnfiletofile

import (
	"fmt"
	"io"
	"os"
	"syscall"

	"golden/rig"
)

type lockable struct{ f *os.File }

func (l lockable) Read(p []byte) (int, error) { return l.f.Read(p) }

func (l lockable) SyscallConn() (syscall.RawConn, error) { return l.f.SyscallConn() }

func Run(e rig.Env) error {
	f, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer f.Close()
	out, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer out.Close()
	n, err := io.Copy(out, lockable{f}) // want `hidden: lockable has no WriteTo.*copy_file_range`
	fmt.Println(n)
	return err
}
