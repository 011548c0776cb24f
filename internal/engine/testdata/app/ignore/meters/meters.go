// Package meters accepts the loss that some of its types cause.
package meters

import (
	"io"
	"net"
	"os"
)

// Accepted is a wrapper with a directive in its doc comment.
//
//zcvet:ignore progress must show
type Accepted struct{ io.Reader }

type Reported struct{ io.Reader }

type (
	//zcvet:ignore progress must show
	InGroup   struct{ io.Reader }
	Neighbour struct{ io.Reader }
)

type private struct{ io.Reader } //zcvet:ignore progress must show

func Private(r io.Reader) io.Reader { return private{r} }

//zcvet:ignore[loop] this names another check
type ForLoops struct{ io.Reader }

func Send(w io.Writer, r io.Reader) { io.Copy(w, r) }

func SendAccepted(w io.Writer, r io.Reader) {
	io.Copy(w, r) //zcvet:ignore the files are small
}

func SendTwice(w io.Writer, r io.Reader) {
	Send(w, r)
	io.Copy(w, r)
}

type shared struct{ io.Reader }

func Shared(r io.Reader) io.Reader { return shared{r} } // want `hidden: meters.shared .*ignore.go`

func SendOwn(conn *net.TCPConn, f *os.File) {
	io.Copy(conn, Shared(f)) //zcvet:ignore the files are small
}
