// Package masks_close uses another package's wrapper to keep a file open
// across a function that closes its source. Dropping the wrapper would
// restore sendfile but close the file too early.
//
//golden:kernel=none fix=yes
package masks_close

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/fixes/masks_close/borrow"
	"golden/rig"
)

func send(w io.Writer, body io.ReadCloser) (int64, error) {
	defer body.Close()
	return io.Copy(w, body)
}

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

	n, err := send(conn, borrow.File{ReadCloser: f}) // want `hidden: borrow.File has no WriteTo.*sendfile`
	if err != nil {
		return err
	}
	_, err = f.Seek(0, io.SeekStart)
	fmt.Println(n, "sent, rewound:", err == nil)
	return nil
}
