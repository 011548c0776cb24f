// Package quotaspent declines once its quota is spent or a Write has failed.
//
//golden:kernel=copy_file_range
package quotaspent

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
	err  error
}

func (q *quota) Write(p []byte) (int, error) {
	if q.err != nil {
		return 0, q.err
	}
	if int64(len(p)) > q.left {
		return 0, errQuota
	}
	n, err := q.w.Write(p)
	q.left -= int64(n)
	q.err = err
	return n, err
}

func (q *quota) ZeroCopyDestination() (any, io.Writer, func(int64)) {
	if q.err != nil || q.left <= 0 {
		return q, nil, nil
	}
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
