package display

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal that understands ANSI codes.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return false
	}
	return os.Getenv("TERM") != "dumb" && enableANSI(f)
}

// WantsColour reports whether to write to w in colour. See https://no-color.org.
func WantsColour(w io.Writer) bool {
	return os.Getenv("NO_COLOR") == "" && IsTerminal(w)
}

// A Progress keeps one line of a terminal up to date during a long run.
type Progress struct {
	mu          sync.Mutex
	done, total int
	stop        chan struct{}
	stopped     chan struct{}
}

// ShowProgress starts to write to w after a second, so a short run shows nothing.
func ShowProgress(w io.Writer) *Progress {
	p := &Progress{stop: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(p.stopped)
		const eraseLine = "\r\x1b[K"
		erase := ""
		for wait := time.Second; ; wait = time.Second / 10 {
			select {
			case <-p.stop:
				fmt.Fprint(w, erase)
				return
			case <-time.After(wait):
				erase = eraseLine
				fmt.Fprint(w, erase, p.line())
			}
		}
	}()
	return p
}

// Set records how many packages are done.
func (p *Progress) Set(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = done, total
}

// Stop erases the line.
func (p *Progress) Stop() {
	close(p.stop)
	<-p.stopped
}

func (p *Progress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total == 0 {
		return "zcvet: listing packages"
	}
	return fmt.Sprintf("zcvet: %d of %d packages", p.done, p.total)
}
