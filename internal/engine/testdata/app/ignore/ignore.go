// Package ignore accepts losses with //zcvet:ignore.
package ignore

import (
	"io"
	"net"
	"os"

	"example.com/app/ignore/meters"
)

type plain struct{ io.Reader }

func open() *os.File {
	f, _ := os.Open("big")
	return f
}

func OnTheLine(conn *net.TCPConn) {
	io.Copy(conn, plain{open()}) //zcvet:ignore the files are small
	io.Copy(conn, plain{open()}) // want `hidden: plain`
}

func Above(conn *net.TCPConn) {
	//zcvet:ignore the files are small
	io.Copy(conn, plain{open()})
	io.Copy(conn, plain{open()}) // want `hidden: plain`

	//zcvet:ignore the files are small,
	// and the reason goes on.
	//nolint:errcheck
	io.Copy(conn, plain{open()})

	//zcvet:ignore a blank line ends its reach

	io.Copy(conn, plain{open()}) // want `hidden: plain`
}

func BeforeNolint(conn *net.TCPConn) {
	io.Copy(conn, plain{open()}) //zcvet:ignore the files are small //nolint:errcheck
}

func WhereItIsPutOn(conn *net.TCPConn) {
	r := plain{open()} //zcvet:ignore the files are small
	io.Copy(conn, r)
}

func AtOneCopyOfTwo(conn *net.TCPConn) {
	r := plain{open()} // want `hidden: plain`
	io.Copy(conn, r)   //zcvet:ignore the files are small
	io.Copy(conn, r)
}

func Types(conn *net.TCPConn) {
	io.Copy(conn, meters.Accepted{Reader: open()})
	io.Copy(conn, &meters.Accepted{Reader: open()})
	io.Copy(conn, meters.InGroup{Reader: open()})
	io.Copy(conn, meters.Private(open()))
	io.Copy(conn, meters.Reported{Reader: open()})  // want `hidden: meters.Reported`
	io.Copy(conn, meters.Neighbour{Reader: open()}) // want `hidden: meters.Neighbour`
}

// Where one blocker is accepted, mending the other gains nothing.
func OneOfTwoBlockers(conn *net.TCPConn) {
	io.Copy(conn, plain{meters.Accepted{Reader: open()}})
}

// One that names checks accepts only those, and only what stands at its line.
func Named(conn *net.TCPConn) {
	io.Copy(conn, plain{open()}) //zcvet:ignore[loop, hidden] the files are small
	io.Copy(conn, plain{open()}) //zcvet:ignore[loop] the files are small // want `hidden: plain`
	io.Copy(conn, plain{open()}) //zcvet:ignore[hiden] small // want `hidden: plain` `directive: .*cannot name "hiden": want one of hidden`

	inner := plain{open()}                         //zcvet:ignore[hidden] the files are small
	io.Copy(conn, meters.Reported{Reader: inner})  // want `hidden: meters.Reported`
	io.Copy(conn, meters.ForLoops{Reader: open()}) // want `hidden: meters.ForLoops`
}

// A copy in another package can be accepted there, or at the call that leads to it.
func Elsewhere(conn *net.TCPConn) {
	meters.SendAccepted(conn, plain{open()})
	r := plain{open()}
	meters.Send(conn, r) //zcvet:ignore the files are small
}

// What meters accepts at its own copy is still a loss at this one.
func AnotherCopy(conn *net.TCPConn) {
	meters.SendOwn(conn, open())
	io.Copy(conn, meters.Shared(open()))
}

// A call that leads to several functions' copies accepts no wrapper.
func Wiring(conn *net.TCPConn) {
	r := plain{open()}        // want `hidden: plain`
	meters.SendTwice(conn, r) //zcvet:ignore the files are small
}

// A malformed directive is a finding, and accepts nothing.
func Malformed(conn *net.TCPConn) {
	io.Copy(conn, plain{open()}) //zcvet:ignore // want `hidden: plain` `directive: .*needs a reason`
	io.Copy(conn, plain{open()}) //zcvet:ignore //nolint:errcheck // want `hidden: plain` `directive: .*needs a reason`
	io.Copy(conn, plain{open()}) // zcvet:ignore small // want `hidden: plain` `directive: .*no effect`
	io.Copy(conn, plain{open()}) //zcvet:ingore small // want `hidden: plain` `directive: unknown directive "zcvet:ingore"`
	io.Copy(conn, plain{open()}) /*zcvet:ignore small*/ // want `hidden: plain` `directive: .*no effect`
}

//zcvet:ignore on a function, this covers only its first line
func Body(conn *net.TCPConn) {
	io.Copy(conn, plain{open()}) // want `hidden: plain`

	//zcvet:ignore this cannot hide a malformed directive
	conn.Close() //zcvet:requir // want `directive: unknown directive`
}
