package silent

import (
	"io"
	"net"
	"os"
	"testing"
)

//zcvet:misspelt
func TestLoss(t *testing.T) {
	conn, _ := net.DialTCP("tcp", nil, nil)
	f, _ := os.Open("big")
	io.Copy(conn, plain{f})
	Send(conn, plain{f})
}
