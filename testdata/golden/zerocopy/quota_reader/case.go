// Package quotareader states a quota with io.LimitReader.
//
//golden:kernel=sendfile
package quotareader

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

func (q *quota) ZeroCopySource() (any, io.Reader, func(int64)) {
	return q, io.LimitReader(q.r, q.left), func(n int64) { q.left -= n }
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
	//zcvet:require
	n, err := zerocopy.Copy(dst, q)
	fmt.Println(n, q.left, err)
	return nil
}
