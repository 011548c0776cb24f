// Package quotatrimswrites cuts the Write that reaches its quota.
//
//golden:kernel=copy_file_range
package quotatrimswrites

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golden/internal/zerocopy"
	"golden/rig"
)

var errQuota = errors.New("over quota")

type quota struct {
	w    io.Writer
	left int64
}

func (q *quota) Write(p []byte) (int, error) {
	if q.left <= 0 {
		return 0, errQuota
	}
	if int64(len(p)) > q.left {
		p = p[:q.left]
	}
	n, err := q.w.Write(p)
	q.left -= int64(n)
	return n, err
}

func (q *quota) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	return q, zerocopy.LimitWriter(q.w, q.left), func(n int64) { q.left -= n }
}

func Run(e rig.Env) error {
	src, err := os.Open(e.File)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.Create(e.Out)
	if err != nil {
		return err
	}
	defer dst.Close()
	q := &quota{w: dst, left: e.Size - 1000}
	//zcvet:require
	_, err = zerocopy.Copy(q, src)
	fmt.Println(err)
	return nil
}
