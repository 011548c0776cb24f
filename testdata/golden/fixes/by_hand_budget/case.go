// Package by_hand_budget takes one part from a budget under a single limit,
// and charges the budget for it.
//
//golden:kernel=sendfile
package by_hand_budget

import (
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

func sendPart(w io.Writer, budget *io.LimitedReader, size int64) (int64, error) {
	n, err := io.Copy(w, io.LimitReader(budget.R, min(size, budget.N)))
	budget.N -= n
	if err == nil && n < size {
		err = io.EOF // as io.CopyN does
	}
	return n, err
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
	budget := &io.LimitedReader{R: f, N: e.Size - 1}
	if n, err := sendPart(conn, budget, e.Size); err != io.EOF || budget.N != 0 {
		return fmt.Errorf("sent %d bytes with %d left: %v", n, budget.N, err)
	}
	return nil
}
