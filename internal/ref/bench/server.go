package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/zcvet/zcvet/internal/lab/observe"
	"github.com/zcvet/zcvet/internal/ref/refserver"
)

// A subject is a zcref command in one mode, or nginx.
type subject struct {
	command string
	mode    refserver.Mode
}

var nginx = subject{command: "nginx"}

func (s subject) String() string { return strings.TrimSuffix(s.command+"-"+string(s.mode), "-") }
func (s subject) isHTTP() bool   { return s.command == "http" || s == nginx }
func (s subject) isTLS() bool    { return s.mode == refserver.TLS }

func (r *runner) subjects(w workload) []subject {
	var all []subject
	add := func(command string, modes []refserver.Mode) {
		for _, mode := range modes {
			if err := mode.Check(); err != nil {
				r.note(fmt.Sprintf("A mode was left out: %v.", err))
				continue
			}
			all = append(all, subject{command, mode})
		}
	}
	if w.proxy {
		add("proxy", refserver.ProxyModes)
		return all
	}
	add("serve", refserver.FileModes)
	add("http", refserver.HTTPModes)
	if r.nginx != "" {
		all = append(all, nginx)
	}
	return all
}

// A server is a running subject.
type server struct {
	subject subject
	file    *payload
	addr    string
	log     string // the path of its output
	cmd     *exec.Cmd
	traced  *observe.Process // nil unless it runs under ptrace
}

// start runs s on loopback, serving file or relaying upstream, and waits until
// it listens.
func (r *runner) start(ctx context.Context, s subject, file *payload, upstream string, trace bool) (*server, error) {
	// Logs go to a file, as a real server's do, and so wake no other process.
	log, err := os.CreateTemp(r.dir, s.String()+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()

	srv := &server{subject: s, file: file, log: log.Name()}
	var listening func() (addr string)
	if s == nginx {
		srv.cmd, listening, err = nginxCommand(r.nginx, r.dir)
		if err != nil {
			return nil, err
		}
	} else {
		operand := map[string]string{"serve": file.path, "http": filepath.Dir(file.path), "proxy": upstream}[s.command]
		srv.cmd = exec.Command(r.Zcref, s.command, "-listen", "127.0.0.1:0", "-mode", string(s.mode), operand)
		listening = func() string {
			if addr, ok := strings.CutPrefix(firstLine(log.Name()), "listening on "); ok {
				return addr
			}
			return ""
		}
	}
	srv.cmd.Stdout, srv.cmd.Stderr = log, log
	if trace {
		srv.traced, err = observe.Start(srv.cmd, observe.All)
	} else {
		dieWithParent(srv.cmd)
		err = srv.cmd.Start()
	}
	if err != nil {
		return nil, err
	}

	for deadline := time.Now().Add(20 * time.Second); srv.addr == ""; srv.addr = listening() {
		if ctx.Err() != nil || time.Now().After(deadline) {
			srv.stop()
			return nil, srv.explain(errors.New("did not start"))
		}
		time.Sleep(5 * time.Millisecond)
	}
	return srv, nil
}

func (s *server) stop() {
	// These errors say only that it was killed, or had died before.
	_ = s.cmd.Process.Kill()
	if s.traced != nil {
		_, _ = s.traced.Wait()
	} else {
		_ = s.cmd.Wait()
	}
}

// explain adds to err the server's name and the last that it said, since its log
// is about to be removed.
func (s *server) explain(err error) error {
	log, _ := os.ReadFile(s.log)
	text := strings.TrimSpace(string(log))
	return fmt.Errorf("%s: %w (its log ends %q)", s.subject, err, text[strings.LastIndex(text, "\n")+1:])
}

// firstLine returns the first whole line of a file, or "".
func firstLine(path string) string {
	text, _ := os.ReadFile(path)
	if line, _, ok := strings.Cut(string(text), "\n"); ok {
		return line
	}
	return ""
}

// nginxConfig has the sendfile settings of Debian's nginx.conf. It runs one
// process, whose CPU clock is then the whole server's.
const nginxConfig = `daemon off;
master_process off;
user root; # never switched to; any other fails to own tmp in a user namespace
pid nginx.pid;
error_log stderr;
events {}
http {
	sendfile on;
	tcp_nopush on;
	access_log off;
	client_body_temp_path tmp;
	proxy_temp_path tmp;
	fastcgi_temp_path tmp;
	uwsgi_temp_path tmp;
	scgi_temp_path tmp;
	server {
		listen %s;
		root ..;
	}
}
`

// nginxCommand prepares an nginx that serves dir. The function returns its
// address once it listens, and "" until then.
func nginxCommand(executable, dir string) (*exec.Cmd, func() string, error) {
	// nginx cannot listen on port 0, so find it a free one.
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	defer ln.Close()
	addr := ln.Addr().String()

	prefix, err := os.MkdirTemp(dir, "nginx-")
	if err != nil {
		return nil, nil, err
	}
	if err := os.WriteFile(filepath.Join(prefix, "nginx.conf"), fmt.Appendf(nil, nginxConfig, addr), 0o666); err != nil {
		return nil, nil, err
	}
	cmd := exec.Command(executable, "-p", ".", "-c", "nginx.conf", "-e", "stderr")
	cmd.Dir = prefix
	return cmd, func() string {
		// It writes this file only once the port is its own.
		if firstLine(filepath.Join(prefix, "nginx.pid")) == "" {
			return ""
		}
		return addr
	}, nil
}
