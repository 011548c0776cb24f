// Package stops_at_quota counts what it writes and refuses more once a quota
// is reached. A ReadFrom that only forwards and counts would send the whole
// file.
//
//golden:kernel=none
package stops_at_quota

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golden/rig"
)

var errQuota = errors.New("quota reached")

type quotaWriter struct {
	w           io.Writer
	used, quota int64
}

func (q *quotaWriter) Write(p []byte) (int, error) {
	if q.used >= q.quota {
		return 0, errQuota
	}
	n, err := q.w.Write(p)
	q.used += int64(n)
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

	q := &quotaWriter{w: conn, quota: 3 << 20} // want `hidden: \*quotaWriter has no ReadFrom.*sendfile`
	_, err = io.Copy(q, f)
	fmt.Println(q.used, err)
	if errors.Is(err, errQuota) {
		return nil
	}
	return err
}
