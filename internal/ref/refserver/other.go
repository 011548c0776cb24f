//go:build !linux

package refserver

import (
	"errors"
	"net"
	"os"
	"time"
)

// NewFile refuses these modes here, and Auto falls back on this error.

func sendSendfile(net.Conn, *os.File, int64) (int64, error) { return 0, errors.ErrUnsupported }
func sendSplice(net.Conn, *os.File, int64) (int64, error)   { return 0, errors.ErrUnsupported }
func sendUring(net.Conn, *os.File, int64) (int64, error)    { return 0, errors.ErrUnsupported }
func sendMmap(net.Conn, *os.File, int64) (int64, error)     { return 0, errors.ErrUnsupported }

func checkUring() error { return errors.ErrUnsupported }

// undelivered knows of no bytes, for want of SIOCOUTQ.
func undelivered(net.Conn) int { return 0 }

// setUserTimeout does nothing, for want of TCP_USER_TIMEOUT.
func setUserTimeout(*net.TCPConn, time.Duration) {}
