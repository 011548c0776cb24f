package progen

import "strings"

// Live starts each line that a program prints of how a count grew during the copy.
// It tells a fix that counts once, at the end, from the original.
const Live = "live:"

// liveWrappers returns, for one side, the wrappers whose state is in use during the copy.
func liveWrappers(role, method string) []part {
	parts := []part{
		{
			name: "watched counter", weight: 3, needs: stream, gives: stream,
			code: `$out := &~watchedRole{Role: $in}
				stop$id := ~watchRole($out)`,
			after: `fmt.Println("$out counted", stop$id())`,
			decl: `type ^watchedRole struct {
					io.Role
					n atomic.Int64
				}

				func (w *^watchedRole) Method(b []byte) (int, error) {
					n, err := w.Role.Method(b)
					w.n.Add(int64(n))
					return n, err
				}

				func ^watchRole(w *^watchedRole) (stop func() int64) {
					done, last := make(chan bool), make(chan int64)
					go func() {
						for {
							select {
							case <-time.After(time.Millisecond):
								log.Print(w.n.Load())
							case <-done:
								last <- w.n.Load()
								return
							}
						}
					}()
					return func() int64 { close(done); return <-last }
				}`,
		},
		{
			// Its meter is the package's, and another goroutine adds to that too.
			name: "shared meter", weight: 3, needs: stream, gives: stream,
			code: `$out := ~sharingRole{Role: $in}
				var others$id sync.WaitGroup
				others$id.Add(1)
				go func() {
					defer others$id.Done()
					~sharingRole{Role: bytes.NewBufferString("other")}.Method(make([]byte, 5))
				}()`,
			after: `others$id.Wait()
				~trafficOfRole.^print()`,
			decl: `type meterOfRole struct {
					mu           sync.Mutex
					total, steps int64
				}

				var ^trafficOfRole meterOfRole

				func (m *meterOfRole) add(n int) {
					m.mu.Lock()
					defer m.mu.Unlock()
					m.total += int64(n)
					m.steps += min(int64(n), 64<<10)
				}

				func (m *meterOfRole) ^print() {
					fmt.Println("all counted", m.total)
					fmt.Println("` + Live + ` in small steps:", m.steps == m.total)
				}

				type ^sharingRole struct{ io.Role }

				func (s ^sharingRole) Method(b []byte) (int, error) {
					n, err := s.Role.Method(b)
					^trafficOfRole.add(n)
					return n, err
				}`,
		},
	}
	spell := strings.NewReplacer("Role", role, "Method", method).Replace
	for i, p := range parts {
		parts[i].code, parts[i].after, parts[i].decl = spell(p.code), spell(p.after), spell(p.decl)
	}
	return parts
}
