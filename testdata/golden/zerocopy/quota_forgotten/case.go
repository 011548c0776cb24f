// Package quotaforgotten lets the kernel past a quota.
//
//golden:kernel=sendfile
package quotaforgotten

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

var errQuota = errors.New("over quota")

type quota struct {
	r    io.Reader
	left int64
}

func (q *quota) Read(p []byte) (int, error) {
	if q.left <= 0 {
		return 0, errQuota
	}
	if int64(len(p)) > q.left {
		p = p[:q.left]
	}
	n, err := q.r.Read(p)
	q.left -= int64(n)
	return n, err
}

func (q *quota) ZeroCopySource() (any, io.Reader, func(int64)) { // want `bypass: the ZeroCopySource method of \*quota .* its limit is not kept`
	return q, q.r, func(n int64) { q.left -= n }
}

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := net.Dial("tcp", e.Sink)
	if err != nil {
		return err
	}
	defer dst.Close()
	q := &quota{r: src, left: e.Size - 1000}
	n, err := zerocopy.Copy(dst, q)
	fmt.Println(n, q.left, err)
	return nil
}
